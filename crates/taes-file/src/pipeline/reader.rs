//! Cuts an input into numbered batches, for any number of threads.

use std::io;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

use zeroize::Zeroizing;

use super::batch::{Batch, Shape};
use super::buffer::{Buffer, HISTORY};
use super::input::Input;
use super::threads::lock;
use crate::read::fill;

pub(super) struct Reader {
    shape: Shape,
    source: Source,
}

enum Source {
    /// Threads read at once, each its own batch. Some may run past the last batch; the queue drops those.
    File { input: Input, next: AtomicU64 },
    /// Threads take turns. `None` once the stream has ended or failed.
    Stream(Mutex<Option<Stream>>),
}

struct Stream {
    input: Input,
    next: u64,
    /// The history and the lookahead, which the last read consumed and the next batch starts with.
    overlap: Zeroizing<Vec<u8>>,
}

impl Reader {
    pub fn new(input: Input, shape: Shape) -> Reader {
        let source = match input.remaining() {
            Some(_) => Source::File {
                input,
                next: AtomicU64::new(0),
            },
            None => Source::Stream(Mutex::new(Some(Stream {
                input,
                next: 0,
                overlap: vec![0; HISTORY].into(),
            }))),
        };
        Reader { shape, source }
    }

    /// Reads the next batch into `buffer`, and returns it with its number.
    pub fn next(&self, buffer: &mut Buffer) -> Option<(u64, io::Result<Batch>)> {
        let Shape {
            batch, lookahead, ..
        } = self.shape;
        let window = &mut buffer.history_and_data()[..HISTORY + batch + lookahead];
        let (number, filled) = match &self.source {
            Source::File { input, next } => {
                let number = next.fetch_add(1, Ordering::Relaxed);
                let filled = match number {
                    0 => input
                        .fill_at(0, &mut window[HISTORY..])
                        .map(|length| HISTORY + length),
                    _ => input.fill_at(number * batch as u64 - HISTORY as u64, window),
                };
                (number, filled)
            }
            Source::Stream(stream) => {
                let mut slot = lock(stream);
                let mut stream = slot.take()?;
                let (number, known) = (stream.next, stream.overlap.len());
                window[..known].copy_from_slice(&stream.overlap);
                let filled =
                    fill(&mut stream.input, &mut window[known..]).map(|length| known + length);
                if filled.as_ref().is_ok_and(|&filled| filled == window.len()) {
                    *slot = Some(Stream {
                        next: number + 1,
                        overlap: window[batch..].to_vec().into(),
                        ..stream
                    });
                }
                (number, filled)
            }
        };
        let described = filled.and_then(|filled| {
            // The batch before saw this much, so less means a batch past the last, or a file that has shrunk.
            if number > 0 && filled < HISTORY + lookahead {
                return Err(io::Error::other(
                    "it shrank while it was being read; try again when it is not in use",
                ));
            }
            let last = filled < window.len();
            Ok(Batch {
                offset: number * batch as u64,
                length: if last { filled - HISTORY } else { batch },
                previous: window.first_chunk().copied().filter(|_| number > 0),
                last,
            })
        });
        Some((number, described))
    }
}
