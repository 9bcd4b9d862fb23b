//! Which model a search uses, and how a folder remembers it.
//!
//! A folder may come from a stranger, so it holds only a digest of the choice. The choice itself is
//! in the user's own cache: no folder can name an endpoint, or a model to download or to load.

use std::{
    env, fs,
    io::Write,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use url::Url;

use super::hub::{DEFAULT_MODEL, is_model_name};
use crate::{
    base::{Code, Error, Result, options::invalid, to_json},
    search::options::SemanticOptions,
    url::is_web,
};

/// Stands for the default model, which is safe on any folder's word.
const DEFAULT_CHOICE: &str = "default";

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) enum Source {
    /// By its name on Hugging Face.
    Hub(String),
    Folder(PathBuf),
    Endpoint {
        url: Url,
        model: Option<String>,
    },
}

impl Default for Source {
    fn default() -> Self {
        Self::Hub(DEFAULT_MODEL.into())
    }
}

impl SemanticOptions {
    pub fn check(&self) -> Result<()> {
        if self.semantic == Some(false) { Ok(()) } else { Source::named(self).map(drop) }
    }
}

impl Source {
    /// The one that the options name, if they do.
    pub fn named(options: &SemanticOptions) -> Result<Option<Self>> {
        let model = options.embedding_model.as_deref().map(str::trim);
        if let Some(url) = &options.embedding_url {
            let expected = "expected an address like http://localhost:11434/v1";
            let url = Url::parse(url.trim()).ok().filter(is_web);
            let url = url.ok_or_else(|| invalid("embeddingUrl", expected))?;
            return Ok(Some(Self::Endpoint { url, model: model.map(String::from) }));
        }
        let Some(model) = model else { return Ok(None) };
        match fs::canonicalize(model) {
            Ok(folder) if folder.is_dir() => Ok(Some(Self::Folder(folder))),
            _ if is_model_name(model) => Ok(Some(Self::Hub(model.into()))),
            _ if DEFAULT_MODEL.ends_with(&format!("/{model}")) => Ok(Some(Self::default())),
            _ => Err(invalid(
                "embeddingModel",
                format!("expected a folder that exists, or a name such as {DEFAULT_MODEL}"),
            )),
        }
    }

    /// What the folder at `root` is to keep, so that `recall` gives this again.
    pub fn remember(&self, root: &Path) -> String {
        if *self == Self::default() {
            return DEFAULT_CHOICE.into();
        }
        let record = to_json(self);
        let choice = digest(root, &record);
        // Without the record, a later search says that the model must be named again.
        let _ =
            record_path(&choice).map(|path| path.exists() || write_private(&path, &record).is_ok());
        choice
    }

    pub fn recall(choice: &str, root: &Path) -> Result<Self> {
        if choice == DEFAULT_CHOICE {
            return Ok(Self::default());
        }
        let path = record_path(choice).ok().filter(|_| hex::decode(choice).is_ok());
        let record = path.and_then(|path| fs::read_to_string(path).ok());
        let record = record.filter(|record| digest(root, record) == choice);
        record.and_then(|record| serde_json::from_str(&record).ok()).ok_or_else(|| {
            let message = "The folder's vectors are from a model that was chosen elsewhere. \
                           Name it with --embedding-model or --embedding-url, or pass --no-semantic.";
            Error::new(Code::Model, message)
        })
    }
}

/// Where the user's models and choices are kept.
pub(super) fn user_cache() -> Result<PathBuf> {
    let named = env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
    let message = "There is no home folder to keep a model in. Set XDG_CACHE_HOME.";
    let cache = named.or_else(dirs::cache_dir).ok_or_else(|| Error::new(Code::Io, message))?;
    Ok(cache.join("cyte"))
}

fn record_path(choice: &str) -> Result<PathBuf> {
    Ok(user_cache()?.join("choices").join(choice))
}

fn digest(root: &Path, record: &str) -> String {
    hex::encode(
        Sha256::new()
            .chain_update(root.as_os_str().as_encoded_bytes())
            .chain_update(record)
            .finalize(),
    )
}

/// An endpoint's address may hold a login, and a temporary file is for its owner alone.
fn write_private(path: &Path, text: &str) -> std::io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    draft.write_all(text.as_bytes())?;
    Ok(draft.persist(path).map(drop)?)
}
