//! `taes stat`: statistics of the cipher's output, and the structure that they miss.

mod avalanche;
mod common;
mod diffusion;
mod distance;
mod flip;
mod square;
mod structure;

use taes_terminal::Error;

/// Measure how the cipher's output changes with its tweak, or watch an attack on it
///
/// Without an experiment's name, it counts the Hamming distances between one block's outputs under
/// consecutive tweaks. It prints CSV, and its summary goes to standard error.
#[derive(clap::Args, Debug)]
#[command(
    args_conflicts_with_subcommands = true,
    subcommand_value_name = "EXPERIMENT"
)]
#[command(subcommand_help_heading = "Experiments")]
pub struct Args {
    #[command(subcommand)]
    experiment: Option<Experiment>,

    #[command(flatten)]
    distance: distance::Options,
}

#[derive(clap::Subcommand, Debug)]
enum Experiment {
    /// How often each input bit flips each output bit: the strict avalanche criterion
    Avalanche(avalanche::Options),
    /// How far a change of the tweak, key or plaintext has spread after each round
    Diffusion(diffusion::Options),
    /// The weaknesses of T-AES that statistics miss, beside XTS and HCTR2 as controls
    Structure(structure::Options),
    /// The Square attack recovers a T-AES-128 key, drawn for the purpose, from the ciphertext of zeros
    Square(square::Options),
}

/// Runs the experiment, and prints the report.
pub fn run(args: Args) -> Result<(), Error> {
    match args.experiment {
        None => distance::run(&args.distance),
        Some(Experiment::Avalanche(options)) => avalanche::run(&options),
        Some(Experiment::Diffusion(options)) => diffusion::run(&options),
        Some(Experiment::Structure(options)) => structure::run(&options),
        Some(Experiment::Square(options)) => square::run(&options),
    }
}
