//! A run's model usage: calls, tokens and failures.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::prompt::Rejection;

const MAX_PROBLEMS: usize = 5;

/// A run's use of a model.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "ModelUsage")]
pub struct Usage {
    /// The model's name.
    pub model: String,
    /// The calls that it answered. A long page takes several.
    pub calls: u32,
    /// The calls that the cache saved.
    pub cached: u32,
    /// The pages whose reply was malformed or cut off, or dropped or invented text.
    pub discarded: u32,
    /// The pages that got no reply.
    pub failed: u32,
    /// The tokens sent, as the server counted them.
    pub prompt_tokens: u64,
    /// The tokens received, as the server counted them.
    pub completion_tokens: u64,
    /// The first few distinct reasons for a discarded or failed page.
    pub problems: Vec<String>,
}

/// Why a page falls back to the local extraction.
pub enum Fallback {
    Discarded(Rejection),
    Failed(String),
}

impl Usage {
    pub(super) fn count(&mut self, fallback: Fallback) {
        let (count, problem) = match fallback {
            Fallback::Discarded(rejection) => {
                (&mut self.discarded, format!("A reply was discarded: it {rejection}."))
            }
            Fallback::Failed(problem) => (&mut self.failed, problem),
        };
        *count += 1;
        if self.problems.len() < MAX_PROBLEMS && !self.problems.contains(&problem) {
            self.problems.push(problem);
        }
    }
}
