//! When the next request to one host may start.

use std::{sync::Mutex, time::Duration};

use tokio::time::{Instant, sleep_until};

use super::Delay;
use crate::base::{Error, Result};

const FIRST_GAP: Duration = Duration::from_millis(100);
const MAX_GAP: Duration = Duration::from_secs(10);
/// A host that asks for a longer pause gets it, but its pages fail in place of waiting.
pub const MAX_PAUSE: Duration = Duration::from_secs(120);
/// A waiting request looks again this often, since answers shorten the gap.
const RECHECK: Duration = Duration::from_millis(20);
/// After so many failed requests in a row the host is down, and retries would only add load.
const FAILURES_WHEN_DOWN: u32 = 32;
/// A host that stays down so long is left alone, so that a crawl ends and can be run again.
const MAX_OUTAGE: Duration = Duration::from_secs(180);

pub struct Throttle {
    /// The last start. Requests queue on this lock, in order.
    turn: tokio::sync::Mutex<Option<Instant>>,
    state: Mutex<State>,
}

struct State {
    /// `--delay` or Crawl-delay, whichever is longer.
    least: Duration,
    /// The gap that `auto` has reached.
    tuned: Option<Tuned>,
    /// The gap that refusals have forced. It wears off as answers come.
    forced: Duration,
    answers_since_refusal: u32,
    last_refusal: Option<Instant>,
    resume_at: Instant,
    /// What requests fail with until `resume_at`, when that is too far off to wait for.
    closed: Option<Error>,
    last_answer: Option<Instant>,
    failures_in_a_row: u32,
}

impl Throttle {
    pub fn new(delay: Delay) -> Self {
        let (least, tuned) = match delay {
            Delay::Auto => (Duration::ZERO, Some(Tuned { gap: FIRST_GAP, latency: None })),
            Delay::Milliseconds(delay) => (Duration::from_millis(delay.into()), None),
        };
        let state = State {
            least,
            tuned,
            forced: Duration::ZERO,
            answers_since_refusal: 0,
            last_refusal: None,
            resume_at: Instant::now(),
            closed: None,
            last_answer: None,
            failures_in_a_row: 0,
        };
        Self { turn: None.into(), state: state.into() }
    }

    /// Waits for this request's turn, and returns the time at which it starts.
    pub async fn start(&self) -> Result<Instant> {
        let mut last = self.turn.lock().await;
        loop {
            let due = self.state.lock().unwrap().due(*last)?;
            let now = Instant::now();
            if due <= now {
                return Ok(*last.insert(now));
            }
            sleep_until(due.min(now + RECHECK)).await;
        }
    }

    /// Whether some request is waiting for its turn.
    pub fn has_queue(&self) -> bool {
        self.turn.try_lock().is_err()
    }

    pub fn keep_at_least(&self, gap: Duration) {
        let mut state = self.state.lock().unwrap();
        state.least = state.least.max(gap);
    }

    pub fn answered(&self, latency: Duration) {
        let mut state = self.state.lock().unwrap();
        state.last_answer = Some(Instant::now());
        state.failures_in_a_row = 0;
        state.answers_since_refusal += 1;
        // Slow at first, so that a real limit is met again only every fifty requests or so.
        let easing = (f64::from(state.answers_since_refusal) * 0.0002).min(0.2);
        state.forced = state.forced.mul_f64(1.0 - easing);
        if let Some(tuned) = &mut state.tuned {
            tuned.observe(latency);
        }
    }

    /// Returns whether the request before this one was answered.
    pub fn failed(&self, error: &Error) -> bool {
        let (failures, outage) = {
            let mut state = self.state.lock().unwrap();
            state.failures_in_a_row += 1;
            (state.failures_in_a_row, state.last_answer.map(|last| last.elapsed()))
        };
        if failures >= FAILURES_WHEN_DOWN && outage.is_some_and(|outage| outage > MAX_OUTAGE) {
            let message = format!("Not asked for, since its host is down. The last error: {error}");
            self.pause(MAX_OUTAGE, || Error { message, ..error.clone() });
        }
        failures == 1
    }

    /// Widens the gap after a 429 or 503. Requests that were already out count as one refusal.
    pub fn slow_down(&self, started: Instant) {
        let mut state = self.state.lock().unwrap();
        if state.last_refusal.is_none_or(|last| started > last) {
            state.forced = state.gap().mul_f64(1.4).clamp(FIRST_GAP, MAX_GAP);
            state.answers_since_refusal = 0;
            state.last_refusal = Some(Instant::now());
        }
    }

