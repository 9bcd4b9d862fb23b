//! anydoc passes over a damaged sheet, slide or chapter, and says so only in its log.

use std::{cell::RefCell, collections::BTreeSet};

use log::{Level, LevelFilter, Log, Metadata, Record};

use crate::text::{one_line, truncate_chars};

const MAX_WARNINGS: usize = 5;
const MAX_WARNING_CHARS: usize = 200;
/// Words of the warnings that cost no text.
const HARMLESS: [&str; 4] = ["image", "cycle", "numbering", "relationship target"];

thread_local! {
    static WARNINGS: RefCell<BTreeSet<String>> = const { RefCell::new(BTreeSet::new()) };
}

struct Collector;

impl Log for Collector {
    fn enabled(&self, metadata: &Metadata) -> bool {
        metadata.level() <= Level::Warn && metadata.target().starts_with("anydoc")
    }

    fn log(&self, record: &Record) {
        let text = self.enabled(record.metadata()).then(|| one_line(&record.args().to_string()));
        let text = text.filter(|text| !HARMLESS.iter().any(|word| text.contains(word)));
        WARNINGS.with_borrow_mut(|warnings| {
            let text = text.filter(|_| warnings.len() < MAX_WARNINGS);
            warnings.extend(text.map(|text| truncate_chars(&text, MAX_WARNING_CHARS).to_owned()));
        });
    }

    fn flush(&self) {}
}

pub fn during<T>(work: impl FnOnce() -> T) -> (T, BTreeSet<String>) {
    if log::set_logger(&Collector).is_ok() {
        log::set_max_level(LevelFilter::Warn);
    }
    (work(), WARNINGS.take())
}
