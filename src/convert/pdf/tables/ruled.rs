//! Finds tables by their rules: a grid of them, or level ones of the same length.

use super::{
    Cell, Table, grid,
    rules::{Rule, Rules, SNAP, between},
    unruled::is_tabular,
};
use crate::convert::pdf::{
    code::is_code,
    geometry::{Rect, share},
    line::{self, Line, Word},
    markers::is_caption,
    page::Page,
};

/// Takes a page's ruled tables out of its text.
pub fn take_ruled(page: &mut Page, rules: &Rules) -> Vec<Table> {
    let mut tables = Vec::new();
    for area in join_stripes(grids(rules), page) {
        tables.extend(take(page, area, rules, |table, lines| {
            is_filled_in(table) && is_divided(lines, rules)
        }));
    }
    for stack in stacks(rules) {
        for area in tabular_areas(page, &stack) {
            if !tables.iter().any(|table: &Table| table.rect.touches(area.grown(-SNAP))) {
                tables.extend(take(page, area, rules, |table, lines| {
                    (table.records() >= 2 && is_tabular(table, lines))
                        || is_blank_form(table, rules)
                }));
            }
        }
    }
    tables
}

fn take(
    page: &mut Page,
    area: Rect,
    rules: &Rules,
    accepts: impl Fn(&Table, &[Line]) -> bool,
) -> Option<Table> {
    let is_inside = |rect: Rect| area.contains(rect.center());
    let turned = page
        .sideways
        .iter()
        .filter(|(rect, _)| is_inside(*rect))
        .map(|(rect, line)| stand_in(*rect, line));
    let lines = line::lines(
        page.phrases
            .iter()
            .filter(|phrase| is_inside(phrase.rect))
            .cloned()
            .chain(turned)
            .collect(),
    );
    let table = grid::build(&lines, &rules.within(area), area)?;
    if is_figure(page, &table) || table.has_axis() || !accepts(&table, &lines) {
        return None;
    }
    page.phrases.retain(|phrase| !is_inside(phrase.rect));
    page.sideways.retain(|(rect, _)| !is_inside(*rect));
    Some(table)
}

/// An upright word in the place of a line that is turned, as the headers of narrow columns are.
fn stand_in(rect: Rect, line: &Line) -> Line {
    let (left, right, baseline) = (rect.left, rect.right, rect.center().1);
    Line::new(
        vec![Word {
            text: line.text(),
            left,
            right,
            baseline,
            follows_space: true,
            ..line.first().clone()
        }],
        line.page,
    )
}

/// A chart has a grid too, with curves across it.
fn is_figure(page: &Page, table: &Table) -> bool {
    let inside = table.rect.grown(-2.0 * SNAP);
    let filled = table.rows.iter().flatten().filter(|cell| cell.is_filled()).count();
    let curves = page.curves.iter().filter(|&&point| inside.contains(point)).count();
    curves > filled && filled * 10 < table.rows.len() * table.width() * 7
}

/// Whether an upright rule runs between the words of some line, and not only around them all.
fn is_divided(lines: &[Line], rules: &Rules) -> bool {
    let is_crossed = |line: &Line| {
        between(&rules.upright, line.first().right, line.last().left)
            .iter()
            .any(|rule| rule.covers(line.rect.center().1))
    };
    lines.iter().any(is_crossed)
}

/// Whether a table has a bold, ruled-off header over labels, with its other cells left to fill in.
fn is_blank_form(table: &Table, rules: &Rules) -> bool {
    let is_heading = |cell: &Cell| cell.is_filled() && cell.lines.iter().all(Line::is_bold);
    table.rows.len() > 2
        && table.records() == 1
        && table.rows[0].iter().all(is_heading)
        && rules.within(table.rect).level.len() > 2
}

fn is_filled_in(table: &Table) -> bool {
    const MIN_FILLED: f32 = 0.25;
    table.rows.len() >= 2
        && table.records() >= 1
        && share(table.rows.iter().flatten(), |cell| cell.is_filled()) >= MIN_FILLED
}

