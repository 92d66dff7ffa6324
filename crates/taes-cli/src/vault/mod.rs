//! The vault: the latest state of one tree, on storage that is not trusted. `docs/backups.md` has the format.
//!
//! ```text
//! keys.taes     the vault key, sealed under the user's secrets
//! index.taes    the tree, and where each file's contents lie, sealed under the vault key
//! data/ab/cd…   objects, sealed under the vault key
//! ```
//!
//! Objects never change. A run adds some, replaces the index, and only then removes those that it no longer names.

mod against;
mod backup;
mod change;
mod check;
mod copies;
mod create;
mod health;
pub mod index;

mod object;
mod open;
mod plan;
mod prune;
mod rekey;
mod restore;
mod scan;
mod store;
mod verify;

pub use self::backup::Backup;
pub use self::copies::{is_vault, missing_parts};
pub use self::create::is_unused;

pub use self::object::Inventory;
pub use self::open::{Vault, slots};
pub use self::restore::Restore;

/// Why public keys alone cannot update a vault.
pub const NEEDS_A_SECRET: &str = "updating a vault takes a key or a password, since anyone who knows a public key could \
    plant a vault key of their own. Public keys serve as further readers";
