//! After a padding failure: would one of the usual other settings have fitted?

use super::search::{Derivations, Fit, LIKELY, Sample, Search};
use super::{Digest, Kdf, Openssl};

pub(super) const GUESS: &str = "`taes inspect FILE --guess` searches for the settings";

impl Openssl {
    pub(super) fn explain_padding(&self, sample: Sample) -> String {
        let mut fits = Vec::new();
        let search = Search {
            samples: &[sample],
            readings: &self.password.readings(),
            backend: self.backend,
            threads: 1,
        };
        search.run(&self.usual_derivations(), &mut fits);
        let advice = match fits.first().filter(|fit| fit.score >= LIKELY) {
            None => format!("The file records none of its settings; {GUESS}"),
            Some(fit) => format!(
                "It fits with {}; try that, and check the result",
                self.changes(fit)
            ),
        };
        format!("bad padding: the password or a setting is wrong, or the file is damaged. {advice}")
    }

    /// Few enough that the answer comes at once.
    fn usual_derivations(&self) -> Vec<Derivations> {
        let mut digests = vec![Digest::Sha256, Digest::Md5, Digest::Sha512, Digest::Sha1];
        if !digests.contains(&self.kdf.digest()) {
            digests.push(self.kdf.digest());
        }
        let counts = |digest| match self.kdf {
            Kdf::Pbkdf2(given, count)
                if count != Kdf::DEFAULT_ITERATIONS && (given == digest || count <= 100_000) =>
            {
                vec![
                    count.min(Kdf::DEFAULT_ITERATIONS),
                    count.max(Kdf::DEFAULT_ITERATIONS),
                ]
            }
            _ => vec![Kdf::DEFAULT_ITERATIONS],
        };
        let both = |digest| [(digest, Vec::new()), (digest, counts(digest))];
        digests.into_iter().flat_map(both).collect()
    }

    fn changes(&self, fit: &Fit) -> String {
        let is_unpadded = fit.mode.lacks_padding();
        let changes = [
            (fit.mode.name() != self.mode.name()).then(|| format!("--mode {}", fit.mode.name())),
            (fit.key_length != self.key_length).then(|| format!("--bits {}", 8 * fit.key_length)),
            (fit.kdf != self.kdf).then(|| fit.kdf.options_instead_of(self.kdf)),
            fit.reading.map(String::from),
            is_unpadded.then(|| "--no-padding, unless it is cut short".into()),
        ];
        Vec::from_iter(changes.into_iter().flatten()).join(" ")
    }
}
