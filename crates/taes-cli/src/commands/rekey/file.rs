//! Rekeying one file.

use std::path::Path;
use std::sync::Arc;

use taes_file::atomic::disk;
use taes_file::pipeline::{Meter, Pipeline};
use taes_terminal::{Error, Result};

use crate::failure::{Failure, Risk};
use crate::files::{Content, Destination, InUse, Place, Source};
use crate::formats::Format;
use crate::formats::sealed::Sealed;

pub struct Files<'a> {
    pub source: Source,
    pub output: Destination,
    /// Whether the input's armor has been taken off, and so is to be put on the output.
    pub armored: bool,
    allowed: &'a [Risk],
}

impl<'a> Files<'a> {
    pub fn open(
        input: Option<&Path>,
        output: &Place,
        in_use: InUse<'a>,
        is_text: bool,
    ) -> Result<Files<'a>> {
        let source = Source::open(input, in_use.secret_files)?;
        let output = Destination::open(
            output,
            Content::ciphertext(is_text),
            &InUse {
                input: Some(&source.original),
                ..in_use
            },
        )?;
        Ok(Files {
            source,
            output,
            armored: false,
            allowed: in_use.allowed,
        })
    }

    /// The output takes its name only once all of the input has been authenticated.
    pub fn reseal(
        self,
        old: &dyn Format,
        new: &Sealed,
        progress: Arc<dyn Meter>,
        pipeline: &mut Pipeline,
    ) -> Result {
        let Files {
            source,
            mut output,
            armored,
            allowed,
        } = self;
        let Source {
            name,
            mut input,
            original,
        } = source;
        let is_empty = input
            .peek(1)
            .map_err(|error| Failure::reading(error).about(&name))?
            .is_empty();
        let result = new.reseal(
            old,
            armored,
            input.observed(progress),
            &mut output,
            pipeline,
        );
        let result = result.and_then(|()| original.ensure_unchanged());
        result.map_err(|failure| failure.between(&name, &output.name))?;
        if is_empty {
            output.refuse_emptying(allowed)?;
        }
        if output.is_in_place() {
            // In a mirrored folder this is the plaintext's time.
            match original
                .metadata
                .modified()
                .and_then(|time| output.file().set_modified(time))
            {
                Err(error) if !disk::is_refusal(&error) => {
                    return Err(Error::writing(&output.name, error));
                }
                _ => {}
            }
        }
        output.finish()
    }
}
