//! The files of a crawl: `<host>/<route>/index.md` for each page, and `<host>/_errors.json`.

mod gitignore;
mod library;
mod local_links;
mod media;

use std::{
    borrow::Cow,
    collections::BTreeSet,
    path::Path,
    sync::{Arc, Mutex, OnceLock},
};

use foldhash::HashSet;
use url::Url;

pub use self::library::{forget_site, stored_page, stored_sites};
use self::{local_links::Relinking, media::Media};
use super::{
    folder::{Folder, NewFile},
    llms,
    moved::has_moved_to,
    okf,
    records::{LLMS_FILES, TREE_PAGE},
    saved::SavedPages,
    text_file::read_text,
};
use crate::{
    base::{Code, Error, Job, Result, blocking},
    corpus::{Decision, SiteStore},
    crawl::{Capture, Content, Observation, Plan},
    markdown::headings,
    url::{digest, route, same_site},
};

const ERRORS: &str = "_errors.json";
/// The names of cyte's own files, which a page's folder must not take.
const RESERVED: [&str; 5] = [TREE_PAGE, ERRORS, media::FOLDER, LLMS_FILES[0], LLMS_FILES[1]];

#[derive(Clone, Copy)]
pub struct TreeOptions {
    pub clean: bool,
    pub download_media: bool,
    pub llms_txt: bool,
    pub local_links: bool,
    pub strip_query: bool,
}

pub struct Tree {
    folder: Arc<Folder>,
    media: Option<Media>,
    relinking: Option<Mutex<Relinking>>,
    options: TreeOptions,
    start: Url,
    /// Where the start page answered, or else where it did last time.
    landing: OnceLock<Url>,
    earlier_landing: Option<Url>,
    /// The hosts' folders that have lost a page.
    shrunk: Mutex<BTreeSet<String>>,
    /// The user's files that stand where a page would go.
    in_the_way: Mutex<BTreeSet<String>>,
}

impl Tree {
    pub fn open(root: &Path, plan: &Plan, options: TreeOptions) -> Result<(Self, SiteStore)> {
        if !okf::bundled_urls(root).is_empty() {
            let message =
                format!("{} holds a bundle. Give the crawl another --output.", root.display());
            return Err(Error::new(Code::InvalidOption, message));
        }
        let start = plan.reader.fetcher.named();
        let folder = Arc::new(Folder::lock(root, start.as_str(), false)?);
        gitignore::cover_default(root)?;
        let site = stored_pages(&folder, start.as_str())?;
        let is_start = |url: &str| url == start.as_str();
        let earlier = site
            .pages
            .iter()
            .find(|it| is_start(it.via.as_deref().unwrap_or(it.capture.url.as_str())));
        let earlier_landing = earlier.map(|page| page.capture.url.clone());
        let media = options.download_media.then(|| Media::new(plan, folder.clone()));
        let relinking = options.local_links.then(Mutex::default);
        let (landing, shrunk, in_the_way) = Default::default();
        Ok((
            Self {
                folder,
                media,
                relinking,
                options,
                start,
                landing,
                earlier_landing,
                shrunk,
                in_the_way,
            },
            site,
        ))
    }

    /// Brings the files in line with the decisions. Each accepted page then has the content of its
    /// file, and its path stands at the same place in the list.
    pub async fn apply(
        self: &Arc<Self>,
        mut decisions: Vec<Decision>,
        job: &Job,
    ) -> Result<Vec<(Decision, Option<String>)>> {
        let tree = self.clone();
        let Some(media) = &self.media else {
            return blocking(move || {
                tree.load(&mut decisions).and_then(|()| tree.write(decisions))
            })
            .await;
        };
        let decisions = blocking(move || tree.load(&mut decisions).map(|()| decisions)).await?;
        for decision in &decisions {
            if let Decision::Accept { observation, .. } = decision {
                job.unless_stopped(media.download(&content_of(observation).markdown, &self.host()))
                    .await?;
            }
        }
        let tree = self.clone();
        blocking(move || tree.write(decisions)).await
    }

