//! Opening one key file, from either of its copies.

use std::io::Read;

use taes_file::sealed::{self, Reader, Secret, Slots};
use taes_file::{Kind, fill};
use zeroize::Zeroizing;

use super::files::Files;
use super::records::Sequential;
use crate::error::{Cause, Error, Result};
use crate::format::{KEY_LABEL, KEYS, Key, Name, RecordName, Ring, RingKey, Role};
use crate::id::Id;
use crate::storage::Storage;

/// Where a version 1 vault has its key, and the index that must fit it.
pub const V1_KEYS: [&str; 2] = ["keys.taes", "keys.taes.spare"];
pub const V1_INDEX: [&str; 2] = ["index.taes", "index.taes.spare"];

pub const V1_INDEX_LABEL: &[u8] = b"TAESVAULT index";

/// The most bytes in a key file: a header at its limit, and the keys of some 25,000 rekeys.
const MAX_FILE: u64 = 2 << 20;

/// A key file that has opened.
pub struct KeyFile {
    /// The key file of version 1 has none.
    pub name: Option<RecordName>,
    /// The bytes of its sound copy.
    pub bytes: Vec<u8>,
    pub slots: Slots,
}

/// The headers of the key files, which tell what secrets open the vault. The newest comes first, and there is one at least.
pub fn headers(storage: &dyn Storage) -> Result<Vec<Slots>> {
    let files = Files::list(storage, &[KEYS])?;
    let names = files
        .records(Role::Keys)
        .rev()
        .flat_map(|name| Name::Record(name).copies());
    let (mut headers, mut reasons) = (Vec::new(), Vec::new());
    for name in names.chain(V1_KEYS.map(String::from)) {
        match storage
            .open(&name)
            .and_then(|file| Slots::read(&mut Sequential::new(file)))
        {
            Ok(slots) => headers.push(slots),
            Err(error) => reasons.push(Cause::reading(error).at(storage.path(&name))),
        }
    }
    if headers.is_empty() {
        Err(no_keys(storage, reasons))
    } else {
        Ok(headers)
    }
}

/// What to say when no key file has opened, for these reasons. A wrong secret is the likeliest.
pub fn no_keys(storage: &dyn Storage, mut reasons: Vec<Error>) -> Error {
    reasons.sort_by_key(|error| match error.cause {
        Cause::Newer => 0,
        Cause::Secret(_) => 1,
        Cause::Read(_) | Cause::Forbidden(_) => 2,
        _ => 3,
    });
    let first = reasons.into_iter().next().expect("some file was tried");
    match first.cause {
        Cause::Newer | Cause::Read(_) | Cause::Forbidden(_) => first,
        Cause::Secret(_) => first.cause.at(storage.path("")),
        // The names of version 1 are tried last, and mean nothing to the owner of a later vault.
        Cause::Missing if V1_INDEX.iter().all(|name| storage.open(name).is_err()) => {
            Cause::NoKeys(Cause::Missing.at(storage.path(KEYS)).into()).at(storage.path(""))
        }
        _ => Cause::NoKeys(first.into()).at(storage.path("")),
    }
}

/// Opens one copy of a key file with the first of the `secrets` that fits.
fn open_copy(
    storage: &dyn Storage,
    name: &str,
    secrets: &[&Secret],
) -> Result<(KeyFile, Zeroizing<Vec<u8>>), Cause> {
    let mut bytes = Vec::new();
    let file = storage.open(name).map_err(Cause::reading)?;
    Sequential::new(file)
        .take(MAX_FILE)
        .read_to_end(&mut bytes)
        .map_err(Cause::reading)?;
    let slots = Slots::read(&mut &bytes[..]).map_err(Cause::reading)?;
    let mut plain = Zeroizing::new(vec![0; bytes.len()]);
    let mut open = |secret| {
        fill(
            &mut Reader::with_context(&bytes[..], secret, KEY_LABEL)?,
            &mut plain,
        )
    };
    let opened = secrets[1..]
        .iter()
        .fold(open(secrets[0]), |opened, secret| {
            opened.or_else(|error| open(secret).map_err(|_| error))
        });
    let length =
        opened.map_err(
            |error| match sealed::Error::find(&error).map(|error| error.kind()) {
                Some(Kind::Damaged | Kind::WrongFormat) => Cause::Damaged,
                _ => Cause::Secret(error),
            },
        )?;
    plain.truncate(length);
    Ok((
        KeyFile {
            name: None,
            bytes,
            slots,
        },
        plain,
    ))
}

/// The first copy of a key file that opens and that `decode` accepts, or why each does not.
pub fn open_file(
    storage: &dyn Storage,
    name: Option<RecordName>,
    secrets: &[&Secret],
    decode: impl Fn(&[u8]) -> Result<Ring, Cause>,
) -> Result<(KeyFile, Ring), Vec<Error>> {
    let mut reasons = Vec::new();
    let copies = match name {
        Some(name) => Name::Record(name).copies(),
        None => V1_KEYS.map(String::from).into(),
    };
    for copy in copies {
        let opened = open_copy(storage, &copy, secrets);
        match opened.and_then(|(file, plain)| Ok((KeyFile { name, ..file }, decode(&plain)?))) {
            Ok(opened) => return Ok(opened),
            Err(cause) => reasons.push(cause.at(storage.path(&copy))),
        }
    }
    Err(reasons)
}

/// An interrupted full rekey of version 1 left one key in the spares, and another in the first copies. So a key that
/// opens an index goes first.
pub fn open_version_1(
    storage: &dyn Storage,
    secrets: &[&Secret],
) -> Result<(KeyFile, Ring), Vec<Error>> {
    let decode = |plain: &[u8], must_fit: bool| {
        let secret = Secret::key(plain).map_err(|_| Cause::Damaged)?;
        let open = |name| {
            secret.open_with_context(&mut Sequential::new(storage.open(name)?), V1_INDEX_LABEL)
        };
        if must_fit && !V1_INDEX.into_iter().any(|name| open(name).is_ok()) {
            return Err(Cause::Damaged);
        }
        let mut key = Key::default();
        key.0.copy_from_slice(plain);
        Ok(Ring {
            // So copies that are converted apart still share their chunks.
            naming: vec![key.derive("taes vault 2 naming secret of version 1")],
            keys: vec![RingKey {
                id: Id::VERSION_1,
                is_revoked: false,
                key,
            }],
        })
    };
    let open = |must_fit| open_file(storage, None, secrets, |plain| decode(plain, must_fit));
    let is_damage = |error: &Error| matches!(error.cause, Cause::Damaged);
    match open(true) {
        Err(reasons) if reasons.iter().any(is_damage) => open(false),
        opened => opened,
    }
}
