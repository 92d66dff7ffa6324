//! `taes trace compare`: two calls side by side, and how their difference spreads.

mod text;

use super::options::{Call, Output, key, optional_block};
use super::picture::{Cells, States};
use taes_study::trace::{Comparison, Trace};
use taes_terminal::Error;

#[derive(clap::Args)]
#[group(skip)]
pub struct Options {
    #[command(flatten)]
    call: Call,

    #[command(flatten)]
    other: Other,

    #[command(flatten)]
    output: Output,
}

#[derive(clap::Args)]
#[group(required = true, multiple = true)]
struct Other {
    /// B's block [default: A's]
    #[arg(long, value_name = "HEX")]
    other_block: Option<String>,

    /// B's key, of the same size [default: A's]
    #[arg(long, value_name = "HEX")]
    other_key: Option<String>,

    /// B's tweak [default: A's]
    #[arg(long, value_name = "HEX")]
    other_tweak: Option<String>,
}

impl Other {
    fn trace(&self, a: &Trace) -> Result<Trace, Error> {
        let key = match &self.other_key {
            Some(text) => key("--other-key", text)?,
            None => a.key.clone(),
        };
        if key.bits() != a.key.bits() {
            return Err(Error::usage(format!(
                "--key has {} bytes and --other-key has {}, so their rounds do not pair up; give keys of one size",
                a.key.bytes.len(),
                key.bytes.len()
            )));
        }
        let input = optional_block("--other-block", &self.other_block)?.unwrap_or(a.input);
        let tweak = optional_block("--other-tweak", &self.other_tweak)?.or(a.tweak);
        Ok(Trace::new(key, tweak, a.direction, input))
    }
}

pub fn run(options: &Options) -> Result<(), Error> {
    let a = options.call.trace()?;
    let b = options.other.trace(&a)?;
    let both = Comparison { a, b };
    let picture = States {
        trace: &both.a,
        other: &both.b,
        cells: Cells::Differences,
    };
    let (text, json) = (text::report(&both), both.json());
    options.output.publish(&text, &json, &both.title(), picture)
}
