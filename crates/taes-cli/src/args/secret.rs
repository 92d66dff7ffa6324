//! The options that hold secrets. They stay unparsed here, because the parser's errors quote the value.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::OnceLock;

use clap::{ArgGroup, Args};

use super::{SealingArgs, values};
use crate::secrets::{Pass, path_of};
use crate::text::SecretBytes;

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Secret", group = ArgGroup::new("one key"))]
pub struct KeyArgs {
    /// The key; other users can see a command line, so prefer --key-file
    #[arg(long, value_name = "HEX", group = "one key")]
    pub key: Option<OsString>,
    /// A file that holds the key in hex, or `-`; for sealed files it repeats
    #[arg(long, value_name = "F", group = "one key")]
    pub key_file: Vec<PathBuf>,
    /// An environment variable that holds the key in hex
    #[arg(long, value_name = "VAR", group = "one key")]
    pub key_env: Option<OsString>,
    /// A file that holds the key's bytes
    #[arg(long, value_name = "F", group = "one key")]
    pub raw_key_file: Option<PathBuf>,
    /// The key size: 128, 192 or 256 [default: the key's, or 256 for a password]
    #[arg(long, value_name = "N", value_parser = values::bits)]
    pub bits: Option<usize>,
}

impl KeyArgs {
    pub fn is_given(&self) -> bool {
        self.key.is_some() || self.key_env.is_some() || !self.files().is_empty()
    }

    pub fn files(&self) -> Vec<PathBuf> {
        Vec::from_iter(
            self.key_file
                .iter()
                .chain(&self.raw_key_file)
                .map(|file| path_of(file)),
        )
    }

    /// The same options for one key at a time.
    pub fn each(&self) -> Vec<KeyArgs> {
        let with = |file: &PathBuf| KeyArgs {
            key_file: vec![file.clone()],
            ..self.clone()
        };
        match &self.key_file[..] {
            [] => Vec::from_iter(self.is_given().then(|| self.clone())),
            files => files.iter().map(with).collect(),
        }
    }
}

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Secret", group = ArgGroup::new("one password"))]
pub struct PasswordArgs {
    /// The password; other users can see a command line. With no secret given, it is asked for
    #[arg(
        long,
        value_name = "TEXT",
        group = "one password",
        allow_hyphen_values = true
    )]
    pub password: Option<OsString>,
    /// A text file whose first line is the password, or `-`; for sealed files it repeats
    #[arg(long, value_name = "F", group = "one password")]
    pub password_file: Vec<PathBuf>,
    /// The same, keeping every byte before the first LF
    #[arg(long, value_name = "F", group = "one password")]
    pub raw_password_file: Option<PathBuf>,
    /// An environment variable that holds the password
    #[arg(long, value_name = "VAR", group = "one password")]
    pub password_env: Option<OsString>,
    /// The password as openssl's -pass reads it: pass:TEXT, env:VAR, file:F, fd:N or stdin
    #[arg(long, value_name = "SOURCE", group = "one password")]
    pub pass: Option<OsString>,
    /// The password as openssl's -kfile reads it
    #[arg(long, value_name = "F", group = "one password")]
    pub kfile: Option<PathBuf>,
    /// The line of `--pass stdin`, once it has been taken from the front of the data.
    #[arg(skip)]
    pub leading_line: OnceLock<SecretBytes>,
}

impl PasswordArgs {
    pub fn is_given(&self) -> bool {
        self.password.is_some()
            || self.password_env.is_some()
            || self.pass.is_some()
            || !self.files().is_empty()
    }

    pub fn files(&self) -> Vec<PathBuf> {
        let pass = self
            .pass
            .as_ref()
            .filter(|_| self.leading_line.get().is_none());
        let pass = pass.and_then(|source| Pass::parse(source).ok()?.path());
        let others = [&self.raw_password_file, &self.kfile, &pass]
            .into_iter()
            .flatten();
        Vec::from_iter(
            self.password_file
                .iter()
                .chain(others)
                .map(|file| path_of(file)),
        )
    }

    /// The same options for one password at a time.
    pub fn each(&self) -> Vec<PasswordArgs> {
        let with = |file: &PathBuf| PasswordArgs {
            password_file: vec![file.clone()],
            ..self.clone()
        };
        match &self.password_file[..] {
            [] => Vec::from_iter(self.is_given().then(|| self.clone())),
            files => files.iter().map(with).collect(),
        }
    }
}

#[derive(Args, Default)]
#[command(next_help_heading = "Secret")]
pub struct IdentityArgs {
    /// An age identity file or an SSH private key; it repeats
    #[arg(short = 'i', long = "identity", value_name = "F")]
    pub files: Vec<PathBuf>,
}

#[derive(Args)]
#[command(next_help_heading = "New secret", group = ArgGroup::new("one new password"))]
pub struct NewSecretArgs {
    /// The new password; other users can see a command line. With no new secret given, it is asked for
    #[arg(
        long,
        value_name = "TEXT",
        group = "one new password",
        allow_hyphen_values = true
    )]
    new_password: Option<OsString>,
    /// A text file whose first line is the new password; it repeats
    #[arg(long, value_name = "F", group = "one new password")]
    new_password_file: Vec<PathBuf>,
    /// An environment variable that holds the new password
    #[arg(long, value_name = "VAR", group = "one new password")]
    new_password_env: Option<OsString>,
    /// A file that holds the new key in hex; it repeats
    #[arg(long, value_name = "F")]
    new_key_file: Vec<PathBuf>,
    /// An environment variable that holds the new key in hex
    #[arg(long, value_name = "VAR", conflicts_with = "new_key_file")]
    new_key_env: Option<OsString>,
}

impl NewSecretArgs {
    pub fn split(self) -> (KeyArgs, PasswordArgs) {
        let key = KeyArgs {
            key_file: self.new_key_file,
            key_env: self.new_key_env,
            ..KeyArgs::default()
        };
        let password = PasswordArgs {
            password: self.new_password,
            password_file: self.new_password_file,
            password_env: self.new_password_env,
            ..PasswordArgs::default()
        };
        (key, password)
    }
}

/// The secrets of a command that only reads.
#[derive(Args)]
pub struct ReaderArgs {
    #[command(flatten)]
    pub key: KeyArgs,
    #[command(flatten)]
    pub password: PasswordArgs,
    #[command(flatten)]
    pub identities: IdentityArgs,
    /// There are none of these.
    #[arg(skip)]
    pub sealing: SealingArgs,
}
