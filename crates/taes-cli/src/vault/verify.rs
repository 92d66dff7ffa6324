//! `taes verify VAULT`.

use std::path::Path;

use serde_json::json;
use taes_terminal::{Kind, Progress, Result};

use super::access;
use super::against::Against;
use super::check::{casualty, check};
use super::index::Outline;
use super::object::Stock;
use super::scan::Scan;
use crate::args::VerifyArgs;
use crate::failure::Failure;
use crate::os::Identity;
use crate::secrets::Given;
use crate::tree::{Filter, Outcome, Tally};

pub fn run(args: &VerifyArgs, given: &Given<'_>, root: &Path) -> Result {
    let (report, folder) = (&args.run.report, args.against.as_deref());
    let filter = folder
        .map(|folder| Filter::new(&args.exclude, folder))
        .transpose()?;
    let vault = &access::open_as_it_is(root, given, &args.run, "Verifying")?;
    let (index, tally) = (
        &vault.index,
        &Tally::new(report, false, Progress::entries(report.quiet)),
    );
    for flaw in &vault.flaws {
        let why = format!(
            "{}; an update replaces it by {}",
            flaw.why,
            flaw.good.display()
        );
        match flaw.is_from_a_kill {
            true => tally.warn(&flaw.path, why),
            false => tally.problem(&flaw.path, &Failure::Explained(Kind::Damaged, why)),
        }
    }
    match Stock::of(root) {
        Ok(mut stock) => {
            stock.claim(&index.objects);
            let unused = stock.sizes.keys().map(|id| vault.objects.path(id));
            unused.for_each(|path| {
                tally.warn(&path, "the index does not name it; an update removes it")
            });
            stock
                .strangers
                .iter()
                .for_each(|path| tally.warn(path, "it is no part of the vault"));
        }
        Err(failure) => tally.problem(&vault.objects.folder, &failure),
    }

    let outline = Outline::of(&index.entries);
    let mut against = None;
    if let Some((folder, filter)) = folder.zip(filter.as_ref()) {
        let scan = Scan {
            root: folder,
            filter,
            vault: Identity::at(root),
            tally,
        };
        against = Some(
            Against::start(&scan, index, &outline)
                .map_err(|failure| failure.about(folder.display()))?,
        );
    }
    let all = index.in_stored_order(|_, _| true);
    let damages = check(vault, &all, args.run.threads(), tally, |number, produce| {
        against
            .as_ref()
            .is_some_and(|against| against.compare(number, produce))
    });
    for damage in &damages {
        let object = vault.objects.path(&damage.object.id);
        tally.problem(&object, &damage.failure);
        for &number in &damage.lost {
            let path = outline.path(&index.entries, Path::new(""), number);
            tally.problem(&path, &casualty(&object, &damage.failure));
        }
    }

    let ((files, size), problems) = (index.files_and_bytes(), tally.count(Outcome::Problem));
    let lost: usize = damages.iter().map(|damage| damage.lost.len()).sum();
    let totals = json!({ "verified": problems == 0, "files": files, "size": size, "lost": lost });
    let summary = match problems {
        0 => format!("OK, {files} files, {size} bytes"),
        _ if damages.is_empty() => {
            format!("not verified, but all its {files} files can be restored")
        }
        _ => format!(
            "{lost} of its {files} files cannot be restored. An update with --repair stores anew those that the source still has"
        ),
    };
    tally.give_verdict(format_args!("{}: {summary}", root.display()), totals)
}
