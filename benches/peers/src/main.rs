//! Times taes beside the fastest AES libraries. docs/performance.md gives the method.
//!
//! Every message has its IV set, and we take it in one call, such as `taes_mode_encrypt_message`. GCM
//! decrypts with `taes_gcm_open`. CBC, and CFB on many messages, take the whole blocks of each size.
//! The Rust peers work only in place. Instructions are counted by single-stepping, and include the 10
//! to 20 of the caller's loop.

mod c;
mod chart;
mod contender;
mod contest;
mod job;
mod report;
mod rust;

use std::error::Error;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use clap::{Parser, ValueEnum, value_parser};
use taes::Backend;

use crate::contest::Contest;
use crate::job::{Case, Job, Mode, Work};

const SIZES: &str = "16,48,64,100,208,256,577,592,1504,4096,8192,16384,65537,1048576";

/// ipsec-mb keeps the length of each of many messages in 16 bits.
const LONGEST_OF_MANY: u32 = 65_520;

/// Time taes beside the fastest AES libraries
#[derive(Parser)]
struct Args {
    /// The work to time [default: all]
    #[arg(long, value_delimiter = ',')]
    mode: Vec<Mode>,
    /// Message sizes. CBC takes the whole blocks of each
    #[arg(long, value_delimiter = ',', default_value = SIZES, value_parser = value_parser!(u32).range(16..=1 << 24))]
    bytes: Vec<u32>,
    /// Bytes of associated data for GCM
    #[arg(long, default_value = "13", value_parser = value_parser!(u8).range(..=64))]
    aad: u8,
    /// How many bytes into a page the buffers start
    #[arg(long, default_value = "0")]
    offset: u16,
    /// Our backend. A narrower one than the CPU's best is compared only with peers that can be limited to its width
    #[arg(long, default_value = "auto", value_parser = hardware)]
    backend: Backend,
    /// How long to measure. With 0, only check that all libraries give the same bytes
    #[arg(long, default_value = "90")]
    seconds: u64,
    /// Write every library's best time for every job to this file
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// Draw a chart into this SVG file
    #[arg(long, value_name = "FILE")]
    chart: Option<PathBuf>,
}

fn hardware(name: &str) -> Result<Backend, String> {
    let backend = Backend::by_name(name).map_err(|error| error.to_string())?;
    let limit = taes::limit::run(backend, taes::Direction::Encrypt, 8, 1);
    limit
        .map(|_| backend)
        .ok_or("the peers use AES instructions; choose a backend that does".into())
}

fn cases(args: &Args) -> Vec<Case> {
    let modes = Mode::value_variants().iter().copied();
    let modes = modes.filter(|mode| args.mode.is_empty() || args.mode.contains(mode));
    let mut cases = Vec::new();
    for work in modes.flat_map(Work::of) {
        let (sizes, places): (&[u32], &[bool]) = match work.is_setup() {
            true => (&[0], &[true]),
            false if work.mode == Mode::ManyCmac => (&args.bytes, &[false]),
            false => (&args.bytes, &[true, false]),
        };
        let fits = |size: &&u32| work.mode.messages() == 1 || **size <= LONGEST_OF_MANY;
        for bits in [128, 256] {
            for &in_place in places {
                cases.extend(sizes.iter().filter(fits).map(|&size| Case {
                    work,
                    bits,
                    size: size as usize,
                    in_place,
                }));
            }
        }
    }
    cases
}

fn cpu() -> Option<String> {
    let cpu = raw_cpuid::CpuId::new();
    let (brand, kind) = (cpu.get_processor_brand_string()?, cpu.get_feature_info()?);
    let (brand, family, model) = (brand.as_str().trim(), kind.family_id(), kind.model_id());
    Some(format!("{brand} (family {family}, model {model})"))
}

fn run(args: &Args) -> Result<(), Box<dyn Error>> {
    let mut contests = Vec::new();
    for case in cases(args) {
        let job = Job::new(case, args.aad.into(), args.offset.into());
        contests.push(Contest::new(case, job, args.backend)?);
    }
    let libraries = |contest: &Contest| {
        let names = contest.contenders.iter().map(|each| each.name);
        report::distinct(names.filter(|name| *name != contest::LIMIT))
    };
    let compared = contests.iter().filter(|each| !each.case.work.is_setup());
    let compared = Vec::from_iter(compared.map(libraries).filter(|names| names.len() > 1));
    let (jobs, names) = (
        compared.len(),
        report::distinct(compared.into_iter().flatten()),
    );
    println!("The same bytes in {jobs} jobs from: {}.", names.join(", "));
    if args.seconds == 0 {
        return Ok(());
    }

    let start = Instant::now();
    while start.elapsed().as_secs() < args.seconds {
        contests.iter_mut().for_each(Contest::round);
    }
    contests.iter_mut().for_each(Contest::count);
    let cpu = cpu().unwrap_or("an unknown CPU".into());
    println!("Backend {:?} on {cpu}.\n", args.backend);
    println!(
        "Our speed as a multiple of the fastest peer's: the worst of 128 and 256 bits, in place and, from C, apart.\n"
    );
    println!("{}", report::ratios(&contests));
    if contests.iter().any(|each| each.case.work.is_setup()) {
        println!("Setting a key of 128 / 256 bits.\n");
        println!("{}", report::setups(&contests));
    }
    println!("Instructions for a call from C with a 128-bit key: ours / the fewest of any peer.\n");
    print!("{}", report::instructions(&contests));
    if let Some(path) = &args.csv {
        std::fs::write(path, report::csv(&contests))?;
    }
    if let Some(path) = &args.chart {
        chart::draw(path, &contests, &cpu)?;
    }
    Ok(())
}

fn main() -> ExitCode {
    let outcome = run(&Args::parse());
    if let Err(error) = &outcome {
        eprintln!("taes-peers: {error}");
    }
    ExitCode::from(u8::from(outcome.is_err()))
}
