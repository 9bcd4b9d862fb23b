//! The start page, which settles the scope, the edition and which marks count.

use tokio::time::Instant;
use url::Url;

use super::{Engine, Finished};
use crate::{
    base::Result,
    crawl::{
        discovery,
        editions::Editions,
        observation::RequestCause,
        outcome::Outcome,
        request::{CrawlRequest, Referrer},
        scope::Scope,
        selection::PageFilter,
        visit::Visit,
    },
    url::{UrlKey, digest},
};

impl Engine {
    /// Returns whether there is more to do. With `roots`, the scope is given.
    pub(super) async fn begin(
        &mut self,
        roots: Option<Vec<Url>>,
        more_starts: Vec<Url>,
    ) -> Result<bool> {
        let visitor = self.visitor.clone();
        let (plan, fetcher) = (&visitor.plan, &visitor.plan.reader.fetcher);
        let has_roots = roots.is_some();
        if let Some(roots) = &roots {
            let named = fetcher.named();
            let starts = more_starts.iter().chain([&named]);
            visitor.scope.get_or_init(|| Scope::beneath(roots, starts, plan.extent, &plan.globs));
        }
        let roots = roots.filter(|_| plan.follows_links()).unwrap_or_default();
        let (request, visit) = self.visit_start().await?;
        let (named, (start, links)) = (request.url.clone(), &visit);
        // A stored start that is diverted, as to a login, must not take the scope along.
        let stays = !plan.is_fresh && self.is_stored_and_diverted(start);
        let landing = start.page().map(|page| if stays { &named } else { &page.url }.clone());
        let centre = landing.as_ref().unwrap_or(&named);
        if landing.is_some() || plan.own_pages().next().is_some() {
            let links =
                links.urls.iter().map(String::as_str).chain(plan.own_pages().map(Url::as_str));
            visitor
                .scope
                .get_or_init(|| Scope::around(&named, centre, links, plan.extent, &plan.globs));
        }
        if plan.follows_links() {
            self.filter = PageFilter::new(plan, &links.hints);
            self.frontier.editions =
                Editions::new(plan, [centre].into_iter().chain(&roots), &links.hints);
        }
        if let Some((url, scope)) = landing.clone().zip(visitor.scope.get()) {
            self.coverage.has_start_moved = !has_roots && UrlKey::of(&url) != UrlKey::of(&named);
            self.frontier.mark_seen(url.as_str());
            self.emit(Outcome::Started { url: url.clone(), scope: scope.describe() }).await;
            let notes = discovery::robots_notes(&visitor, &url, &links.hints.declared).await;
            self.emit_all(notes.into_iter().map(Outcome::Note)).await;
        }
        self.frontier.mark_seen(named.as_str());
        self.frontier.start_at(more_starts, plan);

        let is_listed = plan.sitemaps && plan.follows_links() && (landing.is_some() || has_roots);
        // The stored pages that the sitemaps say have changed go before all others.
        let changed =
            (is_listed && plan.own_pages().next().is_some()).then(|| self.reorder.reserve());
        let (seq, lists) = (self.reorder.reserve(), links.hints.declared.lists.clone());
        let outlinks = self.report(request, Some(visit)).await;
        self.reorder.set_outlinks(seq, outlinks);
        if is_listed {
            // Where the start redirects, the sitemaps are only as good as the page that it leads to.
            let page = landing.as_ref().filter(|_| self.coverage.has_start_moved).map(digest);
            let referrer = Referrer {
                cause: RequestCause::Linked,
                depth: 1,
                page,
                is_listing: true,
                ..Referrer::default()
            };
            let (all, visitor) = (self.reorder.reserve(), visitor.clone());
            self.tasks.spawn(async move {
                let listing = discovery::list(&visitor, &landing.unwrap_or(named), lists).await?;
                Ok(Finished::Discovery { changed, all, listing, referrer })
            });
        }
        Ok(visitor.scope.get().is_some())
    }

    async fn visit_start(&self) -> Result<(CrawlRequest, Visit)> {
        let fetcher = &self.visitor.plan.reader.fetcher;
        let mut referrer = Referrer::default();
        loop {
            let request = CrawlRequest::new(fetcher.signed(), referrer, fetcher.secrets());
            let visit = self.visitor.visit(&request).await?;
            if self.needs_confirming(&request, &visit.0) {
                referrer.is_second_try = true;
                self.pause_after(Instant::now()).await;
            } else if fetcher.named() == request.url {
                // Otherwise a bare domain has fallen back to http.
                return Ok((request, visit));
            }
        }
    }
}
