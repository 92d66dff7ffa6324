//! Commands that a message offers, written so that a shell takes each name as it is.

use std::fmt::Display;
use std::path::Path;

use os_display::Quotable;

/// A path as one argument, which is not taken for an option.
pub fn as_argument(path: &Path) -> String {
    let looks_like_option = matches!(path.as_os_str().as_encoded_bytes(), [b'-', _, ..]);
    match looks_like_option {
        true => Path::new(".").join(path).maybe_quote().to_string(),
        false => path.maybe_quote().to_string(),
    }
}

/// The command that removes a snapshot.
pub fn removal(vault: &Path, id: impl Display) -> String {
    format!("`taes prune {} --remove {id}`", as_argument(vault))
}
