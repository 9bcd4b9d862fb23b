//! An outage that answers 200: most of a source's pages turn into one notice or one login form.

use foldhash::{HashMap, HashSet};

use super::{ledger::Findings, sightings::Sightings};
use crate::{
    base::{Code, Error},
    jobs::sync::unit::Verdict,
};

/// Two pages may well be merged into one.
const MIN_PAGES: usize = 3;

/// Turns the findings of such pages into failures, so that their records stay.
pub fn distrust(sightings: &Sightings, findings: &mut Findings) {
    // For each source and new text: which findings gave it, and the texts that it replaced.
    let mut groups: HashMap<_, (Vec<usize>, HashSet<&str>)> = HashMap::default();
    for (place, noted) in findings.noted.iter().enumerate() {
        if let Verdict::Read(staged) = &noted.verdict
            && let Some(held) = sightings.held.get(&(noted.source, noted.address.to_string()))
            && let Some(hash) = staged.replacement_of(&held.sighting)
        {
            let (places, replaced) = groups.entry((noted.source, hash)).or_default();
            places.push(place);
            replaced.insert(&held.sighting.hash);
        }
    }
    let known = |source| sightings.held.range((source, String::new())..(source + 1, String::new()));
    let collapsed = groups.into_iter().filter(|((source, _), (places, replaced))| {
        replaced.len() >= MIN_PAGES && places.len() * 2 > known(*source).count()
    });
    for place in collapsed.flat_map(|(_, (places, _))| places).collect::<Vec<_>>() {
        let noted = &mut findings.noted[place];
        let message = format!(
            "{} now gives the same text as most of its source's pages, as in an outage, so its \
             last record is kept. If that is right, sync once with --fresh.",
            noted.address
        );
        noted.verdict = Verdict::Failed(Error::new(Code::BadResponse, message));
        findings.incomplete.insert(noted.source);
    }
}
