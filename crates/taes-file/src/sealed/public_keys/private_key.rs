//! Ed25519 and RSA private keys in PEM: OpenSSH's form, PKCS#1 and PKCS#8.

use age::ssh::{Identity, UnsupportedKey};
use base64::prelude::*;
use curve25519_dalek::EdwardsPoint;
use pkcs8::der::{Decode, asn1::OctetStringRef};
use pkcs8::{ObjectIdentifier, PrivateKeyInfoRef};
use sha2::{Digest, Sha256, Sha512};
use zeroize::Zeroizing;

use super::key_text::{ONLY_SIGNS, is_private, ssh_field};

const OPENSSH: &str = "OPENSSH PRIVATE KEY";
const OPENSSH_MAGIC: &[u8] = b"openssh-key-v1\0";
const PKCS1: &str = "RSA PRIVATE KEY";
const RSA: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.2.840.113549.1.1.1");
const ED25519: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.3.101.112");

/// Several times the longest RSA key. The time that age's parser takes grows with the square of the length.
const LONGEST: usize = 64 << 10;

pub(super) const DAMAGED: &str =
    "this private key is damaged or cut short, or shares a line with other text; copy it again";
const ENCRYPTED: &str = "this private key has a passphrase, which is supported only in OpenSSH's form; \
                         `openssl pkey -in FILE` prints it without one";

type Bytes = Zeroizing<Vec<u8>>;

/// The label of the private key that `line` opens.
pub(super) fn label(line: &str) -> Option<&str> {
    let label = line.strip_prefix("-----BEGIN ")?.strip_suffix("-----")?;
    label.ends_with("PRIVATE KEY").then_some(label)
}

/// Takes the rest of a key off `lines`. One that has a passphrase comes with the tag that marks its stanzas.
pub(super) fn parse<'a>(
    label: &str,
    lines: impl Iterator<Item = &'a str>,
) -> Result<(Identity, Option<String>), &'static str> {
    // An END line that runs into the next key does not end this one, so that key is not lost unseen.
    let is_end = |line: &str| {
        line.starts_with("-----END ")
            && !is_private(line.splitn(3, "-----").nth(2).unwrap_or_default())
    };
    let body = Vec::from_iter(lines.take_while(|line| !is_end(line)));
    if label == "ENCRYPTED PRIVATE KEY" || body.contains(&"Proc-Type: 4,ENCRYPTED") {
        return Err(ENCRYPTED);
    }
    let base64 = Zeroizing::new(body.concat());
    let mut bytes = Bytes::new(Vec::with_capacity(base64.len() + 3));
    if base64.len() > LONGEST || BASE64_STANDARD.decode_vec(&*base64, &mut bytes).is_err() {
        return Err(DAMAGED);
    }
    match label {
        OPENSSH => openssh(&bytes),
        PKCS1 => Ok((through_age(PKCS1, &bytes)?, None)),
        "PRIVATE KEY" => Ok((pkcs8(&bytes)?, None)),
        _ => Err(ONLY_SIGNS),
    }
}

/// The layout is that of OpenSSH's `PROTOCOL.key`.
fn openssh(bytes: &[u8]) -> Result<(Identity, Option<String>), &'static str> {
    let parts = || {
        let mut rest = bytes.strip_prefix(OPENSSH_MAGIC)?;
        let [cipher, _kdf, _options] = [(); 3].map(|()| ssh_field(&mut rest));
        rest = rest.strip_prefix(&1_u32.to_be_bytes())?;
        Some((cipher?, ssh_field(&mut rest)?, ssh_field(&mut rest)?))
    };
    let (cipher, public, private) = parts().ok_or(DAMAGED)?;
    let kind = ssh_field(&mut { public }).ok_or(DAMAGED)?;
    if !matches!(kind, b"ssh-ed25519" | b"ssh-rsa") {
        return Err(ONLY_SIGNS);
    }
    if cipher != b"none" {
        let tag = BASE64_STANDARD_NO_PAD.encode(&Sha256::digest(public)[..4]);
        return Ok((through_age(OPENSSH, bytes)?, Some(tag)));
    }
    // age's parser panics at a number that consists of zero bytes.
    let mut rest = private.get(8..).ok_or(DAMAGED)?;
    let is_zeros =
        |field: &[u8]| !field.is_empty() && field.iter().fold(0, |any, byte| any | byte) == 0;
    if std::iter::from_fn(|| ssh_field(&mut rest)).any(is_zeros) {
        return Err(DAMAGED);
    }
    Ok((through_age(OPENSSH, bytes)?, None))
}

/// age reads no PKCS#8, so the key is handed to it in a form that it does read.
fn pkcs8(der: &[u8]) -> Result<Identity, &'static str> {
    let info = PrivateKeyInfoRef::from_der(der).map_err(|_| DAMAGED)?;
    let key = info.private_key.as_bytes();
    match info.algorithm.oid {
        RSA => through_age(PKCS1, key),
        ED25519 => match <&OctetStringRef>::from_der(key).map(OctetStringRef::as_bytes) {
            Ok(seed) if seed.len() == 32 => through_age(OPENSSH, &ed25519_as_openssh(seed)),
            _ => Err(DAMAGED),
        },
        _ => {
            Err("this private key is neither Ed25519 nor RSA; use one of those, or an age identity")
        }
    }
}

fn ed25519_as_openssh(seed: &[u8]) -> Bytes {
    let fields = |start: &[u8], fields: &[&[u8]]| {
        // There is room for all, so the buffer never moves and leaves no copy.
        let mut bytes = Bytes::new(Vec::with_capacity(512));
        bytes.extend(start);
        for field in fields {
            bytes.extend((field.len() as u32).to_be_bytes());
            bytes.extend(*field);
        }
        bytes
    };
    // RFC 8032, section 5.1.5.
    let hash = Zeroizing::new(<[u8; 64]>::from(Sha512::digest(seed)));
    let point = EdwardsPoint::mul_base_clamped(std::array::from_fn(|i| hash[i]))
        .compress()
        .0;
    let pair = Bytes::new([seed, &point].concat());
    let public = fields(&[], &[b"ssh-ed25519", &point]);
    let private = fields(&[0; 8], &[b"ssh-ed25519", &point, &pair, b""]);
    let mut start = fields(OPENSSH_MAGIC, &[b"none", b"none", b""]);
    start.extend(1_u32.to_be_bytes());
    fields(&start, &[&public, &private])
}

/// age takes a key only as text, with its lines as OpenSSH writes them.
fn through_age(label: &str, bytes: &[u8]) -> Result<Identity, &'static str> {
    let mut text = Zeroizing::new(String::with_capacity(2 * bytes.len() + 100));
    text.extend(["-----BEGIN ", label, "-----\n"]);
    for line in bytes.chunks(48) {
        BASE64_STANDARD.encode_string(line, &mut text);
        text.push('\n');
    }
    text.extend(["-----END ", label, "-----\n"]);
    match Identity::from_buffer(text.as_bytes(), None) {
        Ok(Identity::Unsupported(UnsupportedKey::EncryptedSsh(_))) => Err(
            "this SSH key is locked with a cipher that is not supported; `ssh-keygen -p -Z aes256-ctr -f FILE` \
             changes it",
        ),
        Ok(Identity::Unsupported(_)) | Err(_) => Err(DAMAGED),
        Ok(key) => Ok(key),
    }
}
