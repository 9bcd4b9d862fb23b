//! The language of a code block, as highlighters and documentation generators state it.

use crate::convert::dom::{Attr, DomNode, Holds, Tag};

const PREFIXES: [&str; 10] = [
    "language-",
    "lang-",
    "highlight-source-",
    "highlight-text-",
    "highlight-",
    "mw-highlight-lang-",
    "src-",
    "lang:",
    "brush:",
    "sp-",
];
const NOT_LANGUAGES: [&str; 14] = [
    "default",
    "none",
    "undefined",
    "null",
    "auto",
    "unknown",
    "nohighlight",
    "plain",
    "plaintext",
    "wrapper",
    "container",
    "wrap",
    "line",
    "lines",
];
/// The names that count when they stand alone as a class.
const KNOWN: &str = "ada bash c clojure cmake console cpp cs csharp css dart diff dockerfile elixir \
    erlang fortran go graphql groovy haskell html http ini java javascript js json jsx julia kotlin \
    latex lisp lua makefile markdown matlab mermaid nginx nix objectivec ocaml perl php powershell protobuf \
    py python r ruby rust scala scheme scss sh shell sql swift toml ts tsx typescript xml yaml yml zig zsh";

/// Looks at the block, at the `<code>` in it, and at the wrappers that hold no other block.
pub fn language(block: DomNode) -> String {
    const WRAPPERS: usize = 7;
    const TITLE_AND_GUTTER: u32 = 80;
    let inner = block.descendants().take(6).filter(|node| node.tag() == Tag::Code);
    let is_wrapper = |node: &DomNode| {
        block.tag() != Tag::Code
            && !node.holds(Holds::HEADING)
            && node.size() <= block.size() + block.size() / 2 + TITLE_AND_GUTTER
    };
    let wrappers = block.ancestors().take(WRAPPERS).take_while(is_wrapper);
    let is_name = |name: &&str| {
        (1..=24).contains(&name.len())
            && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+#-_.".contains(&byte))
            && !NOT_LANGUAGES.contains(name)
    };
    let mut names = inner
        .chain([block])
        .chain(wrappers)
        .flat_map(stated)
        .map(|name| name.trim_end_matches([';', ',']));
    names.find(is_name).unwrap_or_default().to_ascii_lowercase()
}

fn stated(node: DomNode<'_>) -> impl Iterator<Item = &str> {
    let is_known =
        |name: &&str| KNOWN.split_ascii_whitespace().any(|known| known.eq_ignore_ascii_case(name));
    let prefixed = node.classes().filter_map(move |class| {
        let prefix = PREFIXES.iter().find(|prefix| class.starts_with(*prefix))?;
        // `language-rust,ignore` carries flags after the name.
        let name = class[prefix.len()..].split([',', '{', ':']).next()?;
        (*prefix != "sp-" || is_known(&name)).then_some(name)
    });
    let after_keyword =
        node.classes().skip_while(|class| !matches!(*class, "brush:" | "sourceCode")).nth(1);
    let bare = node
        .classes()
        .chain(node.attr(Attr::Lang))
        .map(|class| class.trim_end_matches(';'))
        .filter(is_known);
    // SyntaxHighlighter's parameters read `brush: bash; gutter: false`.
    let attribute = node
        .filled(Attr::CodeLanguage)
        .and_then(|value| value.trim_start_matches("brush:").split(';').next());
    attribute.map(str::trim_ascii).into_iter().chain(prefixed).chain(after_keyword).chain(bare)
}