    /// Holds every request to the host. Past `MAX_PAUSE`, they fail with `error` instead.
    pub fn pause(&self, pause: Duration, error: impl FnOnce() -> Error) {
        let mut state = self.state.lock().unwrap();
        let until = Instant::now() + pause.min(Duration::from_secs(86_400));
        if until > state.resume_at {
            state.resume_at = until;
            state.closed = (pause > MAX_PAUSE).then(error);
        }
    }

    pub fn has_answered(&self) -> bool {
        self.state.lock().unwrap().last_answer.is_some()
    }

    pub fn is_down(&self) -> bool {
        self.state.lock().unwrap().failures_in_a_row >= FAILURES_WHEN_DOWN
    }
}

impl State {
    fn gap(&self) -> Duration {
        let tuned = self.tuned.as_ref().map_or(Duration::ZERO, |tuned| tuned.gap);
        // The timer rounds up to a millisecond, which would cap a quick host at 500 requests a second.
        let adaptive = Some(tuned.max(self.forced)).filter(|gap| gap.as_millis() >= 2);
        self.least.max(adaptive.unwrap_or_default())
    }

    fn due(&self, last_start: Option<Instant>) -> Result<Instant> {
        match &self.closed {
            Some(error) if Instant::now() < self.resume_at => Err(error.clone()),
            _ => {
                Ok(last_start.map_or(self.resume_at, |last| self.resume_at.max(last + self.gap())))
            }
        }
    }
}

struct Tuned {
    gap: Duration,
    latency: Option<Latency>,
}

#[derive(Clone, Copy)]
struct Latency {
    recent: Duration,
    /// What the host does when it is not strained. It creeps up, in case its pages just got slower.
    usual: Duration,
}

impl Tuned {
    fn observe(&mut self, sample: Duration) {
        let blend = |old: Duration, share: f64| old.mul_f64(1.0 - share) + sample.mul_f64(share);
        let Latency { recent, usual } =
            self.latency.unwrap_or(Latency { recent: sample, usual: sample });
        let recent = blend(recent, 0.25);
        let usual = blend(usual, 0.01).min(recent);
        self.latency = Some(Latency { recent, usual });
        let is_strained = recent.min(sample) > usual * 2 + Duration::from_millis(50);
        self.gap = match is_strained {
            // A gap as long as the latency is one request at a time, which is as low as load goes.
            true => self.gap.mul_f64(1.3).clamp(recent / 4, recent).min(MAX_GAP),
            // Answers that come well within the gap would show a refusal before the next request.
            false if recent < self.gap / 4 => self.gap.mul_f64(0.7),
            false => self.gap.mul_f64(0.85),
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn gap_after(throttle: &Throttle, answers: usize, latency_ms: u64) -> Duration {
        (0..answers).for_each(|_| throttle.answered(Duration::from_millis(latency_ms)));
        throttle.state.lock().unwrap().gap()
    }

    #[test]
    fn auto_speeds_up_on_a_steady_host_and_backs_off_when_it_slows() {
        let throttle = Throttle::new(Delay::Auto);
        assert_eq!(gap_after(&throttle, 0, 0), FIRST_GAP);
        assert_eq!(gap_after(&throttle, 30, 100), Duration::ZERO);
        assert!(gap_after(&throttle, 10, 800) > Duration::from_millis(400));
        assert_eq!(gap_after(&throttle, 60, 100), Duration::ZERO);
    }

    #[test]
    fn a_refusal_wears_off_but_never_below_the_delay() {
        let throttle = Throttle::new(Delay::Milliseconds(20));
        let started = Instant::now();
        (0..8).for_each(|_| throttle.slow_down(started));
        assert_eq!(gap_after(&throttle, 0, 0), FIRST_GAP);
        assert_eq!(gap_after(&throttle, 200, 5), Duration::from_millis(20));
    }

    #[tokio::test]
    async fn a_host_that_stays_down_gets_no_more_requests() {
        let throttle = Throttle::new(Delay::Milliseconds(0));
        let timeout = Error::new(crate::base::Code::Timeout, "It timed out.");
        throttle.answered(Duration::ZERO);
        for _ in 0..FAILURES_WHEN_DOWN {
            throttle.failed(&timeout);
        }
        assert!(throttle.start().await.is_ok());

        throttle.state.lock().unwrap().last_answer = Some(Instant::now() - MAX_OUTAGE * 2);
        throttle.failed(&timeout);

        assert_eq!(throttle.start().await.unwrap_err().code, timeout.code);
    }
}
