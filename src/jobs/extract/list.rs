//! The addresses in a list, as people save one: lines, a spreadsheet's export or a sitemap.

use url::{Host, Url};

use crate::{
    base::{Result, options::invalid},
    crawl::Sitemap,
    markdown,
    url::Address,
};

type Row = Vec<String>;

/// The headings that name the column of addresses, best first.
const HEADINGS: [&str; 6] = ["url", "address", "loc", "link", "href", "page"];
const QUOTES: [(char, char); 6] =
    [('"', '"'), ('\'', '\''), ('“', '”'), ('‘', '’'), ('<', '>'), ('`', '`')];

/// One address for each row. A row that has none gives its first cell, which then fails by name.
pub fn addresses_in(list: &[u8]) -> Result<Vec<String>> {
    let text = encoding_rs::UTF_8.decode(list).0;
    let start = text.trim_start();
    if start.starts_with('<') && !start.starts_with("<http") {
        return sitemap_pages(start);
    }
    if text.contains('\0') || start.starts_with('{') || start.starts_with("[\"") {
        return Err(invalid("urls", "expected text with an address a line, a CSV or a sitemap"));
    }
    let is_content = |line: &&str| !line.trim().is_empty() && !line.trim_start().starts_with('#');
    let lines: Vec<_> = text.split(['\n', '\r']).filter(is_content).collect();
    let rows = table(&lines.join("\n")).unwrap_or_else(|| lines.into_iter().map(words).collect());
    Ok(addresses_of(&rows))
}

fn sitemap_pages(xml: &str) -> Result<Vec<String>> {
    let no_base = Url::parse("about:blank").expect("it is an address");
    let problem = match Sitemap::read(xml.as_bytes(), &no_base, false) {
        Sitemap { fault: Some(fault), .. } => format!("the file {fault}"),
        Sitemap { pages, sitemaps, .. } if sitemaps.is_empty() => {
            return Ok(pages.into_iter().map(String::from).collect());
        }
        _ => "the file lists sitemaps. Give one, or use cyte crawl".into(),
    };
    Err(invalid("urls", problem))
}

/// The rows, if the text has columns. An address may hold commas and semicolons of its own, so
/// something else must show that they divide it.
fn table(text: &str) -> Option<Vec<Row>> {
    let with_delimiter = |delimiter: char| {
        let rows = records(text, delimiter);
        let wide: Vec<_> = rows.iter().filter(|row| row.len() > 1).collect();
        let is_quoted = text
            .lines()
            .any(|line| line.trim_end_matches(delimiter).contains(&format!("\"{delimiter}")));
        let has_label = wide.iter().any(|row| !row[0].contains("://") && !is_address(&row[0]));
        // As in `?ids=1,2` and `/0,1518,00.html`.
        let cuts_address = |row: &&Row| row[0].contains('?') || row[row.len() - 1].contains(".htm");
        let has_words = wide.iter().any(|row| row[0].contains([' ', '\t']));
        let is_regular = wide.len() > 1
            && wide.len() == rows.len()
            && !has_words
            && !wide.iter().all(cuts_address);
        (is_quoted || has_label || is_regular).then_some((wide.len(), rows))
    };
    // The last wins a tie, since a decimal comma is likelier than a stray tab.
    let tables = [',', ';', '\t'].into_iter().filter_map(with_delimiter);
    tables.max_by_key(|(wide, _)| *wide).map(|(_, rows)| rows)
}

fn records(text: &str, delimiter: char) -> Vec<Row> {
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(delimiter as u8).has_headers(false).flexible(true);
    let records = builder.from_reader(text.as_bytes()).into_records().flatten();
    let cell = |cell: &str| unquoted(cell.split(" #").next().unwrap_or(cell).trim()).to_owned();
    records.map(|record| record.iter().map(cell).collect()).collect()
}

fn words(line: &str) -> Row {
    let line = line.trim();
    let link = line.contains("](").then(|| markdown::targets(line).into_iter().next()).flatten();
    let quoted =
        QUOTES.iter().find_map(|&(open, close)| line.strip_prefix(open)?.split_once(close));
    let whole = link.map(|link| link.destination).or(quoted.map(|(inside, _)| inside.into()));
    let words = line.split_whitespace().take_while(|word| !word.starts_with('#'));
    let words = words.map(|word| unquoted(word.trim_end_matches([',', ';'])).to_owned());
    whole.into_iter().chain(words).collect()
}

fn unquoted(text: &str) -> &str {
    let inside = |&(open, close): &(char, char)| text.strip_prefix(open)?.strip_suffix(close);
    QUOTES.iter().find_map(inside).unwrap_or(text)
}

fn addresses_of(rows: &[Row]) -> Vec<String> {
    // Beside whole addresses, a cell such as "Node.js" is more likely a title than a host.
    let has_schemes = rows.iter().flatten().any(|cell| has_scheme(cell));
    let address_in = |row: &Row| {
        let candidates = if has_schemes { &row[..row.len().min(1)] } else { row };
        let bare = || candidates.iter().find(|cell| is_address(cell));
        row.iter().find(|cell| has_scheme(cell)).or_else(bare).cloned()
    };
    let is_heading = |row: &&Row| {
        let is_mistyped = |cell: &String| cell.contains(":/") || cell.starts_with(['.', '/']);
        address_in(row).is_none() && !row.iter().any(is_mistyped)
    };
    let (headings, body) = rows.split_at(rows.iter().take_while(is_heading).count());
    let column = headings.last().and_then(|header| {
        let named = |name| header.iter().position(|cell| cell.eq_ignore_ascii_case(name));
        let has_addresses = |&column: &usize| {
            body.iter().any(|row| row.get(column).is_some_and(|it| is_address(it)))
        };
        HEADINGS.into_iter().filter_map(named).find(has_addresses)
    });
    let cells = body.iter().filter(|row| Some(*row) != headings.last()).filter_map(|row| {
        match column.and_then(|column| row.get(column)) {
            Some(cell) => Some(cell.clone()),
            None => address_in(row).or_else(|| row.first().cloned()),
        }
    });
    cells.filter(|cell| !cell.is_empty()).collect()
}

fn has_scheme(cell: &str) -> bool {
    Address::parse(cell).is_ok_and(|address| !address.bare)
}

/// Stricter than `Address::parse`, which takes any word or figure for a host.
fn is_address(cell: &str) -> bool {
    let Ok(Address { url, bare, login, .. }) = Address::parse(cell) else { return false };
    let is_host = match url.host() {
        Some(Host::Domain(name)) => name.contains('.') || url.port().is_some(),
        _ => url.host_str().is_some_and(|ip| cell.starts_with(ip)),
    };
    !bare || is_host && login.is_none()
}
