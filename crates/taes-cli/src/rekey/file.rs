//! Rekeying one file.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Once};

use taes_file::atomic::disk;
use taes_file::sealed::Slots;
use taes_terminal::{Error, Progress, Result};

use crate::args::OutputArgs;
use crate::destination::{Content, Destination, InUse};
use crate::format::Format;
use crate::format::sealed::Sealed;
use crate::input::Input;
use crate::os;
use crate::pipeline::Pipeline;
use crate::source::Source;

pub struct Files {
    pub source: Source,
    pub output: Destination,
    pub in_place: bool,
    /// Whether the input's armor has been taken off, and so is to be put on the output.
    pub armored: bool,
}

impl Files {
    pub fn open(
        input: Option<&Path>,
        output: &OutputArgs,
        secret_files: &[PathBuf],
        authenticated: bool,
        text: bool,
    ) -> Result<Files> {
        let source = Source::open(input, secret_files)?;
        let in_use = InUse {
            input: Some(&source.original),
            input_is_replaceable: authenticated,
            secret_files,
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
            source,
            output,
        })
    }
}

pub struct Rekey<'a> {
    old: &'a dyn Format,
    pub new: &'a Sealed,
    /// In a folder, they are told of one file.
    losses_told: Once,
}

impl<'a> Rekey<'a> {
    pub fn new(old: &'a dyn Format, new: &'a Sealed) -> Rekey<'a> {
        Rekey {
            old,
            new,
            losses_told: Once::new(),
        }
    }

    /// Whether a file is sealed for all the new secrets, and for none of the old.
    pub fn is_done(&self, input: impl Fn() -> Option<Input>) -> bool {
        let fits = |format: &dyn Format| input().and_then(|input| format.resume_from(input));
        !self.new.is_blind() && fits(self.new) == Some(true) && fits(self.old) == Some(false)
    }

    /// The output takes its name only once all of the input has been authenticated. Returns warnings.
    pub fn run(
        &self,
        files: Files,
        progress: &Arc<Progress>,
        pipeline: &mut Pipeline,
    ) -> Result<Vec<String>> {
        let Files {
            mut source,
            mut output,
            in_place,
            armored,
        } = files;
        let slots = Slots::read(&mut source.input.peeking());
        let losses = slots.map(|old| self.new.losses(&old)).unwrap_or_default();
        let input = source.input.observed(progress);
        let result = self
            .new
            .reseal(self.old, armored, input, &mut output, pipeline);
        let result = result.and_then(|()| source.original.ensure_unchanged());
        result.map_err(|failure| failure.between(&source.name, &output.name))?;

        let (name, old) = (&output.name, &source.original.metadata);
        let mut warnings = Vec::new();
        if !losses.is_empty() {
            self.losses_told
                .call_once(|| warnings.extend(losses.iter().map(|loss| format!("{name} {loss}"))));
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
            if os::links(old) > 1 {
                warnings.push(format!(
                    "{name} had another hard link, which the old secret still opens"
                ));
            }
        }
        if output
            .replaced
            .as_ref()
            .is_some_and(|old| old.loses_attributes)
        {
            warnings.push(format!(
                "{name} could not be given the owner, group or permissions that it had; check them"
            ));
        }
        output.finish().map(|()| warnings)
    }
}
