//! Tabs: every panel is written, under its own label.

use super::{MarkdownWriter, output::Gap};
use crate::convert::dom::{Attr, DomNode, Hints, Holds, Tag};

const MAX_LABEL_SIZE: u32 = 120;

impl MarkdownWriter<'_, '_> {
    /// If the element is a row of tabs, moves each label to its panel.
    pub(super) fn tab_list(&mut self, node: DomNode) -> bool {
        (node.is(Hints::TAB_LIST) || is_row_of_radio_labels(node)) && self.label_panels(node)
    }

    #[inline(never)]
    fn label_panels(&mut self, list: DomNode) -> bool {
        let tabs = tabs(list);
        let is_only_labels = |tab: &DomNode| tab.size() <= MAX_LABEL_SIZE;
        let label_size: u32 = tabs.iter().map(|tab| tab.size()).sum();
        if tabs.is_empty()
            || !tabs.iter().all(is_only_labels)
            || list.size() > label_size + MAX_LABEL_SIZE
        {
            return false;
        }
        let panels = panels(list, tabs.len());
        for (index, &panel) in panels.iter().enumerate() {
            let by_order = tabs.get(index).filter(|_| panels.len() == tabs.len());
            if let Some(tab) =
                tabs.iter().find(|&&tab| controls(tab, panel)).or(by_order).or(tabs.get(index))
            {
                self.tab_labels.insert(panel.id(), tab.text_where(usize::MAX, |_| true));
            }
        }
        if panels.is_empty() {
            for tab in tabs {
                self.children(tab);
                self.out.gap(Gap::Break);
            }
        }
        true
    }

    pub(super) fn tab_label(&mut self, panel: DomNode) {
        let own = || panel.attr(Attr::TabLabel).filter(|_| panel.is(Hints::TAB_PANEL | Hints::TAB));
        if let Some(label) =
            self.tab_labels.remove(&panel.id()).or_else(|| own().map(str::to_owned))
        {
            self.bold_line(&label);
        }
    }
}

/// Tabs that work without scripts: a radio button and a label for each.
fn is_row_of_radio_labels(node: DomNode) -> bool {
    node.holds(Holds::FIELD)
        && node.has_class("tabs")
        && node.elements().all(|child| matches!(child.tag(), Tag::Input | Tag::Label))
}

fn tabs(list: DomNode) -> Vec<DomNode> {
    const MAX_TABS: usize = 64;
    const MAX_NODES: usize = 1024;
    let by_role = list.descendants().take(MAX_NODES).filter(|node| node.attr_is(Attr::Role, "tab"));
    let mut tabs: Vec<_> = by_role.take(MAX_TABS + 1).collect();
    if tabs.is_empty() {
        tabs.extend(list.elements().filter(|child| child.size() > 0).take(MAX_TABS + 1));
    }
    if tabs.len() > MAX_TABS { Vec::new() } else { tabs }
}

/// The panels between this row of tabs and the next, or else the children of its neighbour.
fn panels(list: DomNode, count: usize) -> Vec<DomNode> {
    const LEVELS_UP: usize = 4;
    let Some(scope) = list.ancestors().take(LEVELS_UP).last() else { return Vec::new() };
    let mut panels = Vec::new();
    let mut next = list.next_within(scope);
    while let Some(node) = next.filter(|&node| {
        panels.len() < count && !node.is(Hints::TAB_LIST) && !is_row_of_radio_labels(node)
    }) {
        next = if node.is(Hints::TAB_PANEL) {
            panels.push(node);
            node.next_within(scope)
        } else {
            node.children().next().or(node.next_within(scope))
        };
    }
    if panels.is_empty()
        && let Some(neighbour) = list.following_siblings().find(|next| next.tag() != Tag::Text)
        && neighbour.tag() == Tag::Div
        && neighbour.elements().count() == count
    {
        panels.extend(neighbour.elements());
    }
    panels
}

fn controls(tab: DomNode, panel: DomNode) -> bool {
    let same = |a: Option<&str>, b| a.is_some() && a == b;
    same(tab.attr(Attr::Id), panel.attr(Attr::AriaLabelledby))
        || same(tab.attr(Attr::AriaControls), panel.attr(Attr::Id))
        || same(tab.attr(Attr::Href).and_then(|href| href.strip_prefix('#')), panel.attr(Attr::Id))
}
