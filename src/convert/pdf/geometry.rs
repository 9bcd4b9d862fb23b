//! Points, rectangles and transforms, in points.

pub type Point = (f32, f32);

/// An upright rectangle. `y` grows down the page.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rect {
    pub left: f32,
    pub top: f32,
    pub right: f32,
    pub bottom: f32,
}

impl Rect {
    /// Holds nothing, and adds nothing to a union.
    pub const EMPTY: Self =
        Self { left: f32::MAX, top: f32::MAX, right: f32::MIN, bottom: f32::MIN };

    pub fn around(points: impl IntoIterator<Item = Point>) -> Self {
        Self::enclosing(points.into_iter().map(|(x, y)| Self {
            left: x,
            top: y,
            right: x,
            bottom: y,
        }))
    }

    pub fn enclosing(rects: impl IntoIterator<Item = Self>) -> Self {
        rects.into_iter().fold(Self::EMPTY, |all, rect| Self {
            left: all.left.min(rect.left),
            top: all.top.min(rect.top),
            right: all.right.max(rect.right),
            bottom: all.bottom.max(rect.bottom),
        })
    }

    pub fn intersection(self, other: Self) -> Self {
        Self {
            left: self.left.max(other.left),
            top: self.top.max(other.top),
            right: self.right.min(other.right),
            bottom: self.bottom.min(other.bottom),
        }
    }

    pub fn grown(self, by: f32) -> Self {
        Self {
            left: self.left - by,
            top: self.top - by,
            right: self.right + by,
            bottom: self.bottom + by,
        }
    }

    pub fn width(self) -> f32 {
        self.right - self.left
    }

    pub fn height(self) -> f32 {
        self.bottom - self.top
    }

    pub fn area(self) -> f32 {
        self.width().max(0.0) * self.height().max(0.0)
    }

    pub fn center(self) -> Point {
        (self.left.midpoint(self.right), self.top.midpoint(self.bottom))
    }

    pub fn corners(self) -> [Point; 4] {
        [
            (self.left, self.top),
            (self.right, self.top),
            (self.right, self.bottom),
            (self.left, self.bottom),
        ]
    }

    pub fn contains(self, (x, y): Point) -> bool {
        (self.left..=self.right).contains(&x) && (self.top..=self.bottom).contains(&y)
    }

    pub fn encloses(self, other: Self) -> bool {
        self.intersection(other) == other
    }

    pub fn touches(self, other: Self) -> bool {
        let shared = self.intersection(other);
        shared.width() >= 0.0 && shared.height() >= 0.0
    }
}

/// An affine transform, as PDF writes it: `[a b c d e f]`.
#[derive(Clone, Copy, Debug)]
pub struct Matrix(pub [f32; 6]);

impl Matrix {
    pub const IDENTITY: Self = Self::translation(0.0, 0.0);
    /// From PDF's coordinates, in which `y` grows upwards.
    pub const FLIP: Self = Self([1.0, 0.0, 0.0, -1.0, 0.0, 0.0]);

    pub const fn translation(x: f32, y: f32) -> Self {
        Self([1.0, 0.0, 0.0, 1.0, x, y])
    }

    /// Turns text that runs at this angle so that it runs from left to right.
    pub fn levelling(degrees: i16) -> Self {
        let (sin, cos) = f32::from(degrees).to_radians().sin_cos();
        Self([cos, -sin, sin, cos, 0.0, 0.0])
    }

    /// This transform, followed by `next`.
    pub fn then(self, next: Self) -> Self {
        let [a, b, c, d, e, f] = self.0;
        let ((a, b), (c, d), (e, f)) =
            (next.vector((a, b)), next.vector((c, d)), next.point((e, f)));
        Self([a, b, c, d, e, f])
    }

    pub fn vector(self, (x, y): Point) -> Point {
        let [a, b, c, d, ..] = self.0;
        (a * x + c * y, b * x + d * y)
    }

    pub fn point(self, point: Point) -> Point {
        let (x, y) = self.vector(point);
        (x + self.0[4], y + self.0[5])
    }

    pub fn rect(self, rect: Rect) -> Rect {
        Rect::around(rect.corners().map(|corner| self.point(corner)))
    }
}

/// The value that has the most weight, to the nearest tenth.
pub fn mode(weighted: impl IntoIterator<Item = (f32, usize)>) -> Option<f32> {
    let mut totals = std::collections::BTreeMap::<i32, usize>::new();
    for (value, weight) in weighted {
        *totals.entry((value * 10.0).round() as i32).or_default() += weight;
    }
    totals.into_iter().max_by_key(|&(_, total)| total).map(|(tenths, _)| tenths as f32 / 10.0)
}

/// The share of the items that pass a test. It is 0 if there are none.
pub fn share<T>(items: impl IntoIterator<Item = T>, test: impl Fn(T) -> bool) -> f32 {
    let (passed, all) = items
        .into_iter()
        .fold((0, 0), |(passed, all), item| (passed + u32::from(test(item)), all + 1));
    passed as f32 / all.max(1) as f32
}
