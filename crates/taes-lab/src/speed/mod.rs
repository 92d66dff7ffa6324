//! `taes speed`: times each mode beside OpenSSL and beside the limit of the CPU's AES unit.
//!
//! Every batch has a fresh key, expanded outside the timing. T-AES, XTS and HCTR2 calls have a fresh tweak,
//! GCM and CMAC calls are whole messages, and the other modes continue one stream. T-AES is set against
//! OpenSSL's XTS, which is spared the setting of a sector number. The limit is the fastest of loops over 8,
//! 12 and 14 independent registers, of the backend's width.
//!
//! On x86-64, `bitsliced` is set against OpenSSL without AES-NI, and `table` and `compact` against OpenSSL's
//! table code, which has compact tables for ECB and large ones for CBC. To select such code, a temporary copy
//! of libcrypto is loaded with `OPENSSL_ia32cap` set. If the user has set that, it holds for every row.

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
