//! The options that the views share. The comments on them are the help text.

use crate::plot::{Panel, PlotOptions};
use serde_json::Value;
use taes::Direction;
use taes_reference::Block;
use taes_study::trace::{Key, Trace};
use taes_terminal::{Error, counted, escape_json, print, values::hex_option};

// One call of the block cipher.
#[derive(clap::Args)]
pub struct Call {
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
}

impl Call {
    pub fn trace(&self) -> Result<Trace, Error> {
        let (key, input) = (key("--key", &self.key)?, block("--block", &self.block)?);
        let tweak = optional_block("--tweak", &self.tweak)?;
        Ok(Trace::new(key, tweak, direction(self.decrypt), input))
    }
}

pub fn key(option: &str, text: &str) -> Result<Key, Error> {
    let bytes = hex_option(option, text.as_ref())?;
    Key::new(&bytes).ok_or_else(|| {
        let length = counted(bytes.len(), "byte");
        Error::usage(format!("{option} has {length}; give 16, 24 or 32"))
    })
}

pub fn block(option: &str, text: &str) -> Result<Block, Error> {
    let bytes = hex_option(option, text.as_ref())?;
    let length = counted(bytes.len(), "byte");
    let wrong = |_| Error::usage(format!("{option} has {length}; give 16"));
    bytes[..].try_into().map_err(wrong)
}

pub fn optional_block(option: &str, text: &Option<String>) -> Result<Option<Block>, Error> {
    text.as_ref().map(|text| block(option, text)).transpose()
}

pub fn direction(decrypt: bool) -> Direction {
    if decrypt {
        Direction::Decrypt
    } else {
        Direction::Encrypt
    }
}

// For the views that have a picture.
#[derive(clap::Args)]
pub struct Output {
    /// Print JSON, with each state as hex in FIPS 197's byte order
    ///
    /// A trace has `bits`, `direction`, `tweak` (or null), `input`, `output`; `round_keys`, from the whitening key on, with the tweak added; and `rounds`, in running order. Each round has `round`, `round_key`, `tweak_enters` and `steps`: a `step`, such as inv_sub_bytes, and its `state`. A comparison has the traces `a` and `b`, and their `difference`, as `xor`, `bits` and `bytes` at each step.
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    plot: PlotOptions,
}

impl Output {
    /// Prints the report and saves the picture, the latter even if printing fails.
    pub fn publish(
        &self,
        text: &str,
        json: &Value,
        title: &str,
        picture: impl Panel,
    ) -> Result<(), Error> {
        self.plot.check()?;
        let printed = print_report(self.json, text, json);
        self.plot.save(title, &[picture])?;
        printed
    }
}

// For the views that have no picture.
#[derive(clap::Args)]
pub struct TextOutput {
    /// Print JSON, with each value as hex
    ///
    /// An expansion has `words`, with the standard's columns, and `round_keys`, with the tweak added. A chain has `plaintext`, `ciphertext`, `padding`, and `blocks`, with each one's `input_block` and `output_block`.
    #[arg(long)]
    json: bool,

    #[arg(long, hide = true, value_name = "FILE", value_parser = no_picture)]
    plot: Option<String>,
}

impl TextOutput {
    pub fn publish(&self, text: &str, json: &Value) -> Result<(), Error> {
        print_report(self.json, text, json)
    }
}

fn no_picture(_: &str) -> Result<String, &'static str> {
    Err("this view has no picture; drop --plot. `taes trace` and `taes trace compare` draw one")
}

fn print_report(as_json: bool, text: &str, json: &Value) -> Result<(), Error> {
    if !as_json {
        return print(text);
    }
    let escaped = |line| escape_json(line) + "\n";
    print(String::from_iter(format!("{json:#}").lines().map(escaped)))
}
