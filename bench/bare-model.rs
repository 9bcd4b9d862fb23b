//! The embedding model alone, on all cores, for `search-semantic` to measure indexing against.
//! Usage: bare-model MODEL_FOLDER TEXTS.json. It prints the milliseconds of the faster of two ways:
//! a text on each core, or each text on all cores. Loading and tokenizing are not timed.

use std::{
    env, fs,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    thread,
    time::Instant,
};

use rten::{Model, ModelOptions, RunOptions, ThreadPool};
use rten_tensor::NdTensor;
use tokenizers::{EncodeOptions, Override, TruncationParams};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> tokenizers::Result<()> {
    let [_, folder, texts] = <[String; 3]>::try_from(env::args().collect::<Vec<_>>())
        .map_err(|_| "expected a model's folder and a file of texts")?;
    let tokenizer = tokenizers::from_file(format!("{folder}/tokenizer.json"))?;
    let onnx = format!("{folder}/onnx/model_quantized.onnx");
    let model = ModelOptions::with_all_ops().prepack_weights(true).load_file(onnx)?;
    let mut options = EncodeOptions::default();
    (options.padding, options.truncation) = (Override::Off, TruncationParams::new(256).into());
    let mut inputs = Vec::new();
    for text in serde_json::from_slice::<Vec<String>>(&fs::read(texts)?)? {
        let encodings = tokenizer.encode(&*text, &options).wait()?;
        inputs.push(encodings[0].ids().iter().map(|id| id.cast_signed()).collect());
    }
    let cores = thread::available_parallelism()?.get();
    let ways = [(cores, 1), (1, cores)].map(|(workers, each)| time(&model, &inputs, workers, each));
    println!("{}", ways[0].min(ways[1]));
    Ok(())
}

fn time(model: &Model, inputs: &[Vec<i32>], workers: usize, threads_each: usize) -> u128 {
    let (began, next) = (Instant::now(), AtomicUsize::new(0));
    let work = || {
        let pool = Arc::new(ThreadPool::with_num_threads(threads_each));
        while let Some(ids) = inputs.get(next.fetch_add(1, Relaxed)) {
            let values = [ids.clone(), vec![1; ids.len()], vec![0; ids.len()]];
            let tensors = values.map(|values| NdTensor::from_data([1, ids.len()], values).into());
            let inputs = model.input_ids().iter().copied().zip(tensors).collect();
            let options = RunOptions::default().with_thread_pool(Some(pool.clone()));
            model.run(inputs, model.output_ids(), Some(options)).expect("the model runs");
        }
    };
    thread::scope(|scope| (0..workers).for_each(|_| _ = scope.spawn(work)));
    began.elapsed().as_millis()
}
