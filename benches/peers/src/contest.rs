//! One job, and the libraries that take turns at it.

use std::time::Instant;

use taes::Backend;
use taes::Direction::{Decrypt, Encrypt};

use crate::job::{Case, Job, Mode};

pub const OURS: &str = "taes";
pub const LIMIT: &str = "the limit";

/// Long enough that reading the clock costs 0.1%, and short enough to fall between interrupts.
const BATCH_NS: f64 = 25_000.0;
/// Batches in a row. The first warms the caches and the branch predictor for the others.
const TURN: usize = 3;

/// The language that a library is called from. Each of our two interfaces meets its own kind.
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
    run: Run,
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
            run: Box::new(run),
        }
    }

    fn time_batch(&mut self, job: &mut Job) {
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

/// A bare loop of the AES instructions that the job needs, with no pause between messages.
fn limit(case: Case, backend: Backend, chains: usize) -> Contender {
    let direction = if case.work.decrypt { Decrypt } else { Encrypt };
    let block_rounds = case.size.div_ceil(16) * (case.bits / 32 + 6);
    Contender::new(LIMIT, Side::C, move |_, calls| {
        taes::limit::run(backend, direction, chains, (calls * block_rounds) as u64).is_some()
    })
}

pub struct Contest {
    pub case: Case,
    pub job: Job,
    pub contenders: Vec<Contender>,
}

impl Contest {
    /// Fails unless all contenders give the same bytes.
    pub fn new(case: Case, mut job: Job, backend: Backend) -> Result<Self, String> {
        let mut contenders: Vec<_> = crate::c::contenders(&job, backend).collect();
        contenders.extend(crate::rust::contenders(&job, backend));

        let mut first = None;
        for contender in &mut contenders {
            let good = (contender.run)(&mut job, 1);
            let result = (job.output().to_vec(), job.tags[0]);
            if !good || *first.get_or_insert_with(|| result.clone()) != result {
                let (name, side, work) = (contender.name, contender.side, case.work.name());
                let Case { size, bits, .. } = case;
                return Err(format!(
                    "{name} in {side:?} fails or differs: {work}, {size} bytes, {bits} bits"
                ));
            }
            job.reset();
        }
        if case.work.mode == Mode::Taes {
            contenders.extend([8, 12, 14].map(|chains| limit(case, backend, chains)));
        }
        Ok(Self {
            case,
            job,
            contenders,
        })
    }

    /// Gives each contender a turn, in a random order.
    pub fn round(&mut self) {
        let mut order: Vec<_> = self.contenders.iter_mut().collect();
        fastrand::shuffle(&mut order);
        for contender in order {
            (0..TURN).for_each(|_| contender.time_batch(&mut self.job));
        }
    }

    /// Our contender on this side, and the fastest of the others.
    pub fn duel(&self, side: Side) -> Option<[&Contender; 2]> {
        let all = || self.contenders.iter().filter(|each| each.side == side);
        let peers = all().filter(|each| each.name != OURS);
        let fastest = peers.min_by(|a, b| a.ns.total_cmp(&b.ns))?;
        Some([all().find(|each| each.name == OURS)?, fastest])
    }
}
