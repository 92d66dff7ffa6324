//! The search for the settings of an `openssl enc` file, from its password. No plaintext leaves this module.

use std::io::{self, Read};

use taes::Backend;
use taes_file::fill;
use taes_file::pipeline::{Input, cores};
use taes_file::signature::{self, Family};

use super::advice::Guess;
use super::foreign;
use super::look::{Look, look_of};
use super::search::{COUNTS, Derivations, Fit, SURE, Search};
use crate::failure::{Ending, Failure, Sample};
use crate::files::HEAD;
use crate::formats::base64::Decoder;
use crate::formats::openssl::{DEFAULT_SALT, Digest, Header, Kdf, MAGIC};

const MOST_SHOWN: usize = 5;

/// All that the search needs of a file.
pub struct Specimen {
    pub has_header: bool,
    is_base64: bool,
    samples: Vec<Sample>,
}

impl Specimen {
    pub fn of(mut input: Input) -> Result<Specimen, Failure> {
        let head = input.peek(HEAD).map_err(Failure::Read)?;
        let header = Header::find(&head);
        let is_foreign = |found: &signature::Found| {
            found.is(Family::Recoded) || header.is_none() && found.is_certain()
        };
        if let Some(found) = signature::recognise(&head).filter(is_foreign) {
            return Err(foreign::failure(&found));
        }
        let has_header = header.is_some();
        let is_base64 = header.map_or_else(
            || matches!(look_of(&head), Look::Base64 | Look::Hex | Look::Utf16),
            |header| header.base64,
        );
        let input = if is_base64 {
            Input::stream(Decoder::new(input))
        } else {
            input
        };
        let samples = samples(input, has_header).map_err(Failure::reading)?;
        Ok(Specimen {
            has_header,
            is_base64,
            samples,
        })
    }

    /// The settings that fit, the best first.
    pub fn guesses(&self, password: &[u8]) -> Vec<Guess> {
        let fits = best_fits(&Search {
            samples: &self.samples,
            password,
            backend: Backend::auto(),
            threads: cores(),
        });
        fits.iter()
            .map(|fit| Guess::new(fit, &fits, self.is_base64))
            .collect()
    }
}

/// The ciphertext as each usual length of salt would leave it.
fn samples(mut input: Input, has_header: bool) -> io::Result<Vec<Sample>> {
    const TAIL: usize = 32;
    let start = input.peek(MAGIC.len() + 16 + Sample::START)?;
    let before_tail = input.remaining().unwrap_or(0).saturating_sub(TAIL as u64);
    let mut length = input.advance(before_tail)?;
    let (mut tail, mut piece) = (Vec::new(), vec![0; 64 << 10]);
    while let count @ 1.. = fill(input.by_ref(), &mut piece)? {
        length += count as u64;
        tail.extend_from_slice(&piece[count.saturating_sub(TAIL)..count]);
        tail.drain(..tail.len().saturating_sub(TAIL));
    }
    let salts: &[_] = if has_header {
        &[(MAGIC.len(), DEFAULT_SALT), (MAGIC.len(), 16)]
    } else {
        &[(0, 0)]
    };
    let sample = |&(magic, salt): &(usize, usize)| {
        let (salt, body) = start.get(magic..)?.split_at_checked(salt)?;
        let size = length.checked_sub((magic + salt.len()) as u64)?;
        let end = &tail[tail.len().saturating_sub(size.min(TAIL as u64) as usize)..];
        Some(Sample {
            salt: salt.to_vec(),
            start: body[..body.len().min(Sample::START)].to_vec(),
            ending: Ending::of(end, None).filter(|_| size % 16 == 0),
        })
    };
    Ok(salts.iter().filter_map(sample).collect())
}

/// Tries the cheap derivations and then, unless one of them is surely right, the costly ones.
fn best_fits(search: &Search<'_>) -> Vec<Fit> {
    let between = |low: u32, high: u32| {
        Vec::from_iter(
            COUNTS
                .into_iter()
                .filter(|count| (low + 1..=high).contains(count)),
        )
    };
    let cheap = Digest::ALL.iter().flat_map(|&digest| {
        [
            (digest, Vec::new()),
            (digest, between(0, Kdf::DEFAULT_ITERATIONS)),
        ]
    });
    let costly = |digests: &[Digest], low, high| {
        Vec::from_iter(digests.iter().map(|&digest| (digest, between(low, high))))
    };
    use Digest::*;
    let rounds: [Vec<Derivations>; 3] = [
        cheap.collect(),
        costly(
            &[
                Sha3_512, Sha3_256, Sha512, Sha384, Md5, Sha1, Sha256, Blake2b512,
            ],
            Kdf::DEFAULT_ITERATIONS,
            100_000,
        ),
        costly(&[Sha512, Sha256], 100_000, u32::MAX),
    ];
    let mut fits: Vec<Fit> = Vec::new();
    for round in rounds {
        if fits.first().is_none_or(|best| best.score < SURE) {
            search.run(&round, &mut fits);
        }
    }
    let best = fits.first().map_or(0., |best| best.score);
    fits.retain(|fit| best - fit.score < SURE);
    fits.truncate(MOST_SHOWN);
    fits
}
