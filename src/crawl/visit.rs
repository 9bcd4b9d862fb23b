//! One address of a crawl: checked, replayed or fetched, and journalled.

use std::sync::{Arc, OnceLock};

use tokio::sync::mpsc;
use url::Url;
use xxhash_rust::xxh3::xxh3_64;

use super::{
    baseline::StoredPage,
    hints::PageLinks,
    observation::{
        Answer, Capture, Content, Details, NoticeSigns, Observation, Reason, RequestCause,
    },
    outcome::Outcome,
    plan::Plan,
    request::CrawlRequest,
    scope::Scope,
    signed_links::{unsign_structured, unsign_text},
};
use crate::{
    base::{Code, Error, Result, to_json},
    convert::{Extraction, Kind, Page, Structured},
    fetch::{Document, Gate, Read, RedirectChain, Validators},
    url::drop_tracking,
};

pub struct Visitor {
    pub plan: Plan,
    /// Unset while the start page, which may move it, has yet to answer.
    pub scope: OnceLock<Scope>,
    /// Dropped last, so that the stream ends only once nothing holds the plan's journal.
    pub outcomes: mpsc::Sender<Outcome>,
}

/// An observation, and the links of its page.
pub type Visit = (Observation, PageLinks);

/// Why an address gave no page.
enum VisitError {
    Failed(Error),
    Skipped(Reason),
}

impl From<Error> for VisitError {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

/// Checks each hop of one request against the scope and robots.txt.
struct HopGate<'a>(&'a Visitor, &'a CrawlRequest);

impl Gate for HopGate<'_> {
    type Refusal = VisitError;

    async fn admit(&self, url: &Url) -> Result<(), VisitError> {
        let Self(visitor, request) = self;
        let is_in_scope = visitor.scope.get().is_none_or(|scope| match request.referrer.cause {
            RequestCause::Named => scope.is_in_area(url),
            // A page of a section that has moved is outside the new scope.
            RequestCause::Revisit => *url == request.url || scope.contains(url),
            RequestCause::Linked => scope.contains(url),
        });
        if !is_in_scope {
            // A redirect into the user's network deserves more notice than a skip.
            visitor.plan.reader.fetcher.check_literal(url)?;
            return Err(VisitError::Skipped(Reason::Scope));
        }
        match visitor.robots_allow(url).await? {
            true => Ok(()),
            false => Err(VisitError::Skipped(Reason::Robots)),
        }
    }
}

impl Visitor {
    pub fn scope(&self) -> &Scope {
        self.scope.get().expect("the start has settled it")
    }

    pub async fn robots_allow(&self, url: &Url) -> Result<bool> {
        Ok(!self.plan.respect_robots || self.plan.reader.fetcher.obey_robots(url).await?)
    }

    /// An error is the journal's, and ends the job.
    pub async fn visit(&self, request: &CrawlRequest) -> Result<Visit> {
        if let Some(visit) = self.replay(request).await? {
            return Ok(visit);
        }
        let visit = self.fetch(request).await?;
        if let Some(journal) = &self.plan.journal {
            journal.record(&visit.0).await?;
        }
        Ok(visit)
    }

    async fn replay(&self, request: &CrawlRequest) -> Result<Option<Visit>> {
        let Some(journal) = &self.plan.journal else { return Ok(None) };
        let replay = journal.replay(self.plan.source, &request.url)?;
        let Some((earlier, links)) = replay.filter(|(it, _)| {
            self.plan.settings.can_reuse(it.settings)
                && !self.plan.is_local()
                && !(it.is_document && self.plan.linked > Kind::Page)
        }) else {
            return Ok(None);
        };
        // The scope and robots.txt may have changed since.
        for url in [&earlier.address].into_iter().chain(earlier.target()) {
            if HopGate(self, request).admit(url).await.is_err() {
                return Ok(None);
            }
        }
        let observation = self.observation(request, earlier.answer);
        Ok(Some((
            Observation {
                redirects: earlier.redirects,
                settings: earlier.settings,
                is_document: earlier.is_document,
                is_reused: true,
                ..observation
            },
            PageLinks::from_text(&links),
        )))
    }

