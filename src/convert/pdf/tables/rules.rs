//! Ruling lines, joined from the pieces in which they are drawn.

use crate::convert::pdf::geometry::Rect;

/// Lines this close are one, and ends this close meet.
pub const SNAP: f32 = 3.0;
/// A page with more lines than this in one direction is a drawing.
const MAX_RULES: usize = 1500;

/// A level or upright line.
#[derive(Clone, Copy)]
pub struct Rule {
    /// Its `y` if it is level, and its `x` if it is upright.
    pub at: f32,
    pub from: f32,
    pub to: f32,
}

impl Rule {
    pub fn length(self) -> f32 {
        self.to - self.from
    }

    pub fn covers(self, position: f32) -> bool {
        (self.from..=self.to).contains(&position)
    }

    pub fn meets(self, across: Self) -> bool {
        let reaches = |rule: Self, at: f32| (rule.from - SNAP..=rule.to + SNAP).contains(&at);
        reaches(self, across.at) && reaches(across, self.at)
    }
}

/// Each list is sorted by `at`.
#[derive(Default)]
pub struct Rules {
    pub level: Vec<Rule>,
    pub upright: Vec<Rule>,
}

impl Rules {
    pub fn new(pieces: &[Rect]) -> Self {
        let (level, upright): (Vec<&Rect>, Vec<&Rect>) =
            pieces.iter().partition(|piece| piece.width() > piece.height());
        Self {
            level: join(
                level
                    .iter()
                    .map(|rect| Rule { at: rect.center().1, from: rect.left, to: rect.right })
                    .collect(),
            ),
            upright: join(
                upright
                    .iter()
                    .map(|rect| Rule { at: rect.center().0, from: rect.top, to: rect.bottom })
                    .collect(),
            ),
        }
    }

    pub fn within(&self, area: Rect) -> Self {
        let inside = |rules: &[Rule], low: f32, high: f32, from: f32, to: f32| {
            between(rules, low - SNAP, high + SNAP)
                .iter()
                .filter(|rule| rule.from < to && rule.to > from)
                .copied()
                .collect()
        };
        Self {
            level: inside(&self.level, area.top, area.bottom, area.left, area.right),
            upright: inside(&self.upright, area.left, area.right, area.top, area.bottom),
        }
    }
}

/// The rules, of a sorted list, that lie from `low` up to `high`.
pub fn between(rules: &[Rule], low: f32, high: f32) -> &[Rule] {
    let rest = &rules[rules.partition_point(|rule| rule.at < low)..];
    &rest[..rest.partition_point(|rule| rule.at < high)]
}

fn join(mut pieces: Vec<Rule>) -> Vec<Rule> {
    const MIN_LENGTH: f32 = 6.0;
    pieces.retain(|piece| (piece.at + piece.length()).is_finite());
    pieces.sort_by(|a, b| a.at.total_cmp(&b.at));
    let mut rules: Vec<Rule> = Vec::new();
    let mut rest = &mut pieces[..];
    while let Some(&Rule { at, .. }) = rest.first() {
        let (collinear, others) =
            rest.split_at_mut(rest.partition_point(|piece| piece.at - at <= SNAP));
        collinear.sort_by(|a, b| a.from.total_cmp(&b.from));
        for piece in collinear {
            match rules.last_mut() {
                Some(rule) if rule.at == at && piece.from <= rule.to + SNAP => {
                    rule.to = rule.to.max(piece.to)
                }
                _ => rules.push(Rule { at, ..*piece }),
            }
        }
        rest = others;
    }
    rules.retain(|rule| rule.length() >= MIN_LENGTH);
    if rules.len() > MAX_RULES { Vec::new() } else { rules }
}
