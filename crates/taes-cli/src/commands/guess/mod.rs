//! `taes inspect --guess`: the options of an `openssl enc` file, from its password. No plaintext leaves this module.

mod advice;

use std::io::{self, Read};

use clap::ValueEnum;
use serde_json::{Value, json};
use taes::{Backend, Direction};
use taes_file::fill;
use taes_terminal::{Error, Kind, Result, print, print_json};

use self::advice::Guess;
use crate::args::{InspectArgs, ReportArgs};
use crate::diagnose::foreign;
use crate::failure::{Ending, Failure};
use crate::files::Source;
use crate::formats::base64::{self, Decoder, Look};
use crate::formats::openssl::search::{
    COUNTS, Derivations, Fit, LIKELY, SAMPLE, SURE, Sample, Search,
};
use crate::formats::openssl::{DEFAULT_SALT, Digest, Header, Kdf, MAGIC};
use crate::secrets::{self, Occasion};
use taes_file::pipeline::Input;
use taes_file::pipeline::cores;

const MOST_SHOWN: usize = 5;

pub fn run(args: &InspectArgs) -> Result {
    let mut source = Source::open(Some(&args.file), &args.password.files())?;
    let head = source.head()?;
    let header = Header::find(&head);
    if let Some(found) =
        foreign::recognise(&head).filter(|found| header.is_none() && found.is_certain())
    {
        return Err(found.failure().about(&source.name));
    }
    let is_base64 = header.as_ref().map_or_else(
        || matches!(base64::look_of(&head), Look::Base64 | Look::Hex),
        |header| header.base64,
    );
    let input = if is_base64 {
        Input::stream(Decoder::new(source.input))
    } else {
        source.input
    };
    let samples = samples(input, header.is_some())
        .map_err(|error| Failure::reading(error).about(&source.name))?;

    let occasion = Occasion {
        direction: Direction::Decrypt,
        work: format!("Finding the settings of {}", source.name),
        report: &ReportArgs::default(),
        allowed: &[],
    };
    let password = secrets::password(&args.password, &occasion)?;
    let fits = best_fits(&Search {
        samples: &samples,
        readings: &password.readings(),
        backend: Backend::auto(),
        threads: cores(),
    });

    let guesses = Vec::from_iter(
        fits.iter()
            .map(|fit| Guess::new(fit, &fits, is_base64, args)),
    );
    let report = json!({ "format": "openssl", "guesses": Value::from_iter(guesses.iter().map(Guess::to_json)) });
    if !args.json {
        print(String::from_iter(guesses.iter().map(Guess::to_text)))?;
    }
    if fits.first().is_some_and(|best| best.score >= LIKELY) {
        return if args.json {
            print_json(report)
        } else {
            Ok(())
        };
    }
    let unusual = match header {
        Some(_) => "an unusual -iter, -iv or -saltlen",
        None => "-S, an unusual -iter, a key or another program",
    };
    let message = match fits.is_empty() {
        true => format!(
            "no setting fits. The password is wrong, or the file was made with {unusual}. Or its plaintext looks random and \
             its mode has no padding, which leaves the evidence too weak"
        ),
        false => "the evidence is too weak to go by: a wrong password often fits as well. Look at what each gives".into(),
    };
    Err(Error::about(&source.name, message)
        .of_kind(Kind::Mismatch)
        .with_report(report))
}

/// The ciphertext as each usual length of salt would leave it.
fn samples(mut input: Input, has_header: bool) -> io::Result<Vec<Sample>> {
    const TAIL: usize = 32;
    let start = input.peek(MAGIC.len() + 16 + SAMPLE)?;
    let mut length = input.advance(
        input
            .remaining()
            .map_or(0, |size| size.saturating_sub(TAIL as u64)),
    )?;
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
        Some(Sample {
            salt: salt.to_vec(),
            start: body[..body.len().min(SAMPLE)].to_vec(),
            ending: Ending::of(
                &tail[tail.len().saturating_sub(size.min(TAIL as u64) as usize)..],
                None,
            )
            .filter(|_| size % 16 == 0),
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
    let cheap = Digest::value_variants().iter().flat_map(|&digest| {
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
