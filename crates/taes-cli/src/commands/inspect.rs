//! `taes inspect`: what a ciphertext shows without its secret.

use std::path::Path;

use serde_json::{Value, json};
use taes_file::pipeline::Input;
use taes_file::sealed::Slots;
use taes_terminal::{Result, counted, print, print_json};
use taes_vault::{Directory, Inventory, Vault};

use crate::diagnose;
use crate::failure::{Failure, of_vault};
use crate::files::Source;
use crate::formats::openssl;
use crate::ui::describe_slot;

pub fn run(path: &Path, json: bool) -> Result {
    let (report, text) = match Vault::exists(&Directory::new(path)) {
        true => describe_vault(path)?,
        false => describe_file(path)?,
    };
    if json {
        print_json(report)
    } else {
        print(text)
    }
}

fn describe_vault(root: &Path) -> Result<(Value, String)> {
    let Inventory {
        version,
        slots,
        snapshots,
        objects,
        size,
        missing,
    } = Vault::inspect(&Directory::new(root)).map_err(of_vault)?;
    let (slots, secrets): (Vec<_>, String) = slots.iter().map(describe_slot).unzip();
    let mut text = format!(
        "format:  vault, version {version}\ncipher:  Cobblestone-256 (AES-256-GCM in chunks)\n{secrets}\
         size:    {size} bytes in {}, for {} (unverified)\n",
        counted(objects, "file"),
        counted(snapshots, "snapshot")
    );
    text.extend(missing.iter().map(|name| format!("missing: {name}\n")));
    let report = json!({
        "format": "vault", "version": version, "slots": slots, "snapshots": snapshots, "objects": objects, "stored_size": size,
        "missing": missing, "verified": false,
    });
    Ok((report, text))
}

fn describe_file(path: &Path) -> Result<(Value, String)> {
    let mut source = Source::open(Some(path), &[])?;
    let head = source.head()?;
    let described = match openssl::Header::find(&head) {
        Some(header) => describe_openssl(&header, source.input),
        None => {
            let (slots, armored) = diagnose::sealed_header(&mut source, false)?;
            describe_sealed(&slots, armored, source.input)
        }
    };
    described.map_err(|failure| failure.about(&source.name))
}

fn describe_sealed(slots: &Slots, armored: bool, input: Input) -> Result<(Value, String), Failure> {
    let size = slots.unverified_size(input.length().map_err(Failure::reading)?)?;
    let version = slots.version();
    let form = if armored { ", armored" } else { "" };
    let (reports, texts): (Vec<_>, String) = slots.iter().map(describe_slot).unzip();
    let mut report = match &reports[..] {
        [only] => only.clone(),
        _ => json!({ "secret": "several" }),
    };
    let rest = json!({ "format": "sealed", "version": version, "armored": armored, "slots": reports, "size": size, "verified": false });
    for (name, value) in rest.as_object().into_iter().flatten() {
        report[name] = value.clone();
    }
    let text = format!(
        "format:  sealed file, version {version}{form}\ncipher:  Cobblestone-256 (AES-256-GCM in chunks)\n{texts}\
         size:    {size} bytes of plaintext (unverified)\n"
    );
    Ok((report, text))
}

fn describe_openssl(header: &openssl::Header, input: Input) -> Result<(Value, String), Failure> {
    let mut input = header.decoded(input);
    let salt =
        base16ct::lower::encode_string(&openssl::read_salt(&mut input, openssl::DEFAULT_SALT)?);
    let size = input.length().map_err(Failure::reading)?;
    let text = format!(
        "format:  openssl enc{}\ncipher:  not recorded, nor is the key derivation; --guess finds them\n\
         secret:  password\nsalt:    {salt}\nsize:    {size} bytes of ciphertext\n",
        if header.base64 { ", in base64" } else { "" }
    );
    let report = json!({ "format": "openssl", "base64": header.base64, "secret": "password", "salt": salt, "ciphertext_size": size });
    Ok((report, text))
}
