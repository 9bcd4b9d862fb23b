//! All that is known of particular generators and platforms.
//!
//! A profile only gives their own names a meaning, in the terms of `vocabulary`. No rule elsewhere asks
//! which generator made a page. Each has a fixture, `__test__/profiles/NAME.html`.

use super::Hints;

pub struct Profile {
    #[cfg_attr(not(test), allow(dead_code, reason = "it names the fixture"))]
    pub name: &'static str,
    /// Words in `<meta name="generator">` that mark a page as documentation.
    pub generators: &'static [&'static str],
    pub terms: &'static [(Hints, &'static str)],
}

const fn profile(
    name: &'static str,
    generators: &'static [&'static str],
    terms: &'static [(Hints, &'static str)],
) -> Profile {
    Profile { name, generators, terms }
}

#[rustfmt::skip]
pub const PROFILES: &[Profile] = &[
    profile("antora", &["antora", "asciidoc"], &[
        (Hints::DOCS_SIGN, ".sect1"),
        (Hints::ADMONITION, ".admonitionblock"),
        (Hints::MATH, ".stemblock"),
        (Hints::NAVIGATION, ".nav-panel"),
    ]),
    profile("confluence", &[], &[
        (Hints::DOCS_BODY, ".wiki-content"),
        (Hints::ADMONITION, ".confluence-information-macro"),
        (Hints::TASK_LIST, ".inline-task-list"),
    ]),
    profile("devsite", &[], &[
        (Hints::DOCS_BODY, ".devsite-article-body"),
        (Hints::WIDGET, ".nocontent"),
        (Hints::ICON, "google-symbols"),
    ]),
    profile("discourse", &[], &[(Hints::FORUM, "topic-body crawler-post")]),
    profile("docbook", &["docbook"], &[
        (Hints::DOCS_SIGN, ".navheader .navfooter .refentry"),
        (Hints::NAVIGATION, ".navheader .navfooter"),
        (Hints::CODE_BLOCK, ".literallayout"),
    ]),
    profile("docfx", &["docfx"], &[]),
    profile("docsify", &[], &[(Hints::DOCS_BODY, ".markdown-section")]),
    profile("docusaurus", &["docusaurus"], &[
        (Hints::DOCS_BODY, ".theme-doc-markdown"),
        (Hints::DOCS_SIGN, ".docs-wrapper .hash-link docusaurus"),
        (Hints::ADMONITION, ".theme-admonition"),
        (Hints::DARK_ONLY, "component-dark"),
    ]),
    profile("doxygen", &["doxygen"], &[
        (Hints::NAVIGATION, ".navpath .navrow1 .navrow2 .navtab"),
        (Hints::BANNER, ".titlearea"),
        (Hints::WIDGET, ".ingroups"),
        (Hints::CODE_BLOCK, ".fragment"),
        (Hints::CODE_POPUP, ".ttc"),
        (Hints::MATH, ".formulaInl .formulaDsp"),
    ]),
    profile("exdoc", &["exdoc"], &[]),
    profile("fumadocs", &[], &[(Hints::DOCS_SIGN, ".nd-docs-layout")]),
    profile("gitbook", &["gitbook"], &[]),
    profile("github", &[], &[
        (Hints::DOCS_SIGN, ".markdown-body"),
        (Hints::ADMONITION, ".markdown-alert"),
        (Hints::GUTTER, ".blob-num"),
    ]),
    profile("go", &[], &[(Hints::DOCS_BODY, ".Documentation-content")]),
    profile("hacker-news", &[], &[(Hints::FORUM, "fatitem comment-tree")]),
    profile("haddock", &["haddock"], &[(Hints::DOCS_SIGN, ".package-header")]),
    profile("httpd", &[], &[
        (Hints::DOCS_SIGN, ".manual-text"),
        (Hints::WIDGET, ".toplang .bottomlang"),
    ]),
    profile("hugo-themes", &[], &[
        (Hints::DOCS_BODY, ".td-content .gdoc-markdown .book-article"),
        (Hints::WIDGET, ".td-page-meta"),
        (Hints::CODE_BLOCK, ".chroma"),
        (Hints::GUTTER, ".lnt .ln"),
    ]),
    profile("javadoc", &["javadoc"], &[
        (Hints::NAVIGATION, ".topnav .subnav .bottomnav"),
        (Hints::WIDGET, ".table-tabs"),
        (Hints::DECLARATION, ".member-signature"),
        (Hints::GRID, ".summary-table"),
        (Hints::GRID_HEADER, ".table-header"),
        (Hints::GUTTER, ".source-line-no"),
    ]),
    profile("latexml", &["latexml", "latex2html"], &[
        (Hints::DOCS_SIGN, ".ltx_document"),
        (Hints::SIDENOTE, ".ltx_note"),
        (Hints::NOTE_MARK, ".ltx_note_mark .ltx_tag_note .ltx_note_type"),
    ]),
    profile("man-pages", &["groff"], &[]),
    profile("mdbook", &["mdbook"], &[
        (Hints::DOCS_SIGN, ".nav-wide-wrapper .sidebar-resize-handle"),
        (Hints::NAVIGATION, ".nav-wrapper .nav-wide-wrapper"),
        (Hints::WIDGET, "nav-chapters"),
        (Hints::BACKLINK, ".footnote-definition-label"),
    ]),
    profile("mdn", &[], &[
        (Hints::DOCS_BODY, ".main-page-content"),
        (Hints::ADMONITION, ".notecard"),
    ]),
    profile("mediawiki", &["mediawiki"], &[
        (Hints::DOCS_BODY, ".mw-content-text"),
        (Hints::NAVIGATION, "navbox"),
        (Hints::FOOTER, ".printfooter"),
        (Hints::WIDGET, "editsection .catlinks .mw-jump-link .mw-indicators"),
        (Hints::MATH, ".mwe-math-element"),
    ]),
    profile("medium", &[], &[(Hints::WIDGET, ".speechify-ignore")]),
    profile("mintlify", &["mintlify"], &[
        (Hints::DOCS_BODY, ".mdx-content"),
        (Hints::WIDGET, ".page-context-menu"),
    ]),
    profile("mkdocs", &["mkdocs", "zensical"], &[
        (Hints::DOCS_BODY, ".md-content__inner"),
        (Hints::DOCS_SIGN, ".md-content"),
        (Hints::WIDGET, ".md-content__button .md-source-file .md-feedback .md-top"),
        (Hints::TAB_PANEL, ".tabbed-block"),
        (Hints::TAB_LIST, ".tabbed-labels"),
        (Hints::MATH, ".arithmatex"),
    ]),
    profile("nextra", &[], &[(Hints::DOCS_SIGN, ".nextra-content .nextra-toc")]),
    profile("pandoc", &["pandoc"], &[(Hints::CODE_BLOCK, ".sourceCode")]),
    profile("pdoc", &["pdoc"], &[]),
    profile("phpbb", &[], &[(Hints::FORUM, "postbit bbp phpbb vbulletin message-body")]),
    profile("reddit", &[], &[(Hints::FORUM, "commentarea")]),
    profile("rspress", &[], &[(Hints::DOCS_BODY, ".rspress-doc")]),
    profile("rustdoc", &["rustdoc"], &[
        (Hints::DOCS_SIGN, ".rustdoc"),
        (Hints::WIDGET, ".hideme .rustdoc-toolbar"),
        (Hints::SIGNATURE, ".code-header"),
        (Hints::GUTTER, ".src-line-numbers"),
    ]),
    profile("sphinx", &["sphinx", "docutils"], &[
        (Hints::DOCS_BODY, ".bd-article .furo-main-content"),
        (Hints::DOCS_MAIN, ".body"),
        (Hints::DOCS_SIGN, ".headerlink .toctree-wrapper .sphinxsidebar .documentwrapper .rst-content"),
        (Hints::NAVIGATION, ".sphinxsidebar"),
        (Hints::WIDGET, ".rst-footer-buttons .rst-versions .viewcode-link"),
        (Hints::SIGNATURE, ".sig"),
        (Hints::LABEL, ".rubric"),
        (Hints::TAB_PANEL, ".sd-tab-content .sphinx-tabs-panel"),
    ]),
    profile("stack-exchange", &[], &[(Hints::FORUM, "post-text postcell answercell")]),
    profile("starlight", &["starlight"], &[
        (Hints::DOCS_BODY, ".sl-markdown-content"),
        (Hints::PERMALINK, ".sl-anchor-link"),
        (Hints::ADMONITION, ".starlight-aside"),
        (Hints::LABEL, ".starlight-aside__title"),
        (Hints::CODE_BLOCK, "expressive-code"),
        (Hints::CODE_LINE, ".ec-line"),
    ]),
    profile("swagger-ui", &[], &[(Hints::DOCS_SIGN, ".swagger-ui .redoc-wrap")]),
    profile("texinfo", &["makeinfo", "texi2"], &[
        (Hints::OWN_MENU, ".menu"),
        (Hints::PERMALINK, ".copiable-link .copiable-anchor"),
    ]),
    profile("typedoc", &[], &[(Hints::DOCS_SIGN, ".tsd-page-toolbar")]),
    profile("vitepress", &["vitepress", "vuepress"], &[
        (Hints::DOCS_BODY, ".vp-doc .theme-default-content"),
        (Hints::DOCS_SIGN, ".VPContent"),
        (Hints::ADMONITION, ".custom-block"),
        (Hints::LABEL, ".custom-block-title"),
        (Hints::GUTTER, ".line-numbers-wrapper"),
    ]),
    profile("wordpress", &[], &[
        (Hints::WIDGET, "sharedaddy addtoany"),
        (Hints::TEASERS, "yarpp jp-relatedposts crp-related"),
        (Hints::COMMENTS, ".commentlist"),
        (Hints::EMOJI, ".wp-smiley"),
    ]),
];
