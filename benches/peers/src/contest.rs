//! One job, and the libraries that take turns at it.

use taes::Backend;
use taes::Direction::{Decrypt, Encrypt};

use crate::contender::{Contender, OURS, Side};
use crate::job::{Case, Job, Mode};

pub const LIMIT: &str = "the limit";

/// Batches in a row. The first warms the caches and the branch predictor for the others.
const TURN: usize = 3;

/// The most bytes in a job whose instructions are counted. Each instruction takes microseconds.
const COUNTED: usize = 600;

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

    /// Counts the instructions of a short job from C, with a 128-bit key and between two buffers.
    pub fn count(&mut self) {
        let (case, job) = (self.case, &mut self.job);
        if case.bits == 128 && job.total() <= COUNTED && (case.work.is_setup() || !case.in_place) {
            let all = self.contenders.iter_mut();
            all.filter(|each| each.side == Side::C && each.name != LIMIT)
                .for_each(|each| each.count(job));
        }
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
