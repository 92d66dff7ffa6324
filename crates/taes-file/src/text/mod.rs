//! Keys and passwords as people type them and as editors save them. No error holds any part of one.

mod encoding;
mod hex;
mod key;
mod password;

use std::io::{self, Read};

use zeroize::Zeroizing;

pub use self::encoding::{NotText, decode};
pub use self::hex::hex;
pub use self::key::{KEY_LENGTHS, has_lone_digit, hex_file, is_base64_key, is_mostly_hex};
pub use self::password::{
    has_lost_characters, has_more_lines, kind_with_public_start, password_line, raw_password_line,
    stray_ends,
};
use crate::read::fill;

/// Bytes that are wiped on drop.
pub type SecretBytes = Zeroizing<Vec<u8>>;

/// The most that a key or password file may hold.
const MAX_SECRET_FILE: usize = 64 << 10;

/// Reads a whole key or password file, but no more than the limit: the name could be `/dev/zero`.
pub fn read_secret_file(mut file: impl Read) -> io::Result<SecretBytes> {
    let mut bytes = Zeroizing::new(vec![0; MAX_SECRET_FILE + 1]);
    let length = fill(&mut file, &mut bytes)?;
    if length > MAX_SECRET_FILE {
        let limit = MAX_SECRET_FILE >> 10;
        return Err(io::Error::other(format!(
            "it is past the limit of {limit} KiB for a key or password file; check the name"
        )));
    }
    bytes.truncate(length);
    Ok(bytes)
}

/// Whether all of a key is printable ASCII or white space. Sixteen random bytes are, once in three million keys.
pub fn is_text(key: &[u8]) -> bool {
    let is_character = |byte: u8| (byte.wrapping_sub(b' ') < 95) | (byte.wrapping_sub(b'\t') < 5);
    key.iter().fold(true, |all, &byte| {
        std::hint::black_box(all & is_character(byte))
    })
}
