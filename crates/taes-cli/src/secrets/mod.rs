//! Keys and passwords: from arguments, files, the environment or the terminal.

mod file;
mod key;
mod openssl;
mod password;
mod prompt;
mod public_keys;
mod sealed;

use std::ffi::OsStr;

use taes_terminal::values::hex_option;
use taes_terminal::{Error, Result};

pub use self::file::{STANDARD_INPUT, path_of};
pub use self::key::key;
pub use self::openssl::Pass;
#[cfg(feature = "internals")]
pub use self::openssl::{kfile_password, pass_password};
pub use self::password::{Occasion, Password, password, take_leading_line};
pub use self::sealed::Given;

/// The bytes that an option's hex stands for, where only one length is right.
pub fn hex_array<const N: usize>(option: &str, value: &OsStr) -> Result<[u8; N]> {
    let bytes = hex_option(option, value)?;
    bytes[..].try_into().map_err(|_| {
        Error::usage(format_args!(
            "{option} needs {N} bytes ({} hex digits), and this has {}",
            2 * N,
            bytes.len()
        ))
    })
}
