//! The command line of the programs that came with the two T-AES reports.

use std::ffi::OsString;

use taes::mode::Stealing;
use taes_file::classic::tweak_from_password;

use crate::formats::raw::Setting;
use crate::job::Classic;

/// The job, unless it asks for help.
///
/// Options come only before the size. After it every argument is literal, since anything can be a password.
pub fn parse(
    mut args: impl Iterator<Item = OsString>,
    always_hardware: bool,
) -> Result<Option<Classic>, &'static str> {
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
    Ok(Some(Classic {
        key_length,
        password: password.into_encoded_bytes().into(),
        setting: Setting::taes(tweak, fixed, stealing),
        needs_hardware: hardware,
    }))
}

pub fn usage(name: &str, always_hardware: bool) -> String {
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
