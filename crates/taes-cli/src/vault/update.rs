//! `taes encrypt DIR -o VAULT --vault`.

use std::collections::BTreeSet;
use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use taes::Direction;
use taes_file::sealed::Secret;
use taes_terminal::{Error, Kind, Progress, Result};

use super::change::Change;
use super::check::check;
use super::copies::{INDEX, KEYS, is_vault};
use super::index::{Index, ObjectId};
use super::object::{self, Stock};
use super::open::{Lock, Vault};
use super::plan::Plan;
use super::scan::Scan;
use super::store::{Origin, Store};
use super::{NEEDS_A_SECRET, access};
use crate::args::ConvertArgs;
use crate::choice;
use crate::failure::Failure;
use crate::format::sealed::{Readers, compare_readers};
use crate::os::Identity;
use crate::secret::Given;
use crate::tree::{Filter, SYSTEM_FOLDER, Tally};

pub fn run(args: &ConvertArgs, source: &Path, root: &Path, filter: &Filter) -> Result {
    if Given::of(args).is_blind() {
        return Err(Error::usage(format_args!(
            "{NEEDS_A_SECRET}, so add --key-file or --ask-password"
        )));
    }
    let (sync, threads) = (&args.folder.sync, args.run.threads());
    let mut vault = open_or_create(args, root)?;
    let tally = &Tally::new(
        &args.run.report,
        args.folder.dry_run,
        Progress::entries(args.run.report.quiet),
    );
    let scan = Scan {
        root: source,
        filter,
        vault: Identity::at(root),
        tally,
    };
    let mut plan = Plan::new(sync, tally);
    let Some(vault) = &mut vault else {
        plan.draw_up(&scan, Index::default())
            .map_err(|failure| failure.about(source.display()))?;
        return plan.conclude();
    };

    let present = vault.tidy(tally)?;
    let mut unsound = BTreeSet::from_iter(
        vault
            .index
            .objects
            .iter()
            .zip(&present)
            .filter(|(_, there)| !**there)
            .map(|(object, _)| object.id),
    );
    plan.lost = BTreeSet::from_iter(
        vault
            .index
            .in_stored_order(|_, file| !present[file.object as usize]),
    );
    if sync.repair {
        plan.lost.clear();
        for damage in check(vault, threads, tally, |_, _| false) {
            unsound.insert(damage.object.id);
            plan.lost.extend(damage.lost);
        }
        tally.progress.restart_in_entries();
    }
    for id in &unsound {
        tally.warn(
            &vault.objects.path(id),
            "it is damaged or missing, so its files are stored anew",
        );
    }

    let index = plan.draw_up(&scan, std::mem::take(&mut vault.index));
    vault.index = index.map_err(|failure| failure.about(source.display()))?;
    if !tally.dry_run {
        vault.change(tally, |change, index| {
            plan.carry_out(source, change, index, threads)
        })?;
        // This comes second, so that on a full disk --delete can still make room.
        let damaged = &if sync.repair {
            unsound.clone()
        } else {
            BTreeSet::new()
        };
        vault.change(tally, |change, index| {
            repack(change, index, (&unsound, damaged), threads, tally)
        })?;
    }
    plan.conclude()
}

/// `None` for a dry run of a vault's making.
fn open_or_create(args: &ConvertArgs, root: &Path) -> Result<Option<Vault>> {
    let (given, backend, dry_run) = (
        Given::of(args),
        args.run.backend.get()?,
        args.folder.dry_run,
    );
    if !is_unused(root)? {
        let secret = access::secret(root, &given, &args.run, "Updating")?;
        let vault = Vault::open(root, &secret, backend, Lock::take(root, !dry_run)?)?;
        return check_readers(args, &secret, &vault).map(|()| Some(vault));
    } else if dry_run {
        return Ok(None);
    }
    let secret = given.read(backend, &choice::occasion(args, Direction::Encrypt))?;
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

/// Whether a new vault may be made here: there is nothing, or only the keys of a run that was killed as it began.
fn is_unused(root: &Path) -> Result<bool> {
    let failed = |error| Failure::Read(error).about(root.display());
    if is_vault(root) {
        let has_index = INDEX
            .paths(root)
            .iter()
            .any(|path| !fs::exists(path).is_ok_and(|exists| !exists));
        let stock =
            || Stock::of(root).map_err(|failure| failure.about(object::folder_in(root).display()));
        return Ok(!has_index && stock()?.sizes.is_empty());
    }
    let entries = match fs::read_dir(root) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(true),
        entries => entries.map_err(failed)?,
    };
    for entry in entries {
        let name = entry.map_err(failed)?.file_name();
        if name != SYSTEM_FOLDER && !name.as_encoded_bytes().starts_with(b".") {
            let why = "it holds other files and is no vault, or one whose keys and index are all lost; name a new or empty folder";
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
    if sealing.cost_option().is_some() && vault.slots.header().cost() != Some(sealing.cost()?) {
        return refuse("its password hash has other settings than these");
    }
    match compare_readers(secret, &vault.slots, KEYS.label).map_err(|failure| failure.about(&root))? {
        Readers::Other => return refuse("it is not sealed for all of these secrets and public keys"),
        Readers::Unproven => args.run.report.warn(format_args!(
            "{root}: it does not show which age keys it is for, and an update does not change them; drop -r and -R, or \
             use `taes rekey`"
        )),
        Readers::Included => {}
    }
    Ok(())
}

/// Moves the files out of the objects that are less than half in use, and out of `damaged` ones. Those that are known
/// to be `unsound` have been reported.
fn repack(
    change: &Change<'_>,
    index: &mut Index,
    (unsound, damaged): (&BTreeSet<ObjectId>, &BTreeSet<ObjectId>),
    threads: usize,
    tally: &Tally<'_>,
) -> std::result::Result<bool, Failure> {
    let in_use = index.bytes_in_use();
    let files = index.in_stored_order(|_, file| {
        let (object, in_use) = (
            index.objects[file.object as usize],
            in_use[file.object as usize],
        );
        damaged.contains(&object.id)
            || in_use < object.length.div_ceil(2) && !unsound.contains(&object.id)
    });
    let files = Vec::from_iter(
        files
            .into_iter()
            .map(|number| (number, index.file(number).size)),
    );
    if files.is_empty() {
        return Ok(false);
    }
    let store = Store {
        origin: Origin::Vault(change.objects),
        change,
        threads,
        tally,
    };
    Ok(store.run(index, &files)?.len() < files.len())
}
