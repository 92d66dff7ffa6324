//! `taes encrypt` and `taes decrypt` on one file or stream.

use serde_json::json;
use taes::Direction;
use taes_file::sealed::{Armored, MAGIC};
use taes_terminal::{Error, Progress, Result};

use crate::args::{ConvertArgs, ModeName};
use crate::destination::{Content, Destination, InUse};
use crate::format::openssl;
use crate::format::sealed::open_range;
use crate::pipeline::Pipeline;
use crate::secret::Given;
use crate::source::{Original, Source, named};
use crate::{choice, folder, inspect, os};

pub fn run(direction: Direction, args: &ConvertArgs, range: Option<(u64, u64)>) -> Result {
    let cipher = &args.cipher;
    let encrypting = direction == Direction::Encrypt;
    let given = Given::of(args);
    let secret_files = &given.files();
    if let Err(wrong_call) = args.check(range.is_some()) {
        return Err(better_advice(args, direction).unwrap_or(wrong_call));
    }
    if let Some(source) = named(args.input.as_deref()).filter(|path| path.is_dir()) {
        return folder::run(direction, args, source, range.is_some());
    }

    let mut source = Source::open(args.input.as_deref(), secret_files)?;
    let content = match direction {
        Direction::Encrypt if cipher.base64 || args.sealing.armor => Content::Text,
        Direction::Encrypt => Content::Ciphertext,
        Direction::Decrypt => Content::Secret,
    };
    let authenticated = matches!(cipher.mode, None | Some(ModeName::Gcm)) && range.is_none();
    let in_use = InUse {
        input: Some(&source.original),
        input_is_replaceable: encrypting || authenticated,
        secret_files,
    };
    let mut output = Destination::open(&args.output, content, &in_use)?;

    let in_place = output.replaced.as_ref().is_some_and(|old| old.is_input);
    let is_to_be_opened = !encrypting && cipher.mode.is_none() && !cipher.bare;
    let armored = is_to_be_opened && inspect::expect_sealed(&mut source, &given, in_place)?;
    if encrypting && in_place && is_sealed(&source.head()?) {
        args.run.report.warn(format_args!(
            "{} is sealed already, so it will have to be decrypted twice",
            source.name
        ));
    }
    let start_progress =
        |total| Progress::bytes(total, args.run.report.quiet || output.is_terminal());
    let (progress, result) = if let Some((offset, length)) = range {
        let secret = choice::sealed(args, direction)?.secret;
        let progress = start_progress(
            source
                .input
                .remaining()
                .map(|size| size.saturating_sub(offset).min(length)),
        );
        let result = open_range(
            &secret,
            (source.input, armored),
            &mut output,
            (offset, length),
            &progress,
        );
        (progress, result)
    } else {
        let format = choice::format(args, direction)?;
        if !encrypting && cipher.mode.is_some() {
            warn_of_another_format(args, &source.head()?);
        }
        let progress = start_progress(source.input.remaining());
        let input = source.input.observed(&progress);
        (
            progress,
            format.run(
                direction,
                input,
                &mut output,
                &mut Pipeline::new(args.run.threads()),
            ),
        )
    };
    let result = result.and_then(|()| source.original.ensure_unchanged());
    result.map_err(|failure| failure.between(&source.name, &output.name))?;

    let (output_bytes, data_on_stdout) = (output.written, output.is_standard_output);
    let warnings = costs_of_replacing(
        &output,
        &source.original,
        encrypting,
        progress.done() == 0 && range.is_none(),
    );
    output.finish()?;
    let (input_bytes, seconds) = progress.finish();
    warnings
        .iter()
        .for_each(|warning| args.run.report.warn(warning));
    if args.run.report.json {
        let backend = args.run.backend.get()?.name();
        let report = json!({ "input_bytes": input_bytes, "output_bytes": output_bytes, "seconds": seconds, "backend": backend });
        crate::report::print(report, data_on_stdout)?;
    }
    Ok(())
}

/// What the user may not expect of the replacement that is about to be made.
fn costs_of_replacing(
    output: &Destination,
    input: &Original,
    encrypting: bool,
    input_was_empty: bool,
) -> Vec<String> {
    let Some(old) = &output.replaced else {
        return Vec::new();
    };
    let costs = [
        (
            input_was_empty && old.metadata.len() > 0,
            "was replaced, though the input was empty. If another program was to supply that, it has probably failed",
        ),
        (
            old.is_input && encrypting && os::links(&old.metadata) > 1,
            "had another hard link, which still leads to the plaintext",
        ),
        (
            old.is_input && os::has_writer(&input.file),
            "is open for writing in another program, whose further writes will not reach it; restart that program",
        ),
        (
            old.loses_attributes,
            "could not be given the owner, group or permissions of the file that it replaces; check them",
        ),
    ];
    let incurred = costs.into_iter().filter(|&(applies, _)| applies);
    incurred
        .map(|(_, cost)| format!("{} {cost}", output.name))
        .collect()
}

fn is_sealed(head: &[u8]) -> bool {
    head.starts_with(MAGIC) || Armored::is(head)
}

/// Someone who passes `--base64` or `--kdf` for an `openssl enc` file, but no `--mode`, needs to hear what the file is.
fn better_advice(args: &ConvertArgs, direction: Direction) -> Option<Error> {
    let path = named(args.input.as_deref()).filter(|path| path.is_file())?;
    let header = openssl::Header::find(&Source::open(Some(path), &[]).ok()?.head().ok()?)?;
    let advice = || {
        Error::usage(format_args!(
            "{}: {}",
            path.display(),
            inspect::openssl_advice(&header)
        ))
    };
    (direction == Direction::Decrypt && args.cipher.mode.is_none()).then(advice)
}

/// Most modes turn any input into garbage without complaint. This is no error, as a plaintext could encrypt to anything.
fn warn_of_another_format(args: &ConvertArgs, head: &[u8]) {
    let expects_header =
        args.cipher.mode.is_some_and(ModeName::is_in_openssl_enc) && !args.key.is_given();
    if is_sealed(head) {
        args.run
            .report
            .warn("the input starts like a sealed file, which needs no --mode");
    } else if !expects_header && openssl::Header::find(head).is_some() {
        args.run.report.warn("the input starts like an `openssl enc` file, which needs a password and a standard --mode");
    }
}
