//! The lines and shapes that a page draws, as far as they bear on its text.

use super::geometry::{Matrix, Point, Rect};

/// A filled shape no thicker than this is a line.
const MAX_RULE_THICKNESS: f32 = 3.0;
/// How far a line may stray from level or upright.
const MAX_SLANT: f32 = 1.0;
const DOT_SIZES: std::ops::Range<f32> = 2.0..7.5;
const WHITE: f32 = 0.995;
/// How many earlier fills are searched for one that hides a new one.
const RECENT_FILLS: usize = 64;

#[derive(Default)]
pub struct Paths {
    /// Level and upright lines, and the edges of shaded boxes.
    pub rules: Vec<Rect>,
    /// Small shapes. Browsers draw a list's bullets so.
    pub dots: Vec<Rect>,
    /// The middle of each curve and slanted line, which are the marks of a figure.
    pub curves: Vec<Point>,
    fills: Vec<(Rect, f32)>,
    subpaths: Vec<Subpath>,
    is_clipping: bool,
}

struct Subpath {
    points: Vec<Point>,
    is_curved: bool,
}

impl Paths {
    /// Carries out an operator, if it is one that builds or paints a path.
    pub fn apply(
        &mut self,
        operator: &str,
        numbers: &[f32],
        transform: Matrix,
        shade: f32,
        clip: &mut Rect,
    ) {
        match (operator, numbers) {
            ("m", &[x, y]) => self
                .subpaths
                .push(Subpath { points: vec![transform.point((x, y))], is_curved: false }),
            ("l" | "c" | "v" | "y", &[.., x, y]) => {
                if let Some(subpath) = self.subpaths.last_mut() {
                    subpath.points.push(transform.point((x, y)));
                    subpath.is_curved |= operator != "l";
                }
            }
            ("re", &[x, y, width, height]) => {
                let corners = Rect::around([(x, y), (x + width, y + height)]).corners();
                let points = corners.map(|corner| transform.point(corner)).to_vec();
                self.subpaths.push(Subpath { points, is_curved: false });
                self.close();
            }
            ("h", _) => self.close(),
            ("W" | "W*", _) => self.is_clipping = true,
            ("S" | "s" | "f" | "F" | "f*" | "B" | "B*" | "b" | "b*" | "n", _) => {
                self.paint(operator, shade, clip)
            }
            _ => {}
        }
    }

    fn close(&mut self) {
        if let Some(Subpath { points, .. }) = self.subpaths.last_mut() {
            points.push(points[0]);
        }
    }

    fn paint(&mut self, operator: &str, shade: f32, clip: &mut Rect) {
        if operator.starts_with(['s', 'b']) {
            self.close();
        }
        let subpaths = std::mem::take(&mut self.subpaths);
        for subpath in subpaths.iter().filter(|_| operator != "n") {
            let bounds = Rect::around(subpath.points.iter().copied());
            let is_dot = DOT_SIZES.contains(&bounds.width())
                && (bounds.width() - bounds.height()).abs() < 0.5;
            if is_dot {
                self.dots.push(bounds);
            } else if operator.starts_with(['f', 'F']) {
                self.fill(subpath, bounds, shade, *clip);
            } else {
                self.stroke(&subpath.points, *clip);
            }
        }
        if std::mem::take(&mut self.is_clipping) && !subpaths.is_empty() {
            *clip = clip.intersection(Rect::around(
                subpaths.into_iter().flat_map(|subpath| subpath.points),
            ));
        }
    }

    fn fill(&mut self, subpath: &Subpath, bounds: Rect, shade: f32, clip: Rect) {
        if bounds.width().min(bounds.height()) <= MAX_RULE_THICKNESS {
            let (x, y) = bounds.center();
            let is_level = bounds.width() > bounds.height();
            let ends = if is_level {
                [(bounds.left, y), (bounds.right, y)]
            } else {
                [(x, bounds.top), (x, bounds.bottom)]
            };
            return self.stroke(&ends, clip);
        }
        // Word processors shade a cell, and then each line of text in it.
        let mut recent = self.fills.iter().rev().take(RECENT_FILLS);
        let beneath = recent.find(|(fill, _)| fill.grown(MAX_SLANT).encloses(bounds));
        if beneath.map_or(shade >= WHITE, |&(_, under)| under == shade) {
            return;
        }
        self.fills.push((bounds, shade));
        self.stroke(&subpath.points, clip);
        if let (false, [first, .., last]) = (subpath.is_curved, &subpath.points[..]) {
            self.stroke(&[*last, *first], clip);
        }
    }

    fn stroke(&mut self, points: &[Point], clip: Rect) {
        for ends in points.windows(2) {
            let line = Rect::around([ends[0], ends[1]]);
            if !line.touches(clip.grown(MAX_SLANT)) {
                continue;
            }
            if line.width().min(line.height()) > MAX_SLANT {
                self.curves.push(line.center());
            } else if line.width().max(line.height()) > MAX_SLANT {
                self.rules.push(line.intersection(clip.grown(MAX_SLANT)));
            }
        }
    }
}
