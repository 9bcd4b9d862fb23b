//! `--download-media`: each image saved once, in its host's `_media` folder.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    sync::{Arc, Mutex},
};

use futures_util::{StreamExt, TryStreamExt, stream};
use url::Url;

use crate::{
    base::{Code, Error, Result, blocking},
    crawl::Plan,
    fetch::{Fetcher, Gate, Request, Response},
    markdown::{self, LinkTarget, TargetKind},
    output::folder::{Folder, NewFile, not_ours},
    url::{as_link, is_web, route, without_volatile_parts},
};

pub const FOLDER: &str = "_media";

/// Files are named for their type and not their address, so a site cannot plant a program.
const ENDINGS: [(&str, &str); 9] = [
    ("image/avif", "avif"),
    ("image/bmp", "bmp"),
    ("image/gif", "gif"),
    ("image/jpeg", "jpg"),
    ("image/png", "png"),
    ("image/svg+xml", "svg"),
    ("image/tiff", "tiff"),
    ("image/webp", "webp"),
    ("image/x-icon", "ico"),
];

pub struct Media {
    fetcher: Arc<Fetcher>,
    folder: Arc<Folder>,
    concurrency: usize,
    respect_robots: bool,
    fresh: bool,
    /// What this run has tried, by the key of `image`: each image's path, or why it has none.
    tried: Mutex<HashMap<String, Result<String>>>,
}

impl Media {
    pub fn new(plan: &Plan, folder: Arc<Folder>) -> Self {
        let &Plan { concurrency, respect_robots, is_fresh: fresh, .. } = plan;
        let (fetcher, tried) = (plan.reader.fetcher.clone(), Mutex::default());
        Self { fetcher, folder, concurrency, respect_robots, fresh, tried }
    }

    /// Saves the page's images in the folder of `host`.
    pub async fn download(&self, markdown: &str, host: &str) -> Result<()> {
        let mut wanted: BTreeMap<_, _> =
            markdown::targets(markdown).iter().filter_map(image).collect();
        wanted.retain(|key, _| !self.tried.lock().unwrap().contains_key(key));
        let downloads = stream::iter(wanted).map(|(key, url)| async move {
            let path = match self.obtain(key.clone(), url, host).await {
                Err(error) if error.code == Code::Io => return Err(error),
                path => path,
            };
            self.tried.lock().unwrap().insert(key, path);
            Ok(())
        });
        downloads.buffer_unordered(self.concurrency).try_collect().await
    }

    /// The Markdown of the page at `page_path`, pointing at local images. One that cannot be had
    /// keeps its address.
    pub fn localise(&self, markdown: &str, page_path: &str) -> String {
        let tried = self.tried.lock().unwrap();
        markdown::relink(markdown, |target| {
            Some(route::relative(page_path, tried.get(&image(target)?.0)?.as_ref().ok()?))
        })
    }

    async fn obtain(&self, key: String, url: Url, host: &str) -> Result<String> {
        let within = format!("{host}/{FOLDER}/");
        let earlier =
            self.folder.records.path_of(&key).filter(|path| self.folder.path(path).exists());
        if let Some(path) = earlier.clone().filter(|path| !self.fresh && path.starts_with(&within))
        {
            return Ok(path);
        }
        let request = Request::get(url.clone(), "image/*, */*;q=0.5");
        let response = match self.fetcher.follow(request, self).await.and_then(Response::successful)
        {
            Ok(response) => response,
            Err(error) => return earlier.ok_or(error),
        };
        let (folder, path) = (self.folder.clone(), within + &file_name(&key, &url, &response)?);
        blocking(move || match folder.may_write(&path) || folder.holds(&path, &response.body) {
            true => folder
                .write_all(&[NewFile { path: &path, url: Some(&key), bytes: &response.body }])
                .map(|()| path),
            false => Err(Error::new(Code::Locked, not_ours(&path))),
        })
        .await
    }

    pub fn note(&self) -> Option<String> {
        let tried = self.tried.lock().unwrap();
        let failures: BTreeSet<_> =
            tried.values().filter_map(|path| Some(&path.as_ref().err()?.message)).collect();
        let first = failures.first()?;
        Some(format!(
            "Images not saved, which keep their addresses: {}. The first: {first}",
            failures.len()
        ))
    }
}

impl Gate for Media {
    type Refusal = Error;

    async fn admit(&self, url: &Url) -> Result<()> {
        match !self.respect_robots || self.fetcher.obey_robots(url).await? {
            true => Ok(()),
            false => Err(Error::new(Code::RobotsDisallowed, format!("robots.txt forbids {url}."))),
        }
    }
}

/// An image's key and address. A signed address differs on each request, and its key does not.
fn image(target: &LinkTarget) -> Option<(String, Url)> {
    let destination = Some(&target.destination).filter(|_| target.kind == TargetKind::Image)?;
    let url = Url::parse(destination).ok().filter(is_web).map(as_link)?;
    Some((without_volatile_parts(&url).to_string(), url))
}

fn file_name(key: &str, url: &Url, response: &Response) -> Result<String> {
    let last = crate::url::file_name(url);
    let (stem, own_ending) = last.rsplit_once('.').unwrap_or((&last, ""));
    let own_ending = own_ending.to_ascii_lowercase().replace("jpeg", "jpg");
    let kind = response.content_type().unwrap_or_default().to_ascii_lowercase();
    let by_type = ENDINGS.iter().find(|(known, _)| kind.starts_with(known));
    let (_, ending) = by_type
        .or_else(|| ENDINGS.iter().find(|(_, known)| *known == own_ending))
        .filter(|_| !kind.starts_with("text/html"))
        .ok_or_else(|| Error::new(Code::UnsupportedContent, format!("{url} is not an image.")))?;
    Ok(format!("{}.{ending}", route::with_hash(&route::name(stem), key)))
}
