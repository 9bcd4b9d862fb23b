//! Detects polling, so that rendering does not wait for requests that never end.

use std::collections::HashMap;

use url::{Position, Url};

/// A path is being polled after this many sequential requests that added no text.
const MAX_ROUNDS: u32 = 8;

#[derive(Default)]
pub struct Polling {
    /// Rounds completed for each path. The query is ignored, since a poll often holds a timestamp.
    rounds: HashMap<String, u32>,
    max_text_length: u32,
}

impl Polling {
    /// A new request's round, or `None` for a poll. Requests made together are in one round.
    pub fn round(&self, url: &Url) -> Option<u32> {
        let answered = self.rounds.get(&url[..Position::AfterPath]).copied().unwrap_or_default();
        (answered < MAX_ROUNDS).then_some(answered + 1)
    }

    pub fn answered(&mut self, url: &Url, round: u32) {
        let answered = self.rounds.entry(url[..Position::AfterPath].into()).or_default();
        *answered = round.max(*answered);
    }

    /// Resets the counts when the text grows, since the page is then loading content in parts.
    pub fn observe(&mut self, text_length: u32) {
        if text_length > self.max_text_length {
            self.max_text_length = text_length;
            self.rounds.clear();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn item(number: u32) -> Url {
        Url::parse(&format!("http://a.test/items?n={number}")).unwrap()
    }

    /// How many of 50 requests in a row are waited for.
    fn awaited(text_length: fn(u32) -> u32) -> usize {
        let mut polling = Polling::default();
        let ask = |number| {
            polling.observe(text_length(number));
            polling.round(&item(number)).map(|round| polling.answered(&item(number), round))
        };
        (0..50).filter_map(ask).count()
    }

    #[test]
    fn requests_in_a_row_are_a_poll_unless_the_text_grows() {
        assert_eq!(awaited(|_| 100), 8);
        assert_eq!(awaited(|number| 100 * number), 50);
    }

    #[test]
    fn requests_made_together_are_no_poll() {
        let mut polling = Polling::default();
        let rounds: Vec<_> = (0..50).map(|number| polling.round(&item(number)).unwrap()).collect();
        rounds.into_iter().for_each(|round| polling.answered(&item(0), round));
        assert_eq!(polling.round(&item(50)), Some(2));
    }
}
