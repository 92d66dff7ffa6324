//! The kinds of ciphertext that the command reads and writes, each as a transform for the pipeline.

pub mod armor;
pub mod base64;
pub mod gcm;
pub mod openssl;
pub mod part;
pub mod prefixed;
pub mod raw;
pub mod salvage;
pub mod sealed;

use taes::Direction;

use crate::failure::Failure;
use taes_file::pipeline::Input;
use taes_file::pipeline::{Output, Pipeline};

/// A kind of ciphertext, together with its secret and settings.
pub trait Format: Sync {
    /// Encrypts or decrypts all of `input`.
    fn run(
        &self,
        direction: Direction,
        input: Input,
        output: Output<'_>,
        pipeline: &mut Pipeline,
    ) -> Result<(), Failure>;

    /// Whether the start of a ciphertext from an earlier run fits every secret; `None` if that cannot be told. What is
    /// written from now on shares the password hash of one that fits.
    fn resume_from(&self, _ciphertext: Input) -> Option<bool> {
        None
    }

    /// An objection, if the start of a ciphertext shows that a setting is wrong.
    fn doubt(&self, _ciphertext: &mut Input) -> Option<&'static str> {
        None
    }

    /// Finds whatever would make every encryption fail.
    fn prepare(&self) -> Result<(), Failure> {
        Ok(())
    }

    /// Whether it encrypts for others alone, and cannot decrypt what it wrote.
    fn is_blind(&self) -> bool {
        false
    }

    /// Whether it encrypts for public keys that a ciphertext does not name, so that a rerun cannot tell them from others.
    fn has_anonymous_readers(&self) -> bool {
        false
    }

    /// Whether a ciphertext is binary or text as this would write it.
    fn has_the_form_of(&self, _ciphertext: Input) -> bool {
        true
    }

    /// The size of the plaintext, as far as a ciphertext shows it without a secret.
    fn unverified_size(&self, _ciphertext: Input) -> Option<u64> {
        None
    }

    /// Whether a wrong secret always shows as a failure.
    fn is_authenticated(&self) -> bool {
        false
    }
}

/// A salt or an IV.
fn random(length: usize) -> Result<Vec<u8>, Failure> {
    let mut bytes = vec![0; length];
    fill_random(&mut bytes)?;
    Ok(bytes)
}

/// Draws from the system's generator.
pub fn fill_random(bytes: &mut [u8]) -> Result<(), Failure> {
    getrandom::fill(bytes)
        .map_err(|error| Failure::Invalid(format!("the system's random generator failed: {error}")))
}
