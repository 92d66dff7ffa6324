//! The one pipeline: read a batch, transform it, write it in order.
//!
//! Every thread does all three steps, so a batch usually stays in one core's cache from read to write. A thread that
//! finishes out of turn leaves its batch for whichever thread is writing, and takes another buffer: it sleeps only when
//! the output is the bottleneck.

mod batch;
mod buffer;
mod input;
mod queue;
mod reader;
mod threads;

use std::ops::Range;
use std::sync::Mutex;

pub use self::batch::{BATCH, Batch, Shape};
use self::buffer::Buffer;
pub use self::input::{Input, Meter};
pub use self::queue::{Fault, Output};
use self::queue::{Finished, Queue};
use self::reader::Reader;
pub use self::threads::{cores, lock, run_on_threads};

/// Work below this size is over before a new thread would have paid for itself.
pub const SMALL: usize = 1 << 20;

/// All the buffers of a pipeline together, unless a single batch is larger.
const MEMORY: usize = 24 << 20;

const BUFFERS_PER_THREAD: usize = 4;

/// Threads and buffers, kept from one file to the next.
pub struct Pipeline {
    threads: usize,
    spare: Vec<Buffer>,
}

impl Pipeline {
    /// A pipeline that uses at most `threads` threads, the caller's included.
    pub fn new(threads: usize) -> Pipeline {
        Pipeline {
            threads,
            spare: Vec::new(),
        }
    }

    /// Passes all of `input` through `transform`, which finds a batch at the start of a buffer and returns where in
    /// that buffer it left the result. The outcome is that of one thread: the first failure in input order is
    /// returned, and exactly the batches before it are written.
    pub fn run<E: From<Fault> + Send>(
        &mut self,
        input: Input,
        output: Output<'_>,
        shape: Shape,
        transform: impl Fn(&Batch, &mut [u8]) -> Result<Range<usize>, E> + Sync,
    ) -> Result<(), E> {
        self.run_to_fault(input, output, shape, |batch, buffer| {
            match transform(batch, buffer) {
                Ok(result) => (result, Ok(())),
                Err(failure) => (0..0, Err(failure)),
            }
        })
    }

    /// The same for a `transform` that can fail within a batch. What it made up to there is written too.
    pub fn run_to_fault<E: From<Fault> + Send>(
        &mut self,
        input: Input,
        output: Output<'_>,
        shape: Shape,
        transform: impl Fn(&Batch, &mut [u8]) -> (Range<usize>, Result<(), E>) + Sync,
    ) -> Result<(), E> {
        let size = shape.batch + shape.lookahead + shape.room;
        // A serial mode can still write one batch while it works on the next.
        let threads = if shape.parallel {
            self.threads
        } else {
            self.threads.min(2)
        };
        let buffers = (threads * BUFFERS_PER_THREAD).min(MEMORY / size).max(1);
        let threads = threads.min(buffers.div_ceil(2));

        self.spare.retain(|buffer| buffer.capacity() == size);
        let queue = Queue::new(output, std::mem::take(&mut self.spare), buffers, size);
        let reader = Reader::new(input, shape);
        let turn = Mutex::new(());

        let step = || -> Option<()> {
            let mut buffer = queue.take_buffer()?;
            let in_order = (!shape.parallel).then(|| lock(&turn));
            let Some((number, batch)) = reader.next(&mut buffer) else {
                queue.give_back(buffer);
                return None;
            };
            let last = batch.as_ref().is_ok_and(|batch| batch.last);
            let (made, result) = match batch {
                Ok(batch) => transform(&batch, buffer.data()),
                Err(error) => (0..0, Err(Fault::Read(error).into())),
            };
            drop(in_order);
            let more = !last && result.is_ok();
            queue.deliver(
                number,
                Finished {
                    buffer,
                    made,
                    result,
                    last,
                },
            );
            more.then_some(())
        };
        let work = || {
            let _guard = queue.stop_on_panic();
            while step().is_some() {}
        };

        if (0..SMALL / shape.batch + 1).all(|_| step().is_some()) {
            run_on_threads(threads, work);
        }
        let (outcome, spare) = queue.finish();
        self.spare = spare;
        outcome
    }
}

#[cfg(test)]
mod tests;
