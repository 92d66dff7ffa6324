//! The options that only vaults have: `list`, `prune`, and the choice of a snapshot.

use std::path::{Path, PathBuf};

use clap::{ArgGroup, Args, value_parser};
use jiff::Timestamp;
use jiff::civil::{Date, DateTime, Time};
use taes_terminal::Result;
use taes_vault::{At, Directory, Keep, TimeZone, Vault};

use super::common::RunArgs;
use super::secret::{IdentityArgs, SecretArgs, asking_if_none, for_sealed_files};
use super::values;
use crate::failure::Risk::{self, LostHistory, RecentData};
use crate::job::{Job, List, Prune, VaultAccess};

pub fn is_vault(path: &Path) -> bool {
    Vault::exists(&Directory::new(path))
}

#[derive(Args)]
pub struct AtArgs {
    /// The snapshot of a vault with this id, or the last one by this date, such as 2026-12-22 or "2026-12-22 18:00"
    #[arg(long, value_name = "ID|DATE", value_parser = snapshot, help_heading = "Folders")]
    pub at: Option<At>,
}

/// The first digits of an id. Fewer than five could be meant as a year.
fn id(text: &str) -> Result<String, &'static str> {
    match (5..=16).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        true => Ok(text.into()),
        false => Err(
            "an id is at least the first 5 of the hex digits that `taes list --snapshots` shows",
        ),
    }
}

/// A date stands for the end of that day, and a time for the end of that second. Without a zone they are local.
fn snapshot(text: &str) -> Result<At, &'static str> {
    let local = || {
        let day = text
            .parse::<Date>()
            .ok()
            .filter(|_| text.len() == "2026-12-22".len());
        let time = day
            .map(|day| day.to_datetime(Time::MAX))
            .or(text.parse::<DateTime>().ok())?;
        TimeZone::system().to_ambiguous_timestamp(time).later().ok()
    };
    let time = || {
        let seconds = text.parse::<Timestamp>().ok().or_else(local)?.as_second();
        Some(At::Time(taes_vault::Time {
            seconds,
            nanoseconds: taes_vault::Time::NANOSECONDS - 1,
        }))
    };
    let wrong = "give an id that `taes list --snapshots` shows, or a date such as 2026-12-22 or \"2026-12-22 18:00\"";
    id(text).ok().map(At::Id).or_else(time).ok_or(wrong)
}

#[derive(Args)]
pub struct ListArgs {
    /// The vault's folder
    vault: PathBuf,
    /// List its snapshots instead of the files in one
    #[arg(long, conflicts_with = "at")]
    snapshots: bool,
    #[command(flatten)]
    at: AtArgs,
    #[command(flatten)]
    run: RunArgs,
    #[command(flatten)]
    secrets: SecretArgs,
    #[command(flatten)]
    identities: IdentityArgs,
}

impl ListArgs {
    pub fn into_job(self) -> Result<Job> {
        let secrets = for_sealed_files(self.secrets.for_opening(self.identities)?, false)?;
        Ok(Job::List(List {
            at: (!self.snapshots).then(|| self.at.at.unwrap_or_default()),
            vault: VaultAccess {
                root: self.vault,
                secrets,
                common: self.run.common(Vec::new())?,
            },
        }))
    }
}

#[derive(Args)]
#[command(group = ArgGroup::new("rule").required(true).multiple(true))]
pub struct PruneArgs {
    /// The vault's folder
    vault: PathBuf,
    /// Keep the N newest snapshots
    #[arg(long, value_name = "N", group = "rule", value_parser = value_parser!(u32).range(1..))]
    keep_last: Option<u32>,
    /// Keep the last of each of the N latest days that have any
    #[arg(long, value_name = "N", group = "rule", value_parser = value_parser!(u32).range(1..))]
    keep_daily: Option<u32>,
    /// The same for weeks, from Monday to Sunday
    #[arg(long, value_name = "N", group = "rule", value_parser = value_parser!(u32).range(1..))]
    keep_weekly: Option<u32>,
    /// The same for months
    #[arg(long, value_name = "N", group = "rule", value_parser = value_parser!(u32).range(1..))]
    keep_monthly: Option<u32>,
    /// The same for years
    #[arg(long, value_name = "N", group = "rule", value_parser = value_parser!(u32).range(1..))]
    keep_yearly: Option<u32>,
    /// Remove this snapshot, even if a rule keeps it or it is damaged or missing; it repeats
    #[arg(long, value_name = "ID", group = "rule", value_parser = id)]
    remove: Vec<String>,
    /// List what would be kept and removed, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Do on purpose what is otherwise refused; it repeats
    #[arg(long, value_name = "WHAT", value_delimiter = ',', value_parser = values::risk(&[LostHistory, RecentData]))]
    allow: Vec<Risk>,
    #[command(flatten)]
    run: RunArgs,
    #[command(flatten)]
    secrets: SecretArgs,
}

impl PruneArgs {
    pub fn into_job(self) -> Result<Job> {
        let keep = Keep {
            last: self.keep_last.unwrap_or(0),
            daily: self.keep_daily.unwrap_or(0),
            weekly: self.keep_weekly.unwrap_or(0),
            monthly: self.keep_monthly.unwrap_or(0),
            yearly: self.keep_yearly.unwrap_or(0),
        };
        let secrets = for_sealed_files(asking_if_none(self.secrets.sources()?), false)?;
        Ok(Job::Prune(Prune {
            rules: taes_vault::Prune {
                keep,
                zone: TimeZone::system(),
                remove: self.remove,
                takes_recent: self.allow.contains(&RecentData),
            },
            dry_run: self.dry_run,
            vault: VaultAccess {
                root: self.vault,
                secrets,
                common: self.run.common(self.allow)?,
            },
        }))
    }
}
