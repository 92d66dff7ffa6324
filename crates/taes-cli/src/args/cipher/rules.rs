//! Which of the options of a format go together.

use taes_terminal::{Error, Result};

use super::{CipherArgs, KdfName, ModeName};
use crate::secrets::Sources;

impl CipherArgs {
    /// Refuses an option that would be ignored. `for_sealed` is one that was given, and that only sealed files have.
    pub fn check(&self, secrets: &Sources, for_sealed: Option<&str>, with_range: bool) -> Result {
        let mode = self.mode.map(|mode| mode.to_string());
        if let Some(format) = mode.or(self.bare.then(|| "--bare".into())) {
            let identity = (!secrets.identity_files.is_empty()).then_some("-i");
            if let Some(option) = for_sealed.or(identity) {
                return Err(Error::usage(format_args!(
                    "{option} would be ignored: it is only for sealed files. Drop it, or drop {format}"
                )));
            } else if secrets.keys.len() + secrets.passwords.len() > 1 {
                return Err(Error::usage(format_args!(
                    "a second key or password cannot be used with {format}; give one, or drop {format} for a sealed file"
                )));
            }
        }
        self.check_settings(!secrets.keys.is_empty(), with_range)
    }

    /// Without a key, the secret is a password.
    fn check_settings(&self, with_key: bool, with_range: bool) -> Result {
        use ModeName::*;
        let is = |modes: &[ModeName]| self.mode.is_some_and(|mode| modes.contains(&mode));
        let taes = (is(&[Taes]), "--mode taes");
        let disk = (is(&[Xts, Hctr2]), "--mode xts or hctr2");
        let openssl = (
            self.mode.is_some_and(ModeName::is_in_openssl_enc) && !with_key,
            "a password with --mode ecb, cbc, cfb, cfb8, ofb or ctr",
        );
        let gcm = (is(&[Gcm]), "--mode gcm");
        let takes_iv = is(&[Cbc, Cfb, Cfb8, Ofb, Ctr, Gcm]);
        let iv = (takes_iv, "--mode cbc, cfb, cfb8, ofb, ctr or gcm");
        let keyed_iv = (
            takes_iv && with_key,
            "a key with --mode cbc, cfb, cfb8, ofb, ctr or gcm",
        );
        let pbkdf2 = (
            matches!(self.kdf, None | Some(KdfName::Pbkdf2)),
            "--kdf pbkdf2",
        );
        let sealed = (self.mode.is_none(), "sealed files, which have no --mode");
        let seeks = (
            sealed.0 || is(&[Xts, Hctr2, Ctr, Taes]),
            "sealed files and --mode xts, hctr2, ctr or taes",
        );
        #[rustfmt::skip]
        let rules = [
            ("--tweak", self.tweak.is_some(), taes),
            ("--tweak-password", self.tweak_password.is_some(), taes),
            ("--stealing", self.stealing.is_some(), taes),
            ("--fixed-tweak", self.fixed_tweak, taes),
            ("--iv", self.iv.is_some(), iv),
            ("--iv-prefix", self.iv_prefix, keyed_iv),
            ("--iv-len", self.iv_len.is_some(), (gcm.0 && self.iv_prefix, "--mode gcm with --iv-prefix")),
            ("--aad", self.aad.is_some(), gcm),
            ("--tag-len", self.tag_len.is_some(), gcm),
            ("--no-padding", self.no_padding, (is(&[Ecb, Cbc]), "--mode ecb or cbc")),
            ("--sector-size", self.sector_size.is_some(), disk),
            ("--first-sector", self.first_sector.is_some(), disk),
            ("--plain64", self.plain64, disk),
            ("--kdf", self.kdf.is_some(), openssl),
            ("--md", self.md.is_some(), openssl),
            ("--iter", self.iter.is_some(), openssl),
            ("--iter", self.iter.is_some(), pbkdf2),
            ("--salt", self.salt.is_some(), openssl),
            ("--salt-len", self.salt_len.is_some(), openssl),
            ("--salt-len", self.salt_len.is_some_and(|length| length != 8), pbkdf2),
            ("--salt-header", self.salt_header, (self.salt.is_some(), "use with --salt")),
            ("--no-salt", self.no_salt, openssl),
            ("--base64", self.base64, (self.mode.is_some(), "use with --mode")),
            ("--one-line", self.one_line, (self.base64, "use with --base64")),
            ("--bare", self.bare, sealed),
            ("--offset or --length", with_range, seeks),
        ];
        if let Some(mode @ (Xts | Hctr2 | Gcm)) = self.mode
            && !with_key
        {
            return Err(Error::usage(format_args!(
                "{mode} takes a key, not a password: pass --key-file, or drop --mode for a sealed file"
            )));
        }
        for (option, is_given, (applies, place)) in rules {
            if is_given && !applies {
                return Err(Error::usage(format_args!(
                    "{option} would be ignored: it is only for {place}. Drop it, or change the rest"
                )));
            }
        }
        Ok(())
    }

    /// Whether all that was encrypted with these options would share one key and IV or tweak.
    pub fn repeats_across_files(&self, with_key: bool) -> bool {
        self.mode.is_some_and(|mode| {
            !self.iv_prefix
                && (with_key || !mode.is_in_openssl_enc() || self.salt.is_some() || self.no_salt)
        })
    }
}
