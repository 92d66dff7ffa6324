//! Sizes the batches, and lets the contenders take turns.

use super::batch::Batch;
use super::case::Case;
use super::ours;
use super::plan::{Effort, Plan, unique};
use super::results::{Results, Row, Times};
use super::who::Who;
use std::time::Instant;
use taes::{Backend, Direction};
use taes_terminal::{Error, Progress};

/// Long enough that reading the clock costs 0.2%, and short enough to fall between interrupts.
const BATCH_NS: f64 = 16_000.0;
/// Shorter, so that the published experiment's five million batches take about a minute.
const PUBLISHED_BATCH_NS: f64 = 8_000.0;
/// Batches in a row. The first warms the caches and wakes the vector unit for the others.
const TURN: u64 = 8;
/// The measurements that a row gets even if there is no time for them.
const FEWEST: u64 = 3;
/// The limit is timed with this many independent blocks in flight, and the fastest counts.
const CHAINS: [usize; 3] = [8, 12, 14];
/// The limit is timed in units of this many block-rounds, and scaled to each buffer.
const LIMIT_UNIT: u64 = 2560;

#[derive(Clone, Copy, PartialEq)]
enum Job {
    Work(Case, Who),
    Limit(Backend, Direction, usize),
}

impl Job {
    /// The jobs that give a row's time: the fastest of them, multiplied by the factor.
    fn behind(case: Case, who: Who) -> (Vec<Job>, f64) {
        let Who::Limit(backend) = who else {
            return (vec![Job::Work(case, who)], 1.0);
        };
        let jobs = CHAINS.map(|chains| Job::Limit(backend, case.cipher_direction(), chains));
        (jobs.into(), case.block_rounds() as f64 / LIMIT_UNIT as f64)
    }

    /// Nanoseconds for one call, from a batch of them.
    fn time(self, batch: &mut Batch, calls: usize) -> Result<f64, Error> {
        match self {
            Job::Work(case, who) => {
                batch.prepare(case, calls)?;
                Ok(time_batch(case, who, batch)? / calls as f64)
            }
            Job::Limit(backend, direction, chains) => {
                let start = Instant::now();
                let done = taes::limit::run(backend, direction, chains, LIMIT_UNIT * calls as u64);
                let time = start.elapsed().as_nanos() as f64;
                Ok(time * LIMIT_UNIT as f64 / done.expect("only hardware has a limit") as f64)
            }
        }
    }
}

fn time_batch(case: Case, who: Who, batch: &mut Batch) -> Result<f64, Error> {
    match who {
        Who::OpenSsl(library) => library.time(case, batch),
        Who::Taes(backend) | Who::Limit(backend) => Ok(ours::time(backend, case, batch)?),
    }
}

struct Contender {
    job: Job,
    calls: usize,
    measurements: u64,
    times: Times,
}

impl Contender {
    fn new(job: Job, effort: Effort, jobs: usize, batch: &mut Batch) -> Result<Self, Error> {
        let batch_ns = match effort {
            Effort::Published => PUBLISHED_BATCH_NS,
            _ => BATCH_NS,
        };
        let (calls, batch_seconds) = calibrate(job, batch_ns, batch)?;
        let within = |seconds: f64| ((seconds / batch_seconds) as u64).max(FEWEST);
        let share = effort.seconds().unwrap_or_default() / jobs as f64;
        let is_setup = matches!(job, Job::Work(case, _) if case.task.is_setup());
        let measurements = match effort {
            Effort::Iterations(count) => count.into(),
            Effort::Seconds(_) => within(share),
            Effort::Published if is_setup => 10_000,
            Effort::Published => 100_000,
            Effort::Brief => within(share.min(0.15)),
        };
        Ok(Contender {
            job,
            calls,
            measurements,
            times: Times::default(),
        })
    }

    fn measure_up_to(&mut self, due: u64, batch: &mut Batch) -> Result<(), Error> {
        while self.times.count < due.min(self.measurements) {
            self.times.add(self.job.time(batch, self.calls)?);
        }
        Ok(())
    }
}

/// The calls that fill a batch, and the seconds that it takes with its preparation.
fn calibrate(job: Job, batch_ns: f64, batch: &mut Batch) -> Result<(usize, f64), Error> {
    let (mut calls, mut call_ns, mut call_seconds) = (1, f64::INFINITY, f64::INFINITY);
    for _ in 0..8 {
        let start = Instant::now();
        call_ns = call_ns.min(job.time(batch, calls)?).max(1.0);
        call_seconds = call_seconds.min(start.elapsed().as_secs_f64() / calls as f64);
        calls = (batch_ns / call_ns).ceil() as usize;
        if call_ns > 1e7 {
            break;
        }
    }
    Ok((calls, call_seconds * calls as f64))
}

