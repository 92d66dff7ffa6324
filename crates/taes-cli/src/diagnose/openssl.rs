//! What can be guessed about a file of `openssl enc`, which records none of its settings.

use taes_file::pipeline::Input;
use taes_file::signature::{self, Family};
use taes_terminal::Kind;

use super::foreign;
use super::hints::{Diagnosis, objection_to};
use super::look::{Look, look_of};
use super::search::{Derivations, Fit, LIKELY, Search};
use crate::failure::{Failure, Sample, Suspect};
use crate::formats::base64::UNMARKED;
use crate::formats::openssl::{Digest, Header, Kdf, Openssl, Salt, Settings};

const GUESS: &str = "`taes inspect FILE --guess` searches for the settings";

impl Diagnosis for Openssl {
    fn objection(&self, head: &[u8], _: &mut Input) -> Option<String> {
        let is_recoded = signature::recognise(head).is_some_and(|found| found.is(Family::Recoded));
        // The format itself refuses an input that lacks the header that it needs.
        let is_checked =
            Header::find(head).is_some() || matches!(self.settings.salt, Salt::Random(_));
        (is_recoded || !is_checked)
            .then(|| objection_to(head))
            .flatten()
    }

    fn explain(&self, failure: Failure, head: &[u8]) -> Failure {
        match failure {
            Failure::Padding(sample) => {
                Failure::Explained(Kind::Mismatch, explain_padding(self, *sample))
            }
            Failure::Setting(Suspect::Mode, kind, _) => Failure::Explained(
                kind,
                format!(
                    "the ciphertext is not whole 16-byte blocks: it is cut short, or needs another --mode or --salt-len. {GUESS}"
                ),
            ),
            Failure::Setting(Suspect::Header, kind, ref cause) => {
                let explained =
                    |advice: &str| Failure::Explained(kind, format!("{cause}. {advice}"));
                match (signature::recognise(head), look_of(head)) {
                    (Some(found), _) => foreign::failure(&found),
                    (_, Look::Base64) => Failure::Setting(
                        Suspect::Header,
                        kind,
                        format!("{cause}. It is base64, so pass --base64"),
                    ),
                    (_, Look::Hex) => explained("It is hex, so decode it first with `xxd -r -p`"),
                    (_, Look::Text) => {
                        explained("It is text; if a message is in it, copy just that")
                    }
                    (_, Look::Utf16) => explained(&format!("It is text; {UNMARKED}")),
                    (_, Look::Binary) => failure,
                }
            }
            failure => failure,
        }
    }
}

/// Tries whether one of the usual other settings would have fitted.
fn explain_padding(format: &Openssl, sample: Sample) -> String {
    let mut fits = Vec::new();
    let search = Search {
        samples: &[sample],
        password: &format.password,
        backend: format.backend,
        threads: 1,
    };
    search.run(&usual_derivations(format.settings.kdf), &mut fits);
    let advice = match fits.first().filter(|fit| fit.score >= LIKELY) {
        None => format!("The file records none of its settings; {GUESS}"),
        Some(fit) => format!(
            "It fits with {}; try that, and check the result",
            changes(&format.settings, fit)
        ),
    };
    format!("bad padding: the password or a setting is wrong, or the file is damaged. {advice}")
}

/// Few enough that the answer comes at once.
fn usual_derivations(given: Kdf) -> Vec<Derivations> {
    let mut digests = vec![Digest::Sha256, Digest::Md5, Digest::Sha512, Digest::Sha1];
    if !digests.contains(&given.digest()) {
        digests.push(given.digest());
    }
    let usual = Kdf::DEFAULT_ITERATIONS;
    let counts = |digest| match given {
        Kdf::Pbkdf2(own, count) if count != usual && (own == digest || count <= 100_000) => {
            vec![count.min(usual), count.max(usual)]
        }
        _ => vec![usual],
    };
    let both = |digest| [(digest, Vec::new()), (digest, counts(digest))];
    digests.into_iter().flat_map(both).collect()
}

/// The options in which `fit` differs from the `given` settings.
fn changes(given: &Settings, fit: &Fit) -> String {
    let changes = [
        (fit.mode.name() != given.mode.name()).then(|| format!("--mode {}", fit.mode.name())),
        (fit.key_length != given.key_length).then(|| format!("--bits {}", 8 * fit.key_length)),
        (fit.kdf != given.kdf).then(|| kdf_options(fit.kdf, given.kdf)),
        fit.mode
            .lacks_padding()
            .then(|| "--no-padding, unless it is cut short".into()),
    ];
    Vec::from_iter(changes.into_iter().flatten()).join(" ")
}

/// The options that select `wanted`, for someone who has passed those of `given`.
pub fn kdf_options(wanted: Kdf, given: Kdf) -> String {
    let mut options = String::from(match wanted {
        Kdf::Legacy(_) => "--kdf legacy",
        Kdf::Pbkdf2(..) => "--kdf pbkdf2",
    });
    if (wanted.digest(), given.digest()) != (Digest::Sha256, Digest::Sha256) {
        options += &format!(" --md {}", wanted.digest());
    }
    let count_of = |kdf| match kdf {
        Kdf::Pbkdf2(_, count) if count != Kdf::DEFAULT_ITERATIONS => Some(count),
        _ => None,
    };
    match (count_of(wanted), count_of(given)) {
        (Some(count), _) => format!("{options} --iter {count}"),
        (None, Some(_)) => format!("{options} and no --iter"),
        (None, None) => options,
    }
}
