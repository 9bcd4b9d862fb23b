//! The elements and attributes that extraction tells apart.

macro_rules! names {
    ($(#[$doc:meta])* $kind:ident { $($unnamed:ident),*; $($variant:ident $($name:literal)|+),* $(,)? }) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
        pub enum $kind { $($unnamed,)* $($variant,)* }

        impl $kind {
            #[inline]
            pub fn named(name: &[u8]) -> Self {
                match name {
                    $($($name)|+ => Self::$variant,)*
                    _ => Self::Other,
                }
            }
        }

        impl From<$kind> for &str {
            /// The first of its spellings, or nothing if it has none.
            fn from(kind: $kind) -> Self {
                let name: &[u8] = match kind {
                    $($kind::$variant => [$($name as &[u8]),+][0],)*
                    _ => b"",
                };
                str::from_utf8(name).unwrap_or_default()
            }
        }
    };
}

names! {
    /// A node's kind. The two boundaries are the comments that React puts around a streamed part.
    Tag {
        Other, Document, Text, BoundaryStart, BoundaryEnd;
        A b"a", Abbr b"abbr", Address b"address", Area b"area", Article b"article",
        Aside b"aside", Audio b"audio", B b"b", Base b"base", Big b"big",
        Blockquote b"blockquote", Body b"body", Br b"br", Button b"button", Canvas b"canvas",
        Caption b"caption", Center b"center", Cite b"cite", Code b"code", Col b"col",
        Colgroup b"colgroup", Datalist b"datalist", Dd b"dd", Del b"del", Details b"details",
        Dialog b"dialog", Dir b"dir", Div b"div", Dl b"dl", Dt b"dt", Em b"em", Embed b"embed",
        Fieldset b"fieldset", Figcaption b"figcaption", Figure b"figure", Font b"font",
        Footer b"footer", Form b"form", Frame b"frame", H1 b"h1", H2 b"h2", H3 b"h3", H4 b"h4",
        H5 b"h5", H6 b"h6", Head b"head", Header b"header", Hgroup b"hgroup", Hr b"hr",
        Html b"html", I b"i", Iframe b"iframe", Img b"img", Input b"input", Kbd b"kbd",
        Label b"label", Legend b"legend", Li b"li", Link b"link", Listing b"listing",
        Main b"main", Math b"math", Menu b"menu", Meta b"meta", Nav b"nav", Nobr b"nobr",
        Noembed b"noembed", Noframes b"noframes", Noscript b"noscript", Object b"object",
        Ol b"ol", Option b"option", P b"p", Picture b"picture", Plaintext b"plaintext",
        Pre b"pre", Q b"q", Rp b"rp", Rt b"rt", S b"s", Samp b"samp", Script b"script",
        Search b"search", Section b"section", Select b"select", Slot b"slot", Small b"small",
        Source b"source", Span b"span", Strike b"strike", Strong b"strong", Style b"style",
        Sub b"sub", Summary b"summary", Sup b"sup", Svg b"svg", Table b"table", Tbody b"tbody",
        Td b"td", Template b"template", Textarea b"textarea", Tfoot b"tfoot", Th b"th",
        Thead b"thead", Time b"time", Title b"title", Tr b"tr", Tt b"tt", U b"u", Ul b"ul",
        Var b"var", Video b"video", Wbr b"wbr", Xmp b"xmp",
        Shape b"path" | b"g" | b"use" | b"rect" | b"circle" | b"line" | b"polygon" | b"polyline"
            | b"ellipse" | b"defs" | b"stop" | b"symbol" | b"mask" | b"clippath"
            | b"lineargradient",
    }
}

names! {
    /// An attribute. Spellings that mean the same share a key. `TagName` holds the name of an
    /// element that `Tag` does not list.
    Attr {
        Other, TagName;
        Align b"align", Alt b"alt", AriaControls b"aria-controls", AriaHidden b"aria-hidden",
        AriaExpanded b"aria-expanded",
        AriaLabel b"aria-label", AriaLabelledby b"aria-labelledby", AriaLevel b"aria-level",
        AriaModal b"aria-modal", Checked b"checked", Class b"class", Colspan b"colspan",
        Content b"content", Datetime b"datetime", Display b"display", Encoding b"encoding",
        Height b"height", Hidden b"hidden", Href b"href", HttpEquiv b"http-equiv", Id b"id",
        Itemprop b"itemprop", Name b"name", Property b"property", Rel b"rel",
        Reversed b"reversed", Role b"role", Rowspan b"rowspan", Slot b"slot", Src b"src",
        Srcset b"srcset", Start b"start", Style b"style", Title b"title", Type b"type",
        Value b"value", Width b"width",
        AriaChecked b"aria-checked" | b"data-checked",
        Callout b"data-callout" | b"data-callout-type",
        CodeLanguage b"data-lang" | b"data-language" | b"language" | b"data-code-language"
            | b"syntax" | b"data-syntaxhighlighter-params",
        Component b"data-testid" | b"data-component" | b"data-component-name"
            | b"data-component-part" | b"data-md-component",
        DisplayAs b"data-as",
        FootnoteRef b"data-footnote-ref",
        Lang b"lang" | b"xml:lang",
        LinkLang b"hreflang",
        LazySrc b"data-src" | b"data-original" | b"data-lazy-src" | b"data-lazy"
            | b"data-actualsrc" | b"data-orig-src" | b"nitro-lazy-src",
        LazySrcset b"data-srcset" | b"data-lazy-srcset",
        ProtectedEmail b"data-cfemail",
        ShadowRoot b"shadowrootmode" | b"shadowroot",
        TabLabel b"data-label" | b"data-title" | b"data-tab-title" | b"data-tab-name" | b"label",
        TaskId b"data-inline-task-id",
        Tex b"data-math" | b"data-tex" | b"data-latex" | b"data-formula" | b"alttext",
        VideoId b"videoid",
    }
}

impl Attr {
    pub const fn bit(self) -> u64 {
        1 << self as u8
    }
}

impl Tag {
    pub(super) const COUNT: usize = Self::Shape as usize + 1;

    pub fn heading_level(self) -> Option<usize> {
        let level = (self as usize).wrapping_sub(Self::H1 as usize);
        (level < 6).then(|| level + 1)
    }

    pub fn is_element(self) -> bool {
        !matches!(self, Self::Document | Self::Text | Self::BoundaryStart | Self::BoundaryEnd)
    }

    pub fn is_heading(self) -> bool {
        self.heading_level().is_some()
    }

    pub fn is_list(self) -> bool {
        matches!(self, Self::Ul | Self::Ol | Self::Menu | Self::Dir)
    }

    pub fn is_preformatted(self) -> bool {
        matches!(self, Self::Pre | Self::Listing | Self::Xmp | Self::Plaintext)
    }

    pub fn is_code(self) -> bool {
        matches!(self, Self::Code | Self::Kbd | Self::Samp | Self::Tt)
    }

    /// Whether a browser starts a new line for it.
    #[rustfmt::skip]
    pub fn is_block(self) -> bool {
        use Tag::*;
        matches!(self,
            Address | Article | Aside | Blockquote | Body | Caption | Center | Dd | Details | Dialog
            | Dir | Div | Dl | Document | Dt | Fieldset | Figcaption | Figure | Footer | Form | H1
            | H2 | H3 | H4 | H5 | H6 | Header | Hgroup | Hr | Html | Legend | Li | Listing | Main
            | Menu | Nav | Ol | P | Plaintext | Pre | Search | Section | Summary | Table | Tbody
            | Td | Tfoot | Th | Thead | Tr | Ul | Xmp)
    }

    /// Whether the element's text is not displayed as part of the page.
    #[rustfmt::skip]
    pub fn is_non_text(self) -> bool {
        use Tag::*;
        matches!(self,
            Audio | Canvas | Datalist | Head | Iframe | Noembed | Noframes | Option | Rp | Rt
            | Script | Select | Style | Svg | Template | Textarea | Title | Video)
    }

    /// Whether the parser reopens it after a block has cut it short.
    pub(super) fn is_formatting(self) -> bool {
        use Tag::*;
        matches!(
            self,
            A | B | Big | Code | Em | Font | I | Nobr | S | Small | Strike | Strong | Tt | U
        )
    }
}
