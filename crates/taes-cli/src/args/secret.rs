//! The options that hold secrets. They stay unparsed here, because the parser's errors quote the value.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{ArgGroup, Args};

use super::values;

#[derive(Args)]
#[command(next_help_heading = "Secret", group = ArgGroup::new("secret"))]
pub struct KeyArgs {
    /// The key; other users can see a command line, so prefer --key-file
    #[arg(long, value_name = "HEX", group = "secret")]
    pub key: Option<OsString>,
    /// A file that holds the key in hex
    #[arg(long, value_name = "F", group = "secret")]
    pub key_file: Option<PathBuf>,
    /// A file that holds the key's bytes
    #[arg(long, value_name = "F", group = "secret")]
    pub raw_key_file: Option<PathBuf>,
    /// The key size: 128, 192 or 256 [default: the key's, or 256 for a password]
    #[arg(long, value_name = "N", value_parser = values::bits)]
    pub bits: Option<usize>,
}

impl KeyArgs {
    pub fn is_given(&self) -> bool {
        self.key.is_some() || self.file().is_some()
    }

    pub fn file(&self) -> Option<&PathBuf> {
        self.key_file.as_ref().or(self.raw_key_file.as_ref())
    }
}

#[derive(Args)]
#[command(next_help_heading = "Secret")]
pub struct PasswordArgs {
    /// The password; other users can see a command line. With no secret given, it is asked for
    #[arg(
        long,
        value_name = "TEXT",
        group = "secret",
        allow_hyphen_values = true
    )]
    pub password: Option<OsString>,
    /// A text file whose first line is the password
    #[arg(long, value_name = "F", group = "secret")]
    pub password_file: Option<PathBuf>,
    /// The same, keeping every byte before the first LF, as `openssl` does
    #[arg(long, value_name = "F", group = "secret")]
    pub raw_password_file: Option<PathBuf>,
    /// An environment variable that holds the password
    #[arg(long, value_name = "VAR", group = "secret")]
    pub password_env: Option<OsString>,
}

impl PasswordArgs {
    pub fn file(&self) -> Option<&PathBuf> {
        self.password_file
            .as_ref()
            .or(self.raw_password_file.as_ref())
    }
}
