//! Per-host rate limiting: when the next request may start.

use std::{sync::Mutex, time::Duration};

use tokio::time::{Instant, sleep_until};

use super::Delay;
use crate::base::{Error, Result};

const INITIAL_GAP: Duration = Duration::from_millis(100);
const MAX_GAP: Duration = Duration::from_secs(10);
/// During a longer `Retry-After`, requests fail at once instead of waiting.
pub const MAX_PAUSE: Duration = Duration::from_secs(120);
/// How often a waiting request rechecks the gap, which responses can shorten.
const RECHECK_INTERVAL: Duration = Duration::from_millis(20);
/// After so many failed requests in a row the host is down, and retries would only add load.
const FAILURES_WHEN_DOWN: u32 = 32;
/// A host that is down for this long gets no more requests, so that the crawl ends.
const MAX_OUTAGE: Duration = Duration::from_secs(180);

pub struct Throttle {
    /// The last start. Requests queue on this lock, in order.
    last_start: tokio::sync::Mutex<Option<Instant>>,
    state: Mutex<ThrottleState>,
}

struct ThrottleState {
    /// `--delay` or Crawl-delay, whichever is longer.
    min_gap: Duration,
    /// The gap that `--delay auto` adapts to the host's latency.
    adaptive: Option<AdaptiveGap>,
    /// The extra gap after a 429 or 503. It decays with each response.
    penalty: Duration,
    responses_since_penalty: u32,
    last_penalty: Option<Instant>,
    resume_at: Instant,
    /// The error that requests get until `resume_at`, during a pause longer than `MAX_PAUSE`.
    pause_error: Option<Error>,
    last_response: Option<Instant>,
    consecutive_failures: u32,
}

impl Throttle {
    pub fn new(delay: Delay) -> Self {
        let (min_gap, adaptive) = match delay {
            Delay::Auto => (Duration::ZERO, Some(AdaptiveGap { gap: INITIAL_GAP, latency: None })),
            Delay::Milliseconds(delay) => (Duration::from_millis(delay.into()), None),
        };
        let state = ThrottleState {
            min_gap,
            adaptive,
            penalty: Duration::ZERO,
            responses_since_penalty: 0,
            last_penalty: None,
            resume_at: Instant::now(),
            pause_error: None,
            last_response: None,
            consecutive_failures: 0,
        };
        Self { last_start: None.into(), state: state.into() }
    }

    /// Waits for this request's turn, and returns the time at which it starts.
    pub async fn start(&self) -> Result<Instant> {
        let mut last = self.last_start.lock().await;
        loop {
            let due = self.state.lock().unwrap().due(*last)?;
            let now = Instant::now();
            if due <= now {
                return Ok(*last.insert(now));
            }
            sleep_until(due.min(now + RECHECK_INTERVAL)).await;
        }
    }

    /// Whether some request is waiting for its turn.
    pub fn has_queue(&self) -> bool {
        self.last_start.try_lock().is_err()
    }

    pub fn set_min_gap(&self, gap: Duration) {
        let mut state = self.state.lock().unwrap();
        state.min_gap = state.min_gap.max(gap);
    }

    pub fn answered(&self, latency: Duration) {
        let mut state = self.state.lock().unwrap();
        state.last_response = Some(Instant::now());
        state.consecutive_failures = 0;
        state.responses_since_penalty += 1;
        // The decay starts slowly, so that a real rate limit is hit only about every fifty
        // requests.
        let decay = (f64::from(state.responses_since_penalty) * 0.0002).min(0.2);
        state.penalty = state.penalty.mul_f64(1.0 - decay);
        if let Some(adaptive) = &mut state.adaptive {
            adaptive.observe(latency);
        }
    }

    /// Records a failure. Returns whether it is the first since a response.
    pub fn failed(&self, error: &Error) -> bool {
        let (failures, outage) = {
            let mut state = self.state.lock().unwrap();
            state.consecutive_failures += 1;
            (state.consecutive_failures, state.last_response.map(|last| last.elapsed()))
        };
        if failures >= FAILURES_WHEN_DOWN && outage.is_some_and(|outage| outage > MAX_OUTAGE) {
            let message = format!("Not asked for, since its host is down. The last error: {error}");
            self.pause(MAX_OUTAGE, || Error { message, ..error.clone() });
        }
        failures == 1
    }

