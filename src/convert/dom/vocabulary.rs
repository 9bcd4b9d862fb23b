//! The names that pages give to their parts.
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
    (Hints::COMMENTISH, "comment comments reply replies respond discussion disqus"),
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
        ".nav .navbar .navigation .menu .menubar .topbar .navheader .navfooter .nav-panel .topnav .subnav .bottomnav .sidenav .navpath .navrow1 .navrow2 .navtab .navlinks .navbox .nav-wrapper .nav-wide-wrapper .sphinxsidebar .mobile-nav main-nav main-menu site-nav site-navigation main-navigation primary-menu primary-nav mega-menu mobile-menu global-nav nav-menu",
    ),
    (
        Hints::FOOTER,
        ".footer .colophon .foot .copyright .printfooter site-footer page-footer global-footer main-footer footer-wrapper footer-container footer-widgets doc-footer location-footer",
    ),
    (Hints::BANNER, ".header .masthead .titlearea site-header global-header announcement-bar"),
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
        ".comments .commentlist .respond .disqus-thread .giscus .utterances comments-area comment-list comments-list comments-section comment-section comment-respond comment-form comments-container comments-wrapper post-comments article-comments",
    ),
    // What generators add to the content itself.
    (
        Hints::WIDGET,
        "breadcrumb breadcrumbs skip-link skip-to skip-nav skiplink edit-page edit-link edit-this editsection edit-on edit-meta pagination-nav pagination-links prev-next nav-chapters page-nav post-navigation .feedback page-feedback feedback-widget feedback-form feedback-container feedback-section feedback-toolbar docs-feedback was-helpful last-updated lastupdated language-picker language-selector language-switcher lang-switcher version-picker version-selector version-switcher version-badge theme-toggle back-to-top copy-page page-actions share-buttons social-share sharedaddy addtoany .md-content__button .md-source-file .md-feedback .md-top .rst-footer-buttons .rst-versions .viewcode-link .catlinks .mw-jump-link .mw-indicators .noprint .hideme .rustdoc-toolbar .td-page-meta .ingroups .toplang .bottomlang .table-tabs .page-context-menu .nocontent",
    ),
    (
        Hints::TOC,
        "toc table-of-contents .tableofcontents .on-this-page .doc-toc .contents .shortcontents",
    ),
    (
        Hints::PERMALINK,
        ".headerlink .anchor .anchorjs-link .copiable-link .copiable-anchor .sl-anchor-link permalink hash-link header-anchor heading-anchor anchor-link doc-anchor heading-link",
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
    (Hints::ICON, "material-icons material-symbols google-symbols"),
    // Content that a click reveals.
    (
        Hints::PANEL,
        "accordion collapse collapsible expandable faq answer spoiler disclosure toggle-content .region",
    ),
    (
        Hints::TAB_PANEL,
        ".tabpanel .tab-pane .tab-panel .tabbed-block .tabs-panel .tabs__panel .sd-tab-content .sphinx-tabs-panel .tabcontent",
    ),
    (Hints::TAB_LIST, ".tablist .tabbed-labels .nav-tabs"),
    (Hints::TAB, ".tab"),
    // Containers that hold a documentation page and little else.
    (
        Hints::DOCS_BODY,
        ".md-content__inner .theme-doc-markdown .vp-doc .theme-default-content .sl-markdown-content .bd-article .td-content .markdown-section .mdx-content .mw-content-text .devsite-article-body .rspress-doc .wiki-content .gdoc-markdown .book-article .main-page-content .furo-main-content .docs-content .doc-content .documentation-content .Documentation-content",
    ),
    // Signs anywhere in a page that a documentation generator made it.
    (
        Hints::DOCS_SIGN,
        ".headerlink .toctree-wrapper .sphinxsidebar .documentwrapper .rst-content .md-content .VPContent .nav-wide-wrapper .sidebar-resize-handle .rustdoc .navheader .navfooter .docs-wrapper .docs-sidebar .nextra-content .nextra-toc .nd-docs-layout .tsd-page-toolbar .hash-link .header-anchor .anchor-heading .markdown-body .package-header .refentry .manual-text .sect1 docusaurus",
    ),
    (
        Hints::FORUM,
        "forum forums .thread topic-body crawler-post postbit bbp phpbb vbulletin message-body post-text answercell comment-tree commentarea fatitem discussion-list",
    ),
    // Structure that Markdown can show.
    (
        Hints::ADMONITION,
        ".admonition .theme-admonition .callout .alert .markdown-alert .custom-block .starlight-aside .admonitionblock .notecard .note .warning .tip .caution .important .hint .danger",
    ),
    (
        Hints::LABEL,
        "admonition-title admonition-heading alert-title alert-heading callout-title .custom-block-title .starlight-aside__title .rubric",
    ),
    (Hints::SIGNATURE, ".sig .code-header .member-signature"),
    (
        Hints::MATH,
        ".math .arithmatex .katex .katex-display .mwe-math-element .mjx-container .math-inline .math-display .math-block .math-container .MathJax .MathJax_Preview .MathJax_Display .MathJax_SVG .MathJax_CHTML .stemblock .latex .formulaInl .formulaDsp",
    ),
    (
        Hints::CODE_BLOCK,
        "highlight code-block codeblock codehilite syntaxhighlighter expressive-code code-toolbar code-group .fragment .cm-content .CodeMirror-code .crayon-syntax .sourceCode .chroma .hljs .shiki .literallayout",
    ),
    (Hints::CODE_LINE, ".line .token-line .code-line .ec-line .cm-line .highlight-line"),
    (
        Hints::GUTTER,
        ".linenos .lineno .linenodiv .lnt .ln .lnr .gutter .rouge-gutter .gl .blob-num .hljs-ln-numbers .line-numbers-rows .line-numbers-wrapper .line-num .crayon-nums .src-line-numbers .source-line-no line-number linenumber",
    ),
    (Hints::TOOLBAR, "copy copied copybtn clipboard .toolbar .buttons .lang .ttc .code-actions"),
    (Hints::GRID, ".summary-table"),
    (Hints::FOOTNOTE, "footnote footnotes noteref endnotes .doc-footnote .reference .fn"),
    (
        Hints::BACKLINK,
        "backref backrefs backlink reversefootnote footnote-back .footnote-return .footnote-definition-label",
    ),
];
