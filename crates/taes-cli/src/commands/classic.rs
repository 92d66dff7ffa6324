//! The command line of the programs that came with the two T-AES reports.
//!
//! Each is a cargo example that calls [`main`], so that `cargo install` does not put names as general as `encrypt` on the PATH.

use std::ffi::OsString;
use std::io::{self, Write};
use std::process::ExitCode;

use taes::mode::Stealing;
use taes::{Aes, Backend, Direction};
use taes_terminal::{Error, print};

use crate::args::OutputArgs;
use crate::files::Source;
use crate::files::{Content, Destination, InUse};
use crate::formats::Format;
use crate::formats::raw::{Raw, Setting, hash_password, tweak_from_password};
use taes_file::pipeline::Pipeline;
use taes_file::pipeline::cores;

/// The software backend that is safe against timing attacks.
const SOFTWARE: &str = "bitsliced";

struct Call {
    key_length: usize,
    password: OsString,
    setting: Setting,
    hardware: bool,
}

/// Runs the program called `name`.
pub fn main(name: &str, direction: Direction) -> ExitCode {
    let always_hardware = name.ends_with("_aesni");
    let usage = usage(name, always_hardware);
    let result = match parse(std::env::args_os().skip(1), always_hardware) {
        Err(message) => {
            let _ = writeln!(io::stderr(), "{name}: {message}\n\n{usage}");
            return Error::USAGE.into();
        }
        Ok(None) => print(usage + "\n"),
        Ok(Some(call)) => filter(call, direction),
    };
    result
        .map_or_else(|error| error.report(name), |()| 0)
        .into()
}

/// The call, unless it asks for help.
///
/// Options come only before the size. After it every argument is literal, since anything can be a password.
fn parse(
    mut args: impl Iterator<Item = OsString>,
    always_hardware: bool,
) -> Result<Option<Call>, &'static str> {
    let (mut fixed, mut stealing) = (false, Stealing::Cs2);
    let order = |name: Option<&str>| match name {
        Some("cs1") => Ok(Stealing::Cs1),
        Some("cs2") => Ok(Stealing::Cs2),
        _ => Err("--stealing takes cs1 or cs2"),
    };
    let key_length = loop {
        match args
            .next()
            .ok_or("the key size and the password are missing")?
            .to_str()
        {
            Some("128") => break 16,
            Some("192") => break 24,
            Some("256") => break 32,
            Some("-h" | "--help") => return Ok(None),
            Some("--fixed-tweak") => fixed = true,
            Some("--stealing") => stealing = order(args.next().unwrap_or_default().to_str())?,
            Some(option) if option.starts_with("--stealing=") => {
                stealing = order(option.strip_prefix("--stealing="))?
            }
            _ => return Err("the key size must be 128, 192 or 256"),
        }
    };
    let password = args.next().ok_or("the password is missing")?;
    let tweak = args
        .next()
        .map(|password| tweak_from_password(password.as_encoded_bytes()));
    let hardware = match &args.collect::<Vec<_>>()[..] {
        [] => always_hardware,
        [fourth] if fourth == "ni" && !always_hardware => true,
        _ => return Err("too many arguments; quote a password that holds spaces"),
    };
    Ok(Some(Call {
        key_length,
        password,
        setting: Setting::taes(tweak, fixed, stealing),
        hardware,
    }))
}

fn backend(hardware: bool) -> Result<Backend, Error> {
    match Backend::auto() {
        _ if !hardware => Ok(Backend::by_name(SOFTWARE)?),
        best if best.name() != SOFTWARE => Ok(best),
        _ => Err(Error::failed(
            "this CPU has no AES instructions; `encrypt` and `decrypt` without `ni` give the same bytes",
        )),
    }
}

fn filter(call: Call, direction: Direction) -> Result<(), Error> {
    let hash = hash_password(call.password.as_encoded_bytes());
    let key = Aes::with_backend(&hash[..call.key_length], backend(call.hardware)?)?;
    let cipher = Raw::new(key, call.setting);
    let source = Source::open(None, &[])?;
    let in_use = InUse {
        input: Some(&source.original),
        ..InUse::default()
    };
    // The published programs write to a terminal too, and their wrong calls are only those of the arguments.
    let mut output =
        Destination::open(&OutputArgs::default(), Content::Text, &in_use).map_err(Error::failed)?;
    cipher
        .run(
            direction,
            source.input,
            &mut output,
            &mut Pipeline::new(cores()),
        )
        .map_err(|failure| failure.between(&source.name, &output.name))?;
    output.finish()
}

fn usage(name: &str, always_hardware: bool) -> String {
    let (fourth, engine) = match always_hardware {
        true => ("", "with the CPU's AES instructions"),
        false => (
            " [ni]",
            "in software, or after `ni` with the CPU's AES instructions",
        ),
    };
    format!(
        "Usage: {name} [--fixed-tweak] [--stealing cs1|cs2] <128|192|256> <password> [<tweak password>{fourth}]\n\n\
         T-AES from standard input to standard output, {engine}.\n\
         Without a tweak password this is AES-ECB. A wrong password gives garbage, not an error.\n\
         Files from Santos and Freitas's programs need `--fixed-tweak --stealing cs1`."
    )
}
