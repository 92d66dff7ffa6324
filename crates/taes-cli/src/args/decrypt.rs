//! The options of `decrypt`, and which of its jobs a call asks for.

use std::path::{Path, PathBuf};

use clap::Args;
use taes::Direction::Decrypt;
use taes_terminal::{Error, Result};
use taes_tree::Deletion;

use super::cipher::CipherArgs;
use super::common::first_that_applies;
use super::folder::FolderArgs;
use super::secret::{IdentityArgs, SecretArgs, for_sealed_files};
use super::values;
use super::vault::{self, AtArgs};
use super::work::{ONE_FORMAT, WorkArgs, check_folders, folder_refusal, refuse_folder};
use crate::failure::Risk::*;
use crate::files::named;
use crate::formats::part::Part;
use crate::job::{Job, Mirror, Portion, Restore, VaultAccess, WriteOut};
use crate::tree::path_within;

#[derive(Args)]
#[command(mut_arg("allow", |arg| arg.value_parser(values::risk(&[EmptyInput, OddPassword, OddInput]))))]
pub struct DecryptArgs {
    #[command(flatten)]
    work: WorkArgs,
    #[command(flatten)]
    secrets: SecretArgs,
    #[command(flatten)]
    cipher: CipherArgs,
    #[command(flatten)]
    identities: IdentityArgs,
    #[command(flatten)]
    range: RangeArgs,
    /// Restore only this path of a vault; it repeats. With `-o -`, one file goes to standard output
    #[arg(long, value_name = "PATH", help_heading = "Folders")]
    only: Vec<PathBuf>,
    #[command(flatten)]
    at: AtArgs,
    #[command(flatten)]
    folder: FolderArgs,
}

#[derive(Args)]
#[command(next_help_heading = "Part of a file")]
struct RangeArgs {
    /// Start at this byte of the plaintext
    #[arg(long, value_name = "N", value_parser = values::size)]
    offset: Option<u64>,
    /// Stop after this many bytes
    #[arg(long, value_name = "N", value_parser = values::size)]
    length: Option<u64>,
    /// Keep every sound chunk of a damaged sealed file or vault, with zeros for the lost ones
    #[arg(long, conflicts_with_all = ["offset", "length", "mode"])]
    salvage: bool,
}

impl RangeArgs {
    fn portion(&self) -> Portion {
        match (self.offset, self.length) {
            (None, None) if self.salvage => Portion::Salvage,
            (None, None) => Portion::Whole,
            (offset, length) => Portion::Range(Part {
                offset: offset.unwrap_or(0),
                length: length.unwrap_or(u64::MAX),
            }),
        }
    }
}

impl DecryptArgs {
    /// The file that the call takes for a sealed one.
    pub fn sealed_input(&self) -> Option<PathBuf> {
        named(self.work.input.as_deref())
            .filter(|_| self.cipher.mode.is_none())
            .map(Path::to_owned)
    }

    pub fn into_job(self) -> Result<Job> {
        let DecryptArgs {
            work,
            cipher,
            mut only,
            at: AtArgs { at },
            folder,
            ..
        } = self;
        let secrets = self.secrets.for_opening(self.identities)?;
        let portion = self.range.portion();
        cipher.check(&secrets, None, !matches!(portion, Portion::Whole))?;

        let of_vaults = first_that_applies([(!only.is_empty(), "--only"), (at.is_some(), "--at")]);
        let Some(source) = work.folder(of_vaults.or(folder.any_given()))? else {
            return work.convert(Decrypt, portion, cipher.choose(secrets, false)?);
        };
        let is_vault = vault::is_vault(&source);
        let salvage = matches!(portion, Portion::Salvage);
        if salvage && !is_vault {
            return Err(Error::usage(
                "--salvage is for one sealed file or a vault; name that",
            ));
        }
        refuse_folder(
            &source,
            [
                (
                    matches!(portion, Portion::Range(_)),
                    "--offset and --length are for one file",
                ),
                (
                    is_vault && (cipher.mode.is_some() || cipher.bare),
                    ONE_FORMAT,
                ),
                (
                    !is_vault && !only.is_empty(),
                    "--only is for a vault; name the file or folder within it as the input",
                ),
                (
                    !is_vault && at.is_some(),
                    "--at is for a vault; a mirrored folder has no history",
                ),
            ],
        )?;
        let at = at.unwrap_or_default();
        let is_one_to_stdout = only.len() == 1
            && folder.any_given().is_none()
            && named(work.output.path.as_deref()).is_none();
        if is_one_to_stdout {
            let path = only.remove(0);
            let vault = VaultAccess {
                root: source,
                secrets: for_sealed_files(secrets, false)?,
                common: work.run.common(work.allow)?,
            };
            return Ok(Job::WriteOut(WriteOut {
                path,
                at,
                salvage,
                output: work.output.into(),
                vault,
            }));
        }
        let target = work.target(
            &source,
            ". To check it and write nothing, use `taes verify`",
        )?;
        if path_within(&source, &target).is_some() {
            let why = "the output is inside the input; choose one outside it";
            return Err(folder_refusal(&source, why));
        }
        check_folders(&source, &cipher, &secrets, &folder)?;

        let (format, secrets) = cipher.choose(secrets, false)?;
        let folders = work.folders(source, target, folder, Deletion::Never, secrets)?;
        Ok(match is_vault {
            true => Job::Restore(Restore {
                only,
                at,
                salvage,
                folders,
            }),
            false => Job::Mirror(Mirror {
                direction: Decrypt,
                format,
                folders,
            }),
        })
    }
}
