//! Detects a login form or a cookie notice that is the whole page.

use super::{MAX_CHECK_SIZE, is_read};
use crate::convert::{
    content::is_consent_notice,
    dom::{Attr, DomNode, DropReason, Hints, Holds, Tag},
    metadata::HeadMetadata,
    text::{letters, mentions},
};

/// A wall has a line of explanation and a few links to help and terms.
const MAX_EXPLANATION_SIZE: u32 = 160;
const MAX_LINKS: usize = 8;

const SIGN_IN: &[&str] = &[
    "sign in",
    "sign-in",
    "log in",
    "login",
    "log on",
    "password",
    "anmeld",
    "einloggen",
    "connexion",
    "se connecter",
    "iniciar sesi",
    "inicia sesi",
    "iniciar sess",
    "accedi",
    "inloggen",
    "logowanie",
    "zaloguj",
    "вход",
    "войти",
    "登录",
    "登入",
    "ログイン",
    "로그인",
];
const CONSENT: &[&str] = &[
    "cookie",
    "consent",
    "privacy",
    "before you continue",
    "einwillig",
    "zustimm",
    "datenschutz",
    "privatsph",
    "bevor sie",
    "avant de continuer",
    "vie privée",
    "privacidad",
];
const ACCEPT: &[&str] = &[
    "accept",
    "agree",
    "allow all",
    "akzept",
    "zustimm",
    "einverstanden",
    "acept",
    "accett",
    "aceit",
    "akkoord",
    "akcept",
    "принять",
    "同意",
];

/// What a page holds apart from its menus, header, footer and cookie notice.
#[derive(Default)]
pub struct Remainder<'a> {
    notice: Option<DomNode<'a>>,
    heading: Option<DomNode<'a>>,
    /// The size of the text that is not a heading, a link or part of a form.
    prose: u32,
    links: usize,
    has_media: bool,
    /// Buttons and fields.
    controls: Vec<DomNode<'a>>,
}

impl<'a> Remainder<'a> {
    /// `None` if the page holds too much to be a wall.
    pub fn of(body: DomNode<'a>) -> Option<Self> {
        let (mut rest, mut notice) = (Self::default(), None);
        let enter = |node: DomNode<'a>| {
            let is_shown = node.dropped() != Some(DropReason::Hidden);
            let is_dialog = || node.tag() == Tag::Dialog || node.is(Hints::OVERLAY);
            if node.size() > 0
                && (is_consent_notice(node, body)
                    || is_dialog() && mentions(&node.text_where(400, |_| true), &["cookie"]))
            {
                notice = notice.or(Some(node).filter(|_| is_shown));
                return false;
            }
            let is_landmark = matches!(node.tag(), Tag::Header | Tag::Aside)
                || node.is(Hints::NAVIGATION | Hints::FOOTER | Hints::SIDEBAR | Hints::BANNER);
            (is_read(node) || node.dropped() == Some(DropReason::Control))
                && !node.tag().is_non_text()
                && (!is_landmark || node.holds(Holds::H1))
        };
        let (mut size, mut not_prose_until) = (0, 0);
        for node in body.walk(enter) {
            let tag = node.tag();
            match tag {
                Tag::Pre | Tag::Article if !node.holds(Holds::FIELD | Holds::BUTTON) => {
                    return None;
                }
                Tag::Text => {
                    size += node.size();
                    rest.prose += if node.id() < not_prose_until { 0 } else { node.size() };
                }
                Tag::A => rest.links += 1,
                Tag::Img => rest.has_media = true,
                Tag::Button | Tag::Input => rest.controls.push(node),
                _ if tag.is_heading() => rest.heading = rest.heading.or(Some(node)),
                _ => {}
            }
            // Some frameworks put the whole page in a form.
            let is_form = tag == Tag::Form && node.size() <= 2 * MAX_EXPLANATION_SIZE;
            if is_form || tag.is_heading() || matches!(tag, Tag::A | Tag::Button | Tag::Label) {
                not_prose_until = not_prose_until.max(node.end());
            }
            if size > MAX_CHECK_SIZE || rest.links > MAX_LINKS {
                return None;
            }
        }
        Some(Self { notice, ..rest })
    }

    pub fn is_login_wall(&self, head: &HeadMetadata) -> bool {
        let has_field =
            |kind| self.controls.iter().any(|control| control.attr_is(Attr::Type, kind));
        let heading = self.heading.map_or(head.title.clone(), DomNode::text);
        // In any language, such a page is headed by what its button says.
        let is_button_label =
            self.labels().any(|label| !label.is_empty() && letters(&label) == letters(&heading));
        let says_sign_in = mentions(&heading, SIGN_IN);
        let is_brief = self.prose <= MAX_EXPLANATION_SIZE;
        if has_field("password") {
            return self.prose == 0
                || is_brief && (says_sign_in || is_button_label || mentions(&head.title, SIGN_IN));
        }
        // The first step of a login asks only for an address.
        is_brief && has_field("email") && says_sign_in
    }

    /// Whether a cookie notice is all that there is.
    pub fn is_only_a_notice(&self) -> bool {
        self.notice.is_some()
            && self.heading.is_none()
            && self.prose == 0
            && self.links == 0
            && !self.has_media
    }

    /// Whether the page's own heading, text and buttons ask for consent.
    pub fn asks_for_consent(&self, body: DomNode, head: &HeadMetadata) -> bool {
        self.labels().any(|label| mentions(&label, ACCEPT))
            && mentions(&self.heading.map_or(head.title.clone(), DomNode::text), CONSENT)
            && !body.holds(Holds::TABLE)
            && mentions(&body.text(), &["cookie", "tracking"])
    }

    fn labels(&self) -> impl Iterator<Item = String> {
        self.controls.iter().filter_map(|control| match control.tag() {
            Tag::Button => Some(control.text_where(80, |_| true)),
            _ => control
                .attr(Attr::Value)
                .filter(|_| control.attr_is(Attr::Type, "submit"))
                .map(str::to_owned),
        })
    }
}
