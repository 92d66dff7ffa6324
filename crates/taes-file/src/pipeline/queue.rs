//! Lends out a bounded set of buffers, and writes them in order as they come back.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::ops::Range;
use std::sync::{Condvar, Mutex, PoisonError};

use super::buffer::Buffer;
use super::threads::lock;

/// Where the results go.
pub type Output<'a> = &'a mut (dyn Write + Send);

/// A failure of the input or the output, as opposed to one of the transform.
#[derive(Debug)]
pub enum Fault {
    /// The input could not be read.
    Read(io::Error),
    /// The output could not be written.
    Write(io::Error),
}

/// A transformed batch that awaits its turn.
pub(super) struct Finished<E> {
    pub buffer: Buffer,
    /// Where in the buffer the bytes to write are.
    pub made: Range<usize>,
    pub result: Result<(), E>,
    pub last: bool,
}

pub(super) struct Queue<'a, E> {
    state: Mutex<State<'a, E>>,
    freed: Condvar,
    buffers: usize,
    buffer_size: usize,
}

struct State<'a, E> {
    /// Absent while a thread is writing.
    output: Option<Output<'a>>,
    /// The number of the batch to write next.
    turn: u64,
    waiting: BTreeMap<u64, Finished<E>>,
    /// A stack, so that a thread tends to get back the buffer that is still in its cache.
    free: Vec<Buffer>,
    lent: usize,
    sleepers: usize,
    outcome: Option<Result<(), E>>,
}

impl<'a, E: From<Fault>> Queue<'a, E> {
    pub fn new(
        output: Output<'a>,
        free: Vec<Buffer>,
        buffers: usize,
        buffer_size: usize,
    ) -> Queue<'a, E> {
        let waiting = BTreeMap::new();
        let state = State {
            output: Some(output),
            turn: 0,
            waiting,
            free,
            lent: 0,
            sleepers: 0,
            outcome: None,
        };
        Queue {
            state: Mutex::new(state),
            freed: Condvar::new(),
            buffers,
            buffer_size,
        }
    }

    /// Waits for a buffer, or for the end of the work. A thread takes its buffer before its batch number, so the batch
    /// whose turn it is always has one.
    pub fn take_buffer(&self) -> Option<Buffer> {
        let mut state = lock(&self.state);
        while state.outcome.is_none() && state.lent == self.buffers {
            state.sleepers += 1;
            state = self
                .freed
                .wait(state)
                .unwrap_or_else(PoisonError::into_inner);
            state.sleepers -= 1;
        }
        if state.outcome.is_some() {
            return None;
        }
        state.lent += 1;
        let free = state.free.pop();
        drop(state);
        Some(free.unwrap_or_else(|| Buffer::new(self.buffer_size)))
    }

    /// Takes back a buffer for which there was no batch.
    pub fn give_back(&self, buffer: Buffer) {
        lock(&self.state).release(buffer);
    }

    /// Queues a batch and, unless another thread is at it, writes every batch whose turn has come.
    pub fn deliver(&self, number: u64, finished: Finished<E>) {
        let mut state = lock(&self.state);
        state.waiting.insert(number, finished);
        let Some(output) = state.output.take() else {
            return;
        };
        while let Some(Finished {
            mut buffer,
            made,
            result,
            last,
        }) = state.next_in_turn()
        {
            drop(state);
            let written = output
                .write_all(&buffer.data()[made])
                .map_err(|error| Fault::Write(error).into())
                .and(result);
            state = lock(&self.state);
            state.turn += 1;
            state.release(buffer);
            if last || written.is_err() {
                state.outcome = Some(written);
            }
            // Waking a thread holds up the writer, so wait until the sleeper has several buffers to fill.
            if state.lent <= self.buffers / 2 {
                self.wake(&state);
            }
        }
        state.output = Some(output);
        self.wake(&state);
    }

    /// A guard for each thread. A thread that panics never delivers its batch, and the others would wait for it for ever.
    pub fn stop_on_panic(&self) -> impl Drop {
        struct Guard<'q, 'a, E: From<Fault>>(&'q Queue<'a, E>);

        impl<E: From<Fault>> Drop for Guard<'_, '_, E> {
            fn drop(&mut self) {
                if std::thread::panicking() {
                    lock(&self.0.state).outcome = Some(Err(Fault::Read(io::Error::other(
                        "a thread panicked",
                    ))
                    .into()));
                    self.0.freed.notify_all();
                }
            }
        }

        Guard(self)
    }

    fn wake(&self, state: &State<'_, E>) {
        if state.sleepers > 0 {
            self.freed.notify_all();
        }
    }

    /// The outcome, and the buffers for another run. Call it once every thread has stopped.
    pub fn finish(self) -> (Result<(), E>, Vec<Buffer>) {
        let state = self
            .state
            .into_inner()
            .unwrap_or_else(PoisonError::into_inner);
        (
            state
                .outcome
                .expect("threads stop only at the last batch or a failure"),
            state.free,
        )
    }
}

impl<E> State<'_, E> {
    fn next_in_turn(&mut self) -> Option<Finished<E>> {
        if self.outcome.is_some() {
            None
        } else {
            self.waiting.remove(&self.turn)
        }
    }

    fn release(&mut self, buffer: Buffer) {
        self.free.push(buffer);
        self.lent -= 1;
    }
}
