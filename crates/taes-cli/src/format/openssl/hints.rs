//! After a padding failure: which other settings would have fitted?
//!
//! About one wrong guess in 256 ends in valid padding too, so a fit is only ever a hint.

use std::cmp::Reverse;

use super::{Kdf, Openssl};
use crate::failure::Ending;

impl Openssl {
    pub(super) fn explain_padding(&self, salt: &[u8], ending: &Ending) -> String {
        let fits = self.fitting_options(salt, ending);
        let advice = if fits.is_empty() {
            "The file records none of its settings, so check --mode, --bits, --kdf and --iter too, and pass \
             --no-padding if it was made with -nopad"
                .into()
        } else {
            format!(
                "The padding fits with {}: try that, and check the result, for a wrong guess can fit too",
                fits.join(", or with ")
            )
        };
        format!("bad padding: the password or a setting is wrong, or the file is damaged. {advice}")
    }

    /// The likeliest first: longer padding is less often chance, and fewer changes are more often the mistake.
    fn fitting_options(&self, salt: &[u8], ending: &Ending) -> Vec<String> {
        let other_kdfs = Kdf::USUAL
            .into_iter()
            .filter(|&kdf| kdf != self.kdf)
            .map(|kdf| (kdf, Some(kdf.to_string())));
        let other_password = self
            .other_password
            .iter()
            .map(|(password, option)| (password, Some(option.to_string())));
        let passwords: Vec<_> = [(&self.password, None)]
            .into_iter()
            .chain(other_password)
            .collect();

        let mut fits = Vec::new();
        for (kdf, kdf_option) in [(self.kdf, None)].into_iter().chain(other_kdfs) {
            for (password, password_option) in &passwords {
                let derived = kdf.derive(password, salt);
                for key_length in [32, 24, 16] {
                    let cipher = self.cipher(&derived, key_length);
                    let Some(padding) = cipher.ok().and_then(|cipher| cipher.padding_of(ending))
                    else {
                        continue;
                    };
                    let bits_option = (key_length != self.key_length)
                        .then(|| format!("--bits {}", 8 * key_length));
                    let options = [kdf_option.clone(), password_option.clone(), bits_option];
                    fits.push((padding, options.into_iter().flatten().collect::<Vec<_>>()));
                }
            }
        }
        fits.sort_by_key(|(padding, options)| (Reverse(*padding), options.len()));
        fits.into_iter()
            .map(|(_, options)| options.join(" "))
            .collect()
    }
}
