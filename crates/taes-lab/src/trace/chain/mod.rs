//! `taes trace chain`: a short message through CBC, CFB, OFB or CTR, block by block.

mod links;
mod text;

use super::options::{TextOutput, block, direction, key};
use links::{Chain, Link, Mode};
use serde_json::{Value, json};
use std::ffi::OsString;
use taes::Direction;
use taes::mode::{pad, unpad};
use taes_study::notation::{self, hex};
use taes_terminal::values::hex_option;
use taes_terminal::{Error, counted};

/// Sixteen blocks, padding included, so that whatever can be encrypted can be decrypted.
const LONGEST: usize = 256;

#[derive(clap::Args)]
#[group(skip)]
pub struct Options {
    /// The mode; cfb has 128-bit segments, and ctr a 128-bit big-endian counter
    #[arg(long, value_name = "M")]
    mode: Mode,

    /// The key: 16, 24 or 32 bytes
    #[arg(long, value_name = "HEX")]
    key: String,

    /// The IV or first counter: 16 bytes
    #[arg(long, value_name = "HEX")]
    iv: String,

    #[command(flatten)]
    message: Message,

    /// Decrypt the ciphertext that --hex gives
    #[arg(long)]
    decrypt: bool,

    /// No PKCS#7 padding in cbc, which then takes only whole blocks
    #[arg(long)]
    no_padding: bool,

    #[command(flatten)]
    output: TextOutput,
}

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
struct Message {
    /// The message as text: up to 256 bytes, with any padding
    #[arg(long, allow_hyphen_values = true)]
    text: Option<OsString>,

    /// The message as hex, likewise
    #[arg(long)]
    hex: Option<OsString>,
}

pub fn run(options: &Options) -> Result<(), Error> {
    let key = key("--key", &options.key)?;
    let iv = block("--iv", &options.iv)?;
    let direction = direction(options.decrypt);
    let mut chain = Chain::new(options.mode, key, iv, direction, &options.blocks()?);
    if options.is_padded() {
        let last = chain.plaintext().last_chunk().map(unpad);
        let kept = last.and_then(Result::ok).ok_or_else(|| {
            Error::failed(
                "the last block does not decrypt to PKCS#7 padding: the key, IV or ciphertext is wrong, \
                 or it was not padded. Pass --no-padding to see the blocks as they are",
            )
        })?;
        chain.padding = 16 - kept;
    }
    let is_text = options.message.text.is_some() || direction == Direction::Decrypt;
    options
        .output
        .publish(&text::report(&chain, is_text), &json(&chain))
}

impl Options {
    fn is_padded(&self) -> bool {
        self.mode == Mode::Cbc && !self.no_padding
    }

    /// What enters the mode: the message, and the padding of a plaintext.
    fn blocks(&self) -> Result<Vec<u8>, Error> {
        let refuse = |why: &str| Err(Error::usage(why));
        if self.no_padding && self.mode != Mode::Cbc {
            return refuse("--no-padding would be ignored: only --mode cbc pads. Drop it");
        }
        let (option, mut data) = match (&self.message.text, &self.message.hex) {
            (_, Some(hex)) => ("--hex", hex_option("--hex", hex)?.to_vec()),
            (Some(text), _) if !self.decrypt => ("--text", text.as_encoded_bytes().to_vec()),
            _ => return refuse("a ciphertext is not text; give it to --decrypt with --hex"),
        };
        let mut size = format!("{option} has {}", counted(data.len(), "byte"));
        if self.is_padded() && !self.decrypt {
            let last = pad(&data);
            data.truncate(data.len() / 16 * 16);
            data.extend(last);
            size += &format!(", and {} with its padding", data.len());
        }
        match data.len() {
            0 => refuse(&format!("{option} is empty; give a message")),
            length if length > LONGEST => refuse(&format!(
                "{size}; a trace shows at most {LONGEST}. Shorten it, or use `taes {}`",
                notation::direction(direction(self.decrypt))
            )),
            length if self.mode == Mode::Cbc && !length.is_multiple_of(16) => {
                let remedy = match self.decrypt {
                    true => "give all of the ciphertext",
                    false => "drop --no-padding",
                };
                refuse(&format!("{size}, and CBC takes blocks of 16; {remedy}"))
            }
            _ => Ok(data),
        }
    }
}

fn json(chain: &Chain) -> Value {
    let link = |(number, link): (usize, &Link)| {
        json!({
            "block": number,
            "plaintext": hex(&link.plaintext),
            "input_block": hex(link.input),
            "output_block": hex(link.output),
            "ciphertext": hex(&link.ciphertext),
        })
    };
    let message = chain.message();
    json!({
        "bits": chain.key.bits(),
        "mode": chain.mode.name().to_lowercase(),
        "direction": notation::direction(chain.direction),
        "iv": hex(chain.iv),
        "plaintext": hex(&message),
        "text": str::from_utf8(&message).ok(),
        "padding": chain.padding,
        "ciphertext": hex(chain.ciphertext()),
        "blocks": (1..).zip(&chain.links).map(link).collect::<Value>(),
    })
}
