//! A sentence-embedding model in ONNX format, run in this process.

use std::{
    fmt::Display,
    fs,
    path::Path,
    sync::{
        Arc, OnceLock,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    thread,
};

use rten::{Model, ModelOptions, NodeId, RunOptions, ThreadPool};
use rten_tensor::{NdTensor, Tensor, prelude::*};
use tokenizers::{EncodeOptions, Override, Tokenizer, TruncationParams};
use xxhash_rust::xxh3::xxh3_128;

use super::Embedder;
use crate::{
    base::{Code, Error, Result},
    search::{collection::file_version, files::LastUsed, progress::Progress},
};

/// Where a repository has its model, the smallest first.
pub(super) const MODEL_FILES: [&str; 4] =
    ["onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx"];
pub(super) const TOKENIZER_FILE: &str = "tokenizer.json";
/// sentence-transformers' record of how tokens' vectors become the text's. Without one, by their mean.
pub(super) const POOLING_FILE: &str = "1_Pooling/config.json";
/// The length at which sentence-transformers cuts the default model's input. Few chunks are longer.
const MAX_TOKENS: usize = 256;
const TEXTS_PER_CORE: usize = 64;

static MODEL: LastUsed<LocalModel> = LastUsed::new();

pub(super) struct LocalModel {
    model: Model,
    tokenizer: Tokenizer,
    takes_first_token: bool,
    fingerprint: String,
    /// One thread for each core. A text on each is faster than each text on all, needs no padding,
    /// and has a vector that does not depend on the other texts.
    threads: Vec<OnceLock<Arc<ThreadPool>>>,
}

impl LocalModel {
    pub fn open(folder: &Path) -> Result<Arc<Self>> {
        let unusable = |cause: &dyn Display| {
            let message = format!("Cannot use the model in {}: {cause}.", folder.display());
            Error::new(Code::Model, message)
        };
        let onnx = MODEL_FILES.iter().map(|file| folder.join(file)).find(|path| path.is_file());
        let onnx = onnx.ok_or_else(|| unusable(&"it has no model.onnx, by itself or in onnx/"))?;
        let paths = [onnx, folder.join(TOKENIZER_FILE), folder.join(POOLING_FILE)];
        let versions =
            paths.each_ref().map(|path| fs::metadata(path).ok().map(|it| file_version(&it)));
        MODEL.get_or_load(&format!("{paths:?} {versions:?}"), || {
            let read =
                |path: &Path| fs::read(path).map_err(|cause| Error::io("read", path, &cause));
            let files = [read(&paths[0])?, read(&paths[1])?, read(&paths[2]).unwrap_or_default()];
            Self::load(files).map_err(|cause| unusable(&cause))
        })
    }

    fn load([onnx, tokenizer, pooling]: [Vec<u8>; 3]) -> tokenizers::Result<Self> {
        let pooling: serde_json::Value = serde_json::from_slice(&pooling).unwrap_or_default();
        let takes_first_token = pooling["pooling_mode_cls_token"] == true;
        let hashes = [&onnx, &tokenizer].map(|file| xxh3_128(file));
        let cores = thread::available_parallelism().map_or(1, usize::from);
        Ok(Self {
            fingerprint: format!("{:x}", hashes[0] ^ hashes[1] ^ u128::from(takes_first_token)),
            tokenizer: tokenizers::from_bytes(tokenizer)?,
            model: ModelOptions::with_all_ops().prepack_weights(true).load(onnx)?,
            takes_first_token,
            threads: (0..cores).map(|_| OnceLock::new()).collect(),
        })
    }

    fn embed_one(&self, text: &str, thread: &Arc<ThreadPool>) -> tokenizers::Result<Vec<f32>> {
        let mut options = EncodeOptions::default();
        // `[SEP]` in a page is text.
        options.encode_special_tokens = true;
        options.padding = Override::Off;
        options.truncation = TruncationParams::new(MAX_TOKENS).into();
        let encodings = self.tokenizer.encode(text, &options).wait()?;
        let ids: Vec<i32> = encodings[0].ids().iter().map(|id| id.cast_signed()).collect();
        let input = |node: &NodeId| {
            let values = match self.model.node_info(*node).and_then(|info| info.name()) {
                Some("attention_mask") => vec![1; ids.len()],
                Some("token_type_ids") => vec![0; ids.len()],
                Some("position_ids") => (0..ids.len() as i32).collect(),
                _ => ids.clone(),
            };
            (*node, NdTensor::from_data([1, ids.len()], values).into())
        };
        let inputs = self.model.input_ids().iter().map(input).collect();
        let first = self.model.output_ids().first().copied();
        let output =
            self.model.find_node("sentence_embedding").or(first).ok_or("it has no output")?;
        let run = RunOptions::default().with_thread_pool(Some(thread.clone()));
        let [output] = self.model.run_n(inputs, [output], Some(run))?;
        let tokens: Tensor<f32> = output.try_into()?;
        let dimensions =
            tokens.shape().last().copied().filter(|it| *it > 0).ok_or("it gave no vector")?;
        // The sum has the mean's direction, which is all that a cosine sees.
        let (values, mut sum) = (tokens.into_data(), vec![0.0; dimensions]);
        let pooled = if self.takes_first_token { 1 } else { usize::MAX };
        for token in values.chunks(dimensions).take(pooled) {
            sum.iter_mut().zip(token).for_each(|(sum, value)| *sum += value);
        }
        Ok(sum)
    }
}

impl Embedder for LocalModel {
    fn fingerprint(&self) -> &str {
        &self.fingerprint
    }

    fn batch_size(&self) -> usize {
        TEXTS_PER_CORE * self.threads.len()
    }

    fn embed(&self, texts: &[String], progress: &Progress) -> Result<Vec<Vec<f32>>> {
        let next = AtomicUsize::new(0);
        let work = |thread: &OnceLock<Arc<ThreadPool>>| -> Result<Vec<_>> {
            let thread = thread.get_or_init(|| ThreadPool::with_num_threads(1).into());
            let indexes = std::iter::repeat_with(|| next.fetch_add(1, Relaxed));
            let embed = |index: usize| {
                progress.check()?;
                let vector = self.embed_one(&texts[index], thread).map_err(|cause| {
                    Error::new(Code::Model, format!("The embedding model failed: {cause}."))
                })?;
                Ok((index, vector))
            };
            indexes.take_while(|index| *index < texts.len()).map(embed).collect()
        };
        let mut vectors = vec![Vec::new(); texts.len()];
        thread::scope(|scope| {
            let threads = self.threads.iter().take(texts.len());
            let workers: Vec<_> = threads.map(|thread| scope.spawn(|| work(thread))).collect();
            for worker in workers {
                let made =
                    worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
                made.into_iter().for_each(|(index, vector)| vectors[index] = vector);
            }
            Ok(vectors)
        })
    }
}
