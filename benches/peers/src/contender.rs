//! One library, set up for a job, and its best time.

use std::time::Instant;

use crate::job::Job;

pub const OURS: &str = "taes";

/// Long enough that reading the clock costs 0.1%, and short enough to fall between interrupts.
const BATCH_NS: f64 = 25_000.0;

// SAFETY: these are the declarations in `c/count.c`, whose functions may be called at any time.
unsafe extern "C" {
    safe fn start_counting();
    safe fn stop_counting() -> usize;
}

/// The language that a library is called from. Ours is compared with peers in the same language.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Side {
    C,
    Rust,
}

/// Does a job a number of times, and tells whether every call succeeded.
type Run = Box<dyn FnMut(&mut Job, usize) -> bool>;

pub struct Contender {
    pub name: &'static str,
    pub side: Side,
    /// The best time for one call.
    pub ns: f64,
    /// The instructions of one call, with its caller's loop, if they were counted.
    pub instructions: Option<usize>,
    pub run: Run,
}

impl Contender {
    pub fn new(
        name: &'static str,
        side: Side,
        run: impl FnMut(&mut Job, usize) -> bool + 'static,
    ) -> Self {
        Self {
            name,
            side,
            ns: f64::INFINITY,
            instructions: None,
            run: Box::new(run),
        }
    }

    /// Counts two batches. Their difference leaves out what a batch does only once.
    pub fn count(&mut self, job: &mut Job) {
        let [two, four] = [2, 4].map(|calls| {
            start_counting();
            (self.run)(job, calls);
            stop_counting()
        });
        self.instructions = Some(four.saturating_sub(two) / 2);
    }

    pub fn time_batch(&mut self, job: &mut Job) {
        // An even number of calls leaves a GCM message as it was.
        let calls = 2 * (BATCH_NS / self.ns / 2.0).ceil().max(1.0) as usize;
        let start = Instant::now();
        let good = (self.run)(job, calls);
        self.ns = self
            .ns
            .min(start.elapsed().as_nanos() as f64 / calls as f64);
        assert!(good, "{} failed", self.name);
    }
}
