//! Where calls go, worked out from the options and the environment.

use reqwest::header::{AUTHORIZATION, HeaderMap, HeaderName, HeaderValue};
use url::Url;

use super::{ModelOptions, Provider};
use crate::{
    base::{Result, options::invalid},
    url::is_web,
};

pub const OPENAI: &str = "https://api.openai.com/v1";
const CHAT: [&str; 2] = ["chat", "completions"];

pub struct Endpoint {
    pub provider: Provider,
    pub model: String,
    /// The address of chat completions. Its login or query may be secret, so print `display_url`.
    pub url: Url,
    pub headers: HeaderMap,
    key: Option<String>,
}

impl Endpoint {
    /// `None` unless a model is named: a key alone sends no page anywhere.
    pub fn from_options(options: &ModelOptions) -> Result<Option<Self>> {
        Self::resolve(options, |name| std::env::var(name).ok())
    }

    fn resolve(
        options: &ModelOptions,
        env: impl Fn(&str) -> Option<String>,
    ) -> Result<Option<Self>> {
        if !options.llm {
            return Ok(None);
        }
        let setting = |given: &Option<String>, variable: &str| {
            let text = given.clone().or_else(|| env(variable))?;
            Some(text.trim().to_owned()).filter(|text| !text.is_empty())
        };
        let provider = match (options.provider, setting(&None, "CYTE_PROVIDER")) {
            (Some(provider), _) => provider,
            (None, Some(name)) => serde_json::from_value(name.to_lowercase().into())
                .map_err(|_| invalid("provider", "expected \"openai\" or \"azure\""))?,
            (None, None) => Provider::Openai,
        };
        let [model, base, key] = match provider {
            Provider::Openai => ["OPENAI_MODEL", "OPENAI_BASE_URL", "OPENAI_API_KEY"],
            Provider::Azure => {
                ["AZURE_OPENAI_EXTRACT_DEPLOYMENT", "AZURE_OPENAI_ENDPOINT", "AZURE_OPENAI_API_KEY"]
            }
        };
        let (base, key) = (setting(&options.base_url, base), setting(&options.api_key, key));
        let missing = |name, what| Err(invalid(name, what));
        let (url, model) = match (provider, setting(&options.model, model), base) {
            (Provider::Openai, None, _) => return Ok(None),
            (Provider::Openai, _, None) if key.is_none() => {
                let advice =
                    "OpenAI needs a key. Set OPENAI_API_KEY, or give a local model's --base-url";
                return missing("apiKey", advice);
            }
            (Provider::Openai, Some(model), base) => {
                (openai_url(parse(base.as_deref().unwrap_or(OPENAI))?), model)
            }
            (Provider::Azure, None, _) => {
                return missing(
                    "model",
                    "Azure needs a deployment. Set AZURE_OPENAI_EXTRACT_DEPLOYMENT",
                );
            }
            (Provider::Azure, _, None) => {
                return missing("baseUrl", "Azure needs an endpoint. Set AZURE_OPENAI_ENDPOINT");
            }
            (Provider::Azure, Some(model), Some(base)) => {
                let version = setting(&options.api_version, "AZURE_OPENAI_API_VERSION");
                (azure_url(parse(&base)?, &model, version), model)
            }
        };
        let header = key.as_deref().map(|key| key_header(provider, key)).transpose()?;
        Ok(Some(Self { provider, model, url, headers: header.into_iter().collect(), key }))
    }

    pub fn display_url(&self) -> String {
        format!("{}{}", self.url.origin().ascii_serialization(), self.url.path())
    }

    /// Hides the key, which some servers echo in their error message.
    pub fn redact(&self, text: &str) -> String {
        self.key.as_ref().map_or(text.into(), |key| text.replace(key, "[key]"))
    }

    /// The names of the cap on a reply, likelier first. OpenAI's reasoning models refuse the older
    /// name, and Ollama ignores the newer.
    pub fn max_tokens_fields(&self) -> [&'static str; 2] {
        match self.provider == Provider::Azure || self.url.as_str().starts_with(OPENAI) {
            true => ["max_completion_tokens", "max_tokens"],
            false => ["max_tokens", "max_completion_tokens"],
        }
    }
}

fn parse(base: &str) -> Result<Url> {
    let url = Url::parse(base).ok().filter(is_web);
    url.ok_or_else(|| invalid("baseUrl", "expected an address like http://localhost:11434/v1"))
}

