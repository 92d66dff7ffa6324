//! The commands on a vault. Each opens it, calls the library, and has `ui` show the result.

mod back_up;
mod read;
mod remove;

use std::path::Path;

use taes::Direction;
use taes_file::sealed::Secret;
use taes_terminal::{Error, Kind, Result};
use taes_vault::{Directory, Memory, Options, Vault};

pub use self::back_up::back_up;
pub use self::read::{list, restore, verify, write_out};
pub use self::remove::{prune, rekey};
use crate::failure::{Failure, Risk, of_vault};
use crate::job::Common;
use crate::secrets::{Doubt, Sources};

/// A vault's folder, and the secrets for it.
struct Access<'a> {
    root: &'a Path,
    common: &'a Common,
    storage: Directory,
    secret: Secret,
    doubt: Doubt,
}

impl<'a> Access<'a> {
    /// Reads the secrets, if they are of a kind that the vault takes. `doing` is for a prompt: "Restoring", say.
    fn read(root: &'a Path, secrets: &Sources, common: &'a Common, doing: &str) -> Result<Self> {
        let storage = Directory::new(root);
        if !Vault::exists(&storage) {
            root.metadata()
                .map_err(|error| Failure::Read(error).about(root.display()))?;
            let why = "it is no vault, which `taes encrypt DIR -o VAULT --vault` makes; `ls` lists a mirrored folder";
            return Err(Error::about(root.display(), why).of_kind(Kind::WrongFormat));
        }
        let headers = Vault::headers_in(&storage).map_err(of_vault)?;
        // One header that fits is enough. If none does, the first gives the message.
        let fits = headers
            .iter()
            .map(|slots| secrets.ensure_kind_fits(slots, root.display()));
        fits.reduce(|first, next| first.or_else(|error| next.map_err(|_| error)))
            .transpose()?;
        let (secret, doubt) = secrets
            .secret(&common.request(Direction::Decrypt, format!("{doing} {}", root.display())))?;
        Ok(Access {
            root,
            common,
            storage,
            secret,
            doubt,
        })
    }

    fn open(&self, dry_run: bool) -> Result<Vault<'_>> {
        let options = options(self.root, self.common, dry_run);
        self.doubt
            .on(Vault::open(&self.storage, &self.secret, options).map_err(of_vault))
    }
}

fn options(root: &Path, common: &Common, dry_run: bool) -> Options {
    Options {
        backend: common.backend,
        threads: common.threads,
        memory: Memory::of_user(root),
        accepts_loss: common.allows(Risk::LostHistory),
        is_trial: dry_run,
    }
}
