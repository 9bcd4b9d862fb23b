//! Loading the other files that a body needs, under the same rules as any request.

use std::sync::Arc;

use futures_util::{StreamExt, stream};
use url::Url;

use super::{Anywhere, Fetcher, Request, retry};
use crate::{
    base::{Code, Error, Result, compute},
    convert::{Extraction, Resource, Resources},
};

const MAX_FILES: usize = 1000;
/// Each round converts the body again.
const MAX_ROUNDS: usize = 16;
const CONCURRENCY: usize = 4;

/// An extraction, and what was loaded for it.
pub struct Loaded {
    pub extraction: Extraction,
    pub resources: Resources,
}

impl Loaded {
    /// A failure that may pass, after which the extraction would be fuller.
    pub fn transient_failure(&self) -> Option<Error> {
        let is_transient = |error: &&Error| {
            let status = error.status.and_then(|status| status.try_into().ok());
            matches!(error.code, Code::Network | Code::Timeout | Code::Tls)
                || status.is_some_and(retry::is_transient)
        };
        self.resources
            .loaded
            .values()
            .filter_map(|it| it.as_ref().err())
            .find(is_transient)
            .cloned()
    }
}

impl Fetcher {
    /// Converts until nothing is missing. All that is loaded counts against one `--max-bytes`.
    pub async fn convert_with_resources(
        &self,
        mut resources: Resources,
        convert: impl Fn(&Resources) -> Result<Extraction> + Send + Sync + 'static,
    ) -> Result<Loaded> {
        let (convert, mut bytes) = (Arc::new(convert), 0);
        let too_many = || {
            let message = format!(
                "{} refers to more than cyte loads for one document: {MAX_FILES} files, {MAX_ROUNDS} deep, \
                 within --max-bytes. Try a bundled copy of it.",
                self.named()
            );
            Error::new(Code::TooLarge, message)
        };
        for _ in 0..=MAX_ROUNDS {
            let convert = convert.clone();
            let mut loaded =
                compute(move || Ok(Loaded { extraction: convert(&resources)?, resources })).await?;
            let missing = std::mem::take(&mut loaded.extraction.missing);
            if missing.is_empty() {
                return Ok(loaded);
            }
            resources = loaded.resources;
            if resources.loaded.len() + missing.len() > MAX_FILES {
                break;
            }
            let mut files = stream::iter(missing)
                .map(|url| async { (url.clone(), self.load(url).await) })
                .buffered(CONCURRENCY);
            while let Some((url, file)) = files.next().await {
                bytes += file.as_ref().map_or(0, |file| file.bytes.len());
                if bytes > self.network.max_bytes {
                    return Err(too_many());
                }
                resources.loaded.insert(url, file);
            }
        }
        Err(too_many())
    }

    async fn load(&self, url: Url) -> Result<Resource> {
        let request = Request::get(url, "application/json,application/yaml,*/*;q=0.5");
        let response = self.follow(request, &Anywhere).await?.successful()?;
        Ok(Resource {
            bytes: self.secrets().redact(&response.body).into_owned(),
            url: response.url,
        })
    }
}
