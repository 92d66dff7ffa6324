//! The key in a key file, and what else such a file may hold.

use super::SecretBytes;
use super::encoding::decode;
use super::hex::hex;

/// The bytes that a key file's hex stands for.
pub fn hex_file(file: &[u8]) -> Result<SecretBytes, String> {
    let key = hex(&decode(file).map_err(|error| error.to_string())?, "key");
    key.map_err(|cause| {
        if is_base64_key(file) {
            "it looks like base64".into()
        } else {
            cause
        }
    })
}

/// The lengths of keys in bytes, the last for XTS.
pub const KEY_LENGTHS: [usize; 4] = [16, 24, 32, 64];

/// Whether a text that is no hex has the alphabet and the length of a key in base64, perhaps in quotes or after `key=`.
pub fn is_base64_key(file: &[u8]) -> bool {
    let Ok(text) = decode(file) else {
        return false;
    };
    let is_mark = |byte: &u8| b"=\"' \t\r\n".contains(byte);
    let words = || text.split(is_mark).filter(|word| !word.is_empty());
    let is_key = |words: &[&[u8]]| {
        let symbols = || words.iter().copied().flatten();
        KEY_LENGTHS
            .iter()
            .any(|bytes| symbols().count() == (4 * bytes).div_ceil(3))
            && symbols().all(|symbol| symbol.is_ascii_alphanumeric() || b"+/-_".contains(symbol))
            && !words.iter().all(|word| is_mostly_hex(word))
    };
    let words = Vec::from_iter(words());
    is_key(&words) && words.len() <= 2 || words.last().is_some_and(|last| is_key(&[last]))
}

/// Whether a text is hex but for a slip or two.
pub fn is_mostly_hex(text: &[u8]) -> bool {
    let is_foreign =
        |byte: &&u8| byte.is_ascii_alphabetic() && !byte.is_ascii_hexdigit() && **byte != b'x';
    text.iter().filter(is_foreign).count() <= text.len() / 8
}

/// Whether hex has a group of one digit, as when bytes are printed without their leading zeros.
pub fn has_lone_digit(file: &[u8]) -> bool {
    let is_separator = |byte: &u8| (*byte == b':') | byte.is_ascii_whitespace();
    let is_lone = |group: &[u8]| matches!(group, [digit] if digit.is_ascii_hexdigit());
    let has_one = |line: &[u8]| !line.starts_with(b"#") && line.split(is_separator).any(is_lone);
    decode(file).is_ok_and(|text| text.split(|&byte| byte == b'\n').any(has_one))
}
