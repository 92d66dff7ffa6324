//! A sealed file's chunks through the pipeline.

use taes_file::pipeline::{BATCH, Input, Output, Pipeline, Shape};
use taes_file::sealed::{Chunks, Error, Sealer};

use crate::failure::Failure;

const CHUNKS_PER_BATCH: usize = BATCH / Chunks::PLAIN;

/// Opens all the chunks of a file, before the first of which `input` stands.
pub fn open_chunks(
    chunks: &Chunks,
    input: Input,
    output: Output<'_>,
    pipeline: &mut Pipeline,
) -> Result<(), Failure> {
    let open = |first, data: &_, last, result: &mut _| chunks.open(first, data, last, result);
    in_chunks(Chunks::SEALED, input, output, pipeline, open)
}

/// Seals all of `input` as the chunks of a file.
pub fn seal_chunks(
    sealer: &Sealer,
    input: Input,
    output: Output<'_>,
    pipeline: &mut Pipeline,
) -> Result<(), Failure> {
    let seal = |first, data: &_, last, result: &mut _| sealer.seal(first, data, last, result);
    in_chunks(Chunks::PLAIN, input, output, pipeline, seal)
}

/// Passes `input` through `convert` in batches of whole chunks of `chunk_size` bytes.
fn in_chunks(
    chunk_size: usize,
    input: Input,
    output: Output<'_>,
    pipeline: &mut Pipeline,
    convert: impl Fn(u64, &[u8], bool, &mut [u8]) -> Result<usize, Error> + Sync,
) -> Result<(), Failure> {
    // The input lies at the start of a buffer, and the result is made after it.
    let size = CHUNKS_PER_BATCH * chunk_size;
    let shape = Shape {
        batch: size,
        lookahead: 0,
        room: CHUNKS_PER_BATCH * Chunks::SEALED,
        parallel: true,
    };
    pipeline.run_to_fault(input, output, shape, |batch, buffer| {
        let (data, result) = buffer.split_at_mut(size);
        let first = batch.offset / chunk_size as u64;
        let mut made = 0;
        // One at a time, so that a fault costs none of those before it. Only the short chunk, perhaps empty, ends a file.
        let whole = data[..batch.length].chunks_exact(chunk_size);
        let ending = batch.last.then_some(whole.remainder());
        let outcome = (first..)
            .zip(whole.chain(ending))
            .try_for_each(|(number, chunk)| {
                made += convert(number, chunk, chunk.len() < chunk_size, &mut result[made..])?;
                Ok(())
            });
        (size..size + made, outcome)
    })
}
