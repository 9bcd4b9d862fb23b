//! One address of a crawl: checked, recalled or fetched, and remembered.

use std::sync::OnceLock;

use tokio::sync::mpsc;
use url::Url;

use super::{Footprint, Memory, Outcome, Plan, Reason, Recollection, Visit, scope::Scope};
use crate::{
    base::{Code, Error, Result, blocking},
    convert::Extraction,
    corpus::Content,
    fetch::{Document, Gate},
    url::drop_tracking,
};

pub struct Visitor {
    pub plan: Plan,
    /// Unset while the start page, which may move it, has yet to answer.
    pub scope: OnceLock<Scope>,
    /// Dropped last, so that the stream ends only when the plan's memory has been let go of.
    pub outcomes: mpsc::Sender<Outcome>,
}

pub struct Read {
    pub footprint: Box<Footprint>,
    /// `None` when the memory's content is still right.
    pub content: Option<Content>,
}

/// Why an address gave no page.
pub enum VisitError {
    Failed(Error),
    Skipped(Reason),
}

impl From<Error> for VisitError {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

impl Gate for Visitor {
    type Refusal = VisitError;

    async fn admit(&self, url: &Url) -> Result<(), VisitError> {
        if self.scope.get().is_some_and(|scope| !scope.contains(url)) {
            // Being sent inside the user's network deserves more notice than a skip.
            self.plan.reader.fetcher.check_literal(url)?;
            return Err(VisitError::Skipped(Reason::Scope));
        }
        if !self.robots_allow(url).await? {
            return Err(VisitError::Skipped(Reason::Robots));
        }
        Ok(())
    }
}

impl Visitor {
    pub async fn robots_allow(&self, url: &Url) -> Result<bool> {
        Ok(!self.plan.respect_robots || self.plan.reader.fetcher.obey_robots(url).await?)
    }

    /// The outer error is the memory's, and ends the job.
    pub async fn visit(&self, url: &Url) -> Result<Result<Read, VisitError>> {
        // The scope and robots.txt may have changed since a visit was remembered.
        if let Err(error) = self.admit(url).await {
            return Ok(Err(error));
        }
        let earlier = match self.recall(url.as_str()).await? {
            Some(Recollection::Done(Visit::Read(footprint))) => {
                return Ok(self
                    .admit(&footprint.url)
                    .await
                    .map(|()| Read { footprint, content: None }));
            }
            Some(Recollection::Done(Visit::Failed(error))) => return Ok(Err(error.into())),
            Some(Recollection::Earlier(footprint)) => Some(footprint),
            Some(Recollection::Done(Visit::Listed(_))) | None => None,
        };
        let (visit, content) = match self.fetch(url, earlier).await {
            Ok(Read { footprint, content }) => (Visit::Read(footprint), content),
            Err(VisitError::Failed(error)) => (Visit::Failed(error), None),
            Err(skipped) => return Ok(Err(skipped)),
        };
        Ok(match self.remember(url.as_str(), visit, content).await? {
            (Visit::Read(footprint), content) => Ok(Read { footprint, content }),
            (Visit::Failed(error), _) => Err(error.into()),
            (Visit::Listed(_), _) => unreachable!("a page's visit lists nothing"),
        })
    }

    async fn fetch(&self, url: &Url, earlier: Option<Box<Footprint>>) -> Result<Read, VisitError> {
        let validators = earlier.as_ref().and_then(|earlier| earlier.validators.as_ref());
        match self.plan.reader.read(url, validators, self).await? {
            Some(document) => Ok(Read::try_from(document)?),
            None => Ok(Read { footprint: earlier.expect("it gave the validators"), content: None }),
        }
    }

    pub async fn recall(&self, source: &str) -> Result<Option<Recollection>> {
        let source = source.to_owned();
        Ok(self.with_memory(move |memory| memory.recall(&source)).await?.flatten())
    }

    pub async fn remember(
        &self,
        source: &str,
        visit: Visit,
        mut content: Option<Content>,
    ) -> Result<(Visit, Option<Content>)> {
        if self.plan.memory.is_none() {
            return Ok((visit, content));
        }
        let source = source.to_owned();
        let keep = move |memory: &dyn Memory| {
            memory.remember(&source, &visit, content.as_mut())?;
            Ok((visit, content))
        };
        Ok(self.with_memory(keep).await?.expect("there is a memory"))
    }

    pub async fn with_memory<T: Send + 'static>(
        &self,
        work: impl FnOnce(&dyn Memory) -> Result<T> + Send + 'static,
    ) -> Result<Option<T>> {
        let Some(memory) = self.plan.memory.clone() else { return Ok(None) };
        if !memory.may_wait() {
            return work(&*memory).map(Some);
        }
        // Work on the disk outlives a stopped crawl, so it too keeps the stream open.
        let held = (memory, self.outcomes.clone());
        blocking(move || work(&*{ held }.0)).await.map(Some)
    }
}

impl TryFrom<Document> for Read {
    type Error = Error;

    fn try_from(document: Document) -> Result<Self> {
        let Extraction { mut page, interstitial, feeds, frames, keywords, anchors, .. } =
            document.extraction;
        if let Some(interstitial) = interstitial {
            return Err(interstitial);
        }
        let mut url = document.url;
        drop_tracking(&mut url);
        if page.markdown.trim().is_empty() && page.links.is_empty() && frames.is_empty() {
            return Err(Error::new(Code::BadResponse, format!("{url} is blank. Try again later.")));
        }
        let links = std::mem::take(&mut page.links).into_iter().map(|link| link.url);
        let footprint = Footprint {
            url,
            moved: document.moved,
            validators: document.validators,
            body_hash: format!("{:016x}", document.body_hash),
            content_hash: page.content_hash.clone(),
            links: links.chain(frames.into_iter().map(String::from)).collect(),
            feeds,
        };
        Ok(Self { footprint: footprint.into(), content: Some(Content { page, anchors, keywords }) })
    }
}