/// The areas of the sets of rules that meet and have an upright one inside.
fn grids(rules: &Rules) -> Vec<Rect> {
    let mut is_taken = (vec![false; rules.level.len()], vec![false; rules.upright.len()]);
    let mut areas = Vec::new();
    for seed in 0..rules.upright.len() {
        if std::mem::replace(&mut is_taken.1[seed], true) {
            continue;
        }
        let (mut level, mut upright) = (Vec::new(), vec![rules.upright[seed]]);
        let mut done = (0, 0);
        while done.1 < upright.len() {
            level.extend(take_meeting(&rules.level, &mut is_taken.0, &upright[done.1..]));
            done.1 = upright.len();
            upright.extend(take_meeting(&rules.upright, &mut is_taken.1, &level[done.0..]));
            done.0 = level.len();
        }
        let ends = level.iter().flat_map(|rule| [(rule.from, rule.at), (rule.to, rule.at)]);
        let area = Rect::around(
            ends.chain(upright.iter().flat_map(|rule| [(rule.at, rule.from), (rule.at, rule.to)])),
        );
        let is_inner =
            |rule: &Rule| rule.at > area.left + 2.0 * SNAP && rule.at < area.right - 2.0 * SNAP;
        if !level.is_empty() && upright.iter().any(is_inner) {
            areas.push(area);
        }
    }
    areas
}

/// A striped table has a grid for each shaded row. This joins them, with the rows between.
fn join_stripes(mut grids: Vec<Rect>, page: &Page) -> Vec<Rect> {
    // Panels that reach the page's edge are its design.
    grids.retain(|grid| {
        page.bounds.grown(-SNAP).encloses(*grid) || grid.area() < page.bounds.area() / 2.0
    });
    grids.sort_by(|a, b| a.top.total_cmp(&b.top));
    let mut areas: Vec<(Rect, bool)> = Vec::new();
    for grid in grids {
        let is_above = |(area, _): &&mut (Rect, bool)| {
            (area.left - grid.left).abs().max((area.right - grid.right).abs()) < SNAP
        };
        let has_rows_between = |(area, _): &&mut (Rect, bool)| {
            let band = Rect { top: area.bottom, bottom: grid.top, ..grid };
            let lines = lines_in(page, band);
            lines.iter().any(|line| line.phrases().count() > 1) && holds_rows(&lines, band)
        };
        match areas.iter_mut().rfind(is_above).filter(has_rows_between) {
            Some((area, is_striped)) => (area.bottom, *is_striped) = (grid.bottom, true),
            None => areas.push((grid, false)),
        }
    }
    // The outer of two nested grids is tried first.
    areas.sort_by(|a, b| b.0.area().total_cmp(&a.0.area()));
    areas
        .into_iter()
        .map(|(area, is_striped)| if is_striped { with_open_rows(area, page) } else { area })
        .collect()
}

fn lines_in(page: &Page, area: Rect) -> Vec<Line> {
    line::lines(
        page.phrases.iter().filter(|phrase| area.contains(phrase.rect.center())).cloned().collect(),
    )
}

fn take_meeting(rules: &[Rule], is_taken: &mut [bool], across: &[Rule]) -> Vec<Rule> {
    let mut found = Vec::new();
    for (rule, is_taken) in rules.iter().zip(is_taken) {
        if !*is_taken && across.iter().any(|other| rule.meets(*other)) {
            *is_taken = true;
            found.push(*rule);
        }
    }
    found
}

/// The sets of level rules that have the same ends, the widest first.
fn stacks(rules: &Rules) -> Vec<Vec<Rule>> {
    const MIN_WIDTH: f32 = 80.0;
    let mut stacks: Vec<Vec<Rule>> = Vec::new();
    for &rule in rules.level.iter().filter(|rule| rule.length() >= MIN_WIDTH) {
        let is_alike =
            |top: Rule| (top.from - rule.from).abs().max((top.to - rule.to).abs()) < 2.0 * SNAP;
        match stacks.iter_mut().find(|stack| is_alike(stack[0])) {
            Some(stack) => stack.push(rule),
            None => stacks.push(vec![rule]),
        }
    }
    stacks.sort_by(|a, b| b[0].length().total_cmp(&a[0].length()));
    stacks
}

