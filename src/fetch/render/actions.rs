//! The steps that a user has the browser take on a page. They are data: none runs a script.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::base::options::JSON_TITLE;

const MAX_STEPS: usize = 50;
const MAX_WAIT_MS: u64 = 60_000;
const KINDS: [&str; 5] = ["click", "fill", "press", "scroll", "wait"];

/// One step in the browser.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[serde(untagged, rename_all_fields = "camelCase")]
#[schemars(inline)]
pub enum Action {
    Click {
        /// The CSS selector of the element to click.
        click: String,
        /// Click every match, and not only the first.
        #[serde(default)]
        all: bool,
    },
    Fill {
        /// The CSS selector of a field, or of a list to choose from.
        fill: String,
        /// The text to enter.
        value: String,
        /// Keep the value out of the page's text, as is done for a password field.
        #[serde(default)]
        secret: bool,
    },
    Press {
        /// A key, such as "Enter" or "Control+A".
        press: String,
    },
    Scroll {
        /// "up" or "down" for one screen, "end" until nothing is added, or a selector to scroll to.
        scroll: String,
    },
    Wait {
        /// Milliseconds, or a selector that must come to match.
        wait: Wait,
    },
}

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[serde(untagged)]
#[schemars(inline)]
pub enum Wait {
    Milliseconds(u64),
    Selector(String),
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "Value")]
#[schemars(inline, title = JSON_TITLE, with = "Vec<Action>")]
pub struct Actions(pub Vec<Action>);

impl Actions {
    /// Whether a step enters text, which is taken for a credential.
    pub fn has_values(&self) -> bool {
        self.0.iter().any(|action| action.value().is_some())
    }
}

/// The messages never quote a step, since it may hold a password.
impl TryFrom<Value> for Actions {
    type Error = String;

    fn try_from(given: Value) -> Result<Self, String> {
        let steps = match given {
            Value::Null => Vec::new(),
            Value::Array(steps) if steps.len() <= MAX_STEPS => steps,
            Value::Array(_) => return Err(format!("there are more than {MAX_STEPS} steps")),
            _ => return Err("expected a list of steps, such as [{\"click\": \"#more\"}]".into()),
        };
        let read = |(index, step): (usize, Value)| {
            Action::read(step).map_err(|problem| format!("step {} {problem}", index + 1))
        };
        steps.into_iter().enumerate().map(read).collect::<Result<_, _>>().map(Self)
    }
}

impl Action {
    pub fn value(&self) -> Option<&str> {
        if let Self::Fill { value, .. } = self { Some(value) } else { None }
    }

    fn read(step: Value) -> Result<Self, String> {
        let Value::Object(mut step) = step else { return Err("is not an object".into()) };
        step.retain(|_, value| !value.is_null());
        if let Some(Value::String(kind)) = step.remove("type") {
            untag(&kind, &mut step)?;
        }
        let mut keys = KINDS.into_iter().filter_map(|kind| Some((kind, step.remove(kind)?)));
        let (Some((kind, argument)), None) = (keys.next(), keys.next()) else {
            return Err(format!("needs exactly one of {}", KINDS.join(", ")));
        };
        let mut flag = |name| step.remove(name).is_some_and(|value| value == true);
        let text = argument.as_str().filter(|text| !text.trim().is_empty()).map(String::from);
        let action = match (kind, text) {
            ("click", Some(click)) => Self::Click { click, all: flag("all") },
            ("fill", Some(fill)) => match (flag("secret"), step.remove("value")) {
                (secret, Some(Value::String(value))) => Self::Fill { fill, value, secret },
                _ => return Err("needs a \"value\", as a string".into()),
            },
            ("press", Some(press)) => Self::Press { press },
            ("press", None) => return Err("needs the name of a key".into()),
            ("scroll", Some(scroll)) => Self::Scroll { scroll },
            ("scroll", None) if argument == true => Self::Scroll { scroll: "end".into() },
            ("wait", Some(selector)) => Self::Wait { wait: Wait::Selector(selector) },
            ("wait", None) => match argument.as_u64().filter(|&ms| ms <= MAX_WAIT_MS) {
                Some(ms) => Self::Wait { wait: Wait::Milliseconds(ms) },
                None => return Err(format!("needs a selector, or up to {MAX_WAIT_MS} ms")),
            },
            _ => return Err("needs a CSS selector".into()),
        };
        match step.keys().next() {
            Some(key) => Err(format!("has the key {key:.40?}, which {kind} does not take")),
            None => Ok(action),
        }
    }
}

/// Rewrites a step in Firecrawl's form, `{"type": "click", "selector": "a"}`, into cyte's.
fn untag(kind: &str, step: &mut Map<String, Value>) -> Result<(), String> {
    let mut take = |keys: [&str; 2]| keys.map(|key| step.remove(key)).into_iter().flatten().next();
    let (kind, argument) = match kind {
        "click" | "wait" => (kind, take(["selector", "milliseconds"])),
        "press" => (kind, step.remove("key")),
        "scroll" => (kind, take(["selector", "direction"]).or(Some("down".into()))),
        "fill" | "write" => {
            let value = take(["value", "text"]);
            step.insert("value".into(), value.unwrap_or_default());
            ("fill", step.remove("selector").or(Some(":focus".into())))
        }
        _ => return Err(format!("is of the type {kind:.40?}, which cyte does not support")),
    };
    step.insert(kind.into(), argument.unwrap_or_default());
    Ok(())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn both_forms_of_a_step_mean_the_same_and_survive_a_round_trip() {
        let own = json!([
            { "click": "a" }, { "fill": ":focus", "value": "x" }, { "press": "Enter" },
            { "scroll": "up" }, { "wait": 5 }, { "wait": "p" },
        ]);
        let tagged = json!([
            { "type": "click", "selector": "a" }, { "type": "write", "text": "x" },
            { "type": "press", "key": "Enter" }, { "type": "scroll", "direction": "up" },
            { "type": "wait", "milliseconds": 5, "selector": null }, { "type": "wait", "selector": "p" },
        ]);
        let actions = Actions::try_from(own).unwrap();
        assert_eq!(Actions::try_from(tagged).unwrap().0, actions.0);
        assert_eq!(Actions::try_from(json!(actions)).unwrap().0, actions.0);
    }
}
