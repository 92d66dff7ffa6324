//! Rekeying one file.

use std::path::Path;
use std::sync::Arc;

use taes_file::atomic::disk;

use taes_terminal::{Error, Progress, Result};

use crate::args::OutputArgs;
use crate::failure::Risk;
use crate::files::Source;
use crate::files::{Content, Destination, InUse};
use crate::formats::Format;
use crate::formats::sealed::Sealed;
use taes_file::pipeline::Input;
use taes_file::pipeline::Pipeline;

pub struct Files {
    pub source: Source,
    pub output: Destination,
    pub in_place: bool,
    /// Whether the input's armor has been taken off, and so is to be put on the output.
    pub armored: bool,
    allowed: Vec<Risk>,
}

impl Files {
    pub fn open(
        input: Option<&Path>,
        output: &OutputArgs,
        in_use: InUse<'_>,
        text: bool,
    ) -> Result<Files> {
        let source = Source::open(input, in_use.secret_files)?;
        let in_use = InUse {
            input: Some(&source.original),
            ..in_use
        };
        let content = if text {
            Content::Text
        } else {
            Content::Ciphertext
        };
        let output = Destination::open(output, content, &in_use)?;
        Ok(Files {
            in_place: output.replaced.as_ref().is_some_and(|old| old.is_input),
            armored: false,
            allowed: in_use.allowed.into(),
            source,
            output,
        })
    }
}

pub struct Rekey<'a> {
    old: &'a dyn Format,
    pub new: &'a Sealed,
}

impl<'a> Rekey<'a> {
    pub fn new(old: &'a dyn Format, new: &'a Sealed) -> Rekey<'a> {
        Rekey { old, new }
    }

    /// Whether a file is sealed for all the new secrets, and for none of the old.
    pub fn is_done(&self, input: impl Fn() -> Option<Input>) -> bool {
        let fits = |format: &dyn Format| input().and_then(|input| format.resume_from(input));
        !self.new.is_blind() && fits(self.new) == Some(true) && fits(self.old) == Some(false)
    }

    /// The output takes its name only once all of the input has been authenticated.
    pub fn run(&self, files: Files, progress: &Arc<Progress>, pipeline: &mut Pipeline) -> Result {
        let Files {
            source,
            mut output,
            in_place,
            armored,
            allowed,
        } = files;
        let input = source.input.observed(progress.clone());
        let result = self
            .new
            .reseal(self.old, armored, input, &mut output, pipeline);
        let result = result.and_then(|()| source.original.ensure_unchanged());
        result.map_err(|failure| failure.between(&source.name, &output.name))?;

        let (name, old) = (&output.name, &source.original.metadata);
        if progress.done() == 0 {
            output.refuse_emptying(&allowed)?;
        }
        if in_place {
            // In a mirrored folder this is the plaintext's time.
            match old
                .modified()
                .and_then(|time| output.file().set_modified(time))
            {
                Err(error) if !disk::is_refusal(&error) => return Err(Error::writing(name, error)),
                _ => {}
            }
        }
        output.finish()
    }
}
