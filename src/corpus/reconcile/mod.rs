//! The one rule for what a run changes. It is a pure function of the stored pages and the
//! observations, taken a step at a time so that a crawl can write its pages as they come.
//!
//! A new page, an unchanged one and an ordinary edit are accepted at once. A doubtful replacement or
//! a removal waits for `finish`, when it can be told from an outage.

mod outage;
mod settle;

use std::{cell::OnceCell, sync::Arc};

use foldhash::{HashMap, HashSet};
use url::Url;

use super::{
    compare::{Doubt, Shingles, WholePage, doubt, is_same_text},
    decision::{Decision, PageFailure},
    fate::{Fate, fate, suspect},
    near_copies::NearCopies,
};
use crate::{
    base::Result,
    crawl::{Answer, Baseline, Capture, Content, Observation, RequestCause},
    url::{UrlKey, digest, is_local},
};

/// Only a new page this small is checked again for being a notice, once it has been accepted.
const MAX_RECHECKED_BYTES: usize = 8 << 10;

/// The texts that the observations and the baseline refer to.
pub trait Texts {
    fn stored(&self, url: &Url) -> Result<Arc<Content>>;
    fn staged(&self, observation: &Observation) -> Result<Arc<Content>>;
}

/// One of a page's identities within its source. Pages of two sources are never copies.
type Identity = (usize, u64);

#[derive(Default)]
pub struct Reconciler {
    baseline: Arc<Baseline>,
    /// Whether the site is taken at its word.
    is_fresh: bool,
    /// For each stored page, the source that has asked for it in this run.
    askers: Vec<Option<u32>>,
    /// Whether a stored page has failed or is in doubt, so that links may be missing.
    is_disturbed: bool,
    /// The addresses of the pages that are accepted, and of those that wait or are copies too.
    accepted: HashSet<u128>,
    claimed: HashSet<u128>,
    identities: HashSet<Identity>,
    /// Made when the first new or changed page needs them.
    stored_identities: OnceCell<HashSet<Identity>>,
    stored_keys: OnceCell<HashMap<UrlKey, usize>>,
    waiting: Vec<Candidate>,
    waiting_urls: HashSet<u128>,
    waiting_identities: HashSet<Identity>,
    departures: Vec<Departure>,
    /// The new texts that share little with their stored ones.
    doubtful_texts: NearCopies,
    /// The small new pages that are accepted, which may yet prove to be a notice.
    new_pages: Vec<NewPage>,
    decisions: Vec<Decision>,
}

/// A page that waits.
struct Candidate {
    observation: Box<Observation>,
    /// The stored page that it would replace, at its own address or another.
    earlier: Option<usize>,
    doubt: Option<Doubt>,
    /// Its group among the doubtful texts.
    group: Option<usize>,
    is_short: bool,
    keeps_text: bool,
    /// Whether a stored page redirected here, which is then reported in its place.
    is_target: bool,
}

impl Candidate {
    fn shares_little(&self) -> bool {
        self.doubt.is_some_and(|doubt| doubt.shares_little)
    }
}

struct NewPage {
    url: Url,
    source: usize,
    depth: u32,
    content_hash: String,
}

/// A stored page whose address has none now.
struct Departure {
    index: usize,
    fate: Fate,
    observation: Box<Observation>,
}

impl Reconciler {
    pub fn new(baseline: Arc<Baseline>, is_fresh: bool) -> Self {
        Self { askers: vec![None; baseline.pages.len()], baseline, is_fresh, ..Self::default() }
    }

    /// What can be decided now. Observations come in the order of their requests.
    pub fn observe(
        &mut self,
        observation: Box<Observation>,
        texts: &dyn Texts,
    ) -> Result<Vec<Decision>> {
        match self.baseline.at(&observation.address) {
            Some(index) if self.may_speak_for(index, &observation) => {
                self.observe_stored(index, observation, texts)?;
            }
            _ if observation.page().is_some() => self.consider(observation, false, texts)?,
            _ => self.report_no_page(observation),
        }
        Ok(std::mem::take(&mut self.decisions))
    }

    /// Another source of a manifest may read the address in another format, and fail for that.
    fn may_speak_for(&self, index: usize, observation: &Observation) -> bool {
        self.baseline.pages[index].source.is_none_or(|owner| owner == observation.source)
    }

