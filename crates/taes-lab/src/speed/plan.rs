//! From the options to the list of things to time.

use super::args::{Args, LARGEST_BUFFER};
use super::case::{Case, Task};
use super::openssl::OpenSsl;
use super::who::{Who, is_hardware, matching_code};
use clap::ValueEnum;
use taes::{Backend, Direction};
use taes_terminal::Error;
use taes_terminal::values::KEY_BITS;

/// How long to go on measuring.
#[derive(Clone, Copy)]
pub enum Effort {
    Iterations(u32),
    Seconds(u32),
    /// The published experiment's 100,000 measurements. It has no count for set-ups, which get 10,000.
    Published,
    /// Up to 0.15 seconds for each row, and about ten seconds in all.
    Brief,
}

impl Effort {
    /// The time allowed for all the rows, or `None` if the number of measurements is fixed.
    pub fn seconds(self) -> Option<f64> {
        match self {
            Effort::Seconds(all) => Some(all.into()),
            // Of its ten seconds, one is left for loading OpenSSL and sizing the batches.
            Effort::Brief => Some(9.0),
            Effort::Iterations(_) | Effort::Published => None,
        }
    }
}

pub struct Plan {
    /// The rows of the report, in order.
    pub rows: Vec<(Case, Who)>,
    pub effort: Effort,
}

impl Plan {
    pub fn new(args: &Args) -> Result<Plan, Error> {
        let chosen = backends(&args.backend)?;
        let overview = args.mode.is_empty() && args.bits.is_empty() && args.bytes.is_empty();
        let with_software = chosen.is_empty() && (args.published || overview && !args.sweep);
        let chosen = or(&chosen, &[Backend::auto()]);

        let mut ours = Vec::new();
        for case in cases(args)? {
            ours.extend(chosen.iter().map(|&backend| (case, backend)));
            if with_software && (args.published || PUBLISHED.contains(&case.task)) {
                ours.push((case, Backend::by_name("bitsliced")?));
            }
        }

        let mut libraries = Vec::new();
        for code in unique(ours.iter().map(|&(_, backend)| matching_code(backend))) {
            match OpenSsl::load(args.openssl.as_deref(), code) {
                Ok(library) => libraries.push(library),
                Err(_) if args.quiet => {}
                Err(error) => taes_terminal::say(format_args!(
                    "Going on without OpenSSL ({}): {error}. Name its libcrypto with --openssl.",
                    code.name()
                )),
            }
        }

        let mut rows = Vec::new();
        for (case, backend) in ours {
            rows.push((case, Who::Taes(backend)));
            if is_hardware(backend) && !case.task.is_setup() {
                rows.push((case, Who::Limit(backend)));
            }
            let code = matching_code(backend);
            let library = libraries.iter().find(|library| library.code() == code);
            let openssl = library.map(|&library| Who::OpenSsl(library));
            rows.extend(case.counterpart().zip(openssl));
        }

        let effort = match (args.iterations, args.seconds) {
            (Some(count), _) => Effort::Iterations(count),
            (_, Some(seconds)) => Effort::Seconds(seconds),
            _ if args.published => Effort::Published,
            _ => Effort::Brief,
        };
        Ok(Plan {
            rows: unique(rows),
            effort,
        })
    }
}

const PUBLISHED: [Task; 4] = [Task::Taes, Task::Ecb, Task::KeySetup, Task::TweakSetup];

fn cases(args: &Args) -> Result<Vec<Case>, Error> {
    let (tasks, key_sizes, sizes): (&[Task], &[usize], Vec<usize>) = if args.sweep {
        let sizes = (2..=LARGEST_BUFFER.ilog(4)).map(|power| 4usize.pow(power));
        (&[Task::Taes], &[128], sizes.collect())
    } else if args.published {
        (&PUBLISHED, &KEY_BITS, vec![4096])
    } else {
        (Task::value_variants(), &KEY_BITS, vec![4096])
    };
    let mut tasks = or(&args.mode, tasks);
    // JSON and CSV include the set-ups only if `--mode` names them.
    if args.mode.is_empty() && (args.json || args.csv) {
        tasks.retain(|task| !task.is_setup());
    }

    let mut cases = Vec::new();
    for task in tasks {
        let directions = match task {
            Task::Cmac | Task::KeySetup | Task::TweakSetup => &[Direction::Encrypt][..],
            _ => &[Direction::Encrypt, Direction::Decrypt],
        };
        let mut wanted = Vec::new();
        for bits in or(&args.bits, key_sizes) {
            let sizes = match task {
                Task::KeySetup => vec![bits / 8],
                Task::TweakSetup => vec![16],
                _ => or(&args.bytes, &sizes),
            };
            for bytes in sizes {
                wanted.extend(directions.iter().map(|&direction| Case {
                    task,
                    bits,
                    direction,
                    bytes,
                }));
            }
        }
        // A mode that was asked for by name must not vanish from the report.
        let flaws: Option<Vec<_>> = wanted.iter().map(|case| case.flaw()).collect();
        if let Some(flaws) = flaws.filter(|_| !args.mode.is_empty()) {
            return Err(Error::usage(flaws[0]));
        }
        cases.extend(wanted.into_iter().filter(|case| case.flaw().is_none()));
    }
    Ok(cases)
}

fn backends(names: &[String]) -> Result<Vec<Backend>, Error> {
    let mut backends = Vec::new();
    for name in names {
        match name.as_str() {
            "" => {}
            "all" => backends.extend(Backend::available()),
            name => backends.push(taes_terminal::values::backend(name)?),
        }
    }
    Ok(backends)
}

fn or<T: Clone>(chosen: &[T], default: &[T]) -> Vec<T> {
    if chosen.is_empty() { default } else { chosen }.to_vec()
}

/// Each item once, in order of first appearance.
pub fn unique<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut seen = Vec::new();
    for item in items {
        if !seen.contains(&item) {
            seen.push(item);
        }
    }
    seen
}
