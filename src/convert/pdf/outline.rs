//! A file's bookmarks, and the places that they lead to.

use foldhash::{HashMap, HashSet};

use super::file::{Object, ObjectId};

pub struct Bookmark {
    pub title: String,
    /// 0 at the top of the outline.
    pub depth: usize,
    /// How far down its page it leads, if it says.
    pub top: Option<f32>,
}

/// The bookmarks of each page, by its number.
pub type Outline = HashMap<u32, Vec<Bookmark>>;

pub fn read(catalog: Object, pages: &[ObjectId]) -> Outline {
    let mut outline = Outline::default();
    let Some(first) = catalog.get("Outlines").and_then(|root| root.get("First")) else {
        return outline;
    };
    let numbers: HashMap<_, _> = pages.iter().copied().zip(1u32..).collect();
    let named = named_destinations(catalog);
    let (mut stack, mut seen) = (vec![(first, 0)], HashSet::default());
    while let Some((item, depth)) = stack.pop() {
        if item.id().is_some_and(|id| !seen.insert(id)) {
            continue;
        }
        stack.extend(item.get("Next").map(|next| (next, depth)));
        stack.extend(item.get("First").map(|child| (child, depth + 1)));
        if let Some((page, top)) = destination(item, &named)
            && let Some(&number) = numbers.get(&page)
            && let Some(title) = item.get("Title").and_then(Object::text)
        {
            outline.entry(number).or_default().push(Bookmark { title, depth, top });
        }
    }
    outline
}

fn destination(item: Object, named: &HashMap<&[u8], Object>) -> Option<(ObjectId, Option<f32>)> {
    let given = item.get("Dest").or_else(|| item.get("A")?.get("D"))?;
    let found = given.bytes().map_or(Some(given), |name| named.get(name).copied())?;
    let mut parts = found.get("D").unwrap_or(found).items();
    let page = parts.next()?.id()?;
    let top = match parts.next().and_then(Object::bytes) {
        Some(b"XYZ") => parts.nth(1),
        Some(b"FitH" | b"FitBH") => parts.next(),
        _ => None,
    };
    Some((page, top.and_then(Object::number).map(|y| -y)))
}

/// Destinations are named in a dictionary before PDF 1.2, and in a tree since.
fn named_destinations(catalog: Object<'_>) -> HashMap<&[u8], Object<'_>> {
    let mut named: HashMap<_, _> =
        catalog.get("Dests").into_iter().flat_map(Object::entries).collect();
    let mut stack = Vec::from_iter(catalog.get("Names").and_then(|names| names.get("Dests")));
    let mut seen = HashSet::default();
    let mut is_new = |object: &Object| object.id().is_none_or(|id| seen.insert(id));
    while let Some(node) = stack.pop() {
        let kids = node.get("Kids").filter(&mut is_new);
        stack.extend(kids.into_iter().flat_map(Object::items).filter(&mut is_new));
        let mut pairs = node.get("Names").filter(&mut is_new).into_iter().flat_map(Object::items);
        while let (Some(name), Some(destination)) = (pairs.next(), pairs.next()) {
            named.extend(name.bytes().map(|name| (name, destination)));
        }
    }
    named
}
