//! A site as an Open Knowledge Format bundle.

mod distill;
mod options;
mod report;

use std::path::Path;

use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use url::Url;

use self::report::{OkfEvent, OkfFailure, OkfSkipped};
pub use self::{options::OkfOptions, report::OkfReport};
use crate::{
    base::{Code, Job, Result, blocking, options::invalid},
    corpus::{Decision, PageFailure, SiteUpdate},
    crawl::Plan,
    fetch::{Access, Network},
    llm::{self, Distiller},
    output::okf::{Bundle, BundleOptions, CrawlFacts},
    url::Address,
};

/// `libraries` is the JavaScript that `viz.html` embeds. A job that is stopped, or that gets no
/// page, leaves the bundle as it was.
pub async fn okf(
    address: &str,
    options: OkfOptions,
    libraries: String,
    access: Access,
    job: &Job,
) -> Result<OkfReport> {
    if options.output.is_empty() {
        return Err(invalid("output", "expected a folder"));
    }
    // Wrong settings are refused before any folder is made.
    let has_model = options.model.is_named()?;
    let network = Network::new(&options.crawl.read.fetch, options.crawl.delay, access)?;
    let plan = Plan {
        is_fresh: options.fresh,
        ..Plan::new(Address::parse_start(address)?, &options.crawl, &network)?
            .saving_to(Path::new(&options.output))?
    };
    let mut reader = DecisionReader {
        named: plan.reader.fetcher.named(),
        facts: CrawlFacts::default(),
        report: OkfReport {
            output: options.output.clone(),
            skipped_urls: options.verbose.then(Vec::new),
            ..OkfReport::default()
        },
        job,
    };
    let (bundle, store, distiller, mut update) = blocking(move || {
        let view = BundleOptions {
            citations: options.citations,
            viz: options.viz,
            llms_txt: options.llms_txt,
            keeps_boilerplate: options.crawl.read.extract.full,
            strip_query: options.crawl.strip_query,
            is_fresh: options.fresh,
            // A model's work outlasts a failure of that model. Only `--no-llm` sets it all aside.
            keeps_labels: [options.model.llm, has_model],
            libraries,
        };
        let (bundle, site) = Bundle::open(Path::new(&options.output), view)?;
        let distiller =
            Distiller::new(&options.model, &network, &bundle.cache_path(llm::CACHE_FILE))?;
        let store = site.store.clone();
        Ok((bundle, store, distiller, SiteUpdate::start(plan, &options.crawl, Some(site))?))
    })
    .await?;

    let (for_the_model, pages) = unbounded_channel();
    let model = distiller.as_ref().map(|distiller| (distiller.settings_digest(), for_the_model));
    let describing = async {
        match &distiller {
            Some(distiller) => distill::describe_all(distiller, &store, pages, job).await,
            None => Ok(Default::default()),
        }
    };
    let reading = reader.read(&mut update, &bundle, model);
    let ending = job.unless_stopped(async { tokio::try_join!(reading, describing) }).await;
    let DecisionReader { mut facts, mut report, .. } = reader;
    report.crawl = update.end().await;
    report.usage = distiller.map(|distiller| distiller.usage());
    blocking(move || {
        store.flush()?;
        match ending {
            Ok(((), distilled)) => facts.distilled = distilled,
            // Another site's pages are nothing to resume with.
            Err(error) if error.code == Code::InvalidOption => {
                return store.end_run().and(Err(error));
            }
            Err(error) => return Err(error),
        }
        facts.model = report.usage.as_ref().map(|usage| usage.model.clone());
        if report.crawl.pages_succeeded > 0 {
            report.counts = bundle.write(facts, &mut report.crawl)?;
        }
        store.end_run()?;
        report.crawl.error.take().map_or(Ok(report), Err)
    })
    .await
}

/// Reads the crawl's decisions.
struct DecisionReader<'a> {
    named: Url,
    facts: CrawlFacts,
    report: OkfReport,
    job: &'a Job,
}

impl DecisionReader<'_> {
    /// `model` is the digest of a model's settings, and where to send the pages that it has not seen.
    async fn read(
        &mut self,
        update: &mut SiteUpdate,
        bundle: &Bundle,
        model: Option<(String, UnboundedSender<(Url, String)>)>,
    ) -> Result<()> {
        while let Some(decisions) = update.next().await? {
            for decision in decisions {
                self.facts.add(&decision);
                if let Some(((url, reason), skipped)) =
                    decision.skip().zip(self.report.skipped_urls.as_mut())
                {
                    skipped.push(OkfSkipped { url: url.into(), reason });
                    self.job.emit(&OkfEvent::Skipped { url, reason }).await;
                }
                match decision {
                    Decision::Started { url, .. } => bundle.check_site(&self.named, &url)?,
                    Decision::Accept { observation, .. } => {
                        let page = observation.page().expect("it is accepted");
                        self.job.emit(&OkfEvent::Page { url: page.url.as_str() }).await;
                        if let Some((_, pages)) =
                            model.as_ref().filter(|(recipe, _)| !bundle.has_labels(page, recipe))
                        {
                            // The model's end is dropped only with an error that ends the job.
                            let _ = pages.send((page.url.clone(), page.content_hash.clone()));
                        }
                    }
                    Decision::Fail(PageFailure { address, depth, error, .. }) => {
                        // A start that fails is the job's own error.
                        if depth > 0 {
                            self.job.emit(&OkfEvent::Failed { error: &error.message }).await;
                        }
                        let (url, code) = (address.into(), error.code);
                        self.report.errors.push(OkfFailure { url, error: error.message, code });
                    }
                    _ => {}
                }
            }
        }
        Ok(())
    }
}
