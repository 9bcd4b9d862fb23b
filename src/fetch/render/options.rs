//! When a browser is used, and what it does on a page.

use std::num::NonZeroU16;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use smart_default::SmartDefault;

use super::{Action, Actions};
use crate::base::{
    Code, Error, Result,
    options::{List, invalid},
};

/// When and how a browser is used.
#[derive(Debug, Clone, SmartDefault, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct RenderOptions {
    /// When to use a browser: "auto" is only for a page that is an empty shell without one.
    #[schemars(title = "when")]
    pub render: Render,
    /// Use a browser, and wait until an element matches this selector.
    #[schemars(title = "css")]
    pub wait_for: Option<String>,
    /// Use a browser, and take these steps: click, fill, press, scroll and wait.
    pub actions: Actions,
    /// Use a browser, and click this element once.
    #[schemars(title = "css")]
    pub click: List,
    /// Use a browser, and click this element until it goes or adds nothing.
    #[schemars(title = "css")]
    pub load_more: Option<String>,
    /// Use a browser, and scroll until nothing is added.
    pub scroll: bool,
    /// The most times that a list is made to grow, by a click or a scroll.
    #[default(NonZeroU16::new(50).unwrap())]
    pub max_rounds: NonZeroU16,
    /// The Chrome, Chromium or Edge to start, or the DevTools address of one that is running.
    #[schemars(title = "path or url")]
    pub browser: Option<String>,
    /// Set for a job of one page. Among many, a page that lacks the element is taken as it is.
    #[serde(skip)]
    pub requires_targets: bool,
    #[serde(skip)]
    pub screenshot: Option<Screenshot>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(inline)]
pub enum Render {
    #[default]
    Auto,
    Never,
    Always,
}

/// The window in which a picture is taken, in pixels.
#[derive(Debug, Clone, Copy, SmartDefault, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Screenshot {
    #[default(1280)]
    pub width: u16,
    #[default(800)]
    pub height: u16,
    /// Whether the picture goes on below the window.
    #[default(true)]
    pub full_page: bool,
}

/// What a tab does once its page has settled.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Step<'a> {
    /// One of `--actions`, which depends on those before it.
    Action(&'a Action),
    Click(&'a str),
    LoadMore(&'a str),
    Scroll(bool),
}

impl RenderOptions {
    /// Fails if the options need the browser that they forbid.
    pub fn check(&self) -> Result<()> {
        match self.render == Render::Never && self.interacts() {
            true => {
                Err(invalid("render", "clicks, scrolls, actions and screenshots need a browser"))
            }
            false => Ok(()),
        }
    }

    /// Fails if there are steps to take, since a local file is never opened in a browser.
    pub fn check_for_files(&self) -> Result<()> {
        let message = "Clicks, scrolls, actions and screenshots need a web address, not a file.";
        if self.interacts() { Err(Error::new(Code::InvalidOption, message)) } else { Ok(()) }
    }

    /// In their order.
    pub(super) fn steps(&self) -> Vec<Step<'_>> {
        let actions = self.actions.0.iter().map(Step::Action);
        actions
            .chain(self.click.items().iter().map(|css| Step::Click(css)))
            .chain(self.load_more.as_deref().map(Step::LoadMore))
            .chain(self.scroll.then_some(Step::Scroll(true)))
            .collect()
    }

    /// The steps, less what they type, which is a credential.
    pub fn steps_without_values(&self) -> Vec<Value> {
        let public = |step| match step {
            Step::Action(Action::Fill { fill, .. }) => json!({ "fill": fill }),
            step => json!(step),
        };
        self.steps().into_iter().map(public).collect()
    }

    /// Names a step for a message, with none of its values.
    pub(super) fn describe_step(&self, index: usize) -> String {
        match self.steps().get(index) {
            Some(Step::Click(css)) => format!("--click {css:?}"),
            Some(Step::LoadMore(css)) => format!("--load-more {css:?}"),
            Some(Step::Scroll(_)) => "--scroll".into(),
            _ => format!("Step {} of --actions", index + 1),
        }
    }

    /// Whether there is something to do that only a browser can.
    fn interacts(&self) -> bool {
        self.screenshot.is_some() || !self.steps().is_empty()
    }

    /// Whether the user asked for a browser, whatever the page.
    pub(super) fn is_forced(&self) -> bool {
        self.render == Render::Always || self.wait_for.is_some() || self.interacts()
    }
}
