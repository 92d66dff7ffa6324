//! Bytes that a file is bound to, but does not hold. They follow the header in the Cobblestone context.

use super::error::Error;
use super::header::MAGIC;

/// The prefix of a *label*, which is the context of one of a vault's own files. Such a file's salt starts with it too,
/// so that the file can be recognised without a secret.
pub const VAULT_MARK: &[u8; 9] = b"TAESVAULT";

/// A context that a file may be sealed with.
#[derive(Clone, Copy, Default)]
pub(super) struct Context<'a>(&'a [u8]);

impl<'a> Context<'a> {
    /// A caller's context, which may come from a stranger. Two prefixes are refused: they would make the file pass for
    /// part of a vault, or a bare stream for a file with a header.
    pub fn new(bytes: &'a [u8]) -> Result<Context<'a>, Error> {
        match bytes.starts_with(VAULT_MARK) || bytes.starts_with(MAGIC) {
            true => Err(Error::ReservedContext),
            false => Ok(Context(bytes)),
        }
    }

    /// Any bytes: for opening, and for a vault's own labels.
    pub fn any(bytes: &'a [u8]) -> Context<'a> {
        Context(bytes)
    }

    pub fn bytes(self) -> &'a [u8] {
        self.0
    }

    pub fn is_label(self) -> bool {
        self.0.starts_with(VAULT_MARK)
    }

    /// How the file's salt starts.
    pub fn mark(self) -> &'static [u8] {
        if self.is_label() { VAULT_MARK } else { &[] }
    }

    /// The context of the file's key and password slots. Only a vault's are bound to one: the reader of any other file
    /// knows the master key in its slots, and could otherwise forge a vault's key file from them.
    pub fn of_slots(self) -> Context<'a> {
        Context(if self.is_label() { self.0 } else { &[] })
    }
}
