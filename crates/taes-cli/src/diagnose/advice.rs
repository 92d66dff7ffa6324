//! A setting that fits, as a command to run and the reasons to believe in it.

use std::path::Path;

use os_display::Quotable;
use serde_json::{Value, json};

use super::openssl::kdf_options;
use super::search::{Fit, LIKELY, SURE};
use crate::failure::as_argument;
use crate::formats::openssl::{DEFAULT_SALT, Kdf};
use crate::os;
use crate::secrets::PasswordSource;

/// A fit, in words.
pub struct Guess {
    pub options: String,
    /// Whether it is worth a try.
    pub is_likely: bool,
    is_strong: bool,
    reasons: Vec<&'static str>,
}

impl Guess {
    pub fn new(fit: &Fit, all: &[Fit], is_base64: bool) -> Guess {
        let is_unpadded = fit.mode.lacks_padding();
        let options = [
            Some(format!(
                "--mode {} --bits {}",
                fit.mode.name(),
                8 * fit.key_length
            )),
            Some(kdf_options(fit.kdf, Kdf::DEFAULT)),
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
            options,
            is_likely: fit.score >= LIKELY,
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

    fn command(&self, file: &Path, password: &PasswordSource) -> String {
        format!(
            "taes decrypt {} {}{}",
            as_argument(file),
            self.options,
            password_option(password)
        )
    }

    pub fn to_text(&self, file: &Path, password: &PasswordSource) -> String {
        format!(
            "{}\n    # {} evidence: {}\n",
            self.command(file, password),
            self.evidence(),
            self.reasons.join("; ")
        )
    }

    pub fn to_json(&self, file: &Path, password: &PasswordSource) -> Value {
        let command = self.command(file, password);
        let options = Vec::from_iter(self.options.split(' '));
        json!({ "command": command, "options": options, "evidence": self.evidence(), "reasons": self.reasons })
    }
}

/// The option that gives the password again, with a space before it. A password itself is left out, and will be asked for.
fn password_option(source: &PasswordSource) -> String {
    use PasswordSource::*;
    let file = source.file().unwrap_or_default();
    let (option, value) = match source {
        Variable { name, .. } => ("--password-env", name.as_os_str()),
        // A descriptor such as that of `<(…)` is gone by then.
        _ if os::descriptor_named(&file).is_some_and(|number| number > 0) => return String::new(),
        File(_) => ("--password-file", file.as_os_str()),
        RawFile(_) => ("--raw-password-file", file.as_os_str()),
        Kfile(_) => ("--kfile", file.as_os_str()),
        PassFile(_) | Descriptor(_) => ("--pass file:", file.as_os_str()),
        Text(_) | Line(_) | Terminal => return String::new(),
    };
    let gap = if option.ends_with(':') {
        ""
    } else if value.as_encoded_bytes().starts_with(b"-") {
        "="
    } else {
        " "
    };
    format!(" {option}{gap}{}", value.maybe_quote())
}
