//! A format that refuses what is plainly something else, and whose failures name the options that could help.

use taes::Direction;
use taes_file::pipeline::{Input, Output, Pipeline};
use taes_file::sealed::{Armored, MAGIC};
use taes_file::signature;
use taes_terminal::Kind;

use super::foreign;
use super::look::{Look, look_of};
use crate::failure::{Failure, Risk, Suspect};
use crate::files::HEAD;
use crate::formats::Format;
use crate::formats::base64::UNMARKED;
use crate::formats::openssl;

/// What can be guessed about the inputs of one format. `head` is the start of an input.
pub trait Diagnosis: Format {
    /// Why `input` is probably no ciphertext of this format. Most modes would turn it into garbage without complaint.
    fn objection(&self, head: &[u8], _input: &mut Input) -> Option<String> {
        objection_to(head)
    }

    /// The failure with its likely cause, where that can be found.
    fn explain(&self, failure: Failure, _head: &[u8]) -> Failure {
        failure
    }
}

pub struct Diagnosed<F> {
    pub format: F,
    pub allows_odd_input: bool,
}

impl<F: Diagnosis> Format for Diagnosed<F> {
    fn run(
        &self,
        direction: Direction,
        mut input: Input,
        output: Output<'_>,
        pipeline: &mut Pipeline,
    ) -> Result<(), Failure> {
        if direction == Direction::Encrypt {
            return self
                .format
                .run(direction, input, output, pipeline)
                .map_err(with_hint);
        }
        let head = head_of(&mut input).map_err(|error| with_hint(Failure::reading(error)))?;
        if !self.allows_odd_input
            && let Some(why) = self.format.objection(&head, &mut input)
        {
            let message = format!(
                "{why}. To decrypt it as it is all the same, pass {}",
                Risk::OddInput
            );
            return Err(Failure::Explained(Kind::WrongFormat, message));
        }
        let result = self.format.run(direction, input, output, pipeline);
        result.map_err(|failure| with_hint(self.format.explain(failure, &head)))
    }
}

/// The start of `input`, and more of it if that shows armor after other text.
fn head_of(input: &mut Input) -> std::io::Result<Vec<u8>> {
    let head = input.peek(HEAD)?;
    if head.starts_with(MAGIC) || head.starts_with(openssl::MAGIC) {
        return Ok(head);
    }
    let more = match look_of(&head) {
        Look::Text | Look::Utf16 => input.peek(Armored::HEAD)?,
        _ => Vec::new(),
    };
    Ok(if Armored::is(&more) { more } else { head })
}

/// Why a file that starts with `head` is no bare ciphertext.
pub fn objection_to(head: &[u8]) -> Option<String> {
    if let Some(found) = signature::recognise(head) {
        return Some(format!("it starts like {}", foreign::describe(&found)));
    }
    let objection = match look_of(head) {
        Look::Base64 => "it looks like base64 text, which needs --base64",
        Look::Hex => "it looks like hex text; decode it first with `xxd -r -p`",
        Look::Text => "it is plain text, so it may not be encrypted at all",
        Look::Utf16 => return Some(format!("it looks like text; {UNMARKED}")),
        Look::Binary => return None,
    };
    Some(objection.into())
}

fn with_hint(failure: Failure) -> Failure {
    let Failure::Setting(suspect, kind, cause) = failure else {
        return failure;
    };
    let hint = match suspect {
        Suspect::Base64 => ". If it is binary, drop --base64",
        Suspect::Gcm => ". Check the IV, --aad, --tag-len and --iv-len",
        Suspect::NoSalt => "; drop --no-salt",
        Suspect::GivenSalt => "; drop --salt",
        Suspect::Header => {
            ". If it was made with -S or -nosalt, pass --salt HEX or --no-salt; if with a key, --key and --iv"
        }
        Suspect::Mode => ": it is cut short, or in another --mode",
        Suspect::NoPadding => ". Drop --no-padding",
        Suspect::SectorSize => ". Check --sector-size, or lengthen the input",
    };
    Failure::Explained(kind, cause + hint)
}
