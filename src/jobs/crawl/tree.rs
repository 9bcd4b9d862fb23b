//! The files of a crawl: `<host>/<route>/index.md` for each page, and `<host>/_errors.json`.

use std::{
    path::PathBuf,
    sync::{Arc, Mutex, OnceLock},
};

use foldhash::HashSet;
use url::Url;
use xxhash_rust::xxh3::xxh3_64;

use super::{
    CrawledPage, SiteOptions, gitignore,
    media::{self, Media},
};
use crate::{
    base::{Job, Result, blocking},
    corpus::{Content, Folder, llms},
    crawl::{Journal, Plan, Visited},
    url::{route, same_site},
};

const PAGE: &str = "index.md";
const ERRORS: &str = "_errors.json";
/// The names of cyte's own files, which a page's folder must not take.
const RESERVED: [&str; 5] = [PAGE, ERRORS, media::FOLDER, "llms.txt", "llms-full.txt"];

pub struct Tree {
    folder: Arc<Folder>,
    journal: Arc<Journal>,
    media: Option<Media>,
    options: SiteOptions,
    start: Url,
    /// Where the start page answered.
    landing: OnceLock<Url>,
    /// Digests of the paths that this run has given out.
    placed: Mutex<HashSet<u64>>,
    failures: Mutex<Vec<CrawledPage>>,
}

impl Tree {
    pub fn open(output: PathBuf, plan: &mut Plan, options: SiteOptions) -> Result<Self> {
        let folder = Arc::new(Folder::lock(&output)?);
        gitignore::cover_default(&output)?;
        let journal = Journal::attach(plan, folder.clone(), &options.crawl, options.fresh)?;
        let media = options.download_media.then(|| Media::new(plan, folder.clone(), options.fresh));
        let start = plan.reader.fetcher.named();
        let (landing, placed, failures) = Default::default();
        Ok(Self { folder, journal, media, options, start, landing, placed, failures })
    }

    /// Called once the start page has answered, so that a mistyped address cleans nothing.
    pub fn begin(&self, landing: &Url) -> Result<()> {
        let host = route::host(self.landing.get_or_init(|| landing.clone()));
        if self.options.clean { self.folder.clear(&host) } else { Ok(()) }
    }

    pub async fn save(self: &Arc<Self>, mut page: Visited, job: &Job) -> Result<CrawledPage> {
        let tree = self.clone();
        let Some(media) = &self.media else {
            return blocking(move || {
                tree.locate(&mut page).and_then(|found| tree.write(&page, found))
            })
            .await;
        };
        let (page, (mut content, path)) =
            blocking(move || tree.locate(&mut page).map(|found| (page, found))).await?;
        content.page.markdown =
            job.unless_stopped(media.localise(&content.page.markdown, &path)).await?;
        let tree = self.clone();
        blocking(move || tree.write(&page, (content, path))).await
    }

    /// The page's content, and the path of its file.
    fn locate(&self, page: &mut Visited) -> Result<(Content, String)> {
        // A site that links to itself with and without `www.` is still one folder.
        let landing = self.landing.get().filter(|landing| same_site(landing, &page.url));
        let host = route::host(landing.unwrap_or(&page.url));
        let choices = route::choices(&page.url).map(|names| {
            let names =
                names.into_iter().map(|name| match RESERVED.contains(&&*name.to_lowercase()) {
                    true => route::with_hash(&name, &name),
                    false => name,
                });
            [host.clone()]
                .into_iter()
                .chain(names)
                .chain([PAGE.into()])
                .collect::<Vec<_>>()
                .join("/")
        });
        let mut choices = choices.peekable();
        if let Some(first) = choices.peek() {
            self.make_way(page, first)?;
        }
        let path = self.folder.place(page.url.as_str(), choices)?;
        self.placed.lock().unwrap().insert(xxh3_64(path.as_bytes()));
        Ok((self.journal.take_content(page)?, path))
    }

    /// Frees a new address's path from one that this crawl has not met, as when a site drops `.html`.
    /// If that address still answers, it is saved again under another name.
    fn make_way(&self, page: &Visited, path: &str) -> Result<()> {
        let Some(owner) = self.folder.saved_at(path)? else { return Ok(()) };
        let is_met = self.placed.lock().unwrap().contains(&xxh3_64(owner.path.as_bytes()));
        if !is_met
            && owner.start == self.start.as_str()
            && self.folder.saved(page.url.as_str())?.is_none()
        {
            self.folder.discard(&owner.url)?;
        }
        Ok(())
    }

    fn write(&self, page: &Visited, (content, path): (Content, String)) -> Result<CrawledPage> {
        let file_path = self.folder.path(&path).to_string_lossy().into_owned();
        self.folder.save(&self.journal.file_for(page, path), content.page.markdown.as_bytes())?;
        Ok(CrawledPage::succeeded(page, content.page, Some(file_path)))
    }

    pub fn discard(&self, url: &Url) -> Result<()> {
        self.folder.discard(url.as_str()).map(drop)
    }

    pub fn note_failure(&self, failure: &CrawledPage) {
        self.failures.lock().unwrap().push(failure.clone());
    }

    /// Writes the reports. Returns what the user should know of the files.
    pub fn close(&self, is_whole: bool) -> Result<Option<String>> {
        let host = route::host(self.landing.get().unwrap_or(&self.start));
        let errors = format!("{host}/{ERRORS}");
        let failures = self.failures.lock().unwrap();
        if !failures.is_empty() {
            let report = serde_json::to_string_pretty(&*failures).expect("pages serialise") + "\n";
            self.folder.write(&errors, report.as_bytes())?;
        } else if is_whole {
            self.folder.remove(&errors)?;
            // An earlier run may have failed before it learnt where the start redirects to.
            self.folder.remove(&format!("{}/{ERRORS}", route::host(&self.start)))?;
        }
        if is_whole && self.options.llms_txt {
            llms::write(&self.folder, &format!("{host}/"))?;
        }
        if is_whole {
            self.journal.end()?;
        }
        Ok(self.media.as_ref().and_then(Media::note))
    }
}
