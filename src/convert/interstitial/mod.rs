//! Detects interstitials: bot checks, login and cookie walls, and shells that scripts would fill.

mod wall;

use self::wall::Remainder;
use super::{
    dom::{Attr, DomNode, DropReason, Holds, Tag},
    metadata::HeadMetadata,
    text::{letters, mentions},
};
use crate::base::{Code, Error};

/// A page with more text than this is never an interstitial.
const MAX_CHECK_SIZE: u32 = 1500;
const MAX_SHELL_SIZE: u32 = 200;
const MAX_PLACEHOLDER_SIZE: u32 = 40;

/// The whole titles of bot checks and of error pages from CDNs, as letters only.
const CHECK_TITLES: [&str; 17] = [
    "justamoment",
    "attentionrequiredcloudflare",
    "pleasewaitcloudflare",
    "ddosguard",
    "pardonourinterruption",
    "accesstothispagehasbeendenied",
    "vercelsecuritycheckpoint",
    "makingsureyourenotabot",
    "errortherequestcouldnotbesatisfied",
    "robotorhuman",
    "robotcheck",
    "areyouarobot",
    "humanverification",
    "botverification",
    "checkingyourbrowser",
    "clientchallenge",
    "sucuriwebsitefirewallaccessdenied",
];
/// What only the interstitial itself loads. Ordinary pages of a guarded site have other scripts.
const CHECK_MARKUP: [&str; 10] = [
    "_cf_chl_opt",
    "cf-browser-verification",
    "id=\"cf-error-details\"",
    "captcha-delivery.com",
    "id=\"px-captcha\"",
    "Incapsula incident ID",
    "AwsWafIntegration.checkForceRefresh",
    "anubis_challenge",
    "errors.edgesuite.net",
    "sucuri_cloudproxy_js",
];
const CHECK_PHRASES: [&str; 8] = [
    "verify you are human",
    "verifying you are human",
    "verify that you are human",
    "checking your browser before",
    "enable javascript and cookies to continue",
    "unusual traffic from your computer",
    "checking if the site connection is secure",
    "you don't have permission to access \"http",
];
const MOUNT_POINTS: [&str; 13] = [
    "root",
    "app",
    "__next",
    "__nuxt",
    "___gatsby",
    "svelte",
    "q-app",
    "main-app",
    "react-root",
    "application",
    "app-root",
    "swagger-ui",
    "redoc",
];

/// Call this once hidden text has been dropped, and before content is selected.
pub fn find(html: &str, body: DomNode, head: &HeadMetadata, subject: &str) -> Option<Error> {
    let blocked = |what: &str, advice: &str| {
        let message = format!(
            "{subject} answered with {what}, not with the page. \
             {advice} the cookies of a browser session with --cookie or --storage-state."
        );
        Some(Error::new(Code::Blocked, message))
    };
    let needs_scripts = || {
        let message = format!(
            "{subject} is empty until its scripts run. Try --render always, which needs Chrome."
        );
        Some(Error::new(Code::NeedsJavascript, message))
    };
    let mut size = 0;
    let is_short = body.walk(|node| is_read(node) && !node.tag().is_non_text()).all(|node| {
        size += if node.tag() == Tag::Text { node.size() } else { 0 };
        size <= MAX_CHECK_SIZE
    });
    if is_short && is_bot_check(html, body, head) {
        return blocked("a bot check or its network's error page", "Try again later, or pass");
    }
    match Remainder::of(body) {
        Some(rest) if rest.is_login_wall(head) => blocked("a login form", "Sign in, and pass"),
        Some(rest)
            if rest.is_only_a_notice()
                && head.has_scripts
                && body.descendants().any(is_empty_mount) =>
        {
            needs_scripts()
        }
        Some(rest) if rest.is_only_a_notice() || rest.asks_for_consent(body, head) => {
            blocked("a request for consent to cookies", "Answer it, and pass")
        }
        _ if size <= MAX_SHELL_SIZE && is_shell(body, head) => needs_scripts(),
        _ => None,
    }
}

/// Whether it is the element that a framework would render the page into.
fn is_empty_mount(node: DomNode) -> bool {
    node.size() <= MAX_PLACEHOLDER_SIZE
        && !node.holds(Holds::HEADING | Holds::PARAGRAPH)
        && MOUNT_POINTS.contains(&node.attr(Attr::Id).unwrap_or(node.name()))
}

fn is_read(node: DomNode) -> bool {
    node.dropped().is_none_or(|reason| reason == DropReason::Removed)
        && !matches!(node.tag(), Tag::Nav | Tag::Footer)
}

fn is_bot_check(html: &str, body: DomNode, head: &HeadMetadata) -> bool {
    const MAX_LINKS: usize = 8;
    // An article about bot checks sits in a site with links, or quotes them as code.
    let is_bare = !body.holds(Holds::PRE | Holds::ARTICLE)
        && body.descendants().filter(|node| node.tag() == Tag::A).count() <= MAX_LINKS;
    if !is_bare {
        return false;
    }
    let text = body.text_where(usize::MAX, |_| true);
    let is_in_markup =
        |mark: &&str| html.contains(mark) && (mark.contains([' ', '.']) || !text.contains(mark));
    let is_brief = body.size() < MAX_CHECK_SIZE / 3;
    let signs =
        [CHECK_TITLES.contains(&letters(&head.title).as_str()), mentions(&text, &CHECK_PHRASES)];
    CHECK_MARKUP.iter().any(is_in_markup)
        || signs == [true, true]
        || (is_brief
            && signs.contains(&true)
            && (head.has_scripts || !body.holds(Holds::LINK))
            && !body.holds(Holds::MAIN))
}

fn is_shell(body: DomNode, head: &HeadMetadata) -> bool {
    if head.refresh(Some).is_some_and(|refresh| refresh.is_redirect()) || !head.frames.is_empty() {
        return false;
    }
    let text = body.text_where(usize::MAX, |node| is_read(node) && node.tag() != Tag::Header);
    let is_blank = text.is_empty()
        && !body.kept().any(|node| {
            matches!(node.tag(), Tag::Img | Tag::A)
                && !node.parent().is_some_and(|parent| parent.tag() == Tag::Noscript)
        });
    // A page that was saved without its scripts still has the empty elements that they would fill.
    if !head.has_scripts {
        return is_blank
            && body.size() == 0
            && body.descendants().any(|node| node.tag() == Tag::Div || node.name().contains('-'));
    }
    let is_waiting = text.len() as u32 <= MAX_PLACEHOLDER_SIZE
        && mentions(&text, &["loading", "please wait", "加载"]);
    let asks_for_scripts = mentions(
        &text,
        &[
            "enable javascript",
            "requires javascript",
            "javascript is required",
            "javascript is disabled",
            "javascript enabled",
        ],
    );
    let has_notice =
        body.descendants().any(|node| node.dropped() == Some(DropReason::ScriptNotice));
    let has_own_content = body.kept().any(|node| {
        matches!(node.tag(), Tag::P | Tag::Pre | Tag::Li | Tag::Td)
            && node.prose_size() > 0
            && !node.ancestors().take(8).any(|above| !is_read(above))
    });

    (is_blank && !body.descendants().any(|node| matches!(node.tag(), Tag::Video | Tag::Audio)))
        || (is_waiting && !(has_own_content && body.holds(Holds::HEADING)))
        || (asks_for_scripts && !body.holds(Holds::PRE))
        || (!has_own_content
            && (body.descendants().any(is_empty_mount)
                || has_notice && text.len() as u32 <= MAX_PLACEHOLDER_SIZE))
}
