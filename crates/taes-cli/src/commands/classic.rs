//! The work of the classic programs.

use taes::{Aes, Backend, Direction};
use taes_file::classic::hash_password;
use taes_file::pipeline::{Pipeline, cores};
use taes_terminal::Error;

use crate::files::{Content, Destination, InUse, Place, Source};
use crate::formats::Format;
use crate::formats::raw::Raw;
use crate::job::Classic;

/// The software backend that is safe against timing attacks.
const SOFTWARE: &str = "bitsliced";

fn backend(hardware: bool) -> Result<Backend, Error> {
    match Backend::auto() {
        _ if !hardware => Ok(Backend::by_name(SOFTWARE)?),
        best if best.name() != SOFTWARE => Ok(best),
        _ => Err(Error::failed(
            "this CPU has no AES instructions; `encrypt` and `decrypt` without `ni` give the same bytes",
        )),
    }
}

pub fn run(job: Classic, direction: Direction) -> Result<(), Error> {
    let hash = hash_password(&job.password);
    let key = Aes::with_backend(&hash[..job.key_length], backend(job.needs_hardware)?)?;
    let cipher = Raw::new(key, job.setting);
    let source = Source::open(None, &[])?;
    let in_use = InUse {
        input: Some(&source.original),
        ..InUse::default()
    };
    // The published programs write to a terminal too, and their wrong calls are only those of the arguments.
    let mut output =
        Destination::open(&Place::default(), Content::Text, &in_use).map_err(Error::failed)?;
    cipher
        .run(
            direction,
            source.input,
            &mut output,
            &mut Pipeline::new(cores()),
        )
        .map_err(|failure| failure.between(&source.name, &output.name))?;
    output.finish()
}
