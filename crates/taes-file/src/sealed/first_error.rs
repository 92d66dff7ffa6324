//! The first failure of a reader or a writer.

use std::io;

use super::error::Error;

/// Makes every call fail once one has, because going on could skip a bad chunk or use a nonce twice.
#[derive(Default)]
pub(super) struct FirstError(Option<(io::ErrorKind, Option<Error>)>);

impl FirstError {
    pub fn check(&self) -> io::Result<()> {
        match self.0 {
            None => Ok(()),
            Some((_, Some(error))) => Err(error.into()),
            Some((kind, None)) => Err(io::Error::other(format!(
                "the sealed file is unusable after an earlier error ({kind})"
            ))),
        }
    }

    pub fn record<T>(&mut self, result: io::Result<T>) -> io::Result<T> {
        result.inspect_err(|error| self.0 = Some((error.kind(), Error::find(error))))
    }
}
