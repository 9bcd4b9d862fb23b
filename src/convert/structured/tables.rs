//! Tables as rows of text, in which a merged cell's value stands in every place that it covers.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Budget;
use crate::convert::{
    dom::{Attr, DomNode, Holds, Tag},
    writer::{
        div_table::div_rows,
        icon::icon_text,
        table::{self, MAX_ADDED_CELLS, Slot},
    },
};

/// A table of data. Every row is as long as the others.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Table {
    /// Its own title.
    pub caption: Option<String>,
    /// The columns' names, with " / " between those of several rows. It is empty if there are none.
    pub header: Vec<String>,
    /// The text of each cell.
    pub rows: Vec<Vec<String>>,
}

/// `None` if they are too large.
pub fn read(roots: &[DomNode]) -> Option<Vec<Table>> {
    let (mut tables, mut budget, mut spare) = (Vec::new(), Budget::default(), MAX_ADDED_CELLS);
    let roots = roots.iter().copied().filter(|root| root.is_kept());
    for node in roots.flat_map(|root| [root].into_iter().chain(root.kept())) {
        if node.tag() == Tag::Table && table::is_data_table(node) {
            tables.push(from_element(node, &mut spare, &mut budget)?);
        } else if let Some(cells) = div_rows(node) {
            let row = |row: &Vec<_>| row.iter().map(|&cell| budget.keep(text(cell))).collect();
            let mut rows: Vec<_> = cells.iter().map(row).collect::<Option<_>>()?;
            tables.push(Table { caption: None, header: rows.remove(0), rows });
        }
    }
    Some(tables)
}

fn from_element(element: DomNode, spare: &mut usize, budget: &mut Budget) -> Option<Table> {
    let rows: Vec<_> = table::rows(element).collect();
    let grid = table::lay_out(&rows, spare)?;
    let (columns, mut texts) = (table::used_columns(&grid), Vec::<Vec<String>>::new());
    for slots in &grid {
        let (mut row, mut span_end) = (Vec::<String>::with_capacity(slots.len()), 0);
        for (column, slot) in slots.iter().enumerate() {
            row.push(budget.keep(match *slot {
                Slot::Cell(cell) => {
                    span_end = column.saturating_add(cell.number(Attr::Colspan).unwrap_or(1));
                    text(cell)
                }
                Slot::Below => texts.last()?.get(column).cloned().unwrap_or_default(),
                Slot::Empty if column < span_end => row[column - 1].clone(),
                Slot::Empty => String::new(),
            })?);
        }
        texts.push(row);
    }
    budget.spend(texts.len() * columns.len() * size_of::<String>())?;
    let narrow = |mut row: Vec<String>| -> Vec<_> {
        let cell = |&column: &usize| row.get_mut(column).map(std::mem::take).unwrap_or_default();
        columns.iter().map(cell).collect()
    };
    let mut texts = texts.into_iter().map(narrow);
    let header_rows: Vec<_> = texts.by_ref().take(header_height(&rows, &grid)).collect();
    let caption = element.children().find(|child| child.tag() == Tag::Caption).or_else(|| {
        let figure = element.parent().filter(|parent| parent.tag() == Tag::Figure)?;
        figure.children().find(|child| child.tag() == Tag::Figcaption)
    });
    Some(Table {
        caption: caption.map(DomNode::text).filter(|caption| !caption.is_empty()),
        header: join_names(&header_rows),
        rows: texts.filter(|row| row.iter().any(|cell| !cell.is_empty())).collect(),
    })
}

/// Outside a `<thead>`, a further row is of the header only beneath a cell that groups columns.
fn header_height(rows: &[DomNode], grid: &[Vec<Slot>]) -> usize {
    let is_group =
        |slot: &Slot| matches!(slot, Slot::Cell(it) if it.number(Attr::Colspan) > Some(1));
    let is_header = |&(index, &row): &(usize, &DomNode)| {
        let is_in_head = row.parent().is_some_and(|group| group.tag() == Tag::Thead);
        table::is_header(row) && (index == 0 || is_in_head || grid[index - 1].iter().any(is_group))
    };
    rows.iter().enumerate().take_while(is_header).count()
}

fn join_names(rows: &[Vec<String>]) -> Vec<String> {
    let name = |column: usize| {
        let mut parts: Vec<_> = rows.iter().map(|row| row[column].as_str()).collect();
        parts.retain(|part| !part.is_empty());
        parts.dedup();
        parts.join(" / ")
    };
    (0..rows.first().map_or(0, Vec::len)).map(name).collect()
}

/// A cell with no text may say its value with an icon or an image.
fn text(cell: DomNode) -> String {
    if !cell.is_kept() {
        return String::new();
    }
    let image = || {
        let mut inner = cell.holds(Holds::IMAGE).then(|| cell.kept())?;
        inner.find_map(|node| node.filled(Attr::Alt)).map(String::from)
    };
    let own = Some(cell.text()).filter(|text| !text.is_empty());
    own.or_else(image).or_else(|| icon_text(cell)).unwrap_or_default()
}
