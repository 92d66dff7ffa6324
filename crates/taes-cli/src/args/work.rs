//! What `encrypt`, `decrypt` and `rekey` share: an input and an output, which may be folders.

use std::path::{Path, PathBuf};

use clap::Args;
use taes_terminal::{Error, Result};
use taes_tree::{Deletion, Replace};

use super::cipher::CipherArgs;
use super::common::{OutputArgs, RunArgs, first_that_applies};
use super::folder::FolderArgs;
use super::values;
use crate::failure::Risk;
use crate::files::{is_folder, named};
use crate::job::{Convert, Folders, FormatChoice, Job, Portion};
use crate::secrets::Sources;

pub const ONE_FORMAT: &str = "a vault has one format, so drop --mode, --bare, --base64 or --armor";

/// The two ends of the work. Each command sets its own values for `--allow`.
#[derive(Args)]
pub struct WorkArgs {
    /// A file or folder; none, or `-`, is standard input
    pub input: Option<PathBuf>,
    #[command(flatten)]
    pub output: OutputArgs,
    /// Do on purpose what is otherwise refused; it repeats
    #[arg(long, value_name = "WHAT", value_delimiter = ',', value_parser = values::risk(&[]))]
    pub allow: Vec<Risk>,
    #[command(flatten)]
    pub run: RunArgs,
}

impl WorkArgs {
    /// The input, if it is a folder. `option` is one that was given, and that only folders have.
    pub fn folder(&self, option: Option<&str>) -> Result<Option<PathBuf>> {
        match (named(self.input.as_deref()), option) {
            (Some(path), _) if is_folder(path) => Ok(Some(path.to_owned())),
            (path, Some(option)) if path.is_none_or(Path::exists) => Err(Error::usage(
                format_args!("{option} is for a folder; name one as the input, or drop it"),
            )),
            // A name that leads nowhere is reported when it is opened.
            _ => Ok(None),
        }
    }

    /// The output for the folder `source`. A refusal ends with the `alternative`.
    pub fn target(&self, source: &Path, alternative: &str) -> Result<PathBuf> {
        let target = named(self.output.path.as_deref())
            .filter(|path| path.is_dir() || path.is_file() || !path.exists());
        let why = format!("name a folder for the output with -o{alternative}");
        target
            .map(Path::to_owned)
            .ok_or_else(|| folder_refusal(source, &why))
    }

    pub fn convert(
        self,
        direction: taes::Direction,
        portion: Portion,
        (format, secrets): (FormatChoice, Sources),
    ) -> Result<Job> {
        Ok(Job::Convert(Convert {
            direction,
            input: self.input,
            output: self.output.into(),
            portion,
            format,
            secrets,
            common: self.run.common(self.allow)?,
        }))
    }

    pub fn folders(
        self,
        source: PathBuf,
        target: PathBuf,
        folder: FolderArgs,
        deletion: Deletion,
        secrets: Sources,
    ) -> Result<Folders> {
        let replace = match (self.output.force, folder.update) {
            (true, _) => Replace::Always,
            (false, true) => Replace::Older,
            (false, false) => Replace::Never,
        };
        Ok(Folders {
            source,
            target,
            patterns: folder.exclude.patterns(),
            replace,
            deletion,
            dry_run: folder.dry_run,
            secrets,
            common: self.run.common(self.allow)?,
        })
    }
}

/// Refuses the formats that suit no folder, in either direction.
pub fn check_folders(
    source: &Path,
    cipher: &CipherArgs,
    secrets: &Sources,
    folder: &FolderArgs,
) -> Result {
    refuse_folder(
        source,
        [
            (
                cipher.repeats_across_files(!secrets.keys.is_empty()),
                "these options would use one key and IV or tweak for many files. Drop --mode for sealed files, or use a \
             password and random salts with a mode of `openssl enc`",
            ),
            (
                folder.update && cipher.mode.is_some(),
                "with --mode a wrong password cannot be told from a change, which --update must. --force replaces in either case",
            ),
        ],
    )
}

pub fn refuse_folder<'a>(
    source: &Path,
    reasons: impl IntoIterator<Item = (bool, &'a str)>,
) -> Result {
    first_that_applies(reasons).map_or(Ok(()), |why| Err(folder_refusal(source, why)))
}

pub fn folder_refusal(source: &Path, why: &str) -> Error {
    Error::usage(format_args!("{} is a folder: {why}", source.display()))
}
