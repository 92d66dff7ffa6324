//! `taes prune`, and `taes rekey` on a vault.

use std::path::Path;

use serde_json::json;
use taes_terminal::{HumanBytes, Result, counted, print};
use taes_vault::{Pruned, Snapshot};

use super::Access;
use crate::failure::{NEEDS_A_SECRET, Risk, of_vault};
use crate::formats::sealed::{Protection, Sealed};
use crate::job::{Prune, Rekey, VaultAccess};
use crate::tree::Observer as _;
use crate::ui::{self, Tally, VaultTally};

pub fn prune(job: &Prune) -> Result {
    let VaultAccess {
        root,
        secrets,
        common,
    } = &job.vault;
    let access = Access::read(root, secrets, common, "Pruning")?;
    let vault = access.open(job.dry_run)?;
    let observer = VaultTally::new(Tally::in_stages(common.report));
    let pruned = match job.dry_run {
        true => vault.preview_prune(&job.rules, &observer),
        false => vault.prune(&job.rules, &observer),
    };
    let Pruned {
        kept,
        removed,
        freed,
        spared,
    } = pruned.map_err(of_vault)?;
    if job.dry_run && !common.report.json {
        let kept = kept.iter().map(|each| (each, "  (keep)"));
        let removed = removed.iter().map(|each| (each, "  (remove)"));
        let mut all = Vec::from_iter(kept.chain(removed));
        all.sort_by_key(|(each, _)| each.order());
        print(ui::snapshot_table(all))?;
    }
    let mut summary = format!(
        "{} removed, {} kept, {} freed",
        counted(removed.len(), "snapshot"),
        kept.len(),
        HumanBytes(freed)
    );
    if spared > 0 {
        let (spared, option) = (HumanBytes(spared), Risk::RecentData);
        summary += &format!(
            ". {spared} that no snapshot needs stay for a week, since a backup or a copy may be under way; if none is, {option} frees them"
        );
    }
    let ids =
        |snapshots: &[Snapshot]| Vec::from_iter(snapshots.iter().map(|each| each.id().to_string()));
    let totals = json!({ "kept": ids(&kept), "removed": ids(&removed), "freed": freed, "spared": spared, "dry_run": job.dry_run });
    let preface = if job.dry_run {
        "nothing was changed; without --dry-run: "
    } else {
        ""
    };
    observer
        .tally
        .finish(format_args!("{preface}{summary}"), totals)
}

/// `new` reads the new secrets, once it is known what the old ones gave.
pub fn rekey(
    job: &Rekey,
    root: &Path,
    full: bool,
    new: impl FnOnce(Protection) -> Result<Sealed>,
) -> Result {
    let access = Access::read(root, &job.old, &job.common, "Opening")?;
    let vault = access.open(false)?;
    let new = new(Protection::of(vault.header()))?;
    new.prepare()
        .map_err(|failure| failure.about(root.display()))?;

    let observer = VaultTally::new(Tally::in_stages(job.common.report));
    let by_identity = !job.old.identity_files.is_empty();
    let tally = &observer.tally;
    if by_identity && !full {
        tally.warn(root, "with an identity all is rewritten, as with --full: anyone who knows its public key could have planted the vault key");
    }
    let is_rewritten = vault
        .rekey(&new.secret, full || by_identity, &observer)
        .map_err(of_vault)?;
    if new.is_blind {
        tally.warn(root, &format!("it can now be read, but {NEEDS_A_SECRET}"));
    }
    let summary = match (is_rewritten, full || by_identity) {
        (true, _) => "and all in it is rewritten under that",
        (false, true) => {
            "but not all in it could be rewritten. Repair or prune it, and then repeat this with the new secret"
        }
        (false, false) => "which is for all that is added from now on. After a leak, pass --full",
    };
    tally.finish(
        format_args!(
            "{} opens with the new secrets. It has a new key, {summary}",
            root.display()
        ),
        json!({ "full": is_rewritten }),
    )
}