    fn observe_stored(
        &mut self,
        index: usize,
        observation: Box<Observation>,
        texts: &dyn Texts,
    ) -> Result<()> {
        let stored = &self.baseline.pages[index];
        // Another crawl's page is asked for only to learn whether it has moved here.
        let is_probe = stored.source.is_none() && observation.cause == RequestCause::Revisit;
        let gains_login = observation.page().is_some_and(|page| {
            let target = self.baseline.at(&page.url).filter(|&target| target != index);
            target.is_some() && page.signs.password_field && !stored.capture.signs.password_field
        });
        let fate = match fate(&observation, self.is_fresh) {
            Fate::Stays | Fate::Fails(_) if is_probe => return Ok(()),
            Fate::Moved if gains_login && !self.is_fresh => {
                Fate::Fails(suspect(&observation.address, "redirects to a login"))
            }
            fate => fate,
        };
        let is_target = !matches!(fate, Fate::Stays);
        match fate {
            Fate::Stays => {}
            Fate::Fails(error) => {
                self.is_disturbed = true;
                self.decisions.push(Decision::Fail(PageFailure::of(&observation, error, true)));
            }
            fate => {
                let observation = Observation { content: None, ..*observation.clone() }.into();
                self.departures.push(Departure { index, fate, observation });
            }
        }
        self.askers[index].get_or_insert(observation.source as u32);
        match observation.page() {
            Some(_) => self.consider(observation, is_target, texts),
            None => Ok(()),
        }
    }

    fn report_no_page(&mut self, observation: Box<Observation>) {
        self.decisions.extend(match &observation.answer {
            Answer::Gone(error) | Answer::Failed(error) => {
                Some(Decision::Fail(PageFailure::of(&observation, error.clone(), false)))
            }
            &Answer::Skipped(reason) => {
                let url = observation.address.to_string();
                Some(Decision::Skip { url, reason, refused: Some(observation) })
            }
            Answer::Page(_) | Answer::Unreached => None,
        });
    }

    /// Accepts the observation's page, finds it a copy, or has it wait.
    fn consider(
        &mut self,
        observation: Box<Observation>,
        is_target: bool,
        texts: &dyn Texts,
    ) -> Result<()> {
        let (page, source) = (page_of(&observation), observation.source);
        let (url, stored) = (digest(&page.url), self.baseline.at(&page.url));
        let is_diversion = is_target && observation.is_diverted() && !self.is_fresh;
        // A page stays with the first source that asked for it, even while it fails there.
        let asker = stored.map(|index| *self.askers[index].get_or_insert(source as u32));
        if self.claimed.contains(&url)
            || asker.is_some_and(|asker| asker != source as u32)
            || observation.is_secondary && stored.is_none()
        {
            self.decisions.extend((!is_diversion).then_some(Decision::Alias(observation)));
            return Ok(());
        }
        // A link to the target of a diversion may yet show that it is a page in its own right.
        self.claimed.extend((!is_diversion || stored.is_some()).then_some(url));

        let earlier = stored.or_else(|| self.predecessor(&observation));
        let mut candidate = Candidate {
            observation,
            earlier,
            doubt: None,
            group: None,
            is_short: false,
            keeps_text: false,
            is_target: is_target && stored.is_none(),
        };
        let is_changed = self.compare(&mut candidate, stored.is_some(), texts)?;
        let is_copy = self.is_copy(&candidate);
        let must_wait = match stored {
            Some(_) if is_changed => {
                candidate.doubt.is_some()
                    || is_copy
                    || candidate.observation.is_secondary
                    || self.is_stored_elsewhere(&candidate)
            }
            Some(_) => {
                is_copy
                    || candidate.observation.is_secondary
                    || self.yields_to_linked_copy(&candidate)
            }
            None if is_copy => {
                self.decisions
                    .extend((!is_diversion).then_some(Decision::Alias(candidate.observation)));
                return Ok(());
            }
            None => {
                let parent = candidate.observation.parent;
                // A file that has moved takes the name that its old address gives up.
                earlier.is_some()
                    || is_local(&candidate.observation.address) && !self.departures.is_empty()
                    || candidate.group.is_some()
                    || self.is_stored_elsewhere(&candidate)
                    || parent.is_some_and(|parent| self.waiting_urls.contains(&parent))
            }
        };
        if must_wait {
            self.wait(candidate);
            return Ok(());
        }
        let Candidate { observation, .. } = &candidate;
        let is_small =
            observation.content.as_ref().is_none_or(|it| it.markdown.len() <= MAX_RECHECKED_BYTES);
        if stored.is_none() && is_small && !self.baseline.pages.is_empty() && !self.is_fresh {
            let Capture { url, content_hash, .. } = page_of(observation).clone();
            self.new_pages.push(NewPage { url, source, depth: observation.depth, content_hash });
        }
        self.accept(candidate);
        Ok(())
    }

    /// The stored page that a new one follows on from: the one that its address led to, or one at
    /// another spelling of its address.
    fn predecessor(&self, observation: &Observation) -> Option<usize> {
        let Baseline { pages, .. } = &*self.baseline;
        let keys = || pages.iter().map(|page| UrlKey::of(&page.capture.url)).zip(0..).collect();
        let keys = Some(self.stored_keys.get_or_init(keys)).filter(|keys| !keys.is_empty())?;
        let respelled = || keys.get(&UrlKey::of(&page_of(observation).url)).copied();
        // One that has answered for itself is another page.
        let is_open = |index: &usize| !self.accepted.contains(&digest(&pages[*index].capture.url));
        self.baseline.reached_by(&observation.address).or_else(respelled).filter(is_open)
    }

