//! `taes trace`: one block's way through the reference cipher, step by step.

mod picture;
mod report;
mod steps;

use crate::Error;
use crate::plot::PlotOptions;
use steps::Trace;
use taes::Direction;
use taes_reference::{Block, Cipher};
use taes_terminal::{print, values::hex_option};

/// Show each round key, and the state after each step
///
/// It prints the round keys, which give away the key: use it on keys that protect nothing.
#[derive(clap::Args)]
pub struct Args {
    /// The key: 16, 24 or 32 bytes
    #[arg(long, value_name = "HEX")]
    key: String,

    /// The block: 16 bytes
    #[arg(long, value_name = "HEX")]
    block: String,

    /// The T-AES tweak: 16 bytes [default: none, which is plain AES]
    #[arg(long, value_name = "HEX")]
    tweak: Option<String>,

    /// Run the inverse cipher
    #[arg(long)]
    decrypt: bool,

    /// Print JSON, with each state as hex in FIPS 197's byte order
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    plot: PlotOptions,
}

impl std::fmt::Debug for Args {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Args").finish_non_exhaustive()
    }
}

/// Traces the block, and prints the report.
pub fn run(args: Args) -> Result<(), Error> {
    let key = hex_option("--key", args.key.as_ref())?;
    let cipher = Cipher::new(&key)
        .ok_or_else(|| Error::usage(format!("--key has {} bytes; give 16, 24 or 32", key.len())))?;
    let input = block("--block", &args.block)?;
    let tweak = args
        .tweak
        .map(|tweak| block("--tweak", &tweak))
        .transpose()?;
    let direction = if args.decrypt {
        Direction::Decrypt
    } else {
        Direction::Encrypt
    };

    let plot = args.plot.file()?;
    let trace = Trace::new(&cipher, tweak, direction, input);
    let printed = print(if args.json {
        report::json(&trace)
    } else {
        report::text(&trace)
    });
    let Some(file) = plot else { return printed };
    let plain = Trace::new(&cipher, None, direction, input);
    file.save(
        &trace.title(),
        &[picture::States {
            trace: &trace,
            plain: &plain,
        }],
    )?;
    printed
}

fn block(option: &str, text: &str) -> Result<Block, Error> {
    let bytes = hex_option(option, text.as_ref())?;
    let wrong = |_| Error::usage(format!("{option} has {} bytes; give 16", bytes.len()));
    bytes[..].try_into().map_err(wrong)
}
