//! The kinds of ciphertext that the command reads and writes, each as a transform for the pipeline.

mod armor;
pub mod base64;
pub mod gcm;
pub mod openssl;
pub mod part;
pub mod prefixed;
pub mod raw;
pub mod sealed;

use taes::Direction;
use taes_file::pipeline::{Input, Output, Pipeline};

use crate::failure::Failure;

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
