//! What a run's sightings mean for each record.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use url::Url;

use super::{
    fingerprints::differ_only_in_fingerprints,
    ledger::Findings,
    sightings::{Held, Sightings, Standing},
};
use crate::{
    base::Result,
    corpus::history::{Cause, Changes, Counters, Entry, Failure, History, Run, Sighting, Version},
    jobs::sync::{
        manifest::Format,
        naming::{canonical, record_id, section_path},
    },
    markdown::headings,
};

const MAX_FAILURES: usize = 100;
const MAX_NOTES: usize = 50;

/// A run that is ready to commit.
#[derive(Default)]
pub struct Settlement {
    /// The records that a model may yet rewrite, before they join `changes`.
    pub drafts: Vec<Draft>,
    pub notes: Vec<String>,
    /// The name of this run's model.
    writer: Option<String>,
    changes: Changes,
    counters: Counters,
    failures: Vec<Failure>,
}

/// A record as the local extractor writes it.
pub struct Draft {
    pub version: Version,
    /// Not so for JSON, where every character is data.
    pub is_prose: bool,
    /// The record as it stands, if its page is unchanged and only its writer is not this run's.
    pub standing: Option<Version>,
    /// The title and section path that this model gave the page, if its heading is still the same.
    /// Every chunk repeats them, so new wording would have the whole page embedded again.
    pub labels: Option<(String, String)>,
}

/// A sighting of a record's page, and the place of its source in the manifest.
type Claim<'a> = (usize, &'a Held);

impl Settlement {
    pub fn reach(
        history: &History,
        seq: i64,
        mut sightings: Sightings,
        mut findings: Findings,
        writer: Option<String>,
    ) -> Result<Self> {
        sightings.update(&mut findings)?;
        let manifest = sightings.manifest.clone();
        let mut current = HashMap::default();
        history.compare(&manifest.manifest_id, (0, seq), |pair| {
            current.extend(pair.after.map(|version| (version.url.clone(), version)));
            Ok(())
        })?;
        let mut claims: BTreeMap<&str, Vec<Claim>> = BTreeMap::new();
        for ((source, _), held) in &sightings.held {
            claims.entry(&held.sighting.url).or_default().push((*source, held));
        }
        let mut settlement = Self { writer, ..Self::default() };
        for (url, rivals) in &claims {
            let earlier = current.remove(*url);
            let is_listed = rivals.iter().any(|(source, _)| sightings.reach.lists(*source, url));
            let is_twin = folder_of_index(url).is_some_and(|folder| claims.contains_key(folder));
            if earlier.is_some() || is_listed || !is_twin {
                settlement.judge(history, &sightings, rivals, earlier)?;
            }
        }
        settlement.changes.deleted = current.into_keys().collect();
        let unstored = sightings.held.into_values().filter(|held| !held.is_stored);
        settlement.changes.sighted = unstored.map(|held| held.sighting).collect();
        settlement.changes.forgotten = sightings.forgotten;
        settlement.failures = sightings.failures;
        let named = |(source, host, is_there): (usize, _, _)| {
            Some((manifest.sources.get(source)?.source_id.clone(), host, is_there))
        };
        settlement.changes.sitemaps = findings.sitemaps.into_iter().filter_map(named).collect();
        findings.notes.sort_unstable();
        findings.notes.dedup();
        findings.notes.truncate(MAX_NOTES);
        settlement.notes = manifest.unused_note().into_iter().chain(findings.notes).collect();
        Ok(settlement)
    }