    /// Widens the gap after a 429 or 503. Requests that were in flight together count once.
    pub fn slow_down(&self, started: Instant) {
        let mut state = self.state.lock().unwrap();
        if state.last_penalty.is_none_or(|last| started > last) {
            state.penalty = state.gap().mul_f64(1.4).clamp(INITIAL_GAP, MAX_GAP);
            state.responses_since_penalty = 0;
            state.last_penalty = Some(Instant::now());
        }
    }

    /// Holds every request to the host. Past `MAX_PAUSE`, they fail with `error` instead.
    pub fn pause(&self, pause: Duration, error: impl FnOnce() -> Error) {
        let mut state = self.state.lock().unwrap();
        let until = Instant::now() + pause.min(Duration::from_secs(86_400));
        if until > state.resume_at {
            state.resume_at = until;
            state.pause_error = (pause > MAX_PAUSE).then(error);
        }
    }

    pub fn has_answered(&self) -> bool {
        self.state.lock().unwrap().last_response.is_some()
    }

    pub fn is_down(&self) -> bool {
        self.state.lock().unwrap().consecutive_failures >= FAILURES_WHEN_DOWN
    }
}

impl ThrottleState {
    fn gap(&self) -> Duration {
        let adaptive = self.adaptive.as_ref().map_or(Duration::ZERO, |adaptive| adaptive.gap);
        // The timer rounds up to a millisecond, which would cap a quick host at 500 requests a second.
        let dynamic = Some(adaptive.max(self.penalty)).filter(|gap| gap.as_millis() >= 2);
        self.min_gap.max(dynamic.unwrap_or_default())
    }

    fn due(&self, last_start: Option<Instant>) -> Result<Instant> {
        match &self.pause_error {
            Some(error) if Instant::now() < self.resume_at => Err(error.clone()),
            _ => {
                Ok(last_start.map_or(self.resume_at, |last| self.resume_at.max(last + self.gap())))
            }
        }
    }
}

struct AdaptiveGap {
    gap: Duration,
    latency: Option<Latency>,
}

#[derive(Clone, Copy)]
struct Latency {
    recent: Duration,
    /// The latency without load. It drifts up slowly, in case the host's pages have become slower.
    baseline: Duration,
}

impl AdaptiveGap {
    fn observe(&mut self, sample: Duration) {
        let blend = |old: Duration, share: f64| old.mul_f64(1.0 - share) + sample.mul_f64(share);
        let Latency { recent, baseline } =
            self.latency.unwrap_or(Latency { recent: sample, baseline: sample });
        let recent = blend(recent, 0.25);
        let baseline = blend(baseline, 0.01).min(recent);
        self.latency = Some(Latency { recent, baseline });
        let is_overloaded = recent.min(sample) > baseline * 2 + Duration::from_millis(50);
        self.gap = match is_overloaded {
            // A gap as long as the latency is one request at a time, which is as low as load goes.
            true => self.gap.mul_f64(1.3).clamp(recent / 4, recent).min(MAX_GAP),
            // Speed up faster here: a 429 would arrive before the next request starts.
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
        assert_eq!(gap_after(&throttle, 0, 0), INITIAL_GAP);
        assert_eq!(gap_after(&throttle, 30, 100), Duration::ZERO);
        assert!(gap_after(&throttle, 10, 800) > Duration::from_millis(400));
        assert_eq!(gap_after(&throttle, 60, 100), Duration::ZERO);
    }

    #[test]
    fn a_penalty_decays_but_never_below_the_delay() {
        let throttle = Throttle::new(Delay::Milliseconds(20));
        let started = Instant::now();
        (0..8).for_each(|_| throttle.slow_down(started));
        assert_eq!(gap_after(&throttle, 0, 0), INITIAL_GAP);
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

        throttle.state.lock().unwrap().last_response = Some(Instant::now() - MAX_OUTAGE * 2);
        throttle.failed(&timeout);

        assert_eq!(throttle.start().await.unwrap_err().code, timeout.code);
    }
}
