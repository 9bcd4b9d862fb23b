//! `--download-media`: each image saved once, in its host's `_media` folder.

use std::{
    collections::{BTreeSet, HashMap},
    sync::{Arc, Mutex},
};

use futures_util::{StreamExt, TryStreamExt, stream};
use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};
use url::Url;

use crate::{
    base::{Code, Error, Result, blocking},
    corpus::{Folder, Saved},
    crawl::Plan,
    fetch::{Fetcher, Gate, Request, Response},
    markdown::{self, LinkTarget, TargetKind},
    url::{as_link, is_web, route},
};

pub const FOLDER: &str = "_media";

/// What a Markdown reader would otherwise take for part of an address's syntax.
const IN_PATH: &AsciiSet = &CONTROLS.add(b' ').add(b'#').add(b'%').add(b'?');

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
    /// What this run has tried: each image's path, or why it has none.
    tried: Mutex<HashMap<String, Result<String>>>,
}

impl Media {
    pub fn new(plan: &Plan, folder: Arc<Folder>, fresh: bool) -> Self {
        let &Plan { concurrency, respect_robots, .. } = plan;
        let (fetcher, tried) = (plan.reader.fetcher.clone(), Mutex::default());
        Self { fetcher, folder, concurrency, respect_robots, fresh, tried }
    }

    /// The Markdown of the page at `page_path`, pointing at local images. One that cannot be had
    /// keeps its address.
    pub async fn localise(&self, markdown: &str, page_path: &str) -> Result<String> {
        let image = |target: &LinkTarget| {
            (target.kind == TargetKind::Image).then(|| target.destination.clone())
        };
        let mut wanted: BTreeSet<_> =
            markdown::targets(markdown).iter().filter_map(image).collect();
        wanted.retain(|image| !self.tried.lock().unwrap().contains_key(image));
        let downloads = stream::iter(wanted).map(|image| self.try_once(image));
        downloads.buffer_unordered(self.concurrency).try_collect::<()>().await?;
        let tried = self.tried.lock().unwrap();
        Ok(markdown::relink(markdown, |target| {
            Some(relative(page_path, tried.get(&image(target)?)?.as_ref().ok()?))
        }))
    }

    async fn try_once(&self, image: String) -> Result<()> {
        let Some(url) = Url::parse(&image).ok().filter(is_web) else { return Ok(()) };
        let path = match self.obtain(as_link(url)).await {
            Err(error) if error.code == Code::Io => return Err(error),
            path => path,
        };
        self.tried.lock().unwrap().insert(image, path);
        Ok(())
    }

    async fn obtain(&self, url: Url) -> Result<String> {
        let (folder, key) = (self.folder.clone(), url.to_string());
        let on_disk =
            move || Ok(folder.saved(&key)?.filter(|saved| folder.path(&saved.path).exists()));
        let earlier = blocking(on_disk).await?.map(|saved| saved.path);
        if let Some(path) = earlier.clone().filter(|_| !self.fresh) {
            return Ok(path);
        }
        let wants = |kind: &str| !kind.starts_with("text/html");
        let request = Request { wants, ..Request::get(url.clone(), "image/*, */*;q=0.5") };
        let response = match self.fetcher.follow(request, self).await.and_then(Response::successful)
        {
            Ok(response) => response,
            Err(error) => return earlier.ok_or(error),
        };
        let path = format!(
            "{}/{FOLDER}/{}",
            route::host(&self.fetcher.named()),
            file_name(&url, &response)?
        );
        let file = Saved { url: url.into(), source: String::new(), start: String::new(), path };
        let folder = self.folder.clone();
        blocking(move || folder.save(&file, &response.body).map(|_| file.path)).await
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

fn file_name(url: &Url, response: &Response) -> Result<String> {
    let last = url.path().rsplit('/').next().unwrap_or_default();
    let last = percent_decode_str(last).decode_utf8_lossy();
    let (stem, own_ending) = last.rsplit_once('.').unwrap_or((&last, ""));
    let own_ending = own_ending.to_ascii_lowercase().replace("jpeg", "jpg");
    let kind = response.content_type().unwrap_or_default().to_ascii_lowercase();
    let by_type = ENDINGS.iter().find(|(known, _)| kind.starts_with(known));
    let (_, ending) = by_type
        .or_else(|| ENDINGS.iter().find(|(_, known)| *known == own_ending))
        .ok_or_else(|| Error::new(Code::UnsupportedContent, format!("{url} is not an image.")))?;
    Ok(format!("{}.{ending}", route::with_hash(&route::name(stem), url.as_str())))
}

/// The way from one file of the output folder to another, as a Markdown address.
fn relative(from: &str, to: &str) -> String {
    let shared = from.split('/').zip(to.split('/')).take_while(|(a, b)| a == b).count();
    let up = "../".repeat(from.split('/').count() - 1 - shared);
    let down = to.split('/').skip(shared).collect::<Vec<_>>().join("/");
    format!("{up}{}", utf8_percent_encode(&down, IN_PATH))
}
