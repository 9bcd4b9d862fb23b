//! Writes blocks as markup, with an anchor where each page starts.

use super::{
    blocks::{Block, Body, Role, Text},
    code,
    hyphens::Vocabulary,
    inline::{self, Span},
    line::{Line, Style},
    markers::Marker,
    tables::Table,
};
use crate::convert::markup::Markup;

const HEADINGS: [&str; 6] = ["h1", "h2", "h3", "h4", "h5", "h6"];
const MAX_LIST_DEPTH: usize = 8;

/// A list whose last item is still open.
struct OpenList {
    marker: Marker,
    /// Where its markers are, from the edge of the column.
    indent: f32,
}

impl OpenList {
    fn tag(&self) -> &'static str {
        if matches!(self.marker, Marker::Number(_)) { "ol" } else { "ul" }
    }

    fn goes_on_with(&self, marker: Marker) -> bool {
        match (self.marker, marker) {
            (Marker::Number(last), Marker::Number(next)) => next == last + 1,
            (Marker::Number(_), _) | (_, Marker::Number(_)) => false,
            _ => true,
        }
    }
}

pub struct Writer<'a> {
    markup: Markup,
    vocabulary: &'a Vocabulary,
    body: Body,
    /// The last page that has an anchor.
    page: u32,
    lists: Vec<OpenList>,
}

impl<'a> Writer<'a> {
    pub fn new(vocabulary: &'a Vocabulary, body: Body) -> Self {
        Self { markup: Markup::default(), vocabulary, body, page: 0, lists: Vec::new() }
    }

    pub fn finish(mut self) -> Markup {
        self.close_lists_from(f32::MIN);
        self.markup
    }

    pub fn block(&mut self, block: Block) {
        match block {
            Block::Text(text) => self.text(text),
            Block::Table(table) => self.table(&table),
        }
    }

    pub fn fields(&mut self, fields: &[(String, String)]) {
        self.close_lists_from(f32::MIN);
        self.markup.open("ul");
        for (name, value) in fields {
            self.markup.element("li", &format!("{name}: {value}"));
        }
        self.markup.close("ul");
    }

    fn reach(&mut self, page: u32) {
        if page > self.page {
            self.page = page;
            self.markup.anchor(&format!("page={page}"));
        }
    }

    fn text(&mut self, mut text: Text) {
        let (indent, slack) = (text.indent, text.first().size / 2.0);
        match text.role {
            Role::ListItem(marker) => self.open_item(marker, indent, slack),
            Role::Paragraph | Role::Code | Role::Terms => self.close_lists_from(indent - slack),
            Role::Heading(_) | Role::Footnote => self.close_lists_from(f32::MIN),
        }
        match text.role {
            Role::Code => self.code(&text.lines),
            Role::Terms => text.lines.chunks(1).for_each(|term| self.element("p", term, false)),
            Role::Heading(depth) => {
                self.element(HEADINGS[depth.min(HEADINGS.len() - 1)], &text.lines, true)
            }
            Role::ListItem(marker) => {
                if marker != Marker::Label {
                    text.lines[0].words.remove(0);
                }
                self.inline(&text.lines, false);
            }
            Role::Paragraph | Role::Footnote => self.element("p", &text.lines, false),
        }
    }

    fn code(&mut self, lines: &[Line]) {
        self.reach(lines[0].page);
        self.markup.code_block(None, &code::text(lines));
    }

