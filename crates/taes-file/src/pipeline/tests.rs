use std::collections::HashSet;
use std::io::{self, Cursor, Read, Seek, Write};
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use super::*;

#[derive(Debug)]
enum Failure {
    Read,
    Write(io::Error),
    Invalid(&'static str),
}

impl From<Fault> for Failure {
    fn from(fault: Fault) -> Failure {
        match fault {
            Fault::Read(_) => Failure::Read,
            Fault::Write(error) => Failure::Write(error),
        }
    }
}

const STEP: usize = 16 << 10;
const PARALLEL: Shape = Shape {
    batch: STEP,
    parallel: true,
    ..Shape::SERIAL
};
const SERIAL: Shape = Shape {
    batch: STEP,
    ..Shape::SERIAL
};

/// A batch that comes after the threads have started, and a length that goes on well past it.
const LATE: usize = SMALL + 8 * STEP;
const LONG: usize = 3 * SMALL;

fn data(length: usize) -> Vec<u8> {
    (0..length).map(|index| (index % 251) as u8).collect()
}

/// The same bytes as a file and as a stream.
fn inputs(data: &[u8]) -> [Input; 2] {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(data).unwrap();
    file.rewind().unwrap();
    [
        Input::file(file).unwrap(),
        Input::stream(Cursor::new(data.to_vec())),
    ]
}

fn copy(batch: &Batch, _: &mut [u8]) -> Result<Range<usize>, Failure> {
    Ok(0..batch.length)
}

/// An output that takes `room` bytes, and then answers with `full`.
struct Limited {
    room: usize,
    full: fn() -> io::Error,
}

impl Write for Limited {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.room = self.room.checked_sub(bytes.len()).ok_or_else(self.full)?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[test]
fn batches_cover_the_input_and_a_short_ending_joins_the_last() {
    let mut pipeline = Pipeline::new(4);
    for whole in [0, STEP, LATE] {
        for length in [0, 1, 15, 16, 17, STEP - 1].map(|rest| whole + rest) {
            let data = data(length);
            for input in inputs(&data) {
                let (mut output, lasts) = (Vec::new(), AtomicUsize::new(0));
                let check = |batch: &Batch, buffer: &mut [u8]| {
                    let (before, rest) = data.split_at(batch.offset as usize);
                    assert_eq!(batch.previous.as_ref(), before.last_chunk());
                    assert_eq!(batch.last, rest.len() < STEP + 16);
                    assert_eq!(batch.length, if batch.last { rest.len() } else { STEP });
                    assert!(batch.length >= 16.min(length));
                    lasts.fetch_add(batch.last.into(), Ordering::Relaxed);
                    copy(batch, buffer)
                };
                pipeline.run(input, &mut output, PARALLEL, check).unwrap();
                assert!(output == data, "{length} bytes");
                assert_eq!(lasts.into_inner(), 1);
            }
        }
    }
}

#[test]
fn a_serial_transform_sees_the_batches_in_order() {
    for input in inputs(&data(LONG)) {
        let next = AtomicU64::new(0);
        let check = |batch: &Batch, buffer: &mut [u8]| {
            thread::yield_now();
            assert_eq!(
                next.fetch_add(batch.length as u64, Ordering::Relaxed),
                batch.offset
            );
            copy(batch, buffer)
        };
        Pipeline::new(4)
            .run(input, &mut io::sink(), SERIAL, check)
            .unwrap();
        assert_eq!(next.into_inner(), LONG as u64);
    }
}

#[test]
fn a_slow_batch_keeps_its_place_and_the_buffers_stay_few() {
    let data = data(LONG);
    for input in inputs(&data) {
        let (mut output, buffers) = (Vec::new(), Mutex::new(HashSet::new()));
        let dawdle = |batch: &Batch, buffer: &mut [u8]| {
            lock(&buffers).insert(buffer.as_ptr().addr());
            if batch.offset == LATE as u64 {
                thread::sleep(Duration::from_millis(50));
            }
            copy(batch, buffer)
        };
        Pipeline::new(4)
            .run(input, &mut output, PARALLEL, dawdle)
            .unwrap();
        assert!(output == data);
        assert!(lock(&buffers).len() <= 4 * BUFFERS_PER_THREAD);
    }
}

#[test]
fn the_first_failure_in_the_input_wins_though_a_later_one_comes_sooner() {
    let data = data(LONG);
    for input in inputs(&data) {
        let mut output = Vec::new();
        let fail = |batch: &Batch, buffer: &mut [u8]| match batch.offset as usize {
            ..LATE => copy(batch, buffer),
            LATE => {
                thread::sleep(Duration::from_millis(50));
                Err(Failure::Invalid("first"))
            }
            _ => Err(Failure::Invalid("later")),
        };
        let outcome = Pipeline::new(4).run(input, &mut output, PARALLEL, fail);
        assert!(matches!(outcome, Err(Failure::Invalid("first"))));
        assert!(output == data[..LATE]);
    }
}

#[test]
fn a_failed_write_stops_an_endless_input() {
    let mut output = Limited {
        room: LATE,
        full: || io::ErrorKind::StorageFull.into(),
    };
    let outcome = Pipeline::new(4).run(Input::stream(io::repeat(0)), &mut output, PARALLEL, copy);
    assert!(
        matches!(outcome, Err(Failure::Write(error)) if error.kind() == io::ErrorKind::StorageFull)
    );
}

#[test]
fn a_failed_read_is_not_taken_for_the_end() {
    struct Broken;
    impl Read for Broken {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            Err(io::ErrorKind::ConnectionReset.into())
        }
    }
    let (input, mut output) = (Cursor::new(data(LATE + 99)).chain(Broken), Vec::new());
    let outcome = Pipeline::new(4).run(Input::stream(input), &mut output, PARALLEL, copy);
    assert!(matches!(outcome, Err(Failure::Read)));
    assert!(output == data(LATE));
}

/// Runs an endless input, and requires a panic to come out instead of a hang.
fn must_panic(
    mut output: impl Write + Send + 'static,
    shape: Shape,
    transform: fn(&Batch, &mut [u8]) -> Result<Range<usize>, Failure>,
) {
    let (alive, ended) = mpsc::channel::<()>();
    let run = thread::spawn(move || {
        let _alive = alive;
        Pipeline::new(4).run(Input::stream(io::repeat(0)), &mut output, shape, transform)
    });
    assert_eq!(
        ended.recv_timeout(Duration::from_secs(60)),
        Err(RecvTimeoutError::Disconnected)
    );
    assert!(run.join().is_err());
}

#[test]
fn a_panic_in_one_thread_wakes_the_others() {
    for shape in [PARALLEL, SERIAL] {
        must_panic(io::sink(), shape, |batch, buffer| {
            if batch.offset == LATE as u64 {
                // Long enough for the others to use up the buffers and sleep.
                thread::sleep(Duration::from_millis(50));
                panic!("in the transform");
            }
            copy(batch, buffer)
        });
        must_panic(
            Limited {
                room: LATE,
                full: || panic!("in the output"),
            },
            shape,
            copy,
        );
    }
}
