//! Moves content to where a browser would show it: streamed React segments and shadow trees.

use foldhash::HashMap;

use super::{
    Attr, Tag,
    sink::{LinkedTree, NONE},
    store::AttributeStore,
};

pub fn compose(tree: &mut LinkedTree, store: &AttributeStore) {
    let templates = std::mem::take(&mut tree.templates);
    let value = |tree: &LinkedTree, id, key| store.value(tree.at(id).attributes, key);
    let mut places = HashMap::default();
    // Inner shadow trees come first, so that their slots are filled before an outer one looks.
    for &template in templates.iter().rev() {
        if value(tree, template, Attr::ShadowRoot).is_some() {
            attach_shadow(tree, store, template);
        } else if let Some(name) = value(tree, template, Attr::Id) {
            places.extend(stream_key(name, b"BP").map(|key| (key, template)));
        }
    }
    if places.is_empty() {
        return;
    }
    for id in 0..tree.nodes.len() as u32 {
        if tree.at(id).attributes.keys & Attr::Id.bit() != 0
            && let Some(key) = value(tree, id, Attr::Id).and_then(|name| stream_key(name, b"S"))
            && let Some(place) = places.remove(&key)
        {
            let is_boundary =
                value(tree, place, Attr::Id).is_some_and(|name| name[key.0.len()] == b'B');
            fill(tree, place, id, is_boundary);
        }
    }
}

/// React names a segment `S:1` and its place `B:1` or `P:1`, after an optional prefix.
fn stream_key<'a>(name: &'a [u8], letters: &[u8]) -> Option<(&'a [u8], &'a [u8])> {
    let colon = name.iter().rposition(|&byte| byte == b':')?;
    let (letter, prefix) = name[..colon].split_last()?;
    letters.contains(letter).then_some((prefix, &name[colon..]))
}

fn fill(tree: &mut LinkedTree, place: u32, segment: u32, is_boundary: bool) {
    let parent = tree.at(place).parent;
    if parent == NONE || parent == segment {
        return;
    }
    // A boundary shows a fallback, which runs to its closing comment. Where a minifier has removed
    // the comments, it is taken to be one node.
    let is_marked = tree.at(tree.at(place).previous).tag == Tag::BoundaryStart;
    let mut open = usize::from(is_boundary && is_marked);
    if let (true, fallback @ 1..) = (is_boundary && !is_marked, tree.at(place).next)
        && is_fallback(tree, fallback)
    {
        tree.detach(fallback);
    }
    while let (1.., next @ 1..) = (open, tree.at(place).next) {
        match tree.at(next).tag {
            Tag::BoundaryStart => open += 1,
            Tag::BoundaryEnd => open -= 1,
            _ => {}
        }
        if open > 0 {
            tree.detach(next);
        }
    }
    tree.move_children(segment, parent, place);
}

/// After an empty boundary comes the next boundary's place, or a hidden segment.
fn is_fallback(tree: &LinkedTree, id: u32) -> bool {
    tree.at(id).tag != Tag::Template && tree.at(id).attributes.keys & Attr::Hidden.bit() == 0
}

/// Replaces the host's children with its shadow tree, whose slots take them in.
fn attach_shadow(tree: &mut LinkedTree, store: &AttributeStore, template: u32) {
    let host = tree.at(template).parent;
    // One that was flattened for its depth is empty, and must not hide what follows it.
    if host == NONE || tree.at(template).first == NONE {
        return;
    }
    let name = |tree: &LinkedTree, id, key| match tree.at(id).tag {
        Tag::Text => &[],
        _ => store.value(tree.at(id).attributes, key).unwrap_or_default(),
    };
    let mut slots = HashMap::default();
    let mut waiting = vec![template];
    while let Some(id) = waiting.pop() {
        if tree.at(id).tag == Tag::Slot {
            // The walk runs backwards, so the first slot of a name is the one that stays.
            slots.insert(name(tree, id, Attr::Name), (id, false));
            tree.nodes[id as usize].tag = Tag::Span;
        }
        waiting.extend(tree.children(id));
    }
    for child in tree.children(host).filter(|&child| child != template).collect::<Vec<_>>() {
        tree.detach(child);
        let Some((slot, is_filled)) = slots.get_mut(name(tree, child, Attr::Slot)) else {
            continue;
        };
        while let (false, fallback @ 1..) = (*is_filled, tree.at(*slot).first) {
            tree.detach(fallback);
        }
        *is_filled = true;
        tree.insert(*slot, child, NONE);
    }
    tree.move_children(template, host, template);
}
