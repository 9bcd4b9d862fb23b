//! The options of every job that can use a model.

use std::num::{NonZeroU16, NonZeroU32};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use smart_default::SmartDefault;

use super::endpoint::Endpoint;
use crate::base::{Result, options::Seconds};

/// Which model reads the pages, if any.
#[derive(Debug, Clone, SmartDefault, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct ModelOptions {
    /// The model, or Azure deployment, that pages are sent to (OPENAI_MODEL). With none, nothing is sent.
    #[schemars(title = "name")]
    pub model: Option<String>,
    /// The address of an OpenAI-compatible API (OPENAI_BASE_URL), or an Azure endpoint.
    #[schemars(title = "url")]
    pub base_url: Option<String>,
    /// The key for that API (OPENAI_API_KEY).
    #[schemars(title = "key")]
    pub api_key: Option<String>,
    /// The kind of API. With azure, the AZURE_OPENAI_ variables are read in place of the OPENAI_ ones.
    pub provider: Option<Provider>,
    /// Azure's dated api-version. Without one, its v1 API is used.
    #[schemars(title = "date")]
    pub api_version: Option<String>,
    /// Use the model, if one is named.
    #[default(true)]
    pub llm: bool,
    /// How many calls to the model may be open at once.
    #[default(NonZeroU16::new(4).unwrap())]
    pub llm_concurrency: NonZeroU16,
    /// Seconds allowed for one call to the model.
    #[default(Seconds(300.0))]
    #[schemars(title = "seconds")]
    pub llm_timeout: Seconds,
    /// The most tokens of a page that go in one call. A longer page goes in pieces.
    #[default(NonZeroU32::new(1500).unwrap())]
    pub llm_piece_tokens: NonZeroU32,
    /// A cap on the tokens of each reply. None is sent unless you give one.
    pub llm_max_tokens: Option<NonZeroU32>,
    /// The model's temperature. None is sent unless you give one.
    pub temperature: Option<f64>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(inline)]
pub enum Provider {
    Openai,
    Azure,
}

impl ModelOptions {
    /// Whether pages would be sent to a model.
    pub fn is_named(&self) -> Result<bool> {
        Ok(Endpoint::from_options(self)?.is_some())
    }

    /// Who writes the text: "openai" for any compatible API, "azure", or with no model "deterministic".
    pub fn provider_mode(&self) -> Result<&'static str> {
        Ok(match Endpoint::from_options(self)?.map(|endpoint| endpoint.provider) {
            Some(Provider::Openai) => "openai",
            Some(Provider::Azure) => "azure",
            None => "deterministic",
        })
    }
}