pub fn measure(plan: &Plan, quiet: bool) -> Result<Results, Error> {
    for &(case, who) in &plan.rows {
        if matches!(who, Who::OpenSsl(_)) {
            check_agreement(case, who)?;
        }
    }
    let mut batch = Batch::new(fastrand::u64(..));
    let behind = |&(case, who): &(Case, Who)| Job::behind(case, who).0;
    let jobs = unique(plan.rows.iter().flat_map(behind));
    let enter = |&job| Contender::new(job, plan.effort, jobs.len(), &mut batch);
    let mut contenders = jobs.iter().map(enter).collect::<Result<Vec<_>, _>>()?;
    // The counts were planned from the best times, so a busy machine needs a deadline too.
    let (start, allowed) = (Instant::now(), plan.effort.seconds());
    let is_late = || allowed.is_some_and(|seconds| start.elapsed().as_secs_f64() > seconds);
    take_turns(&mut contenders, &mut batch, is_late, quiet)?;

    let row = |&(case, who): &(Case, Who)| {
        let (jobs, factor) = Job::behind(case, who);
        let entrants = contenders.iter().filter(|each| jobs.contains(&each.job));
        let fastest = entrants.min_by(|a, b| a.times.min.total_cmp(&b.times.min))?;
        let times = fastest.times.scaled(factor);
        Some(Row { case, who, times })
    };
    let rows = plan.rows.iter().filter_map(row).collect();
    Ok(Results { rows })
}

/// Spreads each contender's measurements over the whole run, so that other load, a change of clock
/// speed or an early end affects them all alike.
fn take_turns(
    contenders: &mut [Contender],
    batch: &mut Batch,
    is_late: impl Fn() -> bool,
    quiet: bool,
) -> Result<(), Error> {
    let most = contenders.iter().map(|each| each.measurements).max();
    let turns = most.unwrap_or(0).div_ceil(TURN);
    let progress = Progress::steps("Timing", turns, quiet);
    for turn in (1..=turns).take_while(|_| !is_late()) {
        for contender in &mut *contenders {
            let due = u128::from(contender.measurements) * u128::from(turn) / u128::from(turns);
            contender.measure_up_to((due as u64).next_multiple_of(TURN), batch)?;
        }
        progress.advance(1);
    }
    contenders
        .iter_mut()
        .try_for_each(|contender| contender.measure_up_to(FEWEST, batch))
}

/// A time means nothing unless both sides do the same work, so they must give the same bytes.
fn check_agreement(case: Case, who: Who) -> Result<(), Error> {
    let case = Case {
        bytes: case.bytes.min(4096),
        ..case
    };
    let output = |who| -> Result<_, Error> {
        let mut batch = Batch::new(0);
        batch.prepare(case, 1)?;
        time_batch(case, who, &mut batch)?;
        let (data, tag) = batch.output();
        Ok((data.to_vec(), tag))
    };
    if output(who)? == output(Who::Taes(Backend::auto()))? {
        return Ok(());
    }
    Err(Error::failed(format!(
        "OpenSSL and taes disagree on {} with {} bits; try another --openssl, and report this",
        case.task.name(),
        case.bits
    )))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::speed::case::Task;
    use std::cell::Cell;

    #[test]
    fn a_late_run_ends_with_the_same_share_of_each_row_and_at_least_three() {
        let case = Case {
            task: Task::Ecb,
            bits: 128,
            direction: Direction::Encrypt,
            bytes: 16,
        };
        for (turns_in_time, counts) in [(0, [3, 3, 3]), (10, [80, 40, 3]), (100, [800, 400, 5])] {
            let mut contenders = [800, 400, 5].map(|measurements| Contender {
                job: Job::Work(case, Who::Taes(Backend::auto())),
                calls: 1,
                measurements,
                times: Times::default(),
            });
            let turns = Cell::new(0);
            let is_late = || turns.replace(turns.get() + 1) >= turns_in_time;
            take_turns(&mut contenders, &mut Batch::new(0), is_late, true).unwrap();
            assert_eq!(contenders.map(|contender| contender.times.count), counts);
        }
    }
}
