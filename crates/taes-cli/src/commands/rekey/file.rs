//! Rekeying one file.

use std::path::Path;
use std::sync::Arc;

use taes_file::atomic::disk;
use taes_file::pipeline::{Meter, Pipeline};
use taes_terminal::{Error, Result};
use taes_tree::Entry;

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
        let with_input = InUse {
            input: Some(&source.original),
            ..in_use
        };
        let output = Destination::open(output, Content::ciphertext(is_text), &with_input)?;
        Ok(Files {
            source,
            output,
            armored: false,
            allowed: in_use.allowed,
        })
    }

    /// The same for a file of a tree, which is replaced where it stands.
    pub fn in_place(entry: &Entry, in_use: InUse<'a>) -> Result<Files<'a>> {
        let name = entry.path().display().to_string();
        let (file, _) = entry
            .open()
            .map_err(|error| Failure::from(error).about(&name))?;
        let mut source = Source::of(file, name)?;
        let output = Destination::in_place_of(&source, &entry.folder, &entry.name, in_use)?;
        let armored = source
            .input
            .take_off_armor(true)
            .map_err(|error| Failure::reading(error).about(&source.name))?;
        Ok(Files {
            source,
            output,
            armored,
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
            input,
            original,
        } = source;
        let input = input.observed(progress);
        let has_data = new
            .reseal(old, armored, input, &mut output, pipeline)
            .and_then(|has_data| original.ensure_unchanged().map(|()| has_data))
            .map_err(|failure| failure.between(&name, &output.name))?;
        if !has_data {
            output.refuse_emptying(allowed)?;
        }
        // In a mirrored folder this is the plaintext's time.
        if output.is_in_place()
            && let Some(time) = original.stat.modified.to_system()
            && let Err(error) = output.file().set_modified(time)
            && !disk::is_refusal(&error)
        {
            return Err(Error::writing(&output.name, error));
        }
        original.close();
        output.finish()
    }
}
