//! `taes encrypt` and `taes decrypt` on a folder: a mirrored one, or a vault.

use std::path::Path;

use taes::Direction;
use taes_terminal::{Error, Progress, Result};

use crate::args::ConvertArgs;
use crate::commands::format;
use crate::diagnose::header;
use crate::failure::Risk;
use crate::files::named;
use crate::mirror::Mirror;
use crate::secrets::Given;
use crate::tree::{self, Filter, Guard, Tally, contains};
use crate::vault;

/// The folder that a call is to work on, if it is for one.
pub fn source(args: &ConvertArgs) -> Result<Option<&Path>> {
    if !args.folder.sync.identity.is_empty() {
        return Err(Error::usage(match args.folder.sync.vault {
            true => format!(
                "{}, and `taes rekey -i` gives it a new secret",
                vault::NEEDS_A_SECRET
            ),
            false => "an identity only decrypts; give its public key with -r or -R".into(),
        }));
    }
    match (named(args.input.as_deref()), args.folder.any_given()) {
        (Some(path), _) if path.is_dir() => Ok(Some(path)),
        (path, Some(option)) if path.is_none_or(Path::exists) => Err(Error::usage(format_args!(
            "{option} is for a folder; name one as the input, or drop it"
        ))),
        _ => Ok(None),
    }
}

pub fn run(direction: Direction, args: &ConvertArgs, source: &Path, with_range: bool) -> Result {
    let (folder, report) = (&args.folder, &args.run.report);
    let encrypting = direction == Direction::Encrypt;
    let is_vault = if encrypting {
        folder.sync.vault
    } else {
        vault::is_vault(source)
    };
    let refuse = |why| {
        Err(Error::usage(format_args!(
            "{} is a folder: {why}",
            source.display()
        )))
    };
    let target = match named(args.output.path.as_deref()) {
        Some(path) if path.is_dir() || path.is_file() || !path.exists() => path,
        _ if !encrypting => {
            return refuse(
                "name a folder for the output with -o. To check it and write nothing, use `taes verify`",
            );
        }
        _ => {
            return refuse(
                "name a folder for the output with -o, or pipe a tar archive of it through taes",
            );
        }
    };
    let authenticated = args.cipher.mode.is_none();
    let refusals = [
        (with_range, "--offset and --length are for one file"),
        (
            is_vault
                && (!authenticated || args.cipher.bare || args.cipher.base64 || args.sealing.armor),
            "a vault has one format, so drop --mode, --bare, --base64 or --armor",
        ),
        (
            args.cipher.repeats_across_files(args.key.is_given()),
            "these options would use one key and IV or tweak for many files. Drop --mode for sealed files, or use a \
             password and random salts with a mode of `openssl enc`",
        ),
        (
            contains(source, target),
            "the output is inside the input; choose one outside it",
        ),
        (
            encrypting && is_vault && contains(target, source),
            "it is inside the vault; choose another output",
        ),
        (
            encrypting && !is_vault && vault::is_vault(target),
            "the output is a vault, and --vault updates that",
        ),
        (
            !is_vault && !folder.only.is_empty(),
            "--only is for a vault; name the file or folder within it as the input",
        ),
        (
            folder.update && !authenticated,
            "with --mode a wrong password cannot be told from a change, which --update must. --force replaces in either case",
        ),
    ];
    if let Some((_, why)) = refusals.into_iter().find(|&(applies, _)| applies) {
        return refuse(why);
    }
    let filter = &Filter::new(&folder.exclude, source)?;
    if tree::is_empty(source, filter) {
        let but = if filter.is_empty() {
            ""
        } else {
            " but for what is excluded"
        };
        let empty = format!(
            "{} is empty{but}, as when its disk is not mounted",
            source.display()
        );
        if folder.sync.deletes() {
            let remedy = "Mount it, or remove the backup yourself";
            return Err(Error::failed(format_args!(
                "{empty}, so --delete would remove the whole backup. {remedy}"
            )));
        }
        if !args.allow.contains(&Risk::EmptyInput) {
            return Err(Error::failed(format_args!(
                "{empty}. Mount it, or if it is meant to be empty, pass {}",
                Risk::EmptyInput
            )));
        }
    }
    let holds_secret = |path: &_| contains(source, path);
    if encrypting
        && Given::of(args)
            .private_files()
            .iter()
            .map(AsRef::as_ref)
            .any(holds_secret)
    {
        report.warn("the file that holds the secret is inside this folder; keep a copy outside it, or nothing can be decrypted");
    }
    match (is_vault, direction) {
        (true, Direction::Encrypt) => vault::update::run(args, source, target, filter),
        (true, Direction::Decrypt) => vault::restore::run(args, source, target, filter),
        (false, _) => mirror(direction, args, source, target, filter),
    }
}

fn mirror(
    direction: Direction,
    args: &ConvertArgs,
    source: &Path,
    target: &Path,
    filter: &Filter,
) -> Result {
    let format = header::screened(args, format::format(args, direction)?);
    let report = &args.run.report;
    let total = Progress::is_shown(report.quiet).then(|| tree::total_size(source, filter));
    let tally = &Tally::new(
        report,
        args.folder.dry_run,
        Progress::bytes(total, report.quiet),
    );
    let mirror = Mirror {
        source,
        target,
        direction,
        format: &*format,
        suffix: if args.cipher.mode.is_some() {
            ".enc"
        } else {
            ".taes"
        },
        guard: Guard::new(args.output.force, &Given::of(args).files()),
        update: args.folder.update,
        sync: &args.folder.sync,
        filter,
        threads: args.run.threads(),
        tally,
        trusts_keys: args.allow.contains(&Risk::UnprovenKeys),
    };
    mirror
        .run()
        .map_err(|failure| failure.between(source.display(), target.display()))?;
    match direction {
        Direction::Encrypt => tally.conclude("encrypted", &[]),
        Direction::Decrypt => tally.conclude("decrypted", &[]),
    }
}
