//! `taes rekey`: the same plaintext under new secrets, without its ever being on a disk.

mod file;
mod folder;

use std::path::Path;

use serde_json::json;
use taes::Direction::{Decrypt, Encrypt};
use taes_file::sealed::{Cost, Secret};
use taes_terminal::{Error, Progress, Result};

use self::file::{Files, Rekey};
use crate::args::{ConvertArgs, NewSecretArgs, OutputArgs, SealingArgs};
use crate::commands::format;
use crate::diagnose::header;
use crate::failure::Failure;
use crate::files::InUse;
use crate::files::{name_of, named};
use crate::formats::Format;
use crate::formats::sealed::{Protection, Sealed};
use crate::secrets::{Given, Occasion};
use crate::vault;

use taes_file::pipeline::Pipeline;

pub fn run(
    args: &ConvertArgs,
    new: NewSecretArgs,
    sealing: &SealingArgs,
    full: bool,
    drops_readers: bool,
) -> Result {
    args.check(false)?;
    let (key, password) = &new.split();
    let (old, new) = (
        Given::of(args),
        Given {
            key,
            password,
            identities: &[],
            sealing,
            bare: false,
        },
    );
    let (input, report) = (args.input.as_deref(), &args.run.report);
    let is_folder = named(input).is_some_and(Path::is_dir);
    let is_vault = named(input).is_some_and(vault::is_vault);
    let in_place = args.output.path.is_none();
    let refusal = if in_place
        && !named(input).is_some_and(|path| is_folder || path.is_file() || !path.exists())
    {
        Some("name the file or folder to rekey in place, or an output with -o")
    } else if is_folder && (!in_place || args.cipher.mode.is_some()) {
        Some(
            "a folder of sealed files is rekeyed in place, without -o or --mode; to keep the old one, copy it first",
        )
    } else if is_vault && (args.cipher.bare || args.cipher.base64 || sealing.armor) {
        Some("a vault has one format, so drop --bare, --base64 or --armor")
    } else if full && !is_vault && named(input).is_none_or(Path::exists) {
        Some("--full is for a vault; anything else is always rewritten whole, so drop it")
    } else if in_place && args.cipher.mode.is_some() {
        Some(
            "with --mode a wrong password may give garbage and no error, so the old file is kept: name a new one with -o",
        )
    } else {
        None
    };
    refusal.map_or(Ok(()), |why| Err(Error::usage(why)))?;

    let occasion = Occasion {
        direction: Encrypt,
        work: format!("Sealing {} under a new secret", name_of(input, "input")),
        report,
        allowed: &args.allow,
    };
    let new_keys = new.read_keys(&occasion)?;
    let read_new = |old: Protection| {
        let readers = new_keys.iter().map(Secret::readers).sum::<usize>() + new.passwords();
        if readers < old.readers && !drops_readers {
            return Err(Error::usage(format_args!(
                "{} opens with {} keys, passwords or public keys, and the {readers} given here would replace them all. Name each that \
                 is to stay, with --new-key-file, --ask-password, -r or -R; or pass --drop-readers",
                name_of(input, "input"),
                old.readers
            )));
        }
        let cost = sealing.cost(old.cost.unwrap_or(Cost::DEFAULT))?;
        let secret = new
            .complete(new_keys, args.run.backend.get()?, &occasion)?
            .with_cost(cost);
        let sealed = Sealed::new(secret, sealing.armor, new.is_blind());
        Ok::<_, Error>(sealed)
    };
    let secret_files = &[old.files(), new.files()].concat();
    if let Some(root) = named(input).filter(|_| is_vault) {
        return vault::rekey::run(args, root, full, read_new);
    } else if let Some(root) = named(input).filter(|_| is_folder) {
        let (old, new) = (
            format::sealed(args, Decrypt)?,
            read_new(folder::protection(root))?,
        );
        return folder::run(
            root,
            &Rekey::new(&old, &new),
            &InUse {
                secret_files,
                allowed: &args.allow,
                ..InUse::default()
            },
            &args.run,
        );
    }

    let output = OutputArgs {
        path: args.output.path.clone().or(args.input.clone()),
        force: args.output.force || in_place,
    };
    let authenticated = args.cipher.mode.is_none();
    let mut files = Files::open(
        input,
        &output,
        InUse {
            input: None,
            input_is_replaceable: authenticated,
            secret_files,
            allowed: &args.allow,
        },
        sealing.armor,
    )?;
    let old: Box<dyn Format> = if authenticated && !old.bare {
        files.armored = header::expect_sealed(&mut files.source, &old, files.in_place)?;
        // A wrong secret shows now, before a new one has been typed twice.
        let old = format::sealed(args, Decrypt)?;
        let opened = old.secret.open(&mut files.source.input.peeking());
        opened.map_err(|error| Failure::reading(error).about(&files.source.name))?;
        Box::new(old)
    } else {
        header::screened(args, format::format(args, Decrypt)?)
    };
    let slots = authenticated
        .then(|| files.source.input.slots().ok())
        .flatten();
    let new = read_new(slots.as_ref().map(Protection::of).unwrap_or_default())?;
    let rekey = Rekey::new(&*old, &new);
    let (name, on_stdout) = (files.output.name.clone(), files.output.is_standard_output);
    let progress = Progress::bytes(files.source.input.remaining(), report.quiet);
    rekey.run(files, &progress, &mut Pipeline::new(args.run.threads()))?;
    let (input_bytes, seconds) = progress.finish();

    if !authenticated && !old.is_authenticated() {
        report.warn(format_args!(
            "the old format cannot prove that its password and settings were right; look at what {name} holds before you remove the old file"
        ));
    }
    let summary = json!({ "input_bytes": input_bytes, "seconds": seconds });
    if report.json {
        crate::ui::report::print(summary, on_stdout)?;
    }
    Ok(())
}