    /// Reads the pages that were not downloaded, or that have waited.
    fn load(&self, decisions: &mut [Decision]) -> Result<()> {
        let mut is_flushed = false;
        for decision in decisions {
            match decision {
                Decision::Started { url, .. } => {
                    self.landing.get_or_init(|| url.clone());
                    // Only now, so that a mistyped address cleans nothing.
                    if self.options.clean {
                        self.folder.clear(&self.host())?;
                    }
                }
                Decision::Accept { observation, .. } if observation.content.is_none() => {
                    if !std::mem::replace(&mut is_flushed, true) {
                        self.folder.store.flush()?;
                    }
                    let url = &observation.page().expect("it is accepted").url;
                    observation.content = Some(self.folder.store.expect_content(url)?.into());
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn write(&self, decisions: Vec<Decision>) -> Result<Vec<(Decision, Option<String>)>> {
        let mut placed = Vec::with_capacity(decisions.len());
        for mut decision in decisions {
            self.relinking.iter().for_each(|it| it.lock().unwrap().add(&decision));
            let path = match &mut decision {
                Decision::Accept { observation, .. } => Some(self.place(observation)?),
                Decision::Remove { url, .. } => self.remove(url).map(|()| None)?,
                _ => None,
            };
            placed.push((decision, path));
        }
        let files = placed.iter().filter_map(|(decision, path)| {
            let Decision::Accept { observation, .. } = decision else { return None };
            let (url, bytes) =
                (observation.page()?.url.as_str(), content_of(observation).markdown.as_bytes());
            Some(NewFile { path: path.as_ref()?, url: Some(url), bytes })
        });
        // A file that is there waits for its links, so that an unchanged one is not written twice.
        let files =
            files.filter(|file| self.relinking.is_none() || !self.folder.path(file.path).exists());
        self.folder.write_all(&files.collect::<Vec<_>>())?;
        let in_full = |path: String| self.folder.path(&path).to_string_lossy().into_owned();
        Ok(placed.into_iter().map(|(decision, path)| (decision, path.map(in_full))).collect())
    }

    /// The path that the page has, or else the first of its names that is free. Its content is
    /// pointed at the local images from there.
    fn place(&self, observation: &mut Observation) -> Result<String> {
        let (url, content) =
            (&observation.page().expect("it is accepted").url, content_of(observation));
        let text_at = |path: &str| match &self.media {
            Some(media) => Cow::Owned(media.localise(&content.markdown, path)),
            None => Cow::Borrowed(&content.markdown),
        };
        let records = &self.folder.records;
        let is_free = |path: &String| {
            let is_untaken = !records.is_taken(path);
            let is_free = is_untaken
                && (self.folder.may_write(path)
                    || self.folder.holds(path, text_at(path).as_bytes()));
            if is_untaken && !is_free {
                self.in_the_way.lock().unwrap().insert(path.clone());
            }
            is_free
        };
        let own = records.path_of(url.as_str());
        let path = match own.clone().filter(|path| self.folder.may_write(path)) {
            Some(path) => path,
            None => {
                own.inspect(|path| records.forget(path));
                let path =
                    self.choices(url).find(is_free).ok_or_else(|| self.folder.no_place_for(url))?;
                records.reserve(&path, url.as_str());
                path
            }
        };
        if let Cow::Owned(markdown) = text_at(&path) {
            observation.content = Some(
                Content { markdown, details: content.details.clone(), ..Content::default() }.into(),
            );
        }
        Ok(path)
    }

    fn choices(&self, url: &Url) -> impl Iterator<Item = String> {
        // A site that links to itself with and without `www.` is still one folder.
        let host =
            route::host(Some(self.site()).filter(|site| same_site(site, url)).unwrap_or(url));
        let unreserved = |name: String| match RESERVED.contains(&&*name.to_lowercase()) {
            true => route::with_hash(&name, &name),
            false => name,
        };
        route::choices(&route::within(url, self.site())).map(move |names| {
            let folders: String = names.into_iter().map(|name| unreserved(name) + "/").collect();
            format!("{host}/{folders}{TREE_PAGE}")
        })
    }

    fn remove(&self, url: &Url) -> Result<()> {
        let Some(path) = self.folder.records.path_of(url.as_str()) else { return Ok(()) };
        self.shrunk.lock().unwrap().extend(path.split('/').next().map(String::from));
        self.folder.remove(&path)
    }

    fn site(&self) -> &Url {
        self.landing.get().or(self.earlier_landing.as_ref()).unwrap_or(&self.start)
    }

    fn host(&self) -> String {
        route::host(self.site())
    }

    /// Writes `errors`, which is JSON or empty, and what else goes beside the pages. A run that is
    /// not whole can be resumed. Returns what the user should know of the files.
    pub fn close(&self, errors: Option<String>, is_whole: bool) -> Result<Vec<String>> {
        // A start that leads to a login on another host has no file there.
        let has_file = |url: &&Url| self.folder.records.path_of(url.as_str()).is_some();
        let site = self
            .landing
            .get()
            .filter(has_file)
            .or(self.earlier_landing.as_ref())
            .unwrap_or(self.site());
        let (folder, host) = (&self.folder, route::host(site));
        let mut notes = Vec::new();
        // An earlier run may have failed before it learnt where the start redirects to.
        let [report, earlier] =
            [&host, &route::host(&self.start)].map(|host| format!("{host}/{ERRORS}"));
        for path in
            [&report, &earlier].into_iter().filter(|path| is_error_report(&folder.path(path)))
        {
            folder.records.adopt(path, None, None);
        }
        match errors {
            Some(errors) => notes.extend(folder.write_if_ours(&report, errors.as_bytes())?),
            None if is_whole => {
                [report, earlier].iter().try_for_each(|path| folder.remove(path))?
            }
            None => {}
        }
        if is_whole {
            self.remove_empty_hosts(&host)?;
            if let Some(relinking) = &self.relinking {
                relinking.lock().unwrap().write(
                    folder,
                    self.media.as_ref(),
                    self.options.strip_query,
                )?;
            }
            let within = format!("{host}/");
            if self.options.llms_txt
                || folder.records.get(&format!("{within}{}", LLMS_FILES[0])).is_some()
            {
                let records = folder.records.beneath(&within);
                let files = records
                    .iter()
                    .filter_map(|it| Some((it.path.to_string(), Some(it.tree_page()?.into()))));
                let pages =
                    SavedPages::of(folder.root(), Some(folder.store.clone()), files.collect());
                notes.extend(llms::write(folder, &within, &pages, site)?);
            }
            folder.store.end_run()?;
        }
        folder.store.flush()?;
        let in_the_way = self.in_the_way.lock().unwrap();
        notes.extend(in_the_way.first().map(|first| {
            format!("Pages saved under other names, since files that cyte did not write have theirs: {}. The first: {first}", in_the_way.len())
        }));
        Ok(notes
            .into_iter()
            .chain(folder.note())
            .chain(self.media.as_ref().and_then(Media::note))
            .collect())
    }

    fn remove_empty_hosts(&self, own: &str) -> Result<()> {
        let shrunk = self.shrunk.lock().unwrap();
        let mut others = shrunk.iter().filter(|host| *host != own);
        others.try_for_each(|host| remove_if_empty(&self.folder, host))
    }
}

/// A host whose pages have all gone has no use for its images and lists.
fn remove_if_empty(folder: &Folder, host: &str) -> Result<()> {
    let left = folder.records.beneath(&format!("{host}/"));
    if left.iter().all(|file| file.tree_page().is_none()) {
        left.iter().try_for_each(|file| folder.remove(&file.path))?;
    }
    Ok(())
}

/// The stored pages, once they agree with the files: a page with no file is forgotten, and a file
/// whose page the store lacks stands in for it.
fn stored_pages(folder: &Folder, start: &str) -> Result<SiteStore> {
    let store = &folder.store;
    let load =
        || store.pages(|_, source| (source == start || has_moved_to(source, start)).then_some(0));
    let mut pages = load()?;
    let has_file = |url: &Url| folder.records.path_of(url.as_str()).is_some();
    pages
        .extract_if(.., |page| !has_file(&page.capture.url))
        .for_each(|page| store.remove(&page.capture.url));
    let stored: HashSet<_> = pages.iter().map(|page| digest(&page.capture.url)).collect();
    let orphans = folder
        .records
        .find(|file| file.tree_page().is_some_and(|url| !stored.contains(&digest(url))));
    for file in &orphans {
        let url = file.tree_page().and_then(|url| Url::parse(url).ok());
        if let Some((url, markdown)) = url.zip(read_text(&folder.path(&file.path))?) {
            let mut content = Content { markdown, ..Content::default() };
            content.details.title = headings(&content.markdown)
                .into_iter()
                .next()
                .map(|it| it.text)
                .unwrap_or_default();
            store.restore(Capture::of_text(url, format!("file {}", file.path)), "", content);
        }
    }
    store.flush()?;
    let pages = if orphans.is_empty() { pages } else { load()? };
    Ok(SiteStore { store: store.clone(), source: start.into(), pages })
}

/// The report is known by its shape, since it may have come through git, which leaves out the cache.
fn is_error_report(path: &Path) -> bool {
    let entries = read_text(path)
        .ok()
        .flatten()
        .and_then(|text| serde_json::from_str::<Vec<serde_json::Value>>(&text).ok());
    entries.is_some_and(|entries| {
        entries.first().is_some_and(|it| it["success"] == false && it["code"].is_string())
    })
}

fn content_of(observation: &Observation) -> &Content {
    observation.content.as_ref().expect("it has been loaded")
}
