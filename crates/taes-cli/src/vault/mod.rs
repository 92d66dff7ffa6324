//! The vault: the latest state of one tree, on storage that is not trusted. `docs/backups.md` has the format.
//!
//! ```text
//! keys.taes     the vault key, sealed under the user's secrets
//! index.taes    the tree, and where each file's contents lie, sealed under the vault key
//! data/ab/cd…   objects, sealed under the vault key
//! ```
//!
//! Objects never change. A run adds some, replaces the index, and only then removes those that it no longer names.

mod access;
mod against;
mod change;
mod check;
mod copies;
mod describe;
mod health;
pub mod index;
pub mod list;
mod lock;
mod object;
mod open;
mod plan;
pub mod rekey;
pub mod restore;
mod scan;
mod start;
mod store;
pub mod update;
pub mod verify;

pub use self::copies::is_vault;
pub use self::describe::describe;

/// Why public keys alone cannot update a vault.
pub const NEEDS_A_SECRET: &str = "updating a vault takes a key or a password, since anyone who knows a public key could \
    plant a vault key of their own. Public keys serve as further readers";
