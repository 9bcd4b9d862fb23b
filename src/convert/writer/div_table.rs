//! Tables that are built from `<div>`s: by ARIA roles, or as one grid that opens with its headers.

use super::{MarkdownWriter, output::Gap, table::Slot};
use crate::convert::dom::{Attr, DomNode, Hints, Holds, Tag};

impl MarkdownWriter<'_, '_> {
    pub(super) fn table_of_divs(&mut self, node: DomNode) -> bool {
        self.out.one_line.is_none() && may_be_table(node) && self.div_grid(node)
    }

    #[inline(never)]
    fn div_grid(&mut self, table: DomNode) -> bool {
        let Some(rows) = div_rows(table) else { return false };
        let width = rows[0].len();
        let (columns, mut above): (Vec<_>, _) = ((0..width).collect(), vec![0..0; width]);
        for (index, row) in rows.into_iter().enumerate() {
            self.out.open_row(index == 0);
            self.row(&row.into_iter().map(Slot::Cell).collect::<Vec<_>>(), &columns, &mut above);
            if index == 0 {
                self.out.open_row(false);
                self.out.text.push_str(&" --- |".repeat(width));
            }
        }
        self.out.gap(Gap::Block);
        true
    }
}

fn may_be_table(node: DomNode) -> bool {
    node.tag() == Tag::Div
        && node.holds(Holds::BOX)
        && (has_role(node, &["table", "grid"]) || node.is(Hints::GRID))
}

/// The cells of each row, the header's first, if `table` is one and they hold all its text.
pub fn div_rows(table: DomNode) -> Option<Vec<Vec<DomNode>>> {
    let rows = may_be_table(table).then(|| by_roles(table).or_else(|| by_headers(table)))??;
    let size: u32 = rows.iter().flatten().map(|cell| cell.size()).sum();
    let width = rows.first()?.len();
    (width >= 2 && size >= table.size() && rows.iter().all(|row| row.len() == width))
        .then_some(rows)
}

fn has_role(node: DomNode, roles: &[&str]) -> bool {
    node.attr(Attr::Role).is_some_and(|role| roles.contains(&role))
}

fn by_roles(table: DomNode) -> Option<Vec<Vec<DomNode>>> {
    let rows = table.elements().flat_map(|child| {
        let group = child.elements().filter(move |_| has_role(child, &["rowgroup"]));
        group.chain([child]).filter(|&row| has_role(row, &["row"]))
    });
    Some(rows.map(|row| row.elements().collect()).collect::<Vec<_>>())
        .filter(|rows| !rows.is_empty())
}

fn by_headers(table: DomNode) -> Option<Vec<Vec<DomNode>>> {
    let cells: Vec<_> = table.elements().collect();
    let width = cells.iter().take_while(|cell| cell.is(Hints::GRID_HEADER)).count();
    (width > 0).then(|| cells.chunks(width).map(<[DomNode]>::to_vec).collect())
}
