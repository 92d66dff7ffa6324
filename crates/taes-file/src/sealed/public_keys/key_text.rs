//! What the parsers of public and of private keys share: lines of text, and the fields of SSH's binary format.

pub(super) const ONLY_SIGNS: &str =
    "this kind of key can only sign; use an Ed25519 or RSA key, or an age key";

/// The lines that are neither empty nor comments, trimmed, with their numbers.
pub(super) fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let lines = text.lines().flat_map(|line| line.split('\r'));
    let lines = lines.map(|line| line.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}'));
    (1..)
        .zip(lines)
        .filter(|(_, line)| !line.is_empty() && !line.starts_with('#'))
}

pub(super) fn is_private(text: &str) -> bool {
    let holds = |mark: &&str| {
        let mut parts = text.as_bytes().windows(mark.len());
        parts.any(|part| part.eq_ignore_ascii_case(mark.as_bytes()))
    };
    let marks = [
        "AGE-SECRET-KEY-",
        "AGE-PLUGIN-",
        "PRIVATE KEY-----",
        "PuTTY-User-Key-File",
    ];
    marks.iter().any(holds)
}

/// Takes a field off the front of `bytes`. In SSH's format, a field is four bytes of length and then that many.
pub(super) fn ssh_field<'a>(bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
    let (length, rest) = bytes.split_first_chunk()?;
    let field;
    (field, *bytes) = rest.split_at_checked(u32::from_be_bytes(*length) as usize)?;
    Some(field)
}
