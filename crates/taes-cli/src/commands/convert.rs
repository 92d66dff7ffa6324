//! `taes encrypt` and `taes decrypt` on one file or stream.

use std::path::Path;

use serde_json::json;
use taes::Direction;
use taes_file::sealed::{Armored, Chunks, MAGIC};
use taes_terminal::{Error, Kind, Progress, Result};

use crate::args::{ConvertArgs, ModeName, Portion};
use crate::commands::folder;
use crate::commands::format;
use crate::diagnose::header;
use crate::failure::Failure;
use crate::failure::Risk;
use crate::files::{Content, Destination, InUse};
use crate::files::{Source, named};
use crate::formats::sealed::open_range;
use crate::secrets::{self, Given};

use taes_file::pipeline::Pipeline;

pub fn run(direction: Direction, args: &ConvertArgs, range: Option<Portion>) -> Result {
    let cipher = &args.cipher;
    let encrypting = direction == Direction::Encrypt;
    let given = Given::of(args);
    if let Err(wrong_call) = args.check(range.is_some()) {
        return Err(header::better_advice(args, direction).unwrap_or(wrong_call));
    }
    if matches!(range, Some(Portion::Salvage))
        && named(args.input.as_deref()).is_some_and(Path::is_dir)
    {
        return Err(Error::usage("--salvage is for one sealed file; name that"));
    }
    if let Some(source) = folder::source(args)? {
        return folder::run(direction, args, source, range.is_some());
    }

    secrets::take_leading_line(&args.password)?;
    let secret_files = &given.files();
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
        allowed: &args.allow,
    };
    let mut output = Destination::open(&args.output, content, &in_use)?;

    let in_place = output.replaced.as_ref().is_some_and(|old| old.is_input);
    let is_to_be_opened = !encrypting && cipher.mode.is_none() && !cipher.bare;
    let armored = is_to_be_opened && header::expect_sealed(&mut source, &given, in_place)?;
    if !encrypting && cipher.bare && source.head()?.starts_with(MAGIC) {
        header::sealed_header(&mut source, false)?;
        let why = "it is a sealed file with a header; drop --bare";
        return Err(Error::about(&source.name, why).of_kind(Kind::WrongFormat));
    }
    if encrypting && in_place && is_sealed(&source.head()?) {
        args.run.report.warn(format_args!(
            "{} is sealed already, so it will have to be decrypted twice",
            source.name
        ));
    }
    let start_progress =
        |total| Progress::bytes(total, args.run.report.quiet || output.is_terminal());
    let part = match range {
        Some(Portion::Range(part)) => Some(part),
        _ => None,
    };
    let left = source.input.remaining();
    let total = left.map(|size| {
        part.map_or(size, |part| {
            size.saturating_sub(part.offset).min(part.length)
        })
    });
    let progress;
    let result = match (range, cipher.mode) {
        (Some(portion), None) => {
            let sealed = format::sealed(args, direction)?;
            progress = start_progress(total);
            match portion {
                Portion::Range(part) => open_range(
                    &sealed.secret,
                    (source.input, armored),
                    &mut output,
                    part,
                    &progress,
                ),
                Portion::Salvage => {
                    sealed.salvage(source.input.observed(progress.clone()), &mut output)
                }
            }
        }
        _ => {
            let format = header::screened(args, format::format_for_part(args, direction, part)?);

            progress = start_progress(total);
            let pipeline = &mut Pipeline::new(args.run.threads());
            format.run(
                direction,
                source.input.observed(progress.clone()),
                &mut output,
                pipeline,
            )
        }
    };
    if let Err(Failure::Lost(losses)) = &result
        && losses.sound > 0
    {
        output.finish()?;
        let kept = "The rest has been written, each part at its place";
        return result.map_err(|failure| failure.about(&source.name).with_remark(kept));
    }
    let result = result.and_then(|()| source.original.ensure_unchanged());
    result.map_err(|failure| {
        let is_damage = matches!(failure, Failure::Sealed(_)) && failure.kind() == Kind::Damaged;
        let is_salvageable =
            is_damage && range.is_none() && progress.done() > Chunks::SEALED as u64;
        match failure.between(&source.name, &output.name) {
            error if is_salvageable => error.with_remark("--salvage keeps whatever is sound"),
            error => error,
        }
    })?;

    let (output_bytes, data_on_stdout) = (output.written, output.is_standard_output);
    if progress.done() == 0 && range.is_none() {
        output.refuse_emptying(&args.allow)?;
    }
    // Only an overlay lets such a file pass: see `AtomicFile::forbid_other_names`.
    let has_lower_link = in_place
        && encrypting
        && taes_file::atomic::links(&source.original.metadata) > 1
        && !args.allow.contains(&Risk::HardLinks);
    output.finish()?;
    let (input_bytes, seconds) = progress.finish();
    if has_lower_link {
        args.run.report.warn(format_args!("{} came from an overlay's read-only layer, which keeps its plaintext under other names too", source.name));
    }
    if args.run.report.json {
        let backend = args.run.backend.get()?.name();
        let report = json!({ "input_bytes": input_bytes, "output_bytes": output_bytes, "seconds": seconds, "backend": backend });
        crate::ui::report::print(report, data_on_stdout)?;
    }
    Ok(())
}

fn is_sealed(head: &[u8]) -> bool {
    head.starts_with(MAGIC) || Armored::is(head)
}
