//! The options of `encrypt` and `decrypt`, and which of their four jobs a call asks for.

use std::path::{Path, PathBuf};

use clap::Args;
use taes::Direction::{Decrypt, Encrypt};
use taes_terminal::{Error, Result};
use taes_tree::{Deletion, Replace};

use super::cipher::CipherArgs;
use super::common::{OutputArgs, RunArgs, first_that_applies, refuse_if};
use super::folder::{FolderArgs, SyncArgs};
use super::sealing::SealingArgs;
use super::secret::{IdentityArgs, SecretArgs};
use super::values;
use super::vault::{self, AtArgs};
use crate::failure::NEEDS_A_SECRET;
use crate::failure::Risk::{self, *};
use crate::files::{is_folder, named};
use crate::formats::part::Part;
use crate::job::{
    Backup, Convert, Folders, FormatChoice, Job, Mirror, Portion, Restore, VaultAccess, WriteOut,
};
use crate::secrets::Sources;
use crate::tree::path_within;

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

#[derive(Args)]
#[command(mut_arg("allow", |arg| arg.value_parser(values::risk(&[EmptyInput, HardLinks, OddPassword, UnprovenKeys, OtherSource, LostHistory]))))]
pub struct EncryptArgs {
    #[command(flatten)]
    work: WorkArgs,
    #[command(flatten)]
    secrets: SecretArgs,
    #[command(flatten)]
    cipher: CipherArgs,
    #[command(flatten)]
    sealing: SealingArgs,
    #[command(flatten)]
    sync: SyncArgs,
    #[command(flatten)]
    folder: FolderArgs,
    /// Only so that the refusal can say why.
    #[arg(short = 'i', long, hide = true)]
    identity: Vec<PathBuf>,
}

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

const ONE_FORMAT: &str = "a vault has one format, so drop --mode, --bare, --base64 or --armor";

impl EncryptArgs {
    pub fn into_job(self) -> Result<Job> {
        let EncryptArgs {
            work,
            cipher,
            sealing,
            sync,
            folder,
            ..
        } = self;
        let (secrets, armor) = (self.secrets.sources()?, sealing.armor);
        cipher.check(&secrets, sealing.any_given(), false)?;
        let has_identity = !self.identity.is_empty();
        refuse_if([
            (
                has_identity && sync.vault,
                &*format!("{NEEDS_A_SECRET}, and `taes rekey -i` gives it a new secret"),
            ),
            (
                has_identity,
                "an identity only decrypts; give its public key with -r or -R",
            ),
        ])?;
        let secrets = sealing.add_to(secrets)?;

        let Some(source) = work.folder(sync.any_given().or(folder.any_given()))? else {
            return work.convert(Encrypt, Portion::Whole, cipher.choose(secrets, armor)?);
        };
        let target = work.target(&source, ", or pipe a tar archive of it through taes")?;
        refuse_folder(
            &source,
            [
                (
                    sync.vault && (cipher.mode.is_some() || cipher.bare || armor),
                    ONE_FORMAT,
                ),
                (
                    sync.vault
                        && path_within(&source, &target).is_none()
                        && path_within(&target, &source).is_some(),
                    "it is inside the vault; choose another output",
                ),
                (
                    !sync.vault && vault::is_vault(&target),
                    "the output is a vault, and --vault updates that",
                ),
            ],
        )?;
        check_folders(&source, &cipher, &secrets, &folder)?;
        refuse_if([(
            sync.vault && secrets.is_blind(),
            &*format!("{NEEDS_A_SECRET}, so add --key-file or --ask-password"),
        )])?;

        let (format, secrets) = cipher.choose(secrets, armor)?;

        let folders = work.folders((source, target), folder, sync.deletion(), secrets)?;
        Ok(match sync.vault {
            true => Job::Backup(Backup {
                repair: sync.repair,
                one_file_system: sync.one_file_system,
                folders,
            }),
            false => Job::Mirror(Mirror {
                direction: Encrypt,
                format,
                folders,
            }),
        })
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
        let (secrets, portion) = (
            self.secrets.for_opening(self.identities)?,
            self.range.portion(),
        );
        cipher.check(&secrets, None, !matches!(portion, Portion::Whole))?;

        let of_vaults = first_that_applies([(!only.is_empty(), "--only"), (at.is_some(), "--at")]);
        let Some(source) = work.folder(of_vaults.or(folder.any_given()))? else {
            return work.convert(Decrypt, portion, cipher.choose(secrets, false)?);
        };
        let (is_vault, salvage) = (
            vault::is_vault(&source),
            matches!(portion, Portion::Salvage),
        );
        refuse_if([(
            salvage && !is_vault,
            "--salvage is for one sealed file or a vault; name that",
        )])?;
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
        let (at, is_one) = (
            at.unwrap_or_default(),
            only.len() == 1 && folder.any_given().is_none(),
        );
        if let Some(path) = only.pop_if(|_| is_one && named(work.output.path.as_deref()).is_none())
        {
            let (secrets, common) = (
                cipher.choose(secrets, false)?.1,
                work.run.common(work.allow)?,
            );
            let vault = VaultAccess {
                root: source,
                secrets,
                common,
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
        refuse_folder(
            &source,
            [(
                path_within(&source, &target).is_some(),
                "the output is inside the input; choose one outside it",
            )],
        )?;
        check_folders(&source, &cipher, &secrets, &folder)?;

        let (format, secrets) = cipher.choose(secrets, false)?;

        let folders = work.folders((source, target), folder, Deletion::Never, secrets)?;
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

impl WorkArgs {
    /// The input, if it is a folder. `option` is one that was given, and that only folders have.
    fn folder(&self, option: Option<&str>) -> Result<Option<PathBuf>> {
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
    fn target(&self, source: &Path, alternative: &str) -> Result<PathBuf> {
        let target = named(self.output.path.as_deref())
            .filter(|path| path.is_dir() || path.is_file() || !path.exists());
        let missing = || {
            folder_refusal(
                source,
                &format!("name a folder for the output with -o{alternative}"),
            )
        };
        target.map(Path::to_owned).ok_or_else(missing)
    }

    fn convert(
        self,
        direction: taes::Direction,
        portion: Portion,
        (format, secrets): (FormatChoice, Sources),
    ) -> Result<Job> {
        let (input, output, common) =
            (self.input, self.output.into(), self.run.common(self.allow)?);
        Ok(Job::Convert(Convert {
            direction,
            input,
            output,
            portion,
            format,
            secrets,
            common,
        }))
    }

    fn folders(
        self,
        (source, target): (PathBuf, PathBuf),
        folder: FolderArgs,
        deletion: Deletion,
        secrets: Sources,
    ) -> Result<Folders> {
        let replace = match (self.output.force, folder.update) {
            (true, _) => Replace::Always,
            (false, true) => Replace::Older,
            (false, false) => Replace::Never,
        };
        let (patterns, dry_run, common) = (
            folder.exclude.patterns(),
            folder.dry_run,
            self.run.common(self.allow)?,
        );
        Ok(Folders {
            source,
            target,
            patterns,
            replace,
            deletion,
            dry_run,
            secrets,
            common,
        })
    }
}

/// What both directions refuse.
fn check_folders(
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

fn refuse_folder<'a>(source: &Path, reasons: impl IntoIterator<Item = (bool, &'a str)>) -> Result {
    first_that_applies(reasons).map_or(Ok(()), |why| Err(folder_refusal(source, why)))
}

fn folder_refusal(source: &Path, why: &str) -> Error {
    Error::usage(format_args!("{} is a folder: {why}", source.display()))
}
