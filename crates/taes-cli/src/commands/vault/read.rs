//! `taes decrypt`, `list` and `verify` on a vault.

use std::path::{Path, PathBuf};

use serde_json::json;
use taes_terminal::{Error, Kind, Result, counted, print, print_json};
use taes_tree::{Owners, Policy};
use taes_vault::{At, Cause, Observer, Restore, Snapshot, Target, Verified, Verify, View};

use super::Access;
use crate::commands::folder;
use crate::failure::{WAYS_ROUND_A_LOSS, is_loss, of_vault};
use crate::files::{Content, Destination, InUse};
use crate::job::{self, Folders, VaultAccess};
use crate::tree::{self, Observer as _, Patterns};
use crate::ui::{self, Tally, VaultTally, files_and_links};

/// Opens the vault for `work`, which only reads it.
fn with_view(job: &VaultAccess, doing: &str, work: impl FnOnce(&View<'_>) -> Result) -> Result {
    let access = Access::read(&job.root, &job.secrets, &job.common, doing)?;
    let vault = access.open(false)?;
    vault.with_view(work).map_err(of_vault)?
}

fn choose<'v>(view: &'v View<'_>, at: &At, observer: &VaultTally) -> Result<&'v Snapshot> {
    view.tell_of_flaws(observer);
    view.choose(at, observer).map_err(of_vault)
}

/// The command's error for a path that a snapshot lacks names the newest that has it.
fn explain(view: &View<'_>, error: taes_vault::Error) -> Error {
    let has_it = |each: &&Snapshot| {
        !view.is_revoked(each)
            && matches!(&error.cause, Cause::NoSuchPath(path) if view.find(each, path).is_ok_and(|node| !node.is_placeholder()))
    };
    let Some(other) = view.snapshots().iter().rfind(has_it) else {
        return of_vault(error);
    };
    let (id, named) = (other.id(), ui::snapshot_of(other.id(), other.time));
    Error::failed(format_args!(
        "{error}; the newest that does is {named}, which --at {id} picks"
    ))
    .of_kind(error.kind())
}

pub fn restore(job: &job::Restore) -> Result {
    let folders = &job.folders;
    let access = Access::read(
        &folders.source,
        &folders.secrets,
        &folders.common,
        "Restoring",
    )?;
    let vault = access.open(folders.dry_run)?;
    vault
        .with_view(|view| restore_from(view, job))
        .map_err(of_vault)?
}

fn restore_from(view: &View<'_>, job: &job::Restore) -> Result {
    let Folders {
        source,
        target: into,
        secrets,
        common,
        dry_run,
        patterns,
        ..
    } = &job.folders;
    let observer = VaultTally::new(Tally::in_stages(common.report).previewing(*dry_run));
    let snapshot = choose(view, &job.at, &observer)?;
    let tally = &observer.tally;
    let filter = &patterns.filter_for(source, |path| view.find(snapshot, path).is_ok())?;
    let on_refusal = |error: &_| tally.attributes_refused(into, error);
    let policy = Policy {
        replace: job.folders.replace,
        protected: folder::secret_files(secrets),
        owners: Owners::All,
        is_ciphertext: false,
    };
    let target = &Target::new(policy, folder::writer(&job.folders), &on_refusal);
    let restore = Restore {
        into,
        target,
        only: &job.only,
        filter,
        salvages: job.salvage,
    };
    view.restore(snapshot, &restore, &observer)
        .map_err(|error| explain(view, error))?;
    if target.has_lost_owners() {
        tally.warn(into, "some entries had another owner or group, which only root can set. They are yours now, and may have narrower permissions");
    }
    if target.has_shielded() {
        tally.shielded(into);
    }
    let (mut summary, mut totals) = tally.sum_up("restored", &[]);
    summary += &format!("; from {}", ui::snapshot_of(snapshot.id(), snapshot.time));
    if observer.has_loss() && !job.salvage {
        summary += &format!(". {WAYS_ROUND_A_LOSS}");
    }
    totals["snapshot"] = snapshot.id().to_string().into();
    tally.finish(summary, totals)
}

pub fn write_out(job: &job::WriteOut) -> Result {
    let VaultAccess {
        secrets, common, ..
    } = &job.vault;
    let in_use = InUse {
        secret_files: &secrets.files(),
        ..InUse::default()
    };
    let mut output = Destination::open(&job.output, Content::Secret, &in_use)?;
    with_view(&job.vault, "Reading", |view| {
        let observer = VaultTally::new(Tally::in_stages(common.report).beside_data());
        let snapshot = choose(view, &job.at, &observer)?;
        view.write_out(snapshot, &job.path, &mut output, job.salvage, &observer)
            .map_err(|error| match error.cause {
                Cause::Tree(taes_tree::Error::Write(error)) => Error::writing(&output.name, error),
                _ if is_loss(&error) && !job.salvage => {
                    Error::failed(format_args!("{error}. {WAYS_ROUND_A_LOSS}"))
                        .of_kind(error.kind())
                }
                _ => explain(view, error),
            })?;
        let totals =
            json!({ "snapshot": snapshot.id().to_string(), "output_bytes": output.written });
        output.finish()?;
        if !common.report.quiet && !common.report.json {
            let named = ui::snapshot_of(snapshot.id(), snapshot.time);
            observer
                .tally
                .alert(&job.path, format_args!("from {named}"));
        }
        observer.tally.finish_silently(
            format_args!("{} may not be what was asked for", job.path.display()),
            totals,
        )
    })
}

pub fn list(job: &job::List) -> Result {
    let report = job.vault.common.report;
    with_view(&job.vault, "Listing", |view| {
        let observer = VaultTally::new(Tally::in_stages(ui::Report {
            json: false,
            ..report
        }));
        match &job.at {
            Some(at) => {
                let snapshot = choose(view, at, &observer)?;
                let entries = view
                    .entries(snapshot)
                    .filter_map(|entry| entry.map_err(|error| observer.problem(&error)).ok());
                ui::print_listing(snapshot, entries, report.json)?;
            }
            None => list_snapshots(view, &observer, report.json)?,
        }
        match observer.tally.problems() {
            0 => Ok(()),
            _ => Err(
                Error::about(job.vault.root.display(), "the listing is not complete")
                    .of_kind(Kind::Partial)
                    .without_report(),
            ),
        }
    })
}

fn list_snapshots(view: &View<'_>, observer: &VaultTally, json: bool) -> Result {
    view.tell_of_flaws(observer);
    view.tell_of_unavailable(observer);
    let snapshots = view.snapshots().iter().zip(view.are_complete());
    if !json {
        let remark = |each, is_complete: bool| match (is_complete, view.is_revoked(each)) {
            (false, _) => "  (incomplete)",
            (true, true) => "  (under a key that was given up)",
            (true, false) => "",
        };
        return print(ui::snapshot_table(
            snapshots.map(|(each, is_complete)| (each, remark(each, is_complete))),
        ));
    }
    let reports = snapshots.map(|(each, is_complete)| {
        let mut report = ui::snapshot_report(each);
        report["complete"] = is_complete.into();
        report["trusted"] = (!view.is_revoked(each)).into();
        report
    });
    let unavailable = Vec::from_iter(view.unavailable().iter().map(ToString::to_string));
    print_json(json!({ "snapshots": Vec::from_iter(reports), "unavailable": unavailable }))
}

pub fn verify(
    job: &job::Verify,
    root: &Path,
    at: Option<At>,
    against: Option<&(PathBuf, Patterns)>,
) -> Result {
    let against = match against {
        Some((folder, patterns)) => Some((&tree::open_folder(folder)?, &patterns.filter(folder)?)),
        None => None,
    };
    let access = Access::read(root, &job.secrets, &job.common, "Verifying")?;
    let vault = access.open(false)?;
    let observer = VaultTally::new(Tally::in_stages(job.common.report));
    let which = if at.is_some() { "it" } else { "the newest" };
    let Verified {
        snapshots,
        incomplete,
        snapshot,
        time,
        totals,
        lost,
        marked,
    } = vault
        .verify(&Verify { at, against }, &observer)
        .map_err(of_vault)?;
    let problems = observer.tally.problems();
    let all = counted(snapshots, "snapshot");
    let mut summary = match (problems, incomplete) {
        (0, _) => format!(
            "OK, {all}; {which} has {}, {} bytes",
            files_and_links(totals.files, totals.links),
            totals.bytes
        ),
        (_, 0) if observer.has_damage() => format!(
            "not verified, but {all} can be restored whole. A backup with --repair mends the vault's own files"
        ),
        (_, 0) => format!("not verified, but {all} can be restored whole"),
        _ => format!(
            "{incomplete} of {all} cannot be restored whole, and {which} has lost {lost} of its {} files. A backup with --repair \
             stores anew those that the source still has, and --salvage restores what is left of the others",
            totals.files + totals.links
        ),
    };
    if let Some((folder, _)) = against {
        summary += &format!(
            ". Compared {} with {}",
            folder.path().display(),
            ui::snapshot_of(snapshot, time)
        );
    }
    if marked > 0 {
        summary += &format!(
            ". Its backup could not read {marked} of the entries as they were, and `taes list` marks those"
        );
    }
    let mut report = ui::totals_report(totals);
    report["marked"] = marked.into();
    report["verified"] = (problems == 0).into();
    report["lost"] = lost.into();
    report["snapshot"] = snapshot.to_string().into();
    report["snapshots"] = snapshots.into();
    report["incomplete"] = incomplete.into();
    observer
        .tally
        .give_verdict(format_args!("{}: {summary}", root.display()), report)
}
