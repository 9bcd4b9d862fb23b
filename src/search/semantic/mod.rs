//! Search by meaning: each chunk has a vector from an embedding model, and so has the query.

mod choice;
mod endpoint;
mod hub;
mod local;
mod matrix;
mod store;

use std::sync::Arc;

use foldhash::HashSet;

use self::{
    choice::Source,
    endpoint::Endpoint,
    local::LocalModel,
    matrix::{Matrix, Vector},
    store::VectorStore,
};
use super::{
    collection::Collection,
    files::LastUsed,
    index::{Index, Passage, Role},
    options::SemanticOptions,
    progress::{Progress, SearchEvent},
};
use crate::{
    base::{Code, Error, Result},
    text::truncate_chars,
};

/// More than a model reads, and few enough for any endpoint.
const MAX_TEXT_CHARS: usize = 4000;
/// Stands in for an empty query, which still brings the vectors up to date.
const ANY_QUERY: &str = "search";

static MATRIX: LastUsed<Matrix> = LastUsed::new();

trait Embedder {
    /// Differs between any two models whose vectors cannot be compared.
    fn fingerprint(&self) -> &str;

    /// How many texts keep it busy for about a second.
    fn batch_size(&self) -> usize;

    /// A vector for each text, of any length.
    fn embed(&self, texts: &[String], progress: &Progress) -> Result<Vec<Vec<f32>>>;
}

/// The query's cosine with each chunk, by id, or nothing if the search is by words alone. A model
/// that only the folder's memory calls for is never downloaded, and its failure is only a note.
pub(super) fn similarities(
    query: &str,
    collection: &Collection,
    index: &Index,
    options: &SemanticOptions,
    progress: &Progress,
) -> Result<Option<Vec<f32>>> {
    let store = VectorStore::new(collection);
    if options.semantic == Some(false) {
        // A folder that cannot be written keeps its choice, and this search is still by words.
        let _ = store.set_choice("");
        return Ok(None);
    }
    let remembered = store.choice().map(|choice| Source::recall(&choice, &collection.root));
    let compare = |source: &Source, is_asked| {
        let embedder = open(source, options, is_asked, progress)?;
        let query = Some(query).filter(|query| !query.trim().is_empty());
        let vector =
            embed(&*embedder, vec![query.unwrap_or(ANY_QUERY).into()], progress)?.remove(0);
        if is_asked {
            // Now that the model works, and before the long part, which a later search resumes.
            store.set_choice(&source.remember(&collection.root))?;
        }
        let model = format!("{} {}", embedder.fingerprint(), vector.dimensions());
        let matrix = MATRIX.get_or_load(&format!("{} {model}", index.generation), || {
            complete(&store, index, &*embedder, (&model, vector.dimensions()), progress)
        })?;
        query.map(|_| matrix.similarities(&vector, index.catalog.chunks.len())).transpose()
    };
    match (Source::named(options)?, remembered) {
        (Some(named), _) => compare(&named, true),
        (None, remembered) if options.semantic == Some(true) => {
            compare(&remembered.and_then(Result::ok).unwrap_or_default(), true)
        }
        (None, Some(remembered)) => {
            remembered.and_then(|it| compare(&it, false)).or_else(|error| {
                progress.check()?;
                progress.report(&SearchEvent::Note {
                    text: format!("Searched by words alone. {error}"),
                });
                Ok(None)
            })
        }
        (None, None) => Ok(None),
    }
}

fn open(
    source: &Source,
    options: &SemanticOptions,
    may_download: bool,
    progress: &Progress,
) -> Result<Arc<dyn Embedder>> {
    Ok(match source {
        Source::Endpoint { url, model } => Arc::new(Endpoint::new(url, model.as_deref(), options)?),
        Source::Folder(folder) => LocalModel::open(folder)?,
        Source::Hub(name) => {
            LocalModel::open(&hub::model_folder(name, options, may_download, progress)?)?
        }
    })
}

fn embed(
    embedder: &dyn Embedder,
    mut texts: Vec<String>,
    progress: &Progress,
) -> Result<Vec<Vector>> {
    texts.iter_mut().for_each(|text| text.truncate(truncate_chars(text, MAX_TEXT_CHARS).len()));
    Ok(embedder.embed(&texts, progress)?.iter().map(|vector| Vector::quantize(vector)).collect())
}

/// The vectors of all the index's chunks, once those that were missing are made and stored.
/// Navigation has none: it is a third of some manuals, and means little.
fn complete(
    store: &VectorStore,
    index: &Index,
    embedder: &dyn Embedder,
    (model, dimensions): (&str, usize),
    progress: &Progress,
) -> Result<Matrix> {
    let chunks = index.catalog.live_chunks().filter(|(_, facts)| facts.role != Role::Navigation);
    let mut matrix = Matrix::new(chunks.map(|(id, facts)| (facts.content, id)), dimensions);
    let unused = store.load(model, &mut matrix)?;
    if matrix.missing().is_empty() && unused == 0 {
        return Ok(matrix);
    }
    let writer = match store.lock(progress) {
        // Vectors that are of no more use can stay in a folder that cannot be written.
        Err(_) if matrix.missing().is_empty() => return Ok(matrix),
        writer => writer?,
    };
    // Another search may have made them while this one waited.
    store.load(model, &mut matrix)?;
    writer
        .keep_only(&index.catalog.live_chunks().map(|it| it.1.content).collect::<HashSet<_>>())?;
    let missing = matrix.missing();
    let mut done = 0;
    for batch in missing.chunks(embedder.batch_size()) {
        progress.report(&SearchEvent::Embed { done, total: missing.len() });
        let text =
            |(_, id): &(u64, usize)| Ok(Passage::text_to_embed(&index.passage(*id)?.fields()));
        let vectors = embed(embedder, batch.iter().map(text).collect::<Result<_>>()?, progress)?;
        if vectors.iter().any(|vector| vector.dimensions() != dimensions) {
            let message = "The embedding model gave vectors of different lengths. Try again.";
            return Err(Error::new(Code::Model, message));
        }
        let made: Vec<_> = batch.iter().map(|(content, _)| *content).zip(vectors).collect();
        writer.add(model, &made)?;
        made.iter().for_each(|(content, vector)| _ = matrix.set(*content, vector.bytes()));
        done += batch.len();
    }
    if done > 0 {
        progress.report(&SearchEvent::Embed { done, total: done });
    }
    Ok(matrix)
}
