//! A definition beats a mention: the boost for a chunk that defines a name in the query.

use foldhash::HashSet;

use crate::{
    base::Result,
    markdown::definitions,
    search::index::{Index, Passage},
    text::Name,
};

/// The boosts for defining a query that is one identifier, and for any other name.
const LOOK_UP_BOOST: f64 = 8.0;
const NAME_BOOST: f64 = 1.0;
const MAX_NAMES: usize = 8;

pub struct QueryNames {
    names: Vec<Name>,
    /// Whether the query is one identifier and nothing else.
    pub is_look_up: bool,
    /// The chunks that define something by one of the names, however qualified.
    defining: HashSet<usize>,
}

impl QueryNames {
    /// A plain word is a name only when it is the whole query.
    pub fn find(index: &Index, query: &str) -> Result<Self> {
        let is_alone = query.split('(').next().unwrap_or_default().split_whitespace().count() == 1
            && (query.split_whitespace().count() == 1 || query.trim_end().ends_with(')'));
        let tokens = query.split_whitespace().take(if is_alone { 1 } else { usize::MAX });
        let names = tokens.filter_map(Name::parse).filter(|name| is_alone || name.is_identifier());
        let (names, mut defining): (Vec<_>, _) =
            (names.take(MAX_NAMES).collect(), HashSet::default());
        for name in &names {
            defining.extend(index.postings(&name.term())?.iter().map(|posting| posting.chunk));
        }
        let is_look_up = is_alone && names.iter().any(Name::is_identifier);
        Ok(Self { names, is_look_up, defining })
    }

    /// The most that `factor` can be for the chunk.
    pub fn max_factor(&self, chunk: usize) -> f64 {
        self.factor(f64::from(!self.defining.is_empty() && self.defining.contains(&chunk)))
    }

    pub fn factor(&self, agreement: f64) -> f64 {
        1.0 + agreement * if self.is_look_up { LOOK_UP_BOOST } else { NAME_BOOST }
    }

    /// How well the passage's best definition agrees with a name, and its offset in the text.
    pub fn best_definition(
        &self,
        chunk: usize,
        passage: &Passage,
        url: &str,
    ) -> Option<(f64, usize)> {
        if !self.defining.contains(&chunk) {
            return None;
        }
        // The types in a signature do not qualify its name.
        let headings = passage.heading_path.iter().filter_map(|heading| heading.split('(').next());
        let context =
            [url, &passage.title].into_iter().chain(headings).collect::<Vec<_>>().join(" ");
        let found = definitions(&passage.text, &passage.fragments);
        let agreements = found.iter().flat_map(|definition| {
            let agreement = |name: &Name| name.agreement(&definition.name, &context);
            self.names.iter().map(agreement).map(|it| (it, definition.offset)).collect::<Vec<_>>()
        });
        agreements.min_by(|a, b| b.0.total_cmp(&a.0)).filter(|(agreement, _)| *agreement > 0.0)
    }
}
