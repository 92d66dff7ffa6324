//! `taes encrypt --vault`.

use taes::Direction;
use taes_file::sealed::{Cost, Secret};
use taes_terminal::{Error, HumanBytes, Kind, Result, say};
use taes_vault::{BackedUp, Backup, Directory, Outcome, Vault};

use super::{Access, options};
use crate::commands::{folder, format};
use crate::failure::{Risk, of_vault};
use crate::formats::sealed::{Coverage, coverage};
use crate::job::{self, Folders};
use crate::ui::{Tally, VaultTally};

pub fn back_up(job: &job::Backup) -> Result {
    let Folders {
        source,
        dry_run,
        common,
        ..
    } = &job.folders;
    let (top, filter) = folder::open_source(&job.folders)?;
    let backup = Backup {
        filter,
        deletion: job.folders.deletion,
        stays_on_one_mount: job.one_file_system,
        repairs: job.repair,
        allows_unmounted: common.allows(Risk::EmptyInput),
        allows_other_source: common.allows(Risk::OtherSource),
        top,
        ..Backup::of(source).map_err(of_vault)?
    };
    let tally = || VaultTally::new(Tally::in_stages(common.report).previewing(*dry_run));
    let (done, observer) = run(&job.folders, &backup, tally)?;

    let (tally, mended) = (&observer.tally, observer.mended());
    let more = [
        ("mended", mended, "of the vault's own files found damaged"),
        (
            "kept",
            tally.count(Outcome::Kept),
            "kept though gone from the source (--delete drops them)",
        ),
        (
            "kept_excluded",
            tally.count(Outcome::KeptExcluded),
            "kept though excluded (--delete-excluded drops them)",
        ),
    ];
    let (mut summary, mut totals) = tally.sum_up("stored", &more);
    if let Some(BackedUp {
        snapshot,
        is_new,
        added,
    }) = done
    {
        summary += &match is_new {
            true => format!("; snapshot {snapshot} adds {}", HumanBytes(added)),
            false => format!("; nothing has changed since snapshot {snapshot}"),
        };
        totals["snapshot"] = snapshot.to_string().into();
        totals["new_snapshot"] = is_new.into();
        totals["added"] = added.into();
    }
    tally.finish(summary, totals)
}

/// Opens or makes the vault, and does the work. A dry run makes none. The `tally` starts once any prompt is over.
fn run(
    folders: &Folders,
    backup: &Backup,
    tally: impl Fn() -> VaultTally,
) -> Result<(Option<BackedUp>, VaultTally)> {
    let Folders {
        source,
        target: root,
        secrets,
        common,
        dry_run,
        ..
    } = folders;
    let storage = Directory::new(root);
    let work = |mut vault: Vault<'_>| {
        let tally = tally();
        let done = match dry_run {
            true => vault.preview(backup, &tally).map(|()| None),
            false => tally
                .beside_estimate(backup, || vault.back_up(backup, &tally))
                .map(Some),
        };
        done.map(|done| (done, tally)).map_err(of_vault)
    };
    if Vault::exists(&storage) {
        folder::warn_of_secret(folders);
        let access = Access::read(root, secrets, common, "Updating")?;
        let vault = access.open(*dry_run)?;
        return check_readers(&vault, &access.secret, folders).and_then(|()| work(vault));
    }
    storage.ensure_unused().map_err(of_vault)?;
    let options = options(root, common, false);
    Vault::ensure_none_is_lost(&storage, &options).map_err(of_vault)?;
    if *dry_run {
        let tally = tally();
        return Vault::preview_first(&storage, backup, &tally)
            .map(|()| (None, tally))
            .map_err(of_vault);
    }
    let request = format::request(common, Direction::Encrypt, Some(source), Some(root));
    let (secret, _) = secrets.secret(&request)?;
    let vault = Vault::create(&storage, &secret, options).map_err(of_vault)?;
    announce(folders);
    work(vault)
}

/// This shows even with `--quiet`, since a mistyped name would start a new history unnoticed.
fn announce(folders: &Folders) {
    let inside = match folder::holds_secret(folders) {
        true => {
            ". Its file lies inside the source, but a copy in the backup cannot help, since only the secret opens that"
        }
        false => "",
    };
    say(format_args!(
        "{}: made a new vault. Nothing can be restored without its secret, so keep a copy of that away from this machine{inside}",
        folders.target.display()
    ));
}

/// An update leaves the keys alone, so options that describe other keys must not pass in silence.
fn check_readers(vault: &Vault<'_>, secret: &Secret, folders: &Folders) -> Result {
    let (root, cost) = (folders.target.display(), folders.secrets.cost);
    let has_other_cost =
        cost != Default::default() && vault.header().cost() != Some(cost.over(Cost::DEFAULT)?);
    let why = match coverage(secret, vault.header(), Vault::KEY_LABEL)
        .map_err(|failure| failure.about(&root))?
    {
        _ if has_other_cost => {
            "its password hash has other settings than these; `taes rekey` changes that"
        }
        Coverage::NotAll => {
            "it is not sealed for all of these secrets and public keys; `taes rekey` changes that"
        }
        Coverage::Unproven if !folders.common.allows(Risk::UnprovenKeys) => {
            "it does not show which age keys it is for, so these may not open it. An update keeps its readers, so drop -r \
             and -R; `taes rekey` changes them"
        }
        Coverage::Unproven | Coverage::All => return Ok(()),
    };
    Err(Error::about(root, why).of_kind(Kind::WrongSecret))
}
