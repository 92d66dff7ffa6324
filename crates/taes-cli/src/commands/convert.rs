//! `taes encrypt` and `taes decrypt` on one file or stream.

use serde_json::json;
use taes::Direction;
use taes_file::pipeline::Pipeline;
use taes_file::sealed::Chunks;
use taes_terminal::{Kind, Progress, Result};

use super::format;
use crate::diagnose;
use crate::failure::{Failure, Risk};
use crate::files::{Content, Destination, InUse, Source};
use crate::formats::sealed::{is_sealed, open_range};
use crate::job::{Convert, Portion};

pub fn run(job: Convert) -> Result {
    let job = &Convert {
        secrets: job.secrets.with_leading_line()?,
        ..job
    };
    let Convert {
        direction,
        portion,
        secrets,
        common,
        ..
    } = job;
    let (mut source, mut output) = open(job)?;
    let armored = check_input(job, &mut source, output.is_in_place())?;

    let part = match *portion {
        Portion::Range(part) => Some(part),
        _ => None,
    };
    let request = format::request(
        common,
        *direction,
        job.input.as_deref(),
        job.output.path.as_deref(),
    );
    let (keyed, doubt) = format::with_secret(&job.format, part, secrets, &request, common)?;

    let total = source
        .input
        .remaining()
        .map(|size| part.map_or(size, |part| part.length_within(size)));
    let progress = Progress::bytes(total, common.report.quiet || output.is_terminal());
    let input = source.input;
    let result = match (*portion, keyed.sealed()) {
        (Portion::Range(part), Some(sealed)) => open_range(
            &sealed.secret,
            input,
            armored,
            &mut output,
            part,
            &*progress,
        ),
        (Portion::Salvage, Some(sealed)) => {
            sealed.salvage(input.observed(progress.clone()), &mut output)
        }
        _ => keyed.format().run(
            *direction,
            input.observed(progress.clone()),
            &mut output,
            &mut Pipeline::new(common.threads),
        ),
    };

    match result.and_then(|()| source.original.ensure_unchanged()) {
        Ok(()) => {}
        Err(Failure::Lost(losses)) if losses.sound > 0 => {
            output.finish()?;
            let error = Failure::Lost(losses).about(&source.name);
            return Err(error.with_remark("The rest has been written, each part at its place"));
        }
        Err(failure @ Failure::Sealed(_))
            if failure.kind() == Kind::Damaged
                && matches!(portion, Portion::Whole)
                && progress.done() > Chunks::SEALED as u64 =>
        {
            let error = failure.about(&source.name);
            return Err(error.with_remark("--salvage keeps whatever is sound"));
        }
        Err(failure) => return doubt.on(Err(failure.between(&source.name, &output.name))),
    }
    let plaintext = match direction {
        Direction::Encrypt => progress.done(),
        Direction::Decrypt => output.written,
    };
    if plaintext == 0 {
        output.refuse_emptying(&common.allowed)?;
    }

    // Only an overlay lets such a file pass: see `AtomicFile::forbid_other_names`.
    let has_lower_link = output.is_in_place()
        && *direction == Direction::Encrypt
        && source.original.stat.links > 1
        && !common.allows(Risk::HardLinks);
    let output_bytes = output.written;
    let data_on_stdout = output.is_standard_output;
    source.original.close();
    output.finish()?;
    let (input_bytes, seconds) = progress.finish();
    if has_lower_link {
        let name = &source.name;
        common.report.warn(format_args!("{name} came from an overlay's read-only layer, which keeps its plaintext under other names too"));
    }
    let report = json!({ "input_bytes": input_bytes, "output_bytes": output_bytes, "seconds": seconds, "backend": common.backend.name() });
    common.report.print(report, data_on_stdout)
}

fn open(job: &Convert) -> Result<(Source, Destination)> {
    let secret_files = &job.secrets.files();
    let source = Source::open(job.input.as_deref(), secret_files)?;
    let (content, input_is_replaceable) = match job.direction {
        Direction::Encrypt => (Content::ciphertext(job.format.is_text()), true),
        Direction::Decrypt => (
            Content::Secret,
            job.format.is_authenticated() && matches!(job.portion, Portion::Whole),
        ),
    };
    let in_use = InUse {
        input: Some(&source.original),
        input_is_replaceable,
        secret_files,
        allowed: &job.common.allowed,
    };
    let output = Destination::open(&job.output, content, &in_use)?;
    Ok((source, output))
}

/// Checks the input before a secret is asked for. Returns whether it has taken armor off the input.
fn check_input(job: &Convert, source: &mut Source, in_place: bool) -> Result<bool> {
    match job.direction {
        Direction::Decrypt if job.format.is_sealed() => {
            return diagnose::expect_sealed(source, &job.secrets, in_place);
        }
        Direction::Encrypt if in_place && is_sealed(&source.head()?) => {
            let name = &source.name;
            job.common.report.warn(format_args!(
                "{name} is sealed already, so it will have to be decrypted twice"
            ));
        }
        _ => {}
    }
    Ok(false)
}
