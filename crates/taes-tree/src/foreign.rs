//! Names that come from another system, as the bytes that a backup holds.

use std::borrow::Cow;
use std::ffi::OsStr;
use std::path::{Component, Path};

/// The name or path that these bytes stand for on this system. Windows gets U+FFFD for those that are no text.
pub fn name_from(bytes: &[u8]) -> Cow<'_, OsStr> {
    #[cfg(unix)]
    return <OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).into();
    #[cfg(windows)]
    Cow::Owned(std::os::windows::ffi::OsStringExt::from_wide(&wide(bytes)))
}

/// The same for a name that is to be written, if this system can have it.
pub fn possible_name(bytes: &[u8]) -> Option<Cow<'_, OsStr>> {
    let name = name_from(bytes);
    (name.as_encoded_bytes() == bytes && is_one_step(&name) && is_allowed(&name)).then_some(name)
}

/// The same for one step of a path that is shown, or matched with patterns. Windows would read more into `a\b` and `C:`,
/// so there they become `a%5Cb` and `C%3A`.
pub fn step_from(bytes: &[u8]) -> Cow<'_, OsStr> {
    match name_from(bytes) {
        name if is_one_step(&name) => name,
        name => {
            let text = name.to_string_lossy();
            let escaped = text.replace('\\', "%5C").replace(':', "%3A");
            match is_one_step(escaped.as_ref()) {
                true => Cow::Owned(escaped.into()),
                false => Cow::Borrowed("\u{fffd}".as_ref()),
            }
        }
    }
}

fn is_one_step(name: &OsStr) -> bool {
    Path::new(name).components().eq([Component::Normal(name)])
        && !(cfg!(windows) && name.as_encoded_bytes().contains(&b':'))
}

/// Whether other programs on this system could open, and remove, a file of this name.
pub(crate) fn is_allowed(name: &OsStr) -> bool {
    !cfg!(windows) || windows_allows(&name.to_string_lossy())
}

/// It drops dots and spaces from the end of a name, and takes `nul.txt` for a device.
fn windows_allows(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or(name);
    let stem = stem.trim_end_matches(' ').to_ascii_uppercase();
    let port = stem.strip_prefix("COM").or(stem.strip_prefix("LPT"));
    let is_digit = |number: &str| {
        number
            .parse()
            .is_ok_and(|digit| "123456789¹²³".contains::<char>(digit))
    };
    let is_device = port.is_some_and(is_digit)
        || ["CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"].contains(&&*stem);
    let is_forbidden = |character| character < ' ' || r#"<>:"/\|?*"#.contains(character);
    !(is_device || name.ends_with(['.', ' ']) || name.contains(is_forbidden))
}

/// A name on Windows may hold half of a UTF-16 pair. It is stored as UTF-8 would store a character with that number.
#[cfg(any(windows, test))]
fn wide(mut bytes: &[u8]) -> Vec<u16> {
    let mut units = Vec::new();
    while let Some(chunk) = bytes.utf8_chunks().next() {
        units.extend(chunk.valid().encode_utf16());
        bytes = match &bytes[chunk.valid().len()..] {
            [] => break,
            [0xed, high @ 0xa0..0xc0, low @ 0x80..0xc0, rest @ ..] => {
                units.push(0xd000 | u16::from(high & 0x3f) << 6 | u16::from(low & 0x3f));
                rest
            }
            rest => {
                units.push(0xfffd);
                &rest[chunk.invalid().len()..]
            }
        };
    }
    units
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_refuses_devices_and_what_it_would_rewrite() {
        let refused = "nul,NUL.tar.gz,con .txt,Aux,prn.c,com1,LPT9.x,com¹,conin$,a.,a ,a:b,a\\b,a?,*,<,>,|,\",a\tb";
        for name in refused.split(',') {
            assert!(!windows_allows(name), "{name}");
        }
        for name in "null,.nul,a.nul,console,com,com10,lpt,a b, a,.a,grün,🔑,a;b".split(',') {
            assert!(windows_allows(name), "{name}");
        }
    }

    #[test]
    fn half_a_pair_keeps_its_number() {
        assert_eq!(
            wide(b"a\xed\xa0\x80b\xed\xbf\xbf"),
            [0x61, 0xd800, 0x62, 0xdfff]
        );
        assert_eq!(wide("ü🔑".as_bytes()), [0xfc, 0xd83d, 0xdd11]);
        assert_eq!(wide(b"\xfcn\xed\xa0"), [0xfffd, 0x6e, 0xfffd, 0xfffd]);
    }

    #[test]
    fn no_name_leaves_its_folder() {
        for name in ["", ".", "..", "a/b", "/"] {
            assert_eq!(possible_name(name.as_bytes()), None);
            assert_eq!(step_from(name.as_bytes()), OsStr::new("\u{fffd}"));
        }
    }
}