fn key_header(provider: Provider, key: &str) -> Result<(HeaderName, HeaderValue)> {
    let (name, value) = match provider {
        Provider::Openai => (AUTHORIZATION, format!("Bearer {key}")),
        Provider::Azure => (HeaderName::from_static("api-key"), key.into()),
    };
    let mut value =
        HeaderValue::try_from(value).map_err(|_| invalid("apiKey", "expected one line of text"))?;
    value.set_sensitive(true);
    Ok((name, value))
}

/// The path less a closing slash, and less `/chat/completions` where the whole address was pasted.
fn base_path(url: &Url) -> String {
    url.path().trim_end_matches('/').trim_end_matches("/chat/completions").into()
}

fn with_path(mut url: Url, base: &str, more: &[&str]) -> Url {
    url.set_path(base);
    url.path_segments_mut()
        .expect("a web address has a path")
        .pop_if_empty()
        .extend(more)
        .extend(CHAT);
    url
}

fn openai_url(url: Url) -> Url {
    let base = base_path(&url);
    with_path(url, &base, &[])
}

/// Azure has two forms: `/openai/v1/`, and `/openai/deployments/NAME/` with a dated `api-version`.
fn azure_url(url: Url, deployment: &str, version: Option<String>) -> Url {
    let base = base_path(&url);
    let (root, form) =
        base.split_once("/openai/").unwrap_or((base.trim_end_matches("/openai"), ""));
    let has_version = url.query_pairs().any(|(name, _)| name == "api-version");
    let version = version.filter(|version| version.starts_with(|c: char| c.is_ascii_digit()));
    if form == "v1" || (version.is_none() && !has_version) {
        return with_path(url, root, &["openai", "v1"]);
    }
    let mut url = with_path(url, root, &["openai", "deployments", deployment]);
    if let Some(version) = version.filter(|_| !has_version) {
        url.query_pairs_mut().append_pair("api-version", &version);
    }
    url
}

#[cfg(test)]
mod tests {
    use super::*;

    fn resolve(variables: &[(&str, &str)]) -> Result<Option<Endpoint>> {
        let env =
            |name: &str| variables.iter().find(|pair| pair.0 == name).map(|pair| pair.1.into());
        Endpoint::resolve(&ModelOptions::default(), env)
    }

    #[test]
    fn a_key_alone_names_no_model() {
        assert!(resolve(&[("OPENAI_API_KEY", "k"), ("OPENAI_MODEL", " ")]).unwrap().is_none());
        let endpoint = resolve(&[("OPENAI_API_KEY", "k"), ("OPENAI_MODEL", "m")]).unwrap().unwrap();
        assert_eq!(endpoint.url.as_str(), "https://api.openai.com/v1/chat/completions");
        assert_eq!(endpoint.max_tokens_fields()[0], "max_completion_tokens");
        assert!(resolve(&[("OPENAI_MODEL", "m")]).is_err());
    }

    #[test]
    fn reads_base_addresses_as_people_paste_them() {
        for base in ["http://h/v1", "http://h/v1/", " http://h/v1/chat/completions\r"] {
            let endpoint = resolve(&[("OPENAI_BASE_URL", base), ("OPENAI_MODEL", "m")]);
            assert_eq!(endpoint.unwrap().unwrap().url.as_str(), "http://h/v1/chat/completions");
        }
    }

    #[test]
    fn knows_both_forms_of_azure() {
        let dated =
            "https://r.test/openai/deployments/a%2Fb/chat/completions?api-version=2025-04-01";
        let v1 = "https://r.test/openai/v1/chat/completions";
        for (base, version, expected) in [
            ("https://r.test/", "2025-04-01", dated),
            ("https://r.test/openai", "2025-04-01", dated),
            (dated, "", dated),
            ("https://r.test", "", v1),
            ("https://r.test", "preview", v1),
            ("https://r.test/openai/v1/", "2025-04-01", v1),
        ] {
            let endpoint = resolve(&[
                ("CYTE_PROVIDER", "Azure"),
                ("AZURE_OPENAI_ENDPOINT", base),
                ("AZURE_OPENAI_API_VERSION", version),
                ("AZURE_OPENAI_EXTRACT_DEPLOYMENT", "a/b"),
                ("OPENAI_API_KEY", "not for Azure"),
            ]);
            let endpoint = endpoint.unwrap().unwrap();
            assert_eq!(endpoint.url.as_str(), expected);
            assert!(endpoint.headers.is_empty());
        }
    }
}
