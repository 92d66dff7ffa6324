//! Opening the vault that an update is for, or making it.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use taes::Direction;
use taes_file::sealed::{Cost, Secret};
use taes_terminal::{Error, Kind, Result, say};

use super::access;
use super::copies::{KEYS, is_vault};
use super::lock::Lock;
use super::open::Vault;
use crate::args::ConvertArgs;
use crate::commands::format;
use crate::failure::Failure;
use crate::failure::Risk;
use crate::formats::sealed::{Coverage, coverage};
use crate::secrets::Given;
use crate::tree::SYSTEM_FOLDER;

/// `None` for a dry run of a vault's making.
pub fn open_or_create(args: &ConvertArgs, root: &Path) -> Result<Option<Vault>> {
    let (given, backend, dry_run) = (
        Given::of(args),
        args.run.backend.get()?,
        args.folder.dry_run,
    );
    if !is_unused(root)? {
        let secret = access::secret(root, &given, &args.run, "Updating")?;
        let vault = Vault::open(root, &secret, backend, Lock::take(root, !dry_run)?)?;
        if vault.index.generation == 0 {
            // Not a mere warning: the storage may have lost them.
            say(format_args!(
                "{}: it has its keys, but no index and no object, so it starts empty",
                root.display()
            ));
        }
        return check_readers(args, &secret, &vault).map(|()| Some(vault));
    } else if dry_run {
        return Ok(None);
    }
    let secret = given.read(backend, &format::occasion(args, Direction::Encrypt))?;
    match fs::create_dir(root) {
        Err(error) if error.kind() != ErrorKind::AlreadyExists => {
            return Err(Error::writing(root.display(), error));
        }
        _ => {}
    }
    let lock = Lock::take(root, true)?;
    match is_unused(root)? {
        true => Vault::create(root, &secret, backend, lock).map(Some),
        false => Err(Error::about(
            root.display(),
            "another run has just made a vault here; try again",
        )),
    }
}

/// Whether a new vault may be made here. Fails if there is something other than a vault.
fn is_unused(root: &Path) -> Result<bool> {
    let failed = |error| Failure::Read(error).about(root.display());
    if is_vault(root) {
        return Ok(false);
    }
    let entries = match fs::read_dir(root) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(true),
        entries => entries.map_err(failed)?,
    };
    for entry in entries {
        let name = entry.map_err(failed)?.file_name();
        if name != SYSTEM_FOLDER && !name.as_encoded_bytes().starts_with(b".") {
            let why = "it holds other files and is no vault, or one whose keys and index are all lost; \
                       name a new or empty folder";
            return Err(Error::about(root.display(), why).of_kind(Kind::Exists));
        }
    }
    Ok(true)
}

/// An update leaves the keys alone, so options that describe other keys must not pass in silence.
fn check_readers(args: &ConvertArgs, secret: &Secret, vault: &Vault) -> Result {
    let (root, sealing) = (vault.root.display(), &args.sealing);
    let refuse = |what| {
        Err(
            Error::about(&root, format_args!("{what}; `taes rekey` changes that"))
                .of_kind(Kind::WrongSecret),
        )
    };
    if sealing.cost_option().is_some()
        && vault.slots.header().cost() != Some(sealing.cost(Cost::DEFAULT)?)
    {
        return refuse("its password hash has other settings than these");
    }
    match coverage(secret, &vault.slots, KEYS.label).map_err(|failure| failure.about(&root))? {
        Coverage::NotAll => {
            return refuse("it is not sealed for all of these secrets and public keys");
        }
        Coverage::Unproven if !args.allow.contains(&Risk::UnprovenKeys) => {
            let why = "it does not show which age keys it is for, so these may not open it. An update keeps its readers, so drop \
                       -r and -R; `taes rekey` changes them";
            return Err(Error::about(&root, why).of_kind(Kind::WrongSecret));
        }
        Coverage::Unproven | Coverage::All => {}
    }
    Ok(())
}