    async fn fetch(&self, request: &CrawlRequest) -> Result<Visit> {
        let Plan { baseline, reader, journal, .. } = &self.plan;
        let stored = baseline.reached_by(&request.url).map(|index| &baseline.pages[index]);
        let wanted = self.wanted(request, stored);
        let reusable = stored
            .filter(|page| !self.plan.is_fresh && self.plan.settings.can_reuse(page.settings));
        let validators = reusable.map(|page| validators_of(&page.capture));
        let mut chain = RedirectChain::new(
            request.signed.as_deref().unwrap_or(&request.url).clone(),
            &reader.fetcher,
        );
        let read =
            reader.read(validators.as_ref(), wanted, &HopGate(self, request), &mut chain).await;
        let is_reused = matches!(read, Ok(Read::NotModified));
        let is_document = matches!(read, Ok(Read::Unwanted(Kind::Document)));
        let format = match &read {
            Ok(Read::Page(document)) => document.extraction.format,
            _ => reusable.map(|page| page.settings.format()).unwrap_or_default(),
        };
        let page = match (read, reusable.zip(journal.as_ref())) {
            (Ok(Read::Page(document)), _) => match (&document.partial_failure, stored) {
                (Some(error), Some(_)) => Err(error.clone().into()),
                _ => split(*document, &self.plan).map_err(Into::into),
            },
            (Ok(Read::NotModified), Some((stored, journal))) => {
                let Capture { url, link_count, .. } = &stored.capture;
                let is_needed = *link_count > 0 || self.plan.follows_links();
                let links = if is_needed { journal.links(url)? } else { String::new() };
                Ok((stored.capture.clone(), None, PageLinks::from_text(&links)))
            }
            (Ok(Read::NotModified), None) => unreachable!("only a stored page has validators"),
            (Ok(Read::Unwanted(_)), _) if request.referrer.cause == RequestCause::Named => {
                let message = format!(
                    "{} now gives data or code in place of its page. If the change is real, run once with --fresh.",
                    request.url
                );
                Err(Error::new(Code::UnsupportedContent, message).into())
            }
            (Ok(Read::Unwanted(_)), _) => Err(VisitError::Skipped(Reason::Type)),
            (Err(error), _) => Err(error),
        };
        let is_linked = request.referrer.cause != RequestCause::Named;
        let (answer, content, links) = match page {
            Ok((capture, content, links)) => (Answer::Page(capture.into()), content, links),
            Err(error) => {
                let answer = match error {
                    VisitError::Skipped(reason) => Answer::Skipped(reason),
                    // A revisit lacks the token that the page's link had, and may be refused for that.
                    VisitError::Failed(error)
                        if error.is_gone()
                            && (request.referrer.cause != RequestCause::Revisit
                                || reader.fetcher.secrets().is_empty()) =>
                    {
                        Answer::Gone(error)
                    }
                    VisitError::Failed(Error { code: Code::UnsupportedContent, .. })
                        if is_linked =>
                    {
                        Answer::Skipped(Reason::Type)
                    }
                    VisitError::Failed(error) => Answer::Failed(error),
                };
                (answer, None, PageLinks::default())
            }
        };
        let observation = self.observation(request, answer);
        let settings = self.plan.settings.with(format);
        Ok((
            Observation {
                redirects: chain.hops,
                settings,
                is_reused,
                is_document,
                content,
                ..observation
            },
            links,
        ))
    }

    /// What the user names is always read, and a stored document is kept fresh. An error in JSON
    /// must not take the place of a stored page.
    fn wanted(&self, request: &CrawlRequest, stored: Option<&StoredPage>) -> Kind {
        let stored = stored.filter(|_| !self.plan.is_fresh && !self.plan.is_local());
        match (request.referrer.cause, stored.map(|page| page.settings.format().kind())) {
            (RequestCause::Named, None) => Kind::Code,
            (RequestCause::Named, Some(kind)) => kind.max(Kind::Document),
            (_, kind) => kind.unwrap_or(Kind::Page).max(self.plan.linked),
        }
    }

    fn observation(
        &self,
        CrawlRequest { url, referrer, .. }: &CrawlRequest,
        answer: Answer,
    ) -> Observation {
        Observation {
            depth: referrer.depth,
            parent: referrer.page,
            settings: self.plan.settings,
            ..Observation::unsent(self.plan.source, url.clone(), referrer.cause, answer)
        }
    }
}

fn validators_of(Capture { url, etag, last_modified, .. }: &Capture) -> Validators {
    let owned = |value: &Option<Box<str>>| value.as_deref().map(String::from);
    Validators { url: url.clone(), etag: owned(etag), last_modified: owned(last_modified) }
}

/// A document as the part that stays in memory, the part that is stored, and its links.
fn split(document: Document, plan: &Plan) -> Result<(Capture, Option<Arc<Content>>, PageLinks)> {
    let Document {
        mut url,
        extraction,
        validators,
        body_hash,
        has_late_refresh,
        failed_requests,
        ..
    } = document;
    let Extraction { mut page, interstitial, declared, frames, keywords, mut anchors, .. } =
        extraction;
    interstitial.map_or(Ok(()), Err)?;
    drop_tracking(&mut url);
    if plan.ignores_links {
        page.links.clear();
    }
    let links = PageLinks::take(&url, &mut page, frames, declared, plan.globs.excludes_logouts);
    let is_stored = plan.journal.is_some() && (plan.follows_links() || !links.urls.is_empty());
    let (link_text, has_credentials) = if is_stored { links.to_text() } else { Default::default() };
    // The next run needs those links as they are, so it must download the page again.
    let validators = validators.filter(|_| !has_credentials);
    unsign_text(&mut page, &mut anchors);
    let mut structured = std::mem::take(&mut page.structured);
    unsign_structured(&mut structured);
    let Page { title, markdown, description, lang, content_hash, tokens, dropped, notes, .. } =
        page;
    if markdown.trim().is_empty() && links.urls.is_empty() && !plan.is_local() {
        return Err(Error::new(Code::BadResponse, format!("{url} is blank. Try again later.")));
    }
    let (etag, last_modified) =
        validators.map(|it| (it.etag, it.last_modified)).unwrap_or_default();
    let capture = Capture {
        url,
        content_hash,
        body_hash,
        data_hash: structured.data.as_ref().map_or(0, |data| xxh3_64(to_json(data).as_bytes())),
        etag: etag.map(Box::from),
        last_modified: last_modified.map(Box::from),
        link_count: links.urls.len() as u32,
        displaced: 0,
        downloaded_at: jiff::Timestamp::now().as_second() as u32,
        signs: NoticeSigns {
            password_field: extraction.has_password_field,
            late_refresh: has_late_refresh,
            failed_requests,
        },
    };
    let content = Content {
        markdown,
        anchors,
        links: link_text,
        details: Details {
            title,
            description,
            lang,
            keywords,
            tokens,
            dropped,
            notes,
            structured: (structured != Structured::default()).then(|| structured.into()),
            is_from_file: false,
        },
    };
    Ok((capture, Some(content.into()), links))
}