    /// The record belongs to the first source by tier and then by place, even while that source
    /// fails, so that an outage does not swing it to another extractor's text and back.
    fn judge(
        &mut self,
        history: &History,
        sightings: &Sightings,
        rivals: &[Claim],
        earlier: Option<Version>,
    ) -> Result<()> {
        let sources = &sightings.manifest.sources;
        let rank = |(source, _): &&Claim| (sources[*source].priority_tier, *source);
        let Some(owner) = rivals.iter().min_by_key(rank).map(|(source, _)| &sources[*source])
        else {
            return Ok(());
        };
        let is_witness = |(source, held): &&Claim| {
            held.standing == Standing::Confirmed && sources[*source].extractor == owner.extractor
        };
        let Some((_, Held { sighting, .. })) = rivals.iter().filter(is_witness).min_by_key(rank)
        else {
            self.changes.unconfirmed.extend(earlier.map(|earlier| earlier.url));
            return Ok(());
        };
        let is_prose = owner.extractor != Format::ApiJson;
        let draft = |cause, standing| {
            let version =
                version(&sightings.manifest.manifest_id, &owner.source_id, sighting, cause);
            Draft { version, is_prose, standing, labels: None }
        };
        let Some(earlier) = earlier else {
            self.counters.new += 1;
            self.drafts.push(draft(Cause::Site, None));
            return Ok(());
        };
        let (shaping, is_reshaped) = (&sighting.shaping, earlier.shaping != sighting.shaping);
        let texts = (earlier.hash != sighting.hash)
            .then(|| [&earlier.hash, &sighting.hash].map(|hash| history.text(hash)));
        let texts = texts
            .map(|[before, after]| before.and_then(|before| Ok((before, after?))))
            .transpose()?;
        if let Some((before, after)) =
            texts.filter(|(before, after)| !differ_only_in_fingerprints(before, after))
        {
            self.counters.updated += 1;
            let heading = |text| headings(text).into_iter().next().map(|heading| heading.text);
            let is_named = self.writer.is_some()
                && earlier.writer == self.writer
                && heading(&before) == heading(&after);
            let labels = is_named.then_some((earlier.title, earlier.section_path));
            let cause = if is_reshaped { Cause::Extractor } else { Cause::Site };
            self.drafts.push(Draft { labels, ..draft(cause, None) });
        } else if earlier.source_id != owner.source_id {
            self.counters.updated += 1;
            let (source_id, shaping) = (owner.source_id.clone(), shaping.clone());
            self.changes.versions.push(Version {
                source_id,
                shaping,
                cause: Cause::Manifest,
                ..earlier
            });
        } else {
            self.counters.unchanged += 1;
            let remade = || Version { shaping: shaping.clone(), ..earlier.clone() };
            self.changes.remade.extend(is_reshaped.then(remade));
            if is_prose && earlier.writer != self.writer {
                self.drafts.push(draft(Cause::Model, Some(earlier)));
            }
        }
        Ok(())
    }

    /// An unchanged page's record gives way only to other words from this run's writer.
    pub fn adopt(&mut self, Draft { version, standing, .. }: Draft) {
        if let Some(standing) = standing {
            if version.writer != self.writer {
                return;
            }
            if version.is_like(&standing) {
                return self.changes.remade.push(version);
            }
            self.counters.unchanged -= 1;
            self.counters.updated += 1;
        }
        self.changes.versions.push(version);
    }

    pub fn commit(mut self, history: &History, entry: &Entry) -> Result<Run> {
        self.failures.sort_by(|a, b| (&a.url, &a.source_id).cmp(&(&b.url, &b.source_id)));
        let mut failed = HashSet::default();
        self.failures.retain(|failure| {
            failed.insert(Url::parse(&failure.url).map(|url| canonical(&url)).ok())
        });
        let Counters { new, updated, unchanged, .. } = self.counters;
        let counters = Counters {
            fetched: new + updated + unchanged,
            deleted: self.changes.deleted.len() as u32,
            errors: self.failures.len() as u32,
            ..self.counters
        };
        self.failures.truncate(MAX_FAILURES);
        let updates = |cause| self.changes.versions.iter().filter(|new| new.cause == cause).count();
        let mut reprocessed = 0;
        for (cause, why) in REASONS {
            let count = updates(cause);
            reprocessed += count as u32;
            self.notes.extend(
                (count > 0).then(|| format!("{count} of the updated records changed {why}.")),
            );
        }
        let (failures, notes) = (self.failures, self.notes);
        let run = Run { counters, reprocessed, failures, notes, ..entry.run.clone() };
        history.commit(Entry { seq: entry.seq, run }, &self.changes)
    }
}

const REASONS: [(Cause, &str); 3] = [
    (
        Cause::Extractor,
        "with cyte's extractor or its options, which differ from the last run's. \
         That is no sign that the site changed",
    ),
    (Cause::Model, "only in who wrote them: the pages are the same"),
    (Cause::Manifest, "only in their source_id: the pages are the same"),
];

/// A link to `/guide/index.html` beside one to `/guide/` is not worth embedding twice.
fn folder_of_index(url: &str) -> Option<&str> {
    url.strip_suffix("/index.html").or_else(|| url.strip_suffix("/index.htm"))
}

fn version(manifest_id: &str, source_id: &str, sighting: &Sighting, cause: Cause) -> Version {
    let Sighting { url, title, hash, anchors, shaping, .. } = sighting.clone();
    let section_path = Url::parse(&url).map(|url| section_path(&url)).unwrap_or_default();
    let last_section = || section_path.rsplit('/').next().unwrap_or_default().to_owned();
    Version {
        record_id: record_id(manifest_id, &url),
        url,
        source_id: source_id.into(),
        title: if title.is_empty() { last_section() } else { title },
        section_path,
        content: hash.clone(),
        hash,
        anchors: Some(anchors),
        shaping,
        writer: None,
        cause,
    }
}