    /// Fills in how the candidate's text stands to the earlier one. Returns whether it differs.
    fn compare(
        &mut self,
        candidate: &mut Candidate,
        is_in_place: bool,
        texts: &dyn Texts,
    ) -> Result<bool> {
        let observation = &candidate.observation;
        let (page, earlier) =
            (page_of(observation), candidate.earlier.map(|it| &self.baseline.pages[it]));
        let is_changed = earlier.is_none_or(|it| it.capture.content_hash != page.content_hash);
        // No notice takes the place of a file, however much it has changed.
        let is_trusted = self.is_fresh || is_local(&page.url);
        if !is_changed || is_trusted || earlier.is_none() && self.doubtful_texts.is_empty() {
            return Ok(is_changed);
        }
        let after = observation.content.clone().map_or_else(|| texts.staged(observation), Ok)?;
        let before = earlier.map(|it| texts.stored(&it.capture.url)).transpose()?;
        if is_in_place
            && before.as_ref().is_some_and(|it| is_same_text(&it.markdown, &after.markdown))
        {
            candidate.keeps_text = true;
            return Ok(false);
        }
        let shingles = Shingles::of(&after.markdown);
        candidate.is_short = shingles.is_short();
        let Some((earlier, before)) = earlier.zip(before) else {
            candidate.group = self.doubtful_texts.find(&shingles.sketch());
            return Ok(true);
        };
        // A text that comes back shows that its replacement was the notice.
        let is_back = page.identities().any(|it| it == earlier.capture.displaced);
        // `--select` may leave little of a page, but a notice would not have its title.
        let is_narrowed = observation.settings.has_new_options(earlier.settings)
            && before.details.title == after.details.title;
        if !is_back && !is_narrowed {
            let before = WholePage { capture: &earlier.capture, content: &before };
            candidate.doubt =
                doubt(before, WholePage { capture: page, content: &after }, &shingles);
        }
        if candidate.shares_little() {
            candidate.group = Some(self.doubtful_texts.add(shingles.sketch()));
        }
        Ok(true)
    }

    /// Whether its content is that of an accepted page. A page that the user named is never a copy.
    fn is_copy(&self, candidate: &Candidate) -> bool {
        candidate.observation.cause != RequestCause::Named
            && self.identities_of(candidate).any(|it| self.identities.contains(&it))
    }

    /// Whether its content is that of a stored page, which keeps it if it still has it at the end.
    fn is_stored_elsewhere(&self, candidate: &Candidate) -> bool {
        let stored = self.stored_identities.get_or_init(|| {
            let pages = self.baseline.pages.iter();
            pages
                .flat_map(|page| identities(page.source.unwrap_or_default(), &page.capture))
                .collect()
        });
        candidate.observation.cause != RequestCause::Named
            && self.identities_of(candidate).any(|it| stored.contains(&it))
    }

    /// A page that nothing links to gives way to a copy that has links, unless an outage hides its own.
    fn yields_to_linked_copy(&self, candidate: &Candidate) -> bool {
        candidate.observation.cause == RequestCause::Revisit
            && !self.is_disturbed
            && self.identities_of(candidate).any(|it| self.waiting_identities.contains(&it))
    }

    fn identities_of(&self, candidate: &Candidate) -> impl Iterator<Item = Identity> + use<> {
        let kept = candidate.earlier.filter(|_| candidate.keeps_text);
        let page =
            kept.map_or(page_of(&candidate.observation), |it| &self.baseline.pages[it].capture);
        identities(candidate.observation.source, page)
    }

    fn wait(&mut self, mut candidate: Candidate) {
        candidate.observation.content = None;
        self.is_disturbed |= candidate.shares_little();
        self.waiting_urls.insert(digest(&page_of(&candidate.observation).url));
        self.waiting_identities.extend(self.identities_of(&candidate));
        self.waiting.push(candidate);
    }

    fn accept(&mut self, candidate: Candidate) {
        self.identities.extend(self.identities_of(&candidate));
        let shares_little = candidate.shares_little();
        let Candidate { mut observation, keeps_text, earlier, .. } = candidate;
        self.accepted.insert(digest(&page_of(&observation).url));
        if let (Some(earlier), Answer::Page(page)) = (earlier, &mut observation.answer) {
            let earlier = &self.baseline.pages[earlier].capture;
            let text = earlier.identities().next().filter(|_| shares_little);
            page.displaced = text
                .or(Some(earlier.displaced).filter(|&it| page.identities().all(|own| own != it)))
                .unwrap_or(0);
            if keeps_text {
                page.content_hash.clone_from(&earlier.content_hash);
                observation.content = None;
            }
        }
        self.decisions.push(Decision::Accept { observation, keeps_text });
    }
}

fn identities(source: usize, page: &Capture) -> impl Iterator<Item = Identity> + use<> {
    page.identities().map(move |identity| (source, identity))
}

fn page_of(observation: &Observation) -> &Capture {
    observation.page().expect("a candidate is a page")
}
