//! The small commands: `keygen`, `mac`, `rand`, `schedule` and `backends`.

use std::io;

use serde_json::{Value, json};
use taes::mode::Cmac;
use taes::{Aes, Backend, CtrDrbg, Direction};
use taes_file::fill;
use taes_terminal::{Error, Kind, Progress, Result, print, print_json, say};
use zeroize::Zeroizing;

use crate::failure::Failure;
use crate::files::{Content, Destination, InUse, Place, Source};
use crate::formats::fill_random;
use crate::job::{Mac, Rand, Schedule};

pub fn key(output: &Place, length: usize) -> Result {
    let mut key = Zeroizing::new(vec![0; length]);
    fill_random(&mut key).map_err(Error::failed)?;
    write_secret_lines(open_for_key(output)?, [&key[..]])
}

fn open_for_key(place: &Place) -> Result<Destination> {
    const LOSS: &str = "Replacing a key loses all that it protects, so choose another name unless nothing needs this one";
    let opened = Destination::open(place, Content::Secret, &InUse::default());
    opened.map_err(|error| match error.kind() {
        Kind::Exists if !place.may_replace => error.with_remark(LOSS),
        _ => error,
    })
}

pub fn identity(place: &Place) -> Result {
    let mut output = open_for_key(place)?;
    let (identity, recipient) = taes_file::sealed::new_identity();
    output.put(identity.as_bytes())?;
    let apart = !output.is_standard_output;
    let shown = output.is_terminal();
    output.finish()?;
    if apart {
        return print(recipient + "\n");
    } else if !shown {
        say(format_args!("public key: {recipient}"));
    }
    Ok(())
}

pub fn schedule(job: &Schedule) -> Result {
    // Unlike a new key, these give away one that is in use, so they reach a screen only on request.
    if job.output.path.is_none() && io::IsTerminal::is_terminal(&io::stdout()) {
        return Err(Error::usage(
            "round keys reveal the key, so they are not shown on a terminal; pass -o FILE, or `-o -` to insist",
        ));
    }
    let aes = Aes::new(&job.secrets.key(1, None)?)
        .map_err(Error::usage)?
        .tweaked(&job.tweak);
    let in_use = InUse {
        secret_files: &job.secrets.files(),
        ..InUse::default()
    };
    write_secret_lines(
        Destination::open(&job.output, Content::Secret, &in_use)?,
        aes.round_keys().iter().map(|key| &key[..]),
    )
}

fn write_secret_lines<'a>(
    mut output: Destination,
    lines: impl IntoIterator<Item = &'a [u8]>,
) -> Result {
    for bytes in lines {
        let mut line = Zeroizing::new(vec![b'\n'; 2 * bytes.len() + 1]);
        base16ct::lower::encode(bytes, &mut line).expect("the line has room");
        output.put(&line)?;
    }
    output.finish()
}

pub fn mac(job: &Mac) -> Result {
    let report = job.common.report;
    let source = Source::open(job.input.as_deref(), &job.secrets.files())?;
    let trial = job
        .expected
        .map(|_| job.common.request(Direction::Decrypt, String::new()));
    let key = job.secrets.key(1, trial.as_ref())?;
    let mut cmac = Cmac::new(Aes::with_backend(&key, job.common.backend).map_err(Error::usage)?);
    let progress = Progress::bytes(source.input.remaining(), report.quiet);
    let mut input = source.input.observed(progress.clone());
    let mut piece = Zeroizing::new(vec![0; 64 << 10]);
    let failed = |error| Failure::Read(error).about(&source.name);
    let mut length = piece.len();
    while length == piece.len() {
        length = fill(&mut input, &mut piece).map_err(failed)?;
        cmac.update(&piece[..length]);
    }
    progress.finish();
    let unchanged = source.original.ensure_unchanged();
    unchanged.map_err(|failure| failure.about(&source.name))?;

    let Some(expected) = job.expected else {
        let tag = base16ct::lower::encode_string(&cmac.finish());
        return match report.json {
            true => print_json(json!({ "tag": tag })),
            false => print(tag + "\n"),
        };
    };
    let mismatch = |_| {
        Error::about(
            &source.name,
            "the tag does not match: the data was changed, or the key or tag is wrong",
        )
        .of_kind(Kind::Mismatch)
    };
    cmac.verify(&expected).map_err(mismatch)?;
    report.print(json!({ "verified": true }), false)
}

pub fn rand(job: &Rand) -> Result {
    let mut generator = match &job.seed {
        Some(seed) => CtrDrbg::from_seed(seed),
        None => CtrDrbg::from_system().map_err(Error::failed)?,
    };
    let mut output = Destination::open(&job.output, Content::Random, &InUse::default())?;
    let progress = Progress::bytes(Some(job.bytes), job.quiet);
    // Whole requests, so that a seed gives the same bytes as one call to the library would.
    let mut buffer = Zeroizing::new(vec![0; CtrDrbg::MAX_REQUEST]);
    while output.written < job.bytes {
        let piece =
            &mut buffer[..(job.bytes - output.written).min(CtrDrbg::MAX_REQUEST as u64) as usize];
        generator.fill(piece);
        output.put(piece)?;
        progress.advance(piece.len() as u64);
    }
    output.finish()
}

pub fn backends(json: bool) -> Result {
    for name in Backend::faulty() {
        say(format_args!(
            "{name} is passed over: this CPU claims its instructions, but it failed the known-answer self-check"
        ));
    }
    let all = Backend::available();
    if json {
        let describe = |backend: Backend| json!({ "name": backend.name(), "constant_time": backend.is_constant_time() });
        return print_json(Value::from_iter(all.map(describe)));
    }
    let line = |backend: Backend| format!("{}\n", backend.name());
    print(String::from_iter(all.map(line)))
}
