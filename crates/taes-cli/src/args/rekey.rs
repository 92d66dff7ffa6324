//! The options of `rekey`.

use std::path::Path;

use clap::Args;
use taes_terminal::Result;

use super::cipher::CipherArgs;
use super::common::refuse_if;
use super::sealing::SealingArgs;
use super::secret::{IdentityArgs, NewSecretArgs, SecretArgs};
use super::values;
use super::vault;
use super::work::WorkArgs;
use crate::failure::Risk::*;
use crate::files::{Place, named};
use crate::job::{Job, Rekey, ToRekey};

#[derive(Args)]
#[command(mut_arg("allow", |arg| arg.value_parser(values::risk(&[EmptyInput, HardLinks, OddPassword, OddInput, LostHistory]))))]
pub struct RekeyArgs {
    #[command(flatten)]
    work: WorkArgs,
    #[command(flatten)]
    secrets: SecretArgs,
    #[command(flatten)]
    cipher: CipherArgs,
    #[command(flatten)]
    identities: IdentityArgs,
    #[command(flatten)]
    new: NewSecretArgs,
    #[command(flatten)]
    sealing: SealingArgs,
    /// Also rewrite all that a vault holds under its new key, as a leak calls for
    #[arg(long, help_heading = "New secret")]
    full: bool,
    /// Go ahead although fewer secrets and public keys will open it than do now
    #[arg(long, help_heading = "New secret")]
    drop_readers: bool,
}

impl RekeyArgs {
    pub fn into_job(self) -> Result<Job> {
        let RekeyArgs {
            work, cipher, full, ..
        } = self;
        let old = self.secrets.for_opening(self.identities)?;
        let armor = self.sealing.armor;
        cipher.check(&old, None, false)?;

        let path = named(work.input.as_deref());
        let in_place = work.output.path.is_none();
        let is_folder = path.is_some_and(Path::is_dir);
        let is_vault = path.is_some_and(vault::is_vault);
        let is_stream = !path.is_some_and(|path| is_folder || path.is_file() || !path.exists());
        refuse_if([
            (
                in_place && is_stream,
                "name the file or folder to rekey in place, or an output with -o",
            ),
            (
                is_folder && (!in_place || cipher.mode.is_some()),
                "a folder of sealed files is rekeyed in place, without -o or --mode; to keep the old one, copy it first",
            ),
            (
                is_vault && (cipher.bare || armor),
                "a vault has one format, so drop --bare or --armor",
            ),
            (
                full && !is_vault && path.is_none_or(Path::exists),
                "--full is for a vault; anything else is always rewritten whole, so drop it",
            ),
            (
                in_place && cipher.mode.is_some(),
                "with --mode a wrong password may give garbage and no error, so the old file is kept: name a new one with -o",
            ),
        ])?;

        let subject = match work.input {
            Some(root) if is_vault => ToRekey::Vault { root, full },
            Some(root) if is_folder => ToRekey::Folder(root),
            Some(file) if in_place => ToRekey::File {
                input: Some(file.clone()),
                output: Place {
                    path: Some(file),
                    may_replace: true,
                },
            },
            input => ToRekey::File {
                input,
                output: work.output.into(),
            },
        };
        let new = self.sealing.add_to(self.new.sources())?;
        let (old_format, old) = cipher.choose(old, false)?;
        let common = work.run.common(work.allow)?;
        Ok(Job::Rekey(Rekey {
            subject,
            old_format,
            old,
            new,
            armor,
            may_drop_readers: self.drop_readers,
            common,
        }))
    }
}
