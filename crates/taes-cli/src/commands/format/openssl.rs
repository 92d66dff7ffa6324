//! The options of an `openssl enc` file.

use taes::Direction;
use taes_terminal::values::hex_option;
use taes_terminal::{Error, Result};

use super::Choice;
use crate::args::KdfName;
use crate::formats::openssl::{DEFAULT_SALT, Digest, Kdf, Openssl, Salt};
use crate::formats::raw::Standard;
use crate::secrets::{self, hex_array};

impl Choice<'_> {
    fn salt(&self) -> Result<Salt> {
        let cipher = &self.args.cipher;
        let length = cipher.salt_len.map_or(DEFAULT_SALT, usize::from);
        let Some(salt) = &cipher.salt else {
            return Ok(if cipher.no_salt {
                Salt::None
            } else {
                Salt::Random(length)
            });
        };
        let salt = hex_option("--salt", salt)?.to_vec();
        if salt.len() != length {
            return Err(Error::usage(format_args!(
                "--salt needs {length} bytes ({} hex digits), and this has {}. `openssl` cuts -S to that length or fills it \
                 with zeros, so do the same; only if it had -saltlen, pass --salt-len",
                2 * length,
                salt.len()
            )));
        }
        Ok(Salt::Given {
            salt,
            header: cipher.salt_header,
        })
    }

    pub(super) fn openssl(&self, mode: Standard) -> Result<Openssl> {
        let cipher = &self.args.cipher;
        let digest = cipher.md.unwrap_or(Digest::Sha256);
        let kdf = match cipher.kdf.unwrap_or(KdfName::Pbkdf2) {
            KdfName::Pbkdf2 => Kdf::Pbkdf2(digest, cipher.iter.unwrap_or(Kdf::DEFAULT_ITERATIONS)),
            KdfName::Legacy => Kdf::Legacy(digest),
        };
        let salt = self.salt()?;
        let iv = cipher
            .iv
            .as_ref()
            .map(|iv| hex_array("--iv", iv))
            .transpose()?;
        let password = self.password()?;
        self.warn_of_tampering("`openssl enc` files");
        if !matches!(salt, Salt::Random(_))
            && !matches!(mode, Standard::Ecb { .. } | Standard::Cbc { .. })
        {
            self.warn_on_encrypting("files with the same password and salt share a keystream, and reveal each other; drop --salt and --no-salt");
        } else if matches!(salt, Salt::Random(..DEFAULT_SALT)) {
            self.warn_on_encrypting(
                "a salt of under 8 bytes soon repeats, and files with the same one share a key",
            );
        }
        // Where padding is checked, its failure gives these hints. Elsewhere the result would just be garbage.
        if !(mode.is_padded() && self.direction == Direction::Decrypt) {
            self.warn_of_misread(&password);
        }
        Ok(Openssl {
            mode,
            key_length: self.derived_key_length(),
            kdf,
            salt,
            iv,
            password,
            backend: self.backend,
            part: self.part,
        })
    }

    /// Warns where `openssl` would have taken another password from the same file.
    fn warn_of_misread(&self, password: &secrets::Password) {
        let (args, report) = (&self.args.password, &self.args.run.report);
        let is_ours = !args.password_file.is_empty() || args.raw_password_file.is_some();
        if is_ours && (password.bytes.len() > 1023 || password.bytes.contains(&0)) {
            report.warn("`openssl` cuts a password file's line at a NUL or after 1023 bytes; to agree with it, use --pass file:F");
        } else if is_ours
            && password
                .other_readings
                .iter()
                .any(|&(_, option)| option == "--raw-password-file")
        {
            report.warn(
                "`openssl` on Unix takes this password file's CR, byte-order mark or UTF-16 as part of the password; \
                 to agree with it, use --pass file:F, or --raw-password-file",
            );
        }
    }
}
