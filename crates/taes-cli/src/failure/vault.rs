//! A vault's errors, with the options that remedy them.

use std::io::ErrorKind;

use taes_terminal::{Error, Kind, cannot_write};
use taes_vault::Cause;

use super::{Failure, Risk, as_argument, remedy_for, removal};

/// Why public keys alone cannot change a vault.
pub const NEEDS_A_SECRET: &str = "updating a vault takes a key or a password, since anyone who knows a public key could \
    plant a vault key of their own. Public keys serve as further readers";

/// The remedy for a file of a backup that this user may not use.
pub const GIVE_BACK: &str = "If another user, such as root, has written to the backup, give all of it back to its owner with `chown -R`";

/// The remedy for contents that a restore could not read.
pub const WAYS_ROUND_A_LOSS: &str = "For what is damaged or missing, use another copy of the vault, pick another snapshot \
    with --at, or take what is left with --salvage";

/// Whether an entry is lost because one of the vault's files is damaged or missing.
pub fn is_loss(error: &taes_vault::Error) -> bool {
    matches!(error.cause, Cause::Lost(_)) && error.kind() == Kind::Damaged
}

/// The command's error for one that has ended a run.
pub fn of_vault(error: taes_vault::Error) -> Error {
    match error.cause {
        Cause::Secret(cause) => Failure::reading(cause).about(error.path.display()),
        _ => describe_vault_error(&error),
    }
}

pub fn describe_vault_error(error: &taes_vault::Error) -> Error {
    let (path, cause) = (error.path.display(), &error.cause);
    let remedy = match cause {
        Cause::Write(cause) if cause.kind() == ErrorKind::NotFound => "; check the name, and that its disk is mounted".into(),
        Cause::Forbidden(_) => format!(". {GIVE_BACK}"),
        Cause::Write(cause) if cause.kind() == ErrorKind::PermissionDenied => format!(". {GIVE_BACK}; or else choose a place that you may write to"),
        Cause::Write(_) if error.is_no_room() => "; make room, as `taes prune` does".into(),
        Cause::Write(cause) | Cause::Tree(taes_tree::Error::Write(cause)) => {
            return Error::about(path, cannot_write(cause)).of_kind(error.kind());
        }
        Cause::Tree(cause) => remedy_for(cause),
        Cause::NoSuchSnapshot => format!("; `taes list {} --snapshots` shows those that it has", as_argument(&error.path)),
        Cause::NoSuchPath(_) => format!("; `taes list {}` shows the paths that it does, and --at picks another snapshot", as_argument(&error.path)),
        Cause::OutOfOrder(..) => format!(
            ". Give --at an id: `taes list {} --snapshots` shows them in the order in which they were made", as_argument(&error.path)
        ),
        Cause::VaultGone => format!(
            ". Mount it or copy it back. To start a new vault, as on a second disk that takes turns at this path, pass {} once",
            Risk::LostHistory
        ),
        Cause::NeverRead => "; make it readable and back up again, or pick another snapshot with --at".into(),
        Cause::NotAFile(_) => "; name a folder for the output with -o".into(),
        Cause::Incomplete(id) => format!(". Take that from another copy of the vault, back up with --repair, or give it up with {}", removal(&error.path, id)),
        Cause::OnlyCopyLost(_) => ". Take that from another copy of the vault and pass --repair, or give the file up with --delete".into(),
        Cause::SnapshotMissing(id) => format!(
            ". Take it from another copy of the vault, or give it up with {}", removal(&error.path, id)
        ),
        Cause::SnapshotGone(_) | Cause::KeyGone => format!(
            ". Copy the newer files back, or accept the loss with {}",
            Risk::LostHistory
        ),
        Cause::Unprunable(id) => format!(". Finish copying the vault, or pass --remove {id}"),
        Cause::OtherSource(_) => format!(
            ". Check the name, or pass {} to give this one a history of its own there",
            Risk::OtherSource
        ),
        Cause::Unmounted => format!(
            ". Mount it, or if it is gone for good, pass {}",
            Risk::EmptyInput
        ),
        _ => String::new(),
    };
    match error.kind() {
        Kind::Usage => Error::usage(format_args!("{path}: {cause}{remedy}")),
        kind => Error::about(path, format_args!("{cause}{remedy}")).of_kind(kind),
    }
}
