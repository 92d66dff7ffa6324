//! `taes rekey VAULT`.

use std::path::Path;

use serde_json::json;
use taes_file::atomic::is_unchanged;
use taes_file::sealed::Secret;
use taes_terminal::{Error, Kind, Progress, Result};

use super::change::{self, Change};
use super::copies::{INDEX, Seen};
use super::lock::Lock;
use super::open::{self, Vault};
use super::store::{Origin, Store};
use super::{NEEDS_A_SECRET, access};
use crate::args::ConvertArgs;
use crate::failure::Failure;
use crate::formats::Format;
use crate::formats::sealed::{Protection, Sealed};
use crate::secrets::Given;
use crate::tree::Tally;

/// `read_new` asks for the new secrets, once the old ones have proved right.
pub fn run(
    args: &ConvertArgs,
    root: &Path,
    full: bool,
    read_new: impl FnOnce(Protection) -> Result<Sealed>,
) -> Result {
    let (backend, report) = (args.run.backend.get()?, &args.run.report);
    let old = access::secret(root, &Given::of(args), &args.run, "Opening")?;
    let mut vault = Vault::open(root, &old, backend, Lock::take(root, true)?)?;
    let new = read_new(Protection::of(&vault.slots))?;
    new.prepare()
        .map_err(|failure| failure.about(root.display()))?;
    let tally = &Tally::new(report, false, Progress::entries(report.quiet));
    let by_identity = !args.identities.files.is_empty();
    if by_identity && !full {
        let why = "with an identity all is rewritten, as with --full: anyone who knows its public key could have planted the vault key";
        tally.warn(root, why);
    }
    vault.tidy(tally)?;
    let summary = if full || by_identity {
        rewrite(&mut vault, &new.secret, args, tally)?;
        "has a new vault key, and all in it is rewritten"
    } else {
        change::commit(change::prepare_keys(root, &vault.key, &new.secret)?)?;
        "is sealed for the new secrets. Its vault key is the same, so after a leak pass --full"
    };
    if new.is_blind() {
        tally.warn(
            root,
            format_args!("it can now be read, but {NEEDS_A_SECRET}"),
        );
    }
    tally.finish(
        format_args!("{} {summary}", root.display()),
        json!({ "full": full || by_identity }),
    )
}

fn rewrite(vault: &mut Vault, secret: &Secret, args: &ConvertArgs, tally: &Tally<'_>) -> Result {
    let (root, index, key) = (&vault.root, &mut vault.index, change::draw_key()?);
    let failed = |failure: Failure| failure.about(root.display());
    let objects = open::objects(root, &key, args.run.backend.get()?);
    let change = Change::new(&objects);
    let files = index.in_stored_order(|_, _| true);
    let store = Store {
        origin: Origin::Vault(&vault.objects),
        change: &change,
        threads: args.run.threads(),
        tally,
    };
    if store.move_files(index, &files).map_err(failed)? < files.len() {
        let why = "it is left as it was, since those files would be lost for good; update it with --repair first";
        return Err(Error::about(root.display(), why).of_kind(Kind::Damaged));
    }
    let unused = index.drop_unused();
    let [index, spare_index] = change.prepare(root, index).map_err(failed)?;
    let [keys, spare_keys] = change::prepare_keys(root, &key, secret)?;
    // The spares are replaced first, so a check in the index's own commit would come too late.
    let stands = |read: Seen| {
        INDEX
            .look(root)
            .is_some_and(|now| is_unchanged(&read.metadata, &now.metadata))
    };
    if !vault.index_file.take().is_none_or(stands) {
        let why =
            "it changed during the work, so it is left as it is; try again when it is not in use";
        return Err(Error::about(root.display(), why));
    }
    change.keep();
    // At every step one pair belongs together: first the old two, and then the spares.
    change::commit([spare_index, spare_keys, index, keys])?;
    change::remove(
        &vault.objects,
        unused.iter().map(|object| &object.id),
        tally,
    );
    Ok(())
}
