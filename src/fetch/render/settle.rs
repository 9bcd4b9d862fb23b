//! Decides when a page has finished rendering. No browser event says so, so this is a heuristic.

use std::time::Duration;

use serde::Deserialize;

/// A page has settled once its text and its requests have been idle for this long.
const IDLE_TIME: Duration = Duration::from_millis(200);
/// The wait after the last request for a page with content, whose timers or text are still active.
const MAX_ACTIVE_WAIT: Duration = Duration::from_secs(3);
/// The same wait for a thin page, which may still be busy in a worker or on an interval.
const MAX_THIN_WAIT: Duration = Duration::from_secs(5);
/// A request that a page with content leaves open for this long is taken for a long poll.
const LONG_POLL: Duration = Duration::from_secs(10);
/// A page with content does not wait for a longer timer.
const MAX_TIMER_MS: f64 = 2000.0;
/// A page with less text is thin: it may be a layout whose content has not loaded.
const MIN_CONTENT_BYTES: usize = 200;

/// What a tab shows at one moment.
#[derive(Clone, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PageProbe {
    /// The start of the text outside menus, headers and footers.
    pub lead_text: String,
    /// The length of all the text.
    pub length: u32,
    /// Changes whenever the text or the address does.
    pub digest: f64,
    /// The delay of the shortest timer that has yet to fire, in milliseconds.
    pub timer: Option<f64>,
    /// Whether the document is still being parsed, or says that a part of it is loading.
    pub is_busy: bool,
    /// Whether `--wait-for` has yet to match.
    pub awaits_selector: bool,
}

impl PageProbe {
    pub fn is_thin(&self) -> bool {
        self.lead_text.len() < MIN_CONTENT_BYTES
    }

    /// Whether the page shows nothing, or only a loading message.
    pub fn is_blank(&self) -> bool {
        const MAX_PLACEHOLDER_BYTES: usize = 40;
        let text = self.lead_text.to_lowercase();
        let says_loading =
            ["loading", "please wait", "加载"].iter().any(|word| text.contains(word));
        text.is_empty() || text.len() <= MAX_PLACEHOLDER_BYTES && says_loading
    }

    pub fn says_not_found(&self) -> bool {
        let text = self.lead_text.to_lowercase();
        self.is_thin() && text.contains("404") && text.contains("not found")
    }
}

/// A page's progress. Times are on the clock of its `PageLoad`.
#[derive(Default)]
pub struct Progress {
    pub now: Duration,
    pub probe: PageProbe,
    pub last_change: Duration,
    pub last_response: Duration,
}

impl Progress {
    pub fn observe(&mut self, probe: PageProbe) {
        // A request that a timer has just made may not have reached us yet.
        let has_timer_fired = self.probe.timer.is_some() && probe.timer != self.probe.timer;
        if probe.digest != self.probe.digest || has_timer_fired {
            self.last_change = self.now;
        }
        self.probe = probe;
    }

    /// An action may have set something off that shows no sign yet.
    pub fn disturb(&mut self) {
        (self.last_change, self.last_response) = (self.now, self.now);
    }

    /// `left` is the time until the deadline.
    pub fn has_settled(&self, is_fetching: bool, left: Duration) -> bool {
        let probe = &self.probe;
        let network_idle = self.now - self.last_response;
        let idle = network_idle.min(self.now - self.last_change);
        if probe.awaits_selector {
            return false;
        }
        if is_fetching {
            return !probe.is_thin() && network_idle >= LONG_POLL;
        }
        let max_timer_ms = match probe.is_thin() {
            true => left.min(LONG_POLL).as_secs_f64() * 1e3,
            false => MAX_TIMER_MS,
        };
        let has_timer = probe.timer.is_some_and(|delay| delay <= max_timer_ms);
        let max_wait = match probe.is_thin() {
            true if has_timer => LONG_POLL,
            true => MAX_THIN_WAIT,
            false => MAX_ACTIVE_WAIT,
        };
        let may_change = has_timer || probe.is_busy || probe.is_blank() || idle < IDLE_TIME;
        !may_change || network_idle >= max_wait
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// When a page that always looks like this settles, in milliseconds.
    fn settles_at(probe: &PageProbe, is_fetching: bool, keeps_changing: bool) -> Option<u64> {
        let mut progress = Progress::default();
        (0..30_000).step_by(100).find(|&now| {
            progress.now = Duration::from_millis(now);
            let digest = if keeps_changing { now as f64 } else { 1.0 };
            progress.observe(PageProbe { digest, ..probe.clone() });
            progress.has_settled(is_fetching, Duration::from_millis(30_000 - now))
        })
    }

    #[test]
    fn waits_as_long_as_the_page_gives_reason_to() {
        let showing = |text: &str| PageProbe { lead_text: text.into(), ..PageProbe::default() };
        let (full, thin) = (showing(&"word ".repeat(50)), showing("Hello"));
        let timed = |probe: &PageProbe, delay| PageProbe { timer: Some(delay), ..probe.clone() };
        for (probe, is_fetching, keeps_changing, expected) in [
            (full.clone(), false, false, Some(200)),
            (thin.clone(), false, false, Some(200)),
            (showing(""), false, false, Some(5000)),
            (showing("Loading…"), false, false, Some(5000)),
            (full.clone(), false, true, Some(3000)),
            (PageProbe { is_busy: true, ..full.clone() }, false, false, Some(3000)),
            (timed(&full, 1500.0), false, false, Some(3000)),
            (timed(&full, 8000.0), false, false, Some(200)),
            (timed(&thin, 8000.0), false, false, Some(10_000)),
            (timed(&thin, 60_000.0), false, false, Some(200)),
            (full.clone(), true, false, Some(10_000)),
            (thin.clone(), true, false, None),
            (PageProbe { awaits_selector: true, ..full.clone() }, false, false, None),
        ] {
            assert_eq!(settles_at(&probe, is_fetching, keeps_changing), expected);
        }
    }
}
