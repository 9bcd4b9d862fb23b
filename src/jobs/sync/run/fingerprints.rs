//! A build renames images after their bytes or its own number, which is no change of a page's text.

use crate::markdown::{LinkTarget, TargetKind, relink};

const VERSION_PARAMETERS: [&str; 7] = ["v", "ver", "version", "rev", "hash", "t", "dpl"];

pub fn differ_only_in_fingerprints(before: &str, after: &str) -> bool {
    let folded = |markdown| {
        relink(markdown, |target: &LinkTarget| {
            (target.kind == TargetKind::Image).then(|| fold(&target.destination))
        })
    };
    after.contains("![") && folded(before) == folded(after)
}

fn fold(address: &str) -> String {
    let (path, query) = address.split_once('?').unwrap_or((address, ""));
    let is_version = |pair: &&str| match pair.split_once('=') {
        Some((name, _)) => VERSION_PARAMETERS.contains(&name),
        None => pair.bytes().all(|byte| byte.is_ascii_hexdigit()),
    };
    let query: Vec<_> = query.split('&').filter(|pair| !is_version(pair)).collect();
    let (stem, ending) = path.rsplit_once('.').unwrap_or((path, ""));
    format!("{}.{ending}?{}", less_hash(stem).unwrap_or(stem), query.join("&"))
}

/// A hash is hex, or eight characters too jumbled for a word. A date or a number is neither.
fn less_hash(stem: &str) -> Option<&str> {
    let is_hex = |hash: &str| {
        hash.len() >= 8
            && hash.bytes().all(|byte| byte.is_ascii_hexdigit())
            && hash.bytes().any(|byte| byte.is_ascii_alphabetic())
    };
    if let Some((name, _)) = stem.rsplit_once(['.', '-', '_']).filter(|(_, hash)| is_hex(hash)) {
        return Some(name);
    }
    let (name, hash) = stem.split_at_checked(stem.len().checked_sub(8)?)?;
    let kind = |byte: u8| (byte.is_ascii_uppercase(), byte.is_ascii_lowercase());
    let turns = hash.as_bytes().windows(2).filter(|pair| kind(pair[0]) != kind(pair[1])).count();
    let is_jumble = turns >= 3
        && hash.bytes().skip(1).any(|byte| byte.is_ascii_uppercase())
        && hash.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
    name.strip_suffix(['-', '.']).filter(|_| is_jumble)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_images_fingerprint_is_ignored() {
        for (before, after, is_same) in [
            ("![d](/d.3f2a9c1b.png)", "![d](/d.77ab01de.png)", true),
            ("![d](/d-BxK3_9aQ.png)", "![d](/d-Cq-7tZwE.png)", true),
            ("![d](/d.png?v=1&w=2)", "![d](/d.png?v=2&w=2)", true),
            ("![d](/d.png?id=1)", "![d](/d.png?id=2)", false),
            ("![d](/d-20240101.png)", "![d](/d-20250101.png)", false),
            ("![d](/d-Chapter1.png)", "![d](/d-Chapter2.png)", false),
            ("![d](/d.3f2a9c1b.png)", "![d](/e.3f2a9c1b.png)", false),
            ("![d](/d.png) [a](/a?v=1)", "![d](/d.png) [a](/a?v=2)", false),
        ] {
            assert_eq!(differ_only_in_fingerprints(before, after), is_same, "{after}");
        }
    }
}
