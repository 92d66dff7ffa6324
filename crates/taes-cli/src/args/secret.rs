//! The options that hold secrets. They stay unparsed here, because the parser's errors quote the value.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{ArgGroup, Args};
use clap_lex::OsStrExt;
use taes_terminal::{Error, Result};

use super::values;
use crate::secrets::{KeySource, PasswordSource, Sources};

#[derive(Args)]
#[command(next_help_heading = "Secret", group = ArgGroup::new("one key"))]
pub struct KeyArgs {
    /// The key; other users can see a command line, so prefer --key-file
    #[arg(long, value_name = "HEX", group = "one key")]
    key: Option<OsString>,
    /// A file that holds the key in hex, or `-`; for sealed files it repeats
    #[arg(long, value_name = "F", group = "one key")]
    key_file: Vec<PathBuf>,
    /// An environment variable that holds the key in hex
    #[arg(long, value_name = "VAR", group = "one key")]
    key_env: Option<OsString>,
    /// A file that holds the key's bytes
    #[arg(long, value_name = "F", group = "one key")]
    raw_key_file: Option<PathBuf>,
    /// The key size: 128, 192 or 256 [default: the key's, or 256 for a password]
    #[arg(long, value_name = "N", value_parser = values::bits)]
    bits: Option<usize>,
}

impl KeyArgs {
    pub fn sources(self) -> Sources {
        let keys = (self.key.map(KeySource::Hex).into_iter())
            .chain(self.key_file.into_iter().map(KeySource::File))
            .chain(self.key_env.map(KeySource::Variable))
            .chain(self.raw_key_file.map(KeySource::RawFile));
        Sources {
            keys: keys.collect(),
            bits: self.bits,
            ..Sources::default()
        }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Secret", group = ArgGroup::new("one password"))]
pub struct PasswordArgs {
    /// The password; other users can see a command line. With no secret given, it is asked for
    #[arg(
        long,
        value_name = "TEXT",
        group = "one password",
        allow_hyphen_values = true
    )]
    password: Option<OsString>,
    /// A text file whose first line is the password, or `-`; for sealed files it repeats
    #[arg(long, value_name = "F", group = "one password")]
    password_file: Vec<PathBuf>,
    /// The same, keeping every byte before the first LF
    #[arg(long, value_name = "F", group = "one password")]
    raw_password_file: Option<PathBuf>,
    /// An environment variable that holds the password
    #[arg(long, value_name = "VAR", group = "one password")]
    password_env: Option<OsString>,
    /// The password as openssl's -pass reads it: pass:TEXT, env:VAR, file:F, fd:N or stdin
    #[arg(long, value_name = "SOURCE", group = "one password")]
    pass: Option<OsString>,
    /// The password as openssl's -kfile reads it
    #[arg(long, value_name = "F", group = "one password")]
    kfile: Option<PathBuf>,
}

impl PasswordArgs {
    pub fn sources(self) -> Result<Vec<PasswordSource>> {
        let variable = |name| PasswordSource::Variable {
            name,
            option: "--password-env",
        };
        let passwords = (self.password.map(PasswordSource::Text).into_iter())
            .chain(self.password_file.into_iter().map(PasswordSource::File))
            .chain(self.raw_password_file.map(PasswordSource::RawFile))
            .chain(self.password_env.map(variable))
            .chain(self.pass.map(pass_source).transpose()?)
            .chain(self.kfile.map(PasswordSource::Kfile));
        Ok(passwords.collect())
    }
}

/// An error does not quote `source`: without its `pass:` it would be the password.
fn pass_source(source: OsString) -> Result<PasswordSource> {
    let parsed = match source.split_once(":") {
        None if source == "stdin" => Some(PasswordSource::Descriptor(0)),
        Some((kind, text)) if kind == "pass" => Some(PasswordSource::Text(text.into())),
        Some((kind, name)) if kind == "env" => Some(PasswordSource::Variable {
            name: name.into(),
            option: "--pass",
        }),
        Some((kind, path)) if kind == "file" => Some(PasswordSource::PassFile(path.into())),
        Some((kind, number)) if kind == "fd" => {
            let number = number
                .to_str()
                .and_then(|number| number.parse::<u16>().ok());
            number.map(|number| PasswordSource::Descriptor(number.into()))
        }
        _ => None,
    };
    parsed.ok_or_else(|| Error::usage("--pass takes pass:TEXT, env:VAR, file:F, fd:N or stdin"))
}

#[derive(Args)]
#[command(next_help_heading = "Secret")]
pub struct IdentityArgs {
    /// An age identity file or an SSH private key; it repeats
    #[arg(short = 'i', long = "identity", value_name = "F")]
    files: Vec<PathBuf>,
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
    pub fn sources(self) -> Sources {
        let variable = |name| PasswordSource::Variable {
            name,
            option: "--new-password-env",
        };
        let keys = (self.new_key_file.into_iter().map(KeySource::File))
            .chain(self.new_key_env.map(KeySource::Variable));
        let passwords = (self.new_password.map(PasswordSource::Text).into_iter())
            .chain(self.new_password_file.into_iter().map(PasswordSource::File))
            .chain(self.new_password_env.map(variable));
        Sources {
            keys: keys.collect(),
            passwords: passwords.collect(),
            ..Sources::default()
        }
    }
}

/// Keys and passwords.
#[derive(Args)]
pub struct SecretArgs {
    #[command(flatten)]
    key: KeyArgs,
    #[command(flatten)]
    password: PasswordArgs,
}

impl SecretArgs {
    pub fn sources(self) -> Result<Sources> {
        Ok(Sources {
            passwords: self.password.sources()?,
            ..self.key.sources()
        })
    }

    /// The keys, passwords and `identities` that are to open a file.
    pub fn for_opening(self, identities: IdentityArgs) -> Result<Sources> {
        Ok(asking_if_none(Sources {
            identity_files: identities.files,
            ..self.sources()?
        }))
    }
}

/// Given no secret, `taes` asks for a password.
pub fn asking_if_none(mut secrets: Sources) -> Sources {
    if secrets.is_blind() && secrets.recipients.is_empty() && secrets.recipients_files.is_empty() {
        secrets.passwords.push(PasswordSource::Terminal);
    }
    secrets
}

/// Checks secrets that are to seal or open sealed files, or else `bare` streams.
pub fn for_sealed_files(secrets: Sources, bare: bool) -> Result<Sources> {
    if let Some(bits @ ..256) = secrets.bits {
        return Err(Error::usage(format_args!(
            "--bits {bits} would be ignored: sealed files have 256-bit keys. Drop it, or pass --mode"
        )));
    } else if bare && secrets.keys.is_empty() {
        return Err(Error::usage(
            "--bare takes a key, not a password: pass --key-file, or drop --bare",
        ));
    }
    Ok(Sources {
        is_bare: bare,
        ..secrets
    })
}
