//! PDF files. `docs/pdf.md` has the steps, from a page's drawing operators to its blocks.

mod blocks;
mod bookmarks;
mod code;
mod content;
mod file;
mod flow;
mod fonts;
mod geometry;
mod headings;
mod hyphens;
mod info;
mod inline;
mod line;
mod losses;
mod markers;
mod order;
mod outline;
mod page;
mod paragraphs;
mod paths;
mod running;
mod tables;
mod words;
mod write;

use std::{ops::RangeInclusive, sync::Mutex};

use foldhash::HashMap;

use self::{
    blocks::{Block, Body},
    file::{File, Objects, OpenError},
    fonts::Widths,
    geometry::{mode, share},
    hyphens::Vocabulary,
    outline::Outline,
    page::{Condition, Page},
    write::Writer,
};
use super::markup::Converted;
use crate::{
    base::{Code, Error, Result, map_parallel},
    text::is_unspaced,
};

/// How many pages on either side of those asked for are read too, to know their running heads.
const CONTEXT_PAGES: u32 = 2 * running::PERIOD;

/// Reads `wanted` pages, counted from 1. `subject` names the file in errors.
pub fn read(bytes: &[u8], wanted: RangeInclusive<u32>, subject: &str) -> Result<Converted> {
    let unopened = |error| match error {
        OpenError::NeedsPassword => Error::new(
            Code::Encrypted,
            format!(
                "{subject} needs a password. Save a copy without one, as `qpdf --decrypt --password=…` does."
            ),
        ),
        OpenError::Damaged(cause) => Error::damaged(subject, &cause),
    };
    // `Objects` and `File` each hold a copy of the file, so one goes before the other comes.
    let (ids, outline, mut converted) = {
        let objects = Objects::open(bytes).map_err(unopened)?;
        let ids = objects.pages();
        let outline = objects.get("Root").map(|catalog| outline::read(catalog, &ids));
        (ids, outline.unwrap_or_default(), info::read(&objects))
    };
    if ids.is_empty() {
        return Err(Error::damaged(subject, "it has no pages"));
    }
    if *wanted.start() as usize > ids.len() {
        let message =
            format!("{subject} has no page {}. Its last is page {}.", wanted.start(), ids.len());
        return Err(Error::new(Code::NotFound, message));
    }
    let file = File::open(bytes).map_err(unopened)?;
    let nearby =
        wanted.start().saturating_sub(CONTEXT_PAGES)..=wanted.end().saturating_add(CONTEXT_PAGES);
    let numbered: Vec<_> = (1..).zip(&ids).filter(|(number, _)| nearby.contains(number)).collect();
    let mut pages = map_parallel(&numbered, |_, &(number, &id)| Ok(Page::read(&file, id, number)))?;
    let is_whole = *wanted.start() <= 1 && *wanted.end() as usize >= ids.len();
    let (fields, lacks_pages) =
        (if is_whole { file.fields() } else { Vec::new() }, file.lacks_pages());
    drop(file);

    settle_pitch(&mut pages);
    let body = body(&pages);
    running::remove(&mut pages, body.size);
    pages.retain(|page| wanted.contains(&page.number));
    pages.iter_mut().for_each(Page::review_condition);
    losses::require_text(&pages, lacks_pages, subject)?;
    converted.scanned_pages = losses::pages_in(Condition::Scanned, &pages);
    converted.notes = losses::notes(&pages, lacks_pages, subject);

    let mut blocks = lay_out(pages, &outline, body)?;
    settle_title(&mut converted, &mut blocks);
    let vocabulary = Vocabulary::new(blocks.iter().flat_map(Block::paragraphs));

    let mut writer = Writer::new(&vocabulary, body);
    blocks.into_iter().for_each(|block| writer.block(block));
    if !fields.is_empty() {
        writer.fields(&fields);
    }
    converted.body = writer.finish();
    Ok(converted)
}

/// Marks the words of fixed-pitch fonts. One page may use too few of a font's glyphs to tell.
fn settle_pitch(pages: &mut [Page]) {
    let mut widths = HashMap::<String, Widths>::default();
    for face in pages.iter().flat_map(|page| &page.faces) {
        widths.entry(face.name.clone()).or_default().merge(face.widths);
    }
    for page in &mut *pages {
        let is_fixed: Vec<_> =
            page.faces.iter().map(|face| widths[&face.name].is_fixed_pitch()).collect();
        for word in page.phrases.iter_mut().flat_map(|phrase| &mut phrase.words) {
            // Chinese and Japanese fonts have half-width Latin letters, all alike.
            word.style.is_fixed_pitch = is_fixed[word.font] && !word.text.contains(is_unspaced);
        }
    }
    if code::is_typewritten(pages.iter().flat_map(|page| &page.phrases)) {
        let words = pages
            .iter_mut()
            .flat_map(|page| &mut page.phrases)
            .flat_map(|phrase| &mut phrase.words);
        words.for_each(|word| word.style.is_fixed_pitch = false);
    }
}

fn body(pages: &[Page]) -> Body {
    let phrases = || pages.iter().flat_map(|page| &page.phrases);
    let words = || phrases().flat_map(|phrase| &phrase.words);
    // Long phrases count for more, so that the cells of tables do not outweigh the prose.
    let weight = |phrase: &line::Line| {
        if phrase.first().style.is_fixed_pitch { 1 } else { phrase.words.len().min(12).pow(2) }
    };
    let size = mode(phrases().map(|phrase| (phrase.size, weight(phrase))));
    Body {
        size: size.unwrap_or(10.0).max(1.0),
        is_bold: share(words(), |word| word.style.is_bold) > 0.7,
    }
}

fn lay_out(pages: Vec<Page>, outline: &Outline, body: Body) -> Result<Vec<Block>> {
    let pages: Vec<_> = pages.into_iter().map(Mutex::new).collect();
    let regions = map_parallel(&pages, |_, page| {
        let page = std::mem::take(&mut *page.lock().expect("each page is locked once"));
        let bookmarks = outline.get(&page.number).map_or(&[][..], Vec::as_slice);
        Ok(blocks::of_page(page, bookmarks, body))
    })?;
    let mut blocks = flow::join(regions.into_iter().flatten());
    headings::infer(&mut blocks, body, pages.len());
    Ok(blocks)
}

/// Leaves the title to the heading that shows it, if one does, and puts the other headings below it.
fn settle_title(converted: &mut Converted, blocks: &mut [Block]) {
    let shown = headings::title(blocks, converted.title.as_deref());
    if shown.is_some() {
        converted.label = converted.title.take();
    }
    headings::number_levels(blocks, shown, shown.is_some() || converted.title.is_some());
}
