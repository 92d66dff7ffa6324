//! From a job's secrets to an open vault, and `taes list`.

use std::path::Path;

use taes::Direction;
use taes_file::sealed::{Cost, Secret};
use taes_terminal::{Error, Kind, Result, say};

use super::format;
use crate::failure::{Failure, Risk};
use crate::formats::sealed::Coverage;
use crate::job::{Common, Folders, List};
use crate::secrets::{CostSettings, Sources};
use crate::vault::{self, Vault};
use crate::{tree, ui};

/// Reads the secrets, if they are of a kind that the vault takes, and opens it. `doing` is for a prompt: "Restoring",
/// say.
pub fn open(
    root: &Path,
    secrets: &Sources,
    common: &Common,
    doing: &str,
    to_change: bool,
) -> Result<(Vault, Secret)> {
    secrets.ensure_kind_fits(&vault::slots(root)?, root.display())?;
    let (secret, doubt) = secrets
        .secret(&common.request(Direction::Decrypt, format!("{doing} {}", root.display())))?;
    let vault = doubt.on(Vault::open(
        root,
        &secret,
        common.backend,
        tree::lock(root, to_change)?,
    ))?;
    Ok((vault, secret))
}

/// The same for a vault that must hold a tree.
pub fn open_to_read(root: &Path, secrets: &Sources, common: &Common, doing: &str) -> Result<Vault> {
    let (vault, _) = open(root, secrets, common, doing, false)?;
    vault.ensure_filled().map(|()| vault)
}

pub fn warn_of_flaws(vault: &Vault, common: &Common) {
    for flaw in &vault.flaws {
        let (path, why, good) = (flaw.path.display(), &flaw.why, flaw.good.display());
        common.report.warn(format_args!(
            "{path}: {why}, so {good} is used; the next update mends that"
        ));
    }
}

/// The vault that a backup is for. A dry run makes none.
pub fn open_or_create(folders: &Folders) -> Result<Option<Vault>> {
    let Folders {
        source,
        target: root,
        secrets,
        common,
        ..
    } = folders;
    if vault::is_unused(root)? {
        if folders.dry_run {
            return Ok(None);
        }
        let (secret, _) = secrets.secret(&format::request(
            common,
            Direction::Encrypt,
            Some(source),
            Some(root),
        ))?;
        return Vault::create(root, &secret, common.backend).map(Some);
    }
    let (vault, secret) = open(root, secrets, common, "Updating", !folders.dry_run)?;
    if vault.index.generation == 0 {
        // This shows even with `--quiet`, since the storage may have lost them.
        say(format_args!(
            "{}: it has its keys, but no index and no object, so it starts empty",
            root.display()
        ));
    }
    check_readers(&vault, &secret, secrets.cost, common).map(|()| Some(vault))
}

/// An update leaves the keys alone, so options that describe other keys must not pass in silence.
fn check_readers(vault: &Vault, secret: &Secret, cost: CostSettings, common: &Common) -> Result {
    let root = vault.root.display();
    let has_other_cost =
        cost != CostSettings::default() && vault.slots.cost() != Some(cost.over(Cost::DEFAULT)?);
    let why = match vault
        .coverage(secret)
        .map_err(|failure| failure.about(&root))?
    {
        _ if has_other_cost => {
            "its password hash has other settings than these; `taes rekey` changes that"
        }
        Coverage::NotAll => {
            "it is not sealed for all of these secrets and public keys; `taes rekey` changes that"
        }
        Coverage::Unproven if !common.allows(Risk::UnprovenKeys) => {
            "it does not show which age keys it is for, so these may not open it. An update keeps its readers, so drop -r \
             and -R; `taes rekey` changes them"
        }
        Coverage::Unproven | Coverage::All => return Ok(()),
    };
    Err(Error::about(root, why).of_kind(Kind::WrongSecret))
}

pub fn list(job: &List) -> Result {
    let root = &job.vault;
    if !vault::is_vault(root) {
        root.metadata()
            .map_err(|error| Failure::Read(error).about(root.display()))?;
        let why = "it is no vault, which `taes encrypt DIR -o VAULT --vault` makes; `ls` lists a mirrored folder";
        return Err(Error::about(root.display(), why).of_kind(Kind::WrongFormat));
    }
    let vault = open_to_read(root, &job.secrets, &job.common, "Listing")?;
    warn_of_flaws(&vault, &job.common);
    // The lock is let go first, since a pager can hold up the listing for any time.
    let index = { vault }.index;
    ui::print_listing(&index, job.common.report.json)
}
