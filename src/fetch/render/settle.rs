//! When a page has finished drawing itself. No event says so, so this weighs what can be seen.

use std::time::Duration;

use serde::Deserialize;

/// Text and requests that rest for this long have settled.
const QUIET: Duration = Duration::from_millis(200);
/// A page with content gets this long after its last request, for timers and for moving text.
const RESTLESS: Duration = Duration::from_secs(3);
/// A blank page with nothing left to wait for may still be busy in a worker, or on an interval.
const BLANK: Duration = Duration::from_secs(5);
/// A request that a page with content leaves open for this long is taken for a long poll.
const LONG_POLL: Duration = Duration::from_secs(10);
/// A page with content does not wait for a timer longer than this, in milliseconds.
const SHORT_TIMER: f64 = 2000.0;
/// Fewer bytes of text than this may be a frame that still awaits its content.
const THIN: usize = 200;

/// What a tab shows at one moment.
#[derive(Clone, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Glance {
    /// The start of the text outside menus, headers and footers.
    pub opening: String,
    /// The length of all the text.
    pub length: u32,
    /// Changes whenever the text or the address does.
    pub digest: f64,
    /// The delay of the shortest timer that has yet to fire, in milliseconds.
    pub timer: Option<f64>,
    /// Whether the document is still being parsed, or says that a part of it is loading.
    pub is_busy: bool,
    /// Whether `--wait-for` has yet to match.
    pub is_awaited: bool,
}

impl Glance {
    pub fn is_thin(&self) -> bool {
        self.opening.len() < THIN
    }

    /// Whether it shows nothing, or only a word that promises more.
    pub fn is_blank(&self) -> bool {
        const PLACEHOLDER: usize = 40;
        let text = self.opening.to_lowercase();
        let promises = ["loading", "please wait", "加载"].iter().any(|word| text.contains(word));
        text.is_empty() || text.len() <= PLACEHOLDER && promises
    }

    pub fn says_not_found(&self) -> bool {
        let text = self.opening.to_lowercase();
        self.is_thin() && text.contains("404") && text.contains("not found")
    }
}

/// A page's progress. Times are on the visit's own clock.
#[derive(Default)]
pub struct Progress {
    pub now: Duration,
    pub glance: Glance,
    pub last_change: Duration,
    pub last_answer: Duration,
}

impl Progress {
    pub fn observe(&mut self, glance: Glance) {
        if glance.digest != self.glance.digest {
            self.last_change = self.now;
        }
        self.glance = glance;
    }

    /// `left` is the time until the deadline.
    pub fn has_settled(&self, is_fetching: bool, left: Duration) -> bool {
        let glance = &self.glance;
        let offline = self.now - self.last_answer;
        let calm = offline.min(self.now - self.last_change);
        if glance.is_awaited {
            return false;
        }
        if is_fetching {
            return !glance.is_thin() && offline >= LONG_POLL;
        }
        let longest_timer = match glance.is_thin() {
            true => left.min(LONG_POLL).as_secs_f64() * 1e3,
            false => SHORT_TIMER,
        };
        let has_timer = glance.timer.is_some_and(|delay| delay <= longest_timer);
        let patience = match glance.is_thin() {
            true if has_timer => LONG_POLL,
            true => BLANK,
            false => RESTLESS,
        };
        let may_go_on = has_timer || glance.is_busy || glance.is_blank() || calm < QUIET;
        !may_go_on || offline >= patience
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// When a page that always looks like this settles, in milliseconds.
    fn settles_at(glance: &Glance, is_fetching: bool, keeps_changing: bool) -> Option<u64> {
        let mut progress = Progress::default();
        (0..30_000).step_by(100).find(|&now| {
            progress.now = Duration::from_millis(now);
            let digest = if keeps_changing { now as f64 } else { 1.0 };
            progress.observe(Glance { digest, ..glance.clone() });
            progress.has_settled(is_fetching, Duration::from_millis(30_000 - now))
        })
    }

    #[test]
    fn waits_as_long_as_the_page_gives_reason_to() {
        let showing = |text: &str| Glance { opening: text.into(), ..Glance::default() };
        let (full, thin) = (showing(&"word ".repeat(50)), showing("Hello"));
        let timed = |glance: &Glance, delay| Glance { timer: Some(delay), ..glance.clone() };
        for (glance, is_fetching, keeps_changing, expected) in [
            (full.clone(), false, false, Some(200)),
            (thin.clone(), false, false, Some(200)),
            (showing(""), false, false, Some(5000)),
            (showing("Loading…"), false, false, Some(5000)),
            (full.clone(), false, true, Some(3000)),
            (Glance { is_busy: true, ..full.clone() }, false, false, Some(3000)),
            (timed(&full, 1500.0), false, false, Some(3000)),
            (timed(&full, 8000.0), false, false, Some(200)),
            (timed(&thin, 8000.0), false, false, Some(10_000)),
            (timed(&thin, 60_000.0), false, false, Some(200)),
            (full.clone(), true, false, Some(10_000)),
            (thin.clone(), true, false, None),
            (Glance { is_awaited: true, ..full.clone() }, false, false, None),
        ] {
            assert_eq!(settles_at(&glance, is_fetching, keeps_changing), expected);
        }
    }
}
