//! A setting that fits, as a command to run and the reasons to believe in it.

use std::path::Path;

use os_display::Quotable;
use serde_json::{Value, json};

use crate::args::{InspectArgs, PasswordArgs};
use crate::files::named;
use crate::formats::openssl::search::{Fit, LIKELY, SURE};
use crate::formats::openssl::{DEFAULT_SALT, Kdf};
use crate::os;
use crate::secrets::Pass;

/// A fit, in words.
pub struct Guess {
    options: Vec<String>,
    command: String,
    is_strong: bool,
    reasons: Vec<&'static str>,
}

impl Guess {
    pub fn new(fit: &Fit, all: &[Fit], is_base64: bool, args: &InspectArgs) -> Guess {
        let is_unpadded = fit.mode.lacks_padding();
        let options = [
            Some(format!(
                "--mode {} --bits {}",
                fit.mode.name(),
                8 * fit.key_length
            )),
            Some(fit.kdf.options_instead_of(Kdf::DEFAULT)),
            match fit.salt_length {
                0 => Some("--no-salt".into()),
                DEFAULT_SALT => None,
                length => Some(format!("--salt-len {length}")),
            },
            is_unpadded.then(|| "--no-padding".into()),
            is_base64.then(|| "--base64".into()),
        ];
        let options = Vec::from_iter(options.into_iter().flatten()).join(" ");
        let has_rival = all
            .iter()
            .any(|other| !std::ptr::eq(other, fit) && other.score > fit.score - LIKELY);
        let reasons = [
            (fit.mode.is_padded(), "the padding fits"),
            (fit.looks_plain, "the plaintext does not look random"),
            (
                !fit.mode.is_padded() && !is_unpadded,
                "this mode has no padding to check, which makes the evidence weaker",
            ),
            (
                is_unpadded,
                "there is no padding, so it was made with -nopad or is cut short",
            ),
            (
                fit.starts_garbled,
                "the first 16 bytes look wrong, so it was probably made with -iv: add --iv with that value",
            ),
            (fit.score < SURE, "chance could give as much"),
            (
                has_rival,
                "another setting fits as well, so look at all of the result",
            ),
        ];
        Guess {
            command: format!(
                "taes decrypt {} {options}{}",
                quoted_input(&args.file),
                password_option(&args.password, fit.reading)
            ),
            options: options.split(' ').map(String::from).collect(),
            is_strong: fit.score >= SURE && !has_rival,
            reasons: Vec::from_iter(
                reasons
                    .into_iter()
                    .filter_map(|(applies, reason)| applies.then_some(reason)),
            ),
        }
    }

    fn evidence(&self) -> &'static str {
        if self.is_strong { "strong" } else { "weak" }
    }

    pub fn to_text(&self) -> String {
        format!(
            "{}\n    # {} evidence: {}\n",
            self.command,
            self.evidence(),
            self.reasons.join("; ")
        )
    }

    pub fn to_json(&self) -> Value {
        json!({ "command": self.command, "options": self.options, "evidence": self.evidence(), "reasons": self.reasons })
    }
}

fn quoted_input(path: &Path) -> String {
    match named(Some(path)) {
        Some(path) if path.as_os_str().as_encoded_bytes().starts_with(b"-") => {
            Path::new(".").join(path).maybe_quote().to_string()
        }
        _ => path.maybe_quote().to_string(),
    }
}

/// The option that gives the password again, with a space before it. A password itself is left out, and will be asked for.
fn password_option(args: &PasswordArgs, reading: Option<&str>) -> String {
    let pass = args
        .pass
        .as_deref()
        .and_then(|source| Pass::parse(source).ok());
    let (option, value) = match (&args.password_env, pass, args.files().first()) {
        (Some(name), ..) => ("--password-env", name.clone()),
        (_, Some(Pass::Variable(name)), _) => ("--password-env", name.into()),
        // A descriptor such as that of `<(…)` is gone by then.
        (_, _, Some(file)) if os::descriptor_named(file).is_some_and(|number| number > 0) => {
            return String::new();
        }
        (_, Some(_), Some(file)) => ("--pass file:", file.into()),
        (_, _, Some(file)) if args.kfile.is_some() => ("--kfile", file.into()),
        (_, _, Some(file)) if args.raw_password_file.is_some() => {
            ("--raw-password-file", file.into())
        }
        (_, _, Some(file)) => ("--password-file", file.into()),
        (_, _, None) => return String::new(),
    };
    let option = reading.unwrap_or(option);
    let gap = if option.ends_with(':') {
        ""
    } else if value.as_encoded_bytes().starts_with(b"-") {
        "="
    } else {
        " "
    };
    format!(" {option}{gap}{}", value.maybe_quote())
}
