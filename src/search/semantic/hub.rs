//! Downloads a model from Hugging Face, or from the mirror in `HF_ENDPOINT`, into the user's cache.

use std::{
    env, fs,
    io::Write,
    path::{Path, PathBuf},
    time::Duration,
};

use reqwest::{Response, header};
use sha2::{Digest, Sha256};
use url::Url;

use super::{
    choice::user_cache,
    local::{MODEL_FILES, POOLING_FILE, TOKENIZER_FILE},
};
use crate::{
    base::{Code, Error, Result},
    fetch::{Service, retry},
    search::{
        files::take_lock,
        options::SemanticOptions,
        progress::{Progress, SearchEvent},
    },
    url::is_web,
};

/// sentence-transformers' all-MiniLM-L6-v2 (Apache-2.0), as 8-bit ONNX.
pub(super) const DEFAULT_MODEL: &str = "Xenova/all-MiniLM-L6-v2";
const DEFAULT_REVISION: &str = "751bff37182d3f1213fa05d7196b954e230abad9";
/// The SHA-256 of each of the default model's files.
const CHECKSUMS: [(&str, &str); 2] = [
    (TOKENIZER_FILE, "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0"),
    (MODEL_FILES[0], "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1"),
];
const HUB: &str = "https://huggingface.co";
const MAX_REDIRECTS: usize = 10;
const RETRIES: u8 = 2;
/// The most that one ONNX file can hold.
const MAX_BYTES: u64 = 2 << 30;
/// For each wait, not for the whole download, which may be slow.
const MAX_SILENCE: Duration = Duration::from_secs(60);
const BYTES_PER_REPORT: u64 = 256 << 10;

/// Whether it is `owner/name`, and so safe in an address and as a path.
pub(super) fn is_model_name(name: &str) -> bool {
    let is_part = |part: &str| {
        part.starts_with(|c: char| c.is_ascii_alphanumeric())
            && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    };
    name.split_once('/').is_some_and(|(owner, model)| is_part(owner) && is_part(model))
}

/// The folder with the model's files. It appears only once they are all there.
pub(super) fn model_folder(
    name: &str,
    options: &SemanticOptions,
    may_download: bool,
    progress: &Progress,
) -> Result<PathBuf> {
    let models = user_cache()?.join("models");
    let folder = models.join(name.replace('/', "--"));
    if folder.is_dir() {
        return Ok(folder);
    } else if !may_download {
        let message = format!("The model {name} is not on this machine. --semantic downloads it.");
        return Err(Error::new(Code::Model, message));
    }
    let unwritable = |cause| Error::io("write to", &models, &cause);
    fs::create_dir_all(&models).map_err(unwritable)?;
    let _lock = take_lock(&models.join("download"), progress)?;
    if !folder.is_dir() {
        // Its name is fixed, so that what a killed download leaves is cleared by the next.
        let draft = models.join("draft");
        let _ = fs::remove_dir_all(&draft);
        let service = Service::new(&options.connection)?;
        Download { name, hub: hub()?, service, draft: &draft, progress }.all_files()?;
        fs::rename(draft, &folder).map_err(unwritable)?;
    }
    Ok(folder)
}

fn hub() -> Result<Url> {
    let named = env::var("HF_ENDPOINT").ok().filter(|address| !address.trim().is_empty());
    let url =
        Url::parse(&format!("{}/", named.as_deref().unwrap_or(HUB).trim().trim_end_matches('/')));
    let message = "Invalid HF_ENDPOINT: expected an address like https://huggingface.co.";
    url.ok().filter(is_web).ok_or_else(|| Error::new(Code::InvalidOption, message))
}

struct Download<'a> {
    name: &'a str,
    hub: Url,
    service: Service,
    draft: &'a Path,
    progress: &'a Progress,
}

