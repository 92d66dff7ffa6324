//! Keys, passwords and public keys: from arguments, files, the environment or the terminal.

mod file;
mod key;
mod openssl;
mod password;
mod prompt;
mod public_keys;
mod request;
mod sources;

pub use self::key::KeySource;
#[cfg(feature = "internals")]
pub use self::openssl::{kfile_password, pass_password};
pub use self::password::PasswordSource;
pub use self::request::{Doubt, Request};
pub use self::sources::{CostSettings, Sources};
