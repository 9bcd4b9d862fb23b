//! A local folder as a site. Its listing stands in for links, and says which files are gone.

use foldhash::HashSet;
use url::Url;

use super::Engine;
use crate::{
    base::{Code, Error, Result, blocking},
    convert::Format,
    crawl::{
        observation::{Answer, Observation, Reason, RequestCause},
        outcome::Outcome,
        request::{CrawlRequest, Referrer},
        roots::Roots,
        scope::Scope,
    },
    fetch::LocalListing,
    url::{digest, file_name},
};

impl Engine {
    pub(super) async fn crawl_folder(&mut self, mut starts: Vec<Url>) -> Result<()> {
        let visitor = self.visitor.clone();
        let plan = &visitor.plan;
        let start = plan.reader.fetcher.named();
        starts.extend(starts.is_empty().then(|| start.clone()));
        let scope = visitor.scope.get_or_init(|| Scope::of_folders(&starts, &plan.globs));
        let (roots, output) = (plan.reader.fetcher.local_roots().clone(), plan.output.clone());
        let LocalListing { files, links, failures } =
            blocking(move || Ok(roots.list(output.as_deref()))).await?;
        let observed = |url, cause, answer| {
            Outcome::Observed(Observation::unsent(plan.source, url, cause, answer).into())
        };
        let is_start = |url: &Url| Roots::new([&start]).has(url);
        if !failures.iter().any(|(url, _)| is_start(url)) {
            self.emit(Outcome::Started { url: start.clone(), scope: scope.describe() }).await;
        }
        for (url, error) in &failures {
            self.emit(observed(url.clone(), RequestCause::Named, Answer::Failed(error.clone())))
                .await;
        }
        self.emit_all(
            links
                .into_iter()
                .map(|url| Outcome::Skipped { url: url.into(), reason: Reason::Scope }),
        )
        .await;

        let mut present = HashSet::default();
        for (url, depth) in files {
            let reason = if !present.insert(digest(&url)) {
                Reason::Duplicate
            } else if !scope.globs.admit(&url) {
                Reason::Scope
            } else if depth > 0 && Format::named(&file_name(&url)).is_none() {
                // Keys and certificates are text too.
                Reason::Type
            } else if plan.depth.is_some_and(|deepest| depth > deepest) {
                Reason::Depth
            } else {
                self.frontier.extend([CrawlRequest {
                    url,
                    signed: None,
                    referrer: Referrer { depth, ..Referrer::default() },
                }]);
                continue;
            };
            self.emit(Outcome::Skipped { url: url.into(), reason }).await;
        }

        let absent = self
            .coverage
            .unmet(plan)
            .filter(|it| it.source.is_some() && !present.contains(&digest(&it.capture.url)));
        for url in absent.map(|page| page.capture.url.clone()).collect::<Vec<_>>() {
            let unlisted = failures.iter().find(|(folder, _)| Roots::new([folder]).cover(&url));
            let answer = match unlisted {
                Some((_, error)) => Answer::Failed(error.clone()),
                // A file that is there has been ignored on purpose, which is no outage.
                None if url.to_file_path().is_ok_and(|path| path.exists())
                    && scope.is_in_area(&url) =>
                {
                    Answer::Unreached
                }
                None => Answer::Gone(Error::new(
                    Code::NotFound,
                    format!("{url} is gone from its folder."),
                )),
            };
            self.emit(observed(url, RequestCause::Revisit, answer)).await;
        }
        self.drain().await
    }
}
