//! The small commands: `keygen`, `mac`, `rand`, `schedule` and `backends`.

use std::io;

use serde_json::json;
use taes::mode::Cmac;
use taes::{Aes, Backend, CtrDrbg, Direction};
use taes_file::fill;
use taes_terminal::values::hex_option;
use taes_terminal::{Error, Kind, Progress, Result, print, print_json, say};
use zeroize::Zeroizing;

use crate::args::{KeygenArgs, MacArgs, ModeName, OutputArgs, RandArgs, ReportArgs, ScheduleArgs};
use crate::failure::Failure;
use crate::files::Source;
use crate::files::{Content, Destination, InUse};
use crate::formats::fill_random;
use crate::secrets;

pub fn keygen(args: &KeygenArgs) -> Result {
    if args.identity {
        return identity(&args.output);
    }
    let length = match (args.mode, args.bits) {
        (Some(ModeName::Xts), 192) => {
            return Err(Error::usage(
                "XTS has no 192-bit form; use --bits 128 or 256",
            ));
        }
        (Some(ModeName::Xts), bits) => bits / 4,
        (_, bits) => bits / 8,
    };
    let mut key = Zeroizing::new(vec![0; length]);
    fill_random(&mut key).map_err(Error::failed)?;
    write_secret_lines(&args.output, &InUse::default(), [&key[..]])
}

fn identity(args: &OutputArgs) -> Result {
    let mut output = Destination::open(args, Content::Secret, &InUse::default())?;
    let (identity, recipient) = taes_file::sealed::new_identity();
    output.put(identity.as_bytes())?;
    let (apart, shown) = (!output.is_standard_output, output.is_terminal());
    output.finish()?;
    if apart {
        return print(recipient + "\n");
    } else if !shown {
        say(format_args!("public key: {recipient}"));
    }
    Ok(())
}

pub fn schedule(args: &ScheduleArgs) -> Result {
    // Unlike a new key, these give away one that is in use, so they reach a screen only on request.
    if args.output.path.is_none() && io::IsTerminal::is_terminal(&io::stdout()) {
        return Err(Error::usage(
            "round keys reveal the key, so they are not shown on a terminal; pass -o FILE, or `-o -` to insist",
        ));
    }
    let tweak = args
        .tweak
        .as_ref()
        .map(|tweak| secrets::hex_array("--tweak", tweak))
        .transpose()?;
    let aes = Aes::new(&secrets::key(
        &args.key,
        1,
        Direction::Encrypt,
        &ReportArgs::default(),
    )?)
    .map_err(Error::usage)?
    .tweaked(&tweak.unwrap_or_default());
    let in_use = InUse {
        secret_files: &args.key.files(),
        ..InUse::default()
    };
    write_secret_lines(
        &args.output,
        &in_use,
        aes.round_keys().iter().map(|key| &key[..]),
    )
}

fn write_secret_lines<'a>(
    args: &OutputArgs,
    in_use: &InUse<'_>,
    lines: impl IntoIterator<Item = &'a [u8]>,
) -> Result {
    let mut output = Destination::open(args, Content::Secret, in_use)?;
    for bytes in lines {
        let mut line = Zeroizing::new(vec![b'\n'; 2 * bytes.len() + 1]);
        base16ct::lower::encode(bytes, &mut line).expect("the line has room");
        output.put(&line)?;
    }
    output.finish()
}

pub fn mac(args: &MacArgs) -> Result {
    // A shorter tag is refused: were its length taken from the message, a forger would choose it.
    let expected = args
        .verify
        .as_ref()
        .map(|tag| secrets::hex_array::<16>("--verify", tag))
        .transpose()?;
    let source = Source::open(args.input.as_deref(), &args.key.files())?;
    let mut cmac = Cmac::new(
        Aes::with_backend(
            &secrets::key(
                &args.key,
                1,
                expected.map_or(Direction::Encrypt, |_| Direction::Decrypt),
                &args.report,
            )?,
            args.backend.get()?,
        )
        .map_err(Error::usage)?,
    );

    let progress = Progress::bytes(source.input.remaining(), args.report.quiet);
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

    let Some(expected) = expected else {
        let tag = base16ct::lower::encode_string(&cmac.finish());
        return match args.report.json {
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
    if args.report.json {
        print_json(json!({ "verified": true }))
    } else {
        Ok(())
    }
}

pub fn rand(args: &RandArgs) -> Result {
    let mut generator = match &args.seed {
        Some(seed) => match hex_option("--seed", seed)? {
            seed if seed.is_empty() => {
                return Err(Error::usage("--seed is empty; give some hex, or drop it"));
            }
            seed => CtrDrbg::from_seed(&seed),
        },
        None => CtrDrbg::from_system().map_err(Error::failed)?,
    };
    let mut output = Destination::open(&args.output, Content::Random, &InUse::default())?;
    let progress = Progress::bytes(Some(args.bytes), args.quiet);
    // Whole requests, so that a seed gives the same bytes as one call to the library would.
    let mut buffer = Zeroizing::new(vec![0; CtrDrbg::MAX_REQUEST]);
    while output.written < args.bytes {
        let piece =
            &mut buffer[..(args.bytes - output.written).min(CtrDrbg::MAX_REQUEST as u64) as usize];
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
    let describe = |backend: Backend| json!({ "name": backend.name(), "constant_time": backend.is_constant_time() });
    if json {
        return print_json(serde_json::Value::from_iter(
            Backend::available().map(describe),
        ));
    }
    let line = |backend: Backend| format!("{}\n", backend.name());
    print(String::from_iter(Backend::available().map(line)))
}
