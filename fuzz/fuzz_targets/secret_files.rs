//! Key and password files give what a plain model reads, however an editor saved them.

#![no_main]

use libfuzzer_sys::fuzz_target;
use taes_cli::internals::{kfile_password, pass_password};
use taes_file::text::{
    has_lone_digit, has_more_lines, hex_file, kind_with_public_start, password_line,
    raw_password_line, read_secret_file,
};
use taes_fuzz::{Trickle, text_of};

fn key_of(file: &[u8]) -> Option<Vec<u8>> {
    let text = String::from_utf8(text_of(file)?).ok()?.to_ascii_lowercase();
    let mut digits = Vec::new();
    for group in text.split([':', ' ', '\t', '\n', '\x0b', '\x0c', '\r']) {
        // `0x` starts a byte.
        let rest = group.strip_prefix("0x").filter(|_| digits.len() % 2 == 0);
        for digit in rest.unwrap_or(group).chars() {
            digits.push(digit.to_digit(16)? as u8);
        }
    }
    let (pairs, []) = digits.as_chunks() else {
        return None;
    };
    Some(pairs.iter().map(|[high, low]| 16 * high + low).collect())
}

fn password_of(file: &[u8]) -> Option<Vec<u8>> {
    let line: Vec<u8> = text_of(file)?
        .into_iter()
        .take_while(|byte| !b"\r\n".contains(byte))
        .collect();
    (!line.contains(&0)).then_some(line)
}

fuzz_target!(|file: &[u8]| {
    if file.len() % 16 == 1 {
        // Not for every input, since it wipes a buffer as large as the limit.
        assert_eq!(
            *read_secret_file(Trickle::new(file, file[0])).unwrap(),
            file
        );
    }
    // The model knows plain hex. Any bytes are read back from the other spellings too.
    let key = hex_file(file).ok();
    match key_of(file) {
        Some(model) => assert_eq!(key.as_deref(), Some(&model)),
        None => assert!(
            key.is_none()
                || file
                    .iter()
                    .any(|byte| b"#=:\\\"'`;,-{}[]()xX".contains(byte))
        ),
    }
    let spelled = |each: fn(&u8) -> String| String::from_iter(file.iter().map(each));
    for text in [
        format!("key = {{{}}};", spelled(|byte| format!("0x{byte:02x}, "))),
        format!(
            "salt=00\nKEY='{}'\niv =00",
            spelled(|byte| format!("\\x{byte:02X}"))
        ),
    ] {
        assert_eq!(*hex_file(text.as_bytes()).unwrap(), file);
    }
    let c_line = |limit: usize| {
        file[..file.len().min(limit)]
            .split(|byte| b"\0\n".contains(byte))
            .next()
            .unwrap()
    };
    assert!(pass_password(file).is_none_or(|password| *password == c_line(1023)));
    assert!(kfile_password(file).is_none_or(|password| c_line(127).starts_with(&password) && !password.ends_with(b"\r")));
    assert_eq!(
        password_line(file).ok().as_deref(),
        password_of(file).as_ref()
    );
    assert_eq!(
        *raw_password_line(file),
        file.split(|&byte| byte == b'\n').next().unwrap()
    );

    if let Some(text) = text_of(file).filter(|_| password_of(file).is_some()) {
        let mut later = text.split(|byte| b"\r\n".contains(byte)).skip(1);
        assert_eq!(
            has_more_lines(file),
            later.any(|line| !line.trim_ascii().is_empty())
        );
        let is_digit = |index: usize| {
            text.get(index)
                .is_some_and(|byte| !b": \t\n\x0c\r".contains(byte))
        };
        let is_lone = |index: usize| {
            text[index].is_ascii_hexdigit()
                && !is_digit(index.wrapping_sub(1))
                && !is_digit(index + 1)
        };
        if key_of(file).is_some() {
            assert_eq!(has_lone_digit(file), (0..text.len()).any(is_lone));
        }
    }

    let line = String::from_utf8_lossy(file).replace(['\0', '\r', '\n'], "");
    let saved = format!("\u{feff}{line}\r\nsecond line");
    let little = saved.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let big = saved.encode_utf16().flat_map(u16::to_be_bytes).collect();
    let kind = kind_with_public_start(saved.as_bytes());
    for file in [little, big, saved.into_bytes()] {
        assert_eq!(kind_with_public_start(&file), kind);
        assert_eq!(*password_line(&file).unwrap(), line.as_bytes());
    }
});
