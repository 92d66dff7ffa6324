//! The options of `encrypt`, and which of its jobs a call asks for.

use std::path::PathBuf;

use clap::Args;
use taes::Direction::Encrypt;
use taes_terminal::{Error, Result};

use super::cipher::CipherArgs;
use super::folder::{FolderArgs, SyncArgs};
use super::sealing::SealingArgs;
use super::secret::SecretArgs;
use super::work::{ONE_FORMAT, WorkArgs, check_folders, refuse_folder};
use super::{values, vault};
use crate::failure::NEEDS_A_SECRET;
use crate::failure::Risk::*;
use crate::job::{Backup, Job, Mirror, Portion};
use crate::tree::path_within;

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
        if !self.identity.is_empty() {
            return Err(Error::usage(match sync.vault {
                true => format!("{NEEDS_A_SECRET}, and `taes rekey -i` gives it a new secret"),
                false => "an identity only decrypts; give its public key with -r or -R".into(),
            }));
        }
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
        if sync.vault && secrets.is_blind() {
            return Err(Error::usage(format_args!(
                "{NEEDS_A_SECRET}, so add --key-file or --ask-password"
            )));
        }

        let (format, secrets) = cipher.choose(secrets, armor)?;
        let folders = work.folders(source, target, folder, sync.deletion(), secrets)?;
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
