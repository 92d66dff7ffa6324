//! The options of the commands that only read: `inspect` and `verify`.

use std::path::PathBuf;

use clap::Args;
use taes_terminal::{Error, Result};

use super::common::{RunArgs, refuse_if};
use super::folder::ExcludeArgs;
use super::secret::{IdentityArgs, PasswordArgs, SecretArgs, for_sealed_files};
use super::values;
use super::vault::{AtArgs, is_vault};
use crate::failure::Risk;
use crate::files::is_standard_stream;
use crate::job::{Job, ToVerify, Verify};
use crate::secrets::PasswordSource;

#[derive(Args)]
pub struct InspectArgs {
    /// A sealed or `openssl enc` file, or a vault; `-` is standard input
    file: PathBuf,
    /// Print a report for programs
    #[arg(long)]
    json: bool,
    /// Find the options of an `openssl enc` file from its password
    #[arg(long)]
    guess: bool,
    #[command(flatten)]
    password: PasswordArgs,
}

#[derive(Args)]
pub struct VerifyArgs {
    /// Sealed files, folders of them, or one vault; `-` is standard input
    #[arg(value_name = "FILE", required = true)]
    paths: Vec<PathBuf>,
    /// A Cobblestone-256 stream without our header; needs a key
    #[arg(long)]
    bare: bool,
    #[command(flatten)]
    run: RunArgs,
    #[command(flatten)]
    secrets: SecretArgs,
    #[command(flatten)]
    identities: IdentityArgs,
    /// Do on purpose what is otherwise refused
    #[arg(long, value_name = "WHAT", value_parser = values::risk(&[Risk::LostHistory]))]
    allow: Vec<Risk>,
    #[command(flatten)]
    at: AtArgs,
    /// Also name each file of a vault that differs from this folder
    #[arg(long, value_name = "DIR", help_heading = "Folders")]
    against: Option<PathBuf>,
    #[command(flatten)]
    exclude: ExcludeArgs,
}

impl InspectArgs {
    pub fn into_job(self) -> Result<Job> {
        let (file, json) = (self.file, self.json);
        match self.password.sources()?.into_iter().next() {
            _ if is_vault(&file) => Ok(Job::Inspect { file, json }),
            password if self.guess => Ok(Job::Guess {
                file,
                password: password.unwrap_or(PasswordSource::Terminal),
                json,
            }),
            Some(_) => Err(Error::usage(
                "the password would be ignored: it is only for --guess",
            )),
            None => Ok(Job::Inspect { file, json }),
        }
    }
}

impl VerifyArgs {
    pub fn into_job(self) -> Result<Job> {
        let VerifyArgs {
            mut paths,
            bare,
            against,
            exclude,
            ..
        } = self;
        let has_vault = paths.iter().any(|path| is_vault(path));
        let is_one = paths.len() == 1;
        // A name that leads nowhere is reported when it is opened.
        let all_exist = || paths.iter().all(|path| path.exists());
        refuse_if([
            (
                exclude.is_given() && against.is_none(),
                "--exclude is for the folder of --against; drop it",
            ),
            (has_vault && bare, "a vault is not --bare; drop that"),
            (
                self.at.at.is_some() && !has_vault && all_exist(),
                "--at is for a vault; drop it",
            ),
            (
                against.is_some() && !(has_vault && is_one) && all_exist(),
                "--against is for one vault. `taes encrypt DIR -o OUT --update --delete --dry-run` lists how a mirrored \
                 folder differs",
            ),
            (
                !is_one && paths.iter().any(|path| is_standard_stream(path)),
                "standard input is verified on its own",
            ),
            (!is_one && has_vault, "a vault is verified on its own"),
        ])?;
        let subject = match paths.pop_if(|path| is_one && (has_vault || !path.is_dir())) {
            Some(root) if has_vault => ToVerify::Vault {
                root,
                at: self.at.at,
                against: against.map(|folder| (folder, exclude.patterns())),
            },
            Some(file) => ToVerify::File(file),
            None => ToVerify::Several(paths),
        };
        let secrets = for_sealed_files(self.secrets.for_opening(self.identities)?, bare)?;
        Ok(Job::Verify(Verify {
            subject,
            secrets,
            common: self.run.common(self.allow)?,
        }))
    }
}
