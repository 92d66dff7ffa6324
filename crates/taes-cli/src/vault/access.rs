//! From a call's options to an open vault.

use std::path::Path;

use taes::Direction;
use taes_file::sealed::Secret;
use taes_terminal::{Error, Kind, Result};

use super::lock::Lock;
use super::open::{self, Vault};
use crate::args::RunArgs;
use crate::secrets::{Given, Occasion};

/// The secrets of the call, if they are of a kind that the vault takes. `doing` is for a prompt: "Restoring", say.
pub fn secret(root: &Path, given: &Given<'_>, run: &RunArgs, doing: &str) -> Result<Secret> {
    if let Some(why) = given.misfit(&open::slots(root)?) {
        return Err(Error::about(root.display(), why).of_kind(Kind::WrongSecret));
    }
    let occasion = Occasion {
        direction: Direction::Decrypt,
        work: format!("{doing} {}", root.display()),
        report: &run.report,
        allowed: &[],
    };
    given.read(run.backend.get()?, &occasion)
}

/// Opens a vault that holds a tree, and leaves its flaws to the caller.
pub fn open_as_it_is(root: &Path, given: &Given<'_>, run: &RunArgs, doing: &str) -> Result<Vault> {
    let secret = secret(root, given, run, doing)?;
    let vault = Vault::open(root, &secret, run.backend.get()?, Lock::take(root, false)?)?;
    vault.ensure_filled().map(|()| vault)
}

/// The same, with a warning for each flaw.
pub fn open(root: &Path, given: &Given<'_>, run: &RunArgs, doing: &str) -> Result<Vault> {
    let vault = open_as_it_is(root, given, run, doing)?;
    for flaw in &vault.flaws {
        let (path, why, good) = (flaw.path.display(), &flaw.why, flaw.good.display());
        run.report.warn(format_args!(
            "{path}: {why}, so {good} is used; the next update mends that"
        ));
    }
    Ok(vault)
}
