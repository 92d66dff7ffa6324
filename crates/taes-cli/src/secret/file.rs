//! The file that holds a key or a password.

use std::fs::File;
use std::path::Path;

use taes_terminal::{Error, Result};

use crate::text::{self, SecretBytes};

/// A name that opens no file is not quoted: it may be the secret itself, given to the wrong option.
pub fn read_file(path: &Path, kind: &str) -> Result<SecretBytes> {
    let file = File::open(path)
        .map_err(|error| Error::about(format_args!("cannot open the {kind} file"), error))?;
    text::read_secret_file(file).map_err(|error| Error::about(path.display(), error))
}
