//! `taes speed`: times each mode beside OpenSSL and beside the limit of the CPU's AES unit.

mod args;
mod batch;
mod case;
#[allow(unsafe_code)]
mod openssl;
mod ours;
mod picture;
mod plan;
mod ratios;
mod report;
mod results;
mod timer;
mod who;

pub use args::Args;
use plan::Plan;
use taes_terminal::{Error, note, print};

/// Measures, and prints the report.
///
/// OpenSSL can be kept from AES-NI only through the environment, which no thread may change while
/// another runs. So in a process with other threads, even the software backends are compared with
/// OpenSSL's default code.
pub fn run(args: Args) -> Result<(), Error> {
    args.plot.check()?;
    let plan = Plan::new(&args)?;
    let setting = report::setting(&plan);
    if !(args.json || args.csv) {
        print(format!("{setting}\n"))?;
    } else if !args.quiet {
        note(&setting);
    }
    let results = timer::measure(&plan, args.quiet)?;
    let printed = print(match (args.json, args.csv) {
        (true, _) => report::json(&results),
        (_, true) => report::csv(&results),
        _ => report::tables(&results),
    });
    picture::save(&args.plot, &results)?;
    printed
}

#[cfg(test)]
mod tests;
