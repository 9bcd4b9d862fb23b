//! Tables that are built from `<div>`s: by ARIA roles, or as one grid that opens with its headers.

use super::{MarkdownWriter, output::Gap, table::Slot};
use crate::convert::dom::{Attr, DomNode, Hints, Holds, Tag};

impl MarkdownWriter<'_, '_> {
    pub(super) fn table_of_divs(&mut self, node: DomNode) -> bool {
        let may_be_table =
            node.tag() == Tag::Div && node.holds(Holds::BOX) && self.out.one_line.is_none();
        may_be_table
            && (has_role(node, &["table", "grid"]) || node.is(Hints::GRID))
            && self.div_grid(node)
    }

    #[inline(never)]
    fn div_grid(&mut self, table: DomNode) -> bool {
        let rows = by_roles(table).or_else(|| by_headers(table)).unwrap_or_default();
        let size: u32 = rows.iter().flatten().map(|cell| cell.size()).sum();
        let width = rows.first().map_or(0, Vec::len);
        if width < 2 || size < table.size() || rows.iter().any(|row| row.len() != width) {
            return false;
        }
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
