//! `taes encrypt DIR -o VAULT --vault`.

use std::path::Path;

use taes_terminal::{Error, Progress, Result};

use super::NEEDS_A_SECRET;
use super::health::Health;
use super::index::Index;
use super::plan::Plan;
use super::scan::Scan;
use super::start::open_or_create;
use super::store::{Origin, Store};
use crate::args::ConvertArgs;
use crate::failure::Failure;
use crate::os::Identity;
use crate::secrets::Given;
use crate::tree::{Filter, Tally};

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
    let unreadable = |failure: Failure| failure.about(source.display());
    let mut plan = Plan::new(sync, tally);
    let Some(vault) = &mut vault else {
        plan.draw_up(&scan, Index::default(), &Health::default())
            .map_err(unreadable)?;
        return plan.conclude();
    };

    let health = &Health::of(vault, sync.repair.then_some(source), threads, tally)?;
    if vault.index.generation == 0 && !tally.dry_run {
        // Objects without any index would look like a vault that has lost it.
        vault.change(tally, |_, _| Ok(true))?;
    }
    let old = std::mem::take(&mut vault.index);
    vault.index = plan.draw_up(&scan, old, health).map_err(unreadable)?;
    if !tally.dry_run {
        vault.change(tally, |change, index| {
            plan.carry_out(source, change, index, threads)
        })?;
        // This comes second, so that a disk with room for no more than the index lets --delete make some.
        vault.change(tally, |change, index| {
            let (files, origin) = (health.files_to_move(index), Origin::Vault(change.objects));
            let store = Store {
                origin,
                change,
                threads,
                tally,
            };
            Ok(!files.is_empty() && store.move_files(index, &files)? > 0)
        })?;
    }
    plan.conclude()
}
