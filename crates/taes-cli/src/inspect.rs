//! Looking at a ciphertext: `taes inspect`, `taes verify`, and what `taes decrypt` says of a file that is not sealed.

use std::io::{self, Read};

use serde_json::{Value, json};
use taes::Direction;
use taes_file::sealed::{self, Header};
use taes_terminal::{Error, Progress, Result, escape, print, print_json};

use crate::args::{InspectArgs, VerifyArgs};
use crate::choice;
use crate::failure::Failure;
use crate::format::base64::Decoder;
use crate::format::{Format, openssl};
use crate::input::Input;
use crate::pipeline::Pipeline;
use crate::secret::Occasion;
use crate::source::Source;

pub fn openssl_advice(header: &openssl::Header) -> String {
    format!(
        "not a sealed file but an `openssl enc` file, which does not record its cipher. Decrypt it with{} the --mode \
         that made it, often `--mode cbc`, and with `--kdf sha256` or `--kdf md5` if it was made without -pbkdf2",
        if header.base64 { " --base64 and" } else { "" }
    )
}

fn sealed_header(name: &str, mut head: &[u8]) -> Result<Header> {
    if let Some(header) = openssl::Header::find(head) {
        return Err(Error::about(name, openssl_advice(&header)));
    }
    Header::read(&mut head).map_err(|error| match Failure::reading(error) {
        failure @ Failure::Sealed(sealed::Error::NotSealed) => Error::about(
            name,
            format_args!(
                "{failure}. If it was encrypted with --mode or --bare, decrypt it with the same"
            ),
        ),
        failure => Error::about(name, failure),
    })
}

/// Checks that the input is a sealed file for this kind of secret, before anyone is asked to type one.
pub fn expect_sealed(source: &mut Source, with_key: bool) -> Result {
    let head = source.head()?;
    let (cause, remedy) = match sealed_header(&source.name, &head)?.cost() {
        None if !with_key => (sealed::Error::NeedsKey, "pass --key-file"),
        Some(_) if with_key => (
            sealed::Error::NeedsPassword,
            "pass no key, and it will be asked for",
        ),
        _ => return Ok(()),
    };
    Err(Error::about(
        &source.name,
        format_args!("{cause}; {remedy}"),
    ))
}

pub fn verify(args: &VerifyArgs) -> Result {
    let mut source = Source::open(Some(&args.file), args.key.file().or(args.password.file()))?;
    let backend = args.run.backend.get()?;
    if !args.bare {
        expect_sealed(&mut source, args.key.is_given())?;
    }
    let occasion = Occasion {
        direction: Direction::Decrypt,
        work: format!("Verifying {}", source.name),
        report: &args.run.report,
    };
    let secret = choice::sealed_secret(&args.key, &args.password, args.bare, backend, &occasion)?;
    let progress = Progress::bytes(source.input.remaining(), args.run.report.quiet);
    let (input, mut size) = (source.input.observed(&progress), Count(0));
    let result = secret.run(
        Direction::Decrypt,
        input,
        &mut size,
        &mut Pipeline::new(args.run.threads()),
    );
    progress.finish();
    result.map_err(|failure| Error::about(&source.name, failure))?;
    if args.run.report.json {
        print_json(json!({ "verified": true, "size": size.0 }))
    } else if args.run.report.quiet {
        Ok(())
    } else {
        print(format!("{}: OK, {} bytes\n", escape(&source.name), size.0))
    }
}

/// An output that keeps only the length.
struct Count(u64);

impl io::Write for Count {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0 += bytes.len() as u64;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub fn inspect(args: &InspectArgs) -> Result {
    let mut source = Source::open(Some(&args.file), None)?;
    let head = source.head()?;
    let described = match openssl::Header::find(&head) {
        Some(header) => describe_openssl(&header, source.input),
        None => describe_sealed(&sealed_header(&source.name, &head)?, source.input),
    };
    let (report, text) = described.map_err(|failure| Error::about(&source.name, failure))?;
    if args.json {
        print_json(report)
    } else {
        print(text)
    }
}

fn length(known: Option<u64>, mut input: impl Read) -> std::result::Result<u64, Failure> {
    known
        .map_or_else(|| io::copy(&mut input, &mut io::sink()), Ok)
        .map_err(Failure::Read)
}

fn describe_sealed(header: &Header, input: Input) -> std::result::Result<(Value, String), Failure> {
    let size = header.unverified_size(length(input.remaining(), input)?)?;
    let version = header.version();
    let mut report = json!({ "format": "sealed", "version": version, "secret": "key", "size": size, "verified": false });
    let mut secret = "key".to_owned();
    if let Some((cost, salt)) = header.cost().zip(header.salt()) {
        let (memory, passes, lanes) = (cost.memory_kib(), cost.passes(), cost.lanes());
        let salt = base16ct::lower::encode_string(&salt);
        secret = format!(
            "password\nhash:    Argon2id, {memory} KiB, {passes} passes, {lanes} lanes\nsalt:    {salt}"
        );
        report["secret"] = json!("password");
        report["argon2id"] =
            json!({ "memory_kib": memory, "passes": passes, "lanes": lanes, "salt": salt });
    }
    let text = format!(
        "format:  sealed file, version {version}\ncipher:  Cobblestone-256 (AES-256-GCM in chunks)\nsecret:  {secret}\n\
         size:    {size} bytes of plaintext (unverified)\n"
    );
    Ok((report, text))
}

fn describe_openssl(
    header: &openssl::Header,
    input: Input,
) -> std::result::Result<(Value, String), Failure> {
    let total = if header.base64 {
        length(None, Decoder::new(input))
    } else {
        length(input.remaining(), input)
    }?;
    let size = total.saturating_sub(openssl::HEADER as u64);
    let salt = base16ct::lower::encode_string(&header.salt);
    let text = format!(
        "format:  openssl enc{}\ncipher:  not recorded, nor is the key derivation; decrypt with --mode and --kdf\n\
         secret:  password\nsalt:    {salt}\nsize:    {size} bytes of ciphertext\n",
        if header.base64 { ", in base64" } else { "" }
    );
    let report = json!({ "format": "openssl", "base64": header.base64, "secret": "password", "salt": salt, "ciphertext_size": size });
    Ok((report, text))
}
