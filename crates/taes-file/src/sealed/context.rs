//! Bytes that a file is bound to, but does not hold. They follow the header in the Cobblestone context.

use super::error::Error;
use super::header::MAGIC;

/// How the labels of a vault's own files start.
const VAULT_MARK: &[u8; 9] = b"TAESVAULT";

/// A context that a file may be sealed with.
#[derive(Clone, Copy, Default)]
pub(super) struct Context<'a>(&'a [u8]);

impl<'a> Context<'a> {
    /// A caller's, which may come from a stranger. It cannot make the file pass for part of a vault, nor a bare
    /// stream for a file with a header.
    pub fn new(bytes: &'a [u8]) -> Result<Context<'a>, Error> {
        match bytes.starts_with(VAULT_MARK) || bytes.starts_with(MAGIC) {
            true => Err(Error::ReservedContext),
            false => Ok(Context(bytes)),
        }
    }

    #[cfg(feature = "internals")]
    pub fn label(bytes: &'a [u8]) -> Context<'a> {
        Context(bytes)
    }

    pub fn bytes(self) -> &'a [u8] {
        self.0
    }
}
