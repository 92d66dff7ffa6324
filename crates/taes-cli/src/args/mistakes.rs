//! Wrong calls that the parser would let through or quote, and the report of a call that it refuses.

use std::ffi::OsString;
use std::path::Path;

use clap::{Command, ValueEnum};
use taes_terminal::{Error, Result};

use super::common;
use crate::formats::openssl::Digest;
use crate::ui::FailureReport;

/// How to report a command line that does not parse. The parser stops at the first mistake, so it is shown each option on
/// its own, with the word that follows.
pub fn failure_report(cli: Command, args: &[OsString]) -> FailureReport {
    let (mut cli, (start, rest)) = (cli.ignore_errors(true), args.split_at(args.len().min(2)));
    let options = rest.split(|word| word == "--").next().unwrap_or(rest);
    let output_at = |at: usize| {
        let matches = cli
            .try_get_matches_from_mut(start.iter().chain(options[at..].iter().take(2)))
            .ok()?;
        common::output_in(matches.subcommand()?.1).map(Path::to_owned)
    };
    let is_option = |&at: &usize| options[at].as_encoded_bytes().starts_with(b"-");
    let output = (0..options.len()).filter(is_option).find_map(output_at);
    let command = start
        .get(1)
        .and_then(|name| name.to_str())
        .unwrap_or_default();
    common::failure_report(
        command,
        options.iter().any(|word| word == "--json"),
        output.as_deref(),
    )
}

/// Looks for slips with secrets and their settings, before the parser runs.
pub fn refuse_slips(cli: fn() -> Command, args: &[OsString]) -> Result {
    refuse_option_as_password(cli, args)?;
    refuse_digest_as_kdf(args)?;
    refuse_private_key(args)
}

fn refuse_digest_as_kdf(args: &[OsString]) -> Result {
    let digest = args.windows(2).find_map(|pair| {
        let word = pair[1].to_str()?;
        let value = word
            .strip_prefix("--kdf=")
            .or((pair[0] == "--kdf").then_some(word))?;
        Digest::from_str(value, true).ok()
    });
    digest.map_or(Ok(()), |digest| {
        Err(Error::usage(format_args!(
            "--kdf takes pbkdf2 or legacy; for openssl's old derivation with this digest, write --kdf legacy --md {digest}"
        )))
    })
}

/// A password may start with a hyphen, but `--password $UNSET --force` must not encrypt under "--force".
fn refuse_option_as_password(cli: fn() -> Command, args: &[OsString]) -> Result {
    let is_option = |word: &str| {
        let name = word.split('=').next().unwrap_or(word);
        let cli = cli();
        let mut options = cli
            .get_subcommands()
            .flat_map(|command| command.get_arguments());
        options.any(|option| {
            option
                .get_long()
                .is_some_and(|long| name == format!("--{long}"))
                || option
                    .get_short()
                    .is_some_and(|short| word == format!("-{short}"))
        })
    };
    for pair in args.windows(2) {
        if let (Some(option @ ("--password" | "--new-password" | "--tweak-password")), Some(value)) =
            (pair[0].to_str(), pair[1].to_str())
            && value.starts_with('-')
            && is_option(value)
        {
            return Err(Error::usage(format_args!(
                "{option} is followed by another option, so its value is missing; if that is the value, write {option}=VALUE"
            )));
        }
    }
    Ok(())
}

/// Messages quote file names and unknown arguments, and a log would keep a private key that was given as one.
fn refuse_private_key(args: &[OsString]) -> Result {
    const PASSWORDS: [&str; 4] = ["--password", "--pass", "--new-password", "--tweak-password"];
    for pair in args.windows(2) {
        let before = pair[0].to_string_lossy();
        let word = pair[1].to_string_lossy();
        let is_password = PASSWORDS.contains(&&*before)
            || word
                .split_once('=')
                .is_some_and(|(name, _)| PASSWORDS.contains(&name));
        let is_key = ["AGE-SECRET-KEY-", "PRIVATE KEY-----"]
            .iter()
            .any(|mark| word.contains(mark));
        if is_key && !is_password && !Path::new(&pair[1]).exists() {
            return Err(Error::usage(
                "this is a private key, which must stay secret: -i takes the name of its file, and -r its public key",
            ));
        }
    }
    Ok(())
}
