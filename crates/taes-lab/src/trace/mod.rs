//! `taes trace`: the reference cipher at work, step by step.

mod chain;
mod compare;
mod expansion;
mod options;
mod picture;
mod report;
mod writing;

use options::{Call, Output};
use picture::{Cells, States};
use taes_study::trace::Trace;
use taes_terminal::Error;

/// Show each round key, and the state after each step
///
/// It prints the round keys, which give away the key: use it on keys that protect nothing.
#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true, subcommand_value_name = "VIEW")]
#[command(subcommand_help_heading = "Other views")]
pub struct Args {
    #[command(subcommand)]
    view: Option<View>,

    #[command(flatten)]
    call: Option<Call>,

    #[command(flatten)]
    output: Output,
}

#[derive(clap::Subcommand)]
enum View {
    /// The key expansion word by word, as in FIPS 197's appendix A
    Expansion(expansion::Options),
    /// Two inputs, A and B, side by side, with the bits that differ after each step
    ///
    /// A is the key, block and tweak. B is the same, except for what the --other options replace.
    Compare(compare::Options),
    /// How CBC, CFB, OFB or CTR chains the blocks of a short message
    ///
    /// The message may fill 16 blocks: 256 bytes, with any padding.
    Chain(chain::Options),
}

impl std::fmt::Debug for Args {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Args").finish_non_exhaustive()
    }
}

/// Traces the block, or whatever else the view shows, and prints the report.
pub fn run(args: Args) -> Result<(), Error> {
    match (args.view, args.call) {
        (Some(View::Expansion(options)), _) => expansion::run(&options),
        (Some(View::Compare(options)), _) => compare::run(&options),
        (Some(View::Chain(options)), _) => chain::run(&options),
        (None, Some(call)) => one_block(&call, &args.output),
        (None, None) => Err(Error::usage("give --key and --block")),
    }
}

fn one_block(call: &Call, output: &Output) -> Result<(), Error> {
    let trace = call.trace()?;
    let plain = Trace::new(trace.key.clone(), None, trace.direction, trace.input);
    let picture = States {
        trace: &trace,
        other: &plain,
        cells: Cells::Values,
    };
    let (text, json) = (report::text(&trace), trace.json());
    output.publish(&text, &json, &trace.title(), picture)
}
