//! GCM under a given key and IV: the ciphertext, then a tag.

use std::io::{self, Seek};
use std::sync::{Mutex, PoisonError};

use taes::Direction;
use taes::mode::{Gcm, GcmEncryptor, GcmVerifier};
use taes_file::pipeline::{Input, Output, Pipeline, Shape, lock};
use taes_terminal::Kind;

use super::Format;
use crate::failure::{Failure, Suspect};

/// Ciphertext past this size waits for its check in a temporary file.
const IN_MEMORY: usize = 4 << 20;

const WRONG_TAG: &str = "the tag does not match: the data was changed, or the key or a setting is not the one that made it";

/// A bare GCM message.
pub struct RawGcm {
    pub key: Gcm,
    pub iv: Vec<u8>,
    pub aad: Vec<u8>,
    /// The length of tag that `key` expects.
    pub tag_length: usize,
}

impl RawGcm {
    fn encrypt(
        &self,
        input: Input,
        output: Output<'_>,
        pipeline: &mut Pipeline,
    ) -> Result<(), Failure> {
        let encryptor = Mutex::new(GcmEncryptor::new(&self.key, &self.iv, &self.aad)?);
        pipeline.run::<Failure>(input, output, Shape::SERIAL, |batch, buffer| {
            lock(&encryptor).update(&mut buffer[..batch.length])?;
            Ok(0..batch.length)
        })?;
        let tag = encryptor
            .into_inner()
            .unwrap_or_else(PoisonError::into_inner)
            .finish();
        output
            .write_all(&tag[..self.tag_length])
            .map_err(Failure::Write)
    }

    /// Even a regular file is copied to the spool: someone could change it between two passes.
    fn decrypt(
        &self,
        input: Input,
        output: Output<'_>,
        pipeline: &mut Pipeline,
    ) -> Result<(), Failure> {
        let mut spool = tempfile::spooled_tempfile(IN_MEMORY);
        let state = Mutex::new((
            GcmVerifier::new(&self.key, &self.iv, &self.aad)?,
            Vec::new(),
        ));
        let first_pass = pipeline.run(input, &mut spool, Shape::SERIAL, |batch, buffer| {
            let (verifier, tag) = &mut *lock(&state);
            let mut ciphertext = &buffer[..batch.length];
            if batch.last {
                let length = batch.length.checked_sub(self.tag_length);
                let (body, end) = ciphertext.split_at(length.ok_or_else(|| self.cut_short())?);
                (ciphertext, *tag) = (body, end.to_vec());
            }
            verifier.update(ciphertext)?;
            Ok(0..ciphertext.len())
        });
        first_pass.map_err(|failure| match failure {
            Failure::Write(error) => spool_failed(error),
            failure => failure,
        })?;

        let (verifier, tag) = state.into_inner().unwrap_or_else(PoisonError::into_inner);
        let mismatch = |_| Failure::Setting(Suspect::Gcm, Kind::Mismatch, WRONG_TAG.into());
        let decryptor = Mutex::new(verifier.verify(&tag).map_err(mismatch)?);
        spool.rewind().map_err(spool_failed)?;
        let checked = Input::stream(spool);
        pipeline.run(checked, output, Shape::SERIAL, |batch, buffer| {
            lock(&decryptor).update(&mut buffer[..batch.length])?;
            Ok(0..batch.length)
        })
    }

    fn cut_short(&self) -> Failure {
        let length = self.tag_length;
        let message = format!("the input is shorter than GCM's {length}-byte tag: it is cut short");
        Failure::Explained(Kind::Damaged, message)
    }
}

fn spool_failed(error: io::Error) -> Failure {
    Failure::Invalid(format!(
        "cannot keep the ciphertext in {} until its tag is checked: {error}. Set TMPDIR to a folder with room for it",
        std::env::temp_dir().display()
    ))
}

impl Format for RawGcm {
    fn run(
        &self,
        direction: Direction,
        input: Input,
        output: Output<'_>,
        pipeline: &mut Pipeline,
    ) -> Result<(), Failure> {
        match direction {
            Direction::Encrypt => self.encrypt(input, output, pipeline),
            Direction::Decrypt => self.decrypt(input, output, pipeline),
        }
    }
}