    fn open_item(&mut self, marker: Marker, indent: f32, slack: f32) {
        // Numbers are set flush right, so the tenth starts further left than the ninth.
        let is_next = |list: &OpenList| {
            list.tag() == "ol"
                && list.goes_on_with(marker)
                && (list.indent - indent).abs() < 2.0 * slack
        };
        let level = self.lists.iter().find(|list| is_next(list)).map_or(indent, |list| list.indent);
        self.close_lists_from(level + slack);
        let is_full = self.lists.len() == MAX_LIST_DEPTH;
        if let Some(list) =
            self.lists.last_mut().filter(|list| is_full || list.indent > level - slack)
        {
            if list.goes_on_with(marker) {
                *list = OpenList { marker, indent };
                self.markup.close("li");
                return self.markup.open("li");
            }
            self.close_list();
        }
        let list = OpenList { marker, indent };
        match marker {
            Marker::Number(start) => {
                self.markup.open_with(list.tag(), &[("start", &start.to_string())])
            }
            _ => self.markup.open(list.tag()),
        }
        self.markup.open("li");
        self.lists.push(list);
    }

    fn close_lists_from(&mut self, indent: f32) {
        while self.lists.last().is_some_and(|list| list.indent >= indent)
            || (indent == f32::MIN && !self.lists.is_empty())
        {
            self.close_list();
        }
    }

    fn close_list(&mut self) {
        if let Some(list) = self.lists.pop() {
            self.markup.close("li");
            self.markup.close(list.tag());
        }
    }

    fn table(&mut self, table: &Table) {
        self.close_lists_from(f32::MIN);
        self.reach(Table::page_of(&table.rows[0]).unwrap_or_default());
        self.markup.open("table");
        for (index, row) in table.rows.iter().enumerate() {
            self.markup.open("tr");
            for (column, cell) in
                row.iter().enumerate().filter(|(_, cell)| index == 0 || !cell.is_merged_up)
            {
                let tag = if index == 0 { "th" } else { "td" };
                match table.rows[index + 1..]
                    .iter()
                    .take_while(|below| below[column].is_merged_up)
                    .count()
                {
                    0 => self.markup.open(tag),
                    below => self.markup.open_with(tag, &[("rowspan", &(below + 1).to_string())]),
                }
                self.reach(Table::page_of(row).unwrap_or_default());
                self.inline(&cell.lines, index == 0);
                self.markup.close(tag);
            }
            self.markup.close("tr");
        }
        self.markup.close("table");
    }

    fn element(&mut self, tag: &str, lines: &[Line], is_prominent: bool) {
        self.reach(lines[0].page);
        self.markup.open(tag);
        self.inline(lines, is_prominent);
        self.markup.close(tag);
    }

    /// Text that `is_prominent` by its element needs no emphasis.
    fn inline(&mut self, lines: &[Line], is_prominent: bool) {
        let spans = inline::spans(lines, self.vocabulary);
        for linked in spans.chunk_by(|a, b| a.format.link == b.format.link && a.page == b.page) {
            self.markup.text(if linked[0].follows_space { " " } else { "" });
            self.reach(linked[0].page);
            if let Some(link) = &linked[0].format.link {
                self.markup.open_with("a", &[("href", link)]);
            }
            for (index, span) in linked.iter().enumerate() {
                self.markup.text(if index > 0 && span.follows_space { " " } else { "" });
                self.span(span, is_prominent);
            }
            if linked[0].format.link.is_some() {
                self.markup.close("a");
            }
        }
    }

    fn span(&mut self, span: &Span, is_prominent: bool) {
        let Style { is_bold, is_italic, is_fixed_pitch } = span.format.style;
        // A lone italic letter is a variable, and marking each would bury a formula.
        let may_stress = !is_prominent
            && span.text.chars().filter(|character| character.is_alphanumeric()).count() > 1;
        let tags = [
            ("sup", span.format.is_superscript),
            ("sub", span.format.is_subscript),
            ("strong", is_bold && may_stress && !self.body.is_bold),
            ("em", is_italic && may_stress),
            ("code", is_fixed_pitch && !(is_prominent && span.text.split(' ').count() > 2)),
        ];
        let tags = tags.iter().filter(|(_, applies)| *applies);
        tags.clone().for_each(|(tag, _)| self.markup.open(tag));
        self.markup.text(&span.text);
        tags.rev().for_each(|(tag, _)| self.markup.close(tag));
    }
}
