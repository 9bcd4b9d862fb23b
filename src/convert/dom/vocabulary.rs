//! The names that pages in general give to their parts. `profiles` has those of particular generators.
//!
//! A term matches a word or two neighbouring words within a name, or a whole name. With a leading
//! dot it matches only a whole name. Letter case and separators are ignored.

use super::Hints;

pub const VOCABULARY: &[(Hints, &str)] = &[
    // Weak signs, which the scorer weighs.
    (
        Hints::NAVISH,
        "nav navbar navigation menu menus submenu megamenu dropdown breadcrumb breadcrumbs pagination pager prev next toc topbar toolbar links skip",
    ),
    (Hints::FOOTISH, "footer foot bottom colophon prefooter"),
    (Hints::HEADISH, "header head masthead top logo announcement"),
    (Hints::SIDEISH, "sidebar side aside rail sticky secondary widget-area complementary"),
    (
        Hints::RELATED,
        "related recommended recommendations recommendation popular trending recent latest similar more suggested upsell also recirc recirculation read-next yarpp crp outbrain taboola featured",
    ),
    (
        Hints::SOCIAL,
        "share sharing social follow facebook twitter linkedin instagram like likes reaction reactions vote print",
    ),
    (
        Hints::PROMO,
        "promo cta banner ad ads advert advertisement sponsor sponsored newsletter subscribe subscription signup optin donate paywall offer membership affiliate",
    ),
    (
        Hints::FORMISH,
        "form search login signin register field input gform wpcf7 contact account cart",
    ),
    (
        Hints::COMMENTISH,
        "comment comments kommentar kommentare commentaire commentaires comentario comentarios community reply replies respond discussion disqus",
    ),
    (
        Hints::META,
        "meta metadata date time published updated tags tag category categories stats count info badge label eyebrow timestamp",
    ),
    (
        Hints::AUTHOR,
        "author authors byline bio avatar profile user username contributor signature member",
    ),
    (Hints::CONTENT, "content main article story page-content primary"),
    (
        Hints::PROSE,
        "entry-content post-content article-body article-content post-body story-body blog-content rich-text richtext rte prose markdown wysiwyg text-editor body-text article-text post-text paragraph cooked bb-wrapper message-body usertext-body commtext body-content",
    ),
    (Hints::POST, "post entry blog message topic thread answer question hentry"),
    (
        Hints::CARD,
        "card cards tile teaser item grid listing result results excerpt summary preview",
    ),
    (
        Hints::PRODUCT,
        "product products price pricing sku description specs specification specifications features feature details collection",
    ),
    (
        Hints::REVIEW,
        "review reviews rating ratings testimonial testimonials stars quote yotpo jdgm",
    ),
    (Hints::FAQ, "faq faqs accordion collapse collapsible toggle tab tabs tabpanel"),
    (Hints::HERO, "hero intro lead lede subtitle standfirst dek jumbotron"),
    (
        Hints::MEDIA,
        "caption credit image img photo figure video player gallery media thumbnail thumb embed",
    ),
    (Hints::BUTTON, "btn button buttons actions action controls"),
    (
        Hints::POPUP,
        "modal popup overlay drawer dialog tooltip popover offcanvas flyout toast mobile hidden hide lightbox",
    ),
    (
        Hints::FILTER,
        "filter filters facet facets sort refinement swatch variant option options select selector",
    ),
    (Hints::TITLE, "title heading headline name"),
    (
        Hints::LEGAL,
        "legal disclaimer disclosure copyright privacy terms notice references sources citation footnotes",
    ),
    (Hints::SLIDER, "slider slide carousel swiper slick splide marquee"),
    // Page landmarks.
    (
        Hints::NAVIGATION,
        ".nav .navbar .navigation .menu .menubar .topbar .sidenav .navlinks .mobile-nav main-nav main-menu site-nav site-navigation main-navigation primary-menu primary-nav mega-menu mobile-menu global-nav nav-menu",
    ),
    (
        Hints::FOOTER,
        ".footer .colophon .foot .copyright site-footer page-footer global-footer main-footer footer-wrapper footer-container footer-widgets doc-footer location-footer",
    ),
    (Hints::BANNER, ".header .masthead site-header global-header announcement-bar"),
    (
        Hints::SIDEBAR,
        ".sidebar .complementary .widget-area .left-sidebar .right-sidebar .sidebar-left .sidebar-right .docs-sidebar .sidebar-wrapper .sidebar-container .side-bar",
    ),
    (Hints::OVERLAY, ".dialog .alertdialog .modal .tooltip .popover .toast"),
    (
        Hints::CONSENT,
        "cookie-banner cookie-consent cookie-notice cookie-bar cookie-law cookie-popup cookie-modal cookie-message cookie-policy cookie-settings cookie-notification cookies-banner consent-banner consent-manager consent-modal consent-container cmp-banner gdpr-banner gdpr-consent onetrust cookiebot cookieyes didomi cmplz cky-consent cky-modal cc-window cc-banner osano usercentrics iubenda truste",
    ),
    (
        Hints::ADVERT,
        ".ad .ads .advert .advertisement .adsbygoogle .carbonads .ethical-ad ad-slot ad-unit ad-container ad-wrapper ad-banner ad-placeholder ad-label",
    ),
    (
        Hints::COMMENTS,
        ".comments .respond .disqus-thread .giscus .utterances .kommentare .commentaires .comentarios .commenti .reacties .komentarze comments-area comment-box comment-list comments-list comments-section comment-section comment-respond comment-form comments-container comments-wrapper post-comments article-comments",
    ),
    (
        Hints::TEASERS,
        "related-post related-posts related-articles related-stories related-news more-stories most-read most-popular popular-posts recommended-posts recommended-articles outbrain taboola",
    ),
    (Hints::SIGN_UP, "newsletter subscribe subscription signup optin mailchimp"),
    // What generators add to the content itself.
    (
        Hints::WIDGET,
        "breadcrumb breadcrumbs skip-link skip-to skip-nav skiplink edit-page edit-link edit-this edit-on edit-meta pagination-nav pagination-links prev-next page-nav post-navigation .feedback page-feedback feedback-widget feedback-form feedback-container feedback-section feedback-toolbar docs-feedback was-helpful last-updated lastupdated language-picker language-selector language-switcher lang-switcher version-picker version-selector version-switcher version-badge theme-toggle back-to-top copy-page page-actions share-buttons social-share .noprint",
    ),
    (
        Hints::TOC,
        "toc table-of-contents .tableofcontents .on-this-page .doc-toc .contents .shortcontents",
    ),
    (
        Hints::PERMALINK,
        ".headerlink .anchor .anchorjs-link permalink hash-link header-anchor heading-anchor anchor-link doc-anchor heading-link",
    ),
    (
        Hints::SCREEN_READER,
        "sr-only visually-hidden visuallyhidden screen-reader screenreader .element-invisible .a11y-hidden .show-for-sr .assistive-text .offscreen .a-offscreen",
    ),
    (Hints::UNDISPLAYED, ".hidden .d-none .is-hidden .hide .display-none"),
    (
        Hints::SELF_STYLED,
        ".d-sm-block .d-md-block .d-lg-block .d-xl-block .d-sm-flex .d-md-flex .d-lg-flex .d-xl-flex .d-md-inline .d-lg-inline .d-md-table-cell .d-lg-table-cell",
    ),
    (Hints::CLONE, "clone cloned duplicate marquee"),
    (Hints::DARK_ONLY, "only-dark dark-only image-dark img-dark"),
    (
        Hints::NARROW_ONLY,
        ".d-sm-none .d-md-none .d-lg-none .d-xl-none .visible-xs mobile-only only-mobile hide-desktop desktop-hidden hidden-desktop",
    ),
    (Hints::ICON, "material-icons material-symbols"),
    // Content that is kept whatever its score.
    (
        Hints::RECIPE,
        ".ingredients recipe-ingredient recipe-ingredients ingredient-list ingredients-list recipe-instructions recipe-directions recipe-steps recipe-method recipe-nutrition nutrition-label recipe-notes recipe-summary recipe-servings recipe-yield recipe-time recipe-times prep-time cook-time total-time",
    ),
    (
        Hints::VERSION_NOTICE,
        "version-banner version-warning version-notice version-alert outdated old-version deprecation-banner deprecation-warning",
    ),
    (Hints::INGREDIENTS, "ingredient ingredients ingredientes ingredienti zutaten"),
    (Hints::USER_NAME, "author username user-name poster nickname creator"),
    // Content that a click reveals.
    (
        Hints::PANEL,
        "accordion collapse collapsible expandable faq answer spoiler disclosure toggle-content .region",
    ),
    (Hints::TAB_PANEL, ".tabpanel .tab-pane .tab-panel .tabs-panel .tabs__panel .tabcontent"),
    (Hints::TAB_LIST, ".tablist .nav-tabs"),
    (Hints::TAB, ".tab"),
    // Containers that hold a documentation page and little else.
    (Hints::DOCS_BODY, ".docs-content .doc-content .documentation-content"),
    // Signs anywhere in a page that a documentation generator made it.
    (Hints::DOCS_SIGN, ".docs-sidebar .header-anchor .anchor-heading"),
    (Hints::FORUM, "forum forums .thread discussion-list accepted-answer suggested-answer"),
    // Structure that Markdown can show.
    (
        Hints::ADMONITION,
        ".admonition .callout .alert .note .warning .tip .caution .important .hint .danger",
    ),
    (Hints::LABEL, "admonition-title admonition-heading alert-title alert-heading callout-title"),
    (
        Hints::MATH,
        ".math .katex .katex-display .mjx-container .math-inline .math-display .math-block .math-container .MathJax .MathJax_Preview .MathJax_Display .MathJax_SVG .MathJax_CHTML .latex",
    ),
    (
        Hints::CODE_BLOCK,
        "highlight code-block codeblock codehilite syntaxhighlighter code-toolbar code-group .cm-content .CodeMirror-code .crayon-syntax .hljs .shiki",
    ),
    (Hints::CODE_LINE, ".line .token-line .code-line .cm-line .highlight-line"),
    (
        Hints::GUTTER,
        ".linenos .lineno .linenodiv .lnr .gutter .rouge-gutter .gl .hljs-ln-numbers .line-numbers-rows .line-num .crayon-nums line-number linenumber",
    ),
    (Hints::TOOLBAR, "copy copied copybtn clipboard .toolbar .buttons .lang .code-actions"),
    (
        Hints::CODE_POPUP,
        "popup-container popup-content tooltip-text tooltip-content popover-content hover-content",
    ),
    (Hints::ADDED, ".add .ins .added .inserted diff-add line-added"),
    (Hints::REMOVED, ".remove .del .removed .deleted diff-remove line-removed"),
    (Hints::STRUCK, ".line-through .strikethrough .strike .text-decoration-line-through"),
    (
        Hints::PRE_WRAP,
        ".whitespace-pre .whitespace-pre-wrap .whitespace-pre-line .whitespace-break-spaces .pre-wrap",
    ),
    (Hints::DIAGRAM, ".mermaid"),
    (Hints::EMOJI, ".emoji .twemoji"),
    (Hints::TICK, "check checkmark tick yes included supported"),
    (
        Hints::CROSS,
        "cross xmark x-mark times close .no icon-no excluded unsupported not-included icon-x lucide-x bi-x octicon-x x-circle circle-x",
    ),
    (Hints::TASK_LIST, "task-list tasklist checklist todo-list to-do"),
    (Hints::CHECKED, ".checked .is-checked .done .completed .checkbox-on"),
    (Hints::SIDENOTE, ".sidenote .marginnote .inline-footnote"),
    (Hints::FOOTNOTE, "footnote footnotes noteref endnotes .doc-footnote .reference .fn"),
    (Hints::BACKLINK, "backref backrefs backlink reversefootnote footnote-back .footnote-return"),
];

/// The terms that the scorer's features count.
#[cfg(any(test, feature = "training"))]
pub fn weak_terms() -> impl Iterator<Item = &'static str> {
    VOCABULARY.iter().filter(|(hints, _)| hints.weak_bits() != 0).map(|&(_, terms)| terms)
}