/// The stretches of a stack whose rules have only rows of cells between them.
fn tabular_areas(page: &Page, stack: &[Rule]) -> Vec<Rect> {
    let mut areas: Vec<Rect> = Vec::new();
    for pair in stack.windows(2) {
        let band =
            Rect { left: pair[0].from, right: pair[0].to, top: pair[0].at, bottom: pair[1].at };
        if !holds_rows(&lines_in(page, band), band) {
            continue;
        }
        match areas.last_mut() {
            Some(area) if area.bottom == band.top => area.bottom = band.bottom,
            _ => areas.push(band),
        }
    }
    areas.into_iter().map(|area| with_open_rows(area, page)).collect()
}

/// Whether the lines between two rules could be rows of a table.
fn holds_rows(lines: &[Line], band: Rect) -> bool {
    /// In ems.
    const MAX_ROW_GAP: f32 = 3.0;
    /// A header or a group's label may be this long, with no cells.
    const MAX_LABEL_LINES: usize = 2;
    let (Some(first), Some(last)) = (lines.first(), lines.last()) else {
        return band.height() < 4.0 * SNAP;
    };
    let is_close = |bottom: f32, top: f32| top - bottom < MAX_ROW_GAP * first.size;
    let is_compact = is_close(band.top, first.rect.top)
        && is_close(last.rect.bottom, band.bottom)
        && lines.windows(2).all(|pair| is_close(pair[0].rect.bottom, pair[1].rect.top));
    let is_short = lines.len() <= MAX_LABEL_LINES;
    let is_title = |line: &Line| {
        (is_caption(&line.text()) && line.phrases().count() <= 2)
            || (!is_short && line.size >= 1.15 * first.size)
    };
    let is_whole = |line: &Line| line.phrases().count() == 1;
    let is_prose = |line: &&Line| {
        is_whole(line) && line.words.len() > 5 && line.rect.width() > 0.7 * band.width()
    };
    let has_prose =
        lines.iter().filter(is_prose).count() > lines.len() / 8 + usize::from(lines.len() == 1);
    let whole = share(lines, is_whole);
    let is_listing = whole >= 0.3 && lines.iter().all(is_code);
    let are_labels = !lines.iter().any(is_code)
        && (is_short || lines.iter().all(|line| line.rect.right < band.center().0));
    is_compact
        && (whole < 0.85 || are_labels)
        && !(has_prose || is_listing || lines.iter().any(is_title))
}

/// Adds the rows just above the first rule and below the last, which some tables leave open.
fn with_open_rows(mut area: Rect, page: &Page) -> Rect {
    let is_beside = |phrase: &&Line| phrase.rect.right > area.left && phrase.rect.left < area.right;
    let lines = line::lines(page.phrases.iter().filter(is_beside).cloned().collect());
    let bounds = area.grown(SNAP);
    let is_row = |line: &Line, gap: f32| {
        let fits = line.rect.left >= bounds.left && line.rect.right <= bounds.right;
        let first = line.phrases().next().map(line::text_of).unwrap_or_default();
        let has_cells =
            line.phrases().count() > 2 || (line.phrases().count() == 2 && first.len() > 3);
        gap < line.size && fits && has_cells && !is_caption(&first) && !first.ends_with(':')
    };
    for line in lines.iter().rev().skip_while(|line| line.baseline > bounds.top + SNAP) {
        if !is_row(line, area.top - line.rect.bottom) {
            break;
        }
        area.top = line.rect.top;
    }
    for line in lines.iter().skip_while(|line| line.rect.center().1 < bounds.bottom - SNAP) {
        if !is_row(line, line.rect.top - area.bottom) {
            break;
        }
        area.bottom = line.rect.bottom;
    }
    area
}