impl Download<'_> {
    fn all_files(&self) -> Result<()> {
        if self.name == DEFAULT_MODEL {
            for (file, checksum) in CHECKSUMS {
                // Some mirrors have only the main branch. The checksum holds for either.
                let places = [DEFAULT_REVISION, "main"].map(|revision| (revision, file));
                if self.first_of(&places)? != checksum {
                    let advice = "Try again, or check HF_ENDPOINT and the proxy";
                    return Err(self.failure(&format!("{file} has the wrong checksum. {advice}")));
                }
            }
            return Ok(());
        }
        self.first_of(&MODEL_FILES.map(|file| ("main", file)))?;
        self.first_of(&[("main", TOKENIZER_FILE)])?;
        self.file("main", POOLING_FILE).map(drop)
    }

    /// Saves the first file that is there, and gives its checksum.
    fn first_of(&self, places: &[(&str, &str)]) -> Result<String> {
        let found =
            places.iter().find_map(|(revision, file)| self.file(revision, file).transpose());
        found.unwrap_or_else(|| {
            let advice =
                "It must be public and have ONNX files. --embedding-model also takes a folder";
            Err(self.failure(&format!("{} was not found. {advice}", places[0].1)))
        })
    }

    /// The file's checksum, or nothing if the hub does not have it.
    fn file(&self, revision: &str, file: &str) -> Result<Option<String>> {
        let url = self.hub.join(&format!("{}/resolve/{revision}/{file}", self.name));
        let url = url.expect("a model's name is a valid path");
        for retries in 0.. {
            let saved = self.request(url.clone()).and_then(|response| {
                response.map(|response| self.save(response, &self.draft.join(file))).transpose()
            });
            match saved {
                Err(error) if error.code == Code::Network && retries < RETRIES => {
                    std::thread::sleep(retry::backoff(retries));
                }
                saved => return saved,
            }
        }
        unreachable!("the last try returns")
    }

    fn request(&self, mut url: Url) -> Result<Option<Response>> {
        for _ in 0..MAX_REDIRECTS {
            let response = self.wait(&url, self.service.client(&url)?.get(url.clone()).send())?;
            let location = response.headers().get(header::LOCATION);
            let target = location.and_then(|to| url.join(to.to_str().ok()?).ok()).filter(is_web);
            match (response.status(), target) {
                (status, _) if status.is_success() => return Ok(Some(response)),
                (status, Some(target)) if status.is_redirection() => url = target,
                // The hub answers 401 for a repository that does not exist.
                (status, _) if matches!(status.as_u16(), 401 | 403 | 404) => return Ok(None),
                (status, _) => {
                    let error =
                        self.failure(&format!("it answered HTTP {status}. Try again later"));
                    let code = if retry::is_transient(status) { Code::Network } else { error.code };
                    return Err(Error { code, status: Some(status.as_u16()), ..error });
                }
            }
        }
        Err(self.failure("it redirects too often"))
    }

    fn save(&self, mut response: Response, path: &Path) -> Result<String> {
        let unwritable = |cause| Error::io("write", path, &cause);
        fs::create_dir_all(path.parent().unwrap_or(self.draft)).map_err(unwritable)?;
        let mut file = fs::File::create(path).map_err(unwritable)?;
        let (url, total) = (response.url().clone(), response.content_length());
        let (mut checksum, mut done, mut next_report) = (Sha256::new(), 0, 0);
        while let Some(bytes) = self.wait(&url, response.chunk())? {
            checksum.update(&bytes);
            file.write_all(&bytes).map_err(unwritable)?;
            done += bytes.len() as u64;
            if done > MAX_BYTES {
                return Err(self.failure("a file is larger than 2 GB"));
            } else if done >= next_report {
                self.progress.report(&SearchEvent::Download {
                    model: self.name.into(),
                    done,
                    total,
                });
                next_report = done + BYTES_PER_REPORT;
            }
        }
        file.sync_all().map_err(unwritable)?;
        Ok(hex::encode(checksum.finalize()))
    }

    fn wait<T>(&self, url: &Url, step: impl Future<Output = reqwest::Result<T>>) -> Result<T> {
        self.progress.wait(async {
            match tokio::time::timeout(MAX_SILENCE, step).await {
                Ok(result) => result.map_err(|cause| {
                    let error = Service::explain(url, &cause);
                    let message = format!("The model {} was not downloaded. {error}", self.name);
                    Error { message, ..error }
                }),
                Err(_) => {
                    Err(Error { code: Code::Timeout, ..self.failure("it stopped answering") })
                }
            }
        })
    }

    fn failure(&self, what: &str) -> Error {
        let hub = self.hub.origin().ascii_serialization();
        Error::new(
            Code::Model,
            format!("Cannot download the model {} from {hub}: {what}.", self.name),
        )
    }
}
