//! Hex as people paste it. Branches see only the layout, never which digit a digit is, and an error quotes none.

use zeroize::Zeroizing;

use super::SecretBytes;

const ODD: &str = "it has an odd number of hex digits";

/// Decodes hex in either case: in groups, with `0x` or `\x`, in quotes or brackets, and after a label that holds
/// `name`, as in `key=` or `export AES_KEY=`. Comments and lines with other labels are passed over.
pub fn hex(text: &[u8], name: &str) -> Result<SecretBytes, String> {
    let mut digits = Zeroizing::new(Vec::with_capacity(text.len()));
    let mut layout = Layout::default();
    let (mut labels, mut is_wanted, mut other_labels) = (0, true, false);
    for line in text.split_inclusive(|&byte| byte == b'\n') {
        let value = match split_label(line) {
            _ if line.trim_ascii_start().starts_with(b"#") => continue,
            Some((label, value)) => {
                is_wanted = holds(label, name);
                labels += usize::from(is_wanted);
                other_labels |= !is_wanted;
                if is_wanted && (labels > 1 || !digits.is_empty()) {
                    return Err(format!("it holds more than one {name}"));
                }
                value
            }
            None => line,
        };
        if is_wanted {
            let start = value.as_ptr().addr() - text.as_ptr().addr();
            layout.read(value, start, &mut digits)?;
        }
    }
    if other_labels && labels == 0 {
        return Err(format!("it has a label, but not `{name}=`"));
    }
    if digits.is_empty() && text.contains(&b'#') {
        return Err("it has only a comment".into());
    }
    layout.check(&digits)?;
    let mut bytes = Zeroizing::new(vec![0; digits.len() / 2]);
    base16ct::mixed::decode(&*digits, &mut bytes).map_err(|_| ODD)?;
    Ok(bytes)
}

fn is_digit(byte: u8) -> bool {
    std::hint::black_box((byte.wrapping_sub(b'0') < 10) | ((byte | 0x20).wrapping_sub(b'a') < 6))
}

/// A line's label and the rest. A colon also parts bytes, and an `=` also ends base64.
fn split_label(line: &[u8]) -> Option<(&[u8], &[u8])> {
    let sign = |wanted| line.iter().position(|&byte| byte == wanted);
    let at = sign(b'=').or_else(|| sign(b':'))?;
    let (label, value) = (&line[..at], &line[at + 1..]);
    let is_word = |&byte: &u8| !is_digit(byte) && byte.is_ascii_alphabetic() && byte | 0x20 != b'x';
    let ends_base64 = line[at] == b'=' && value.iter().all(|byte| b"=\"' \t\r\n".contains(byte));
    (label.iter().any(is_word) && !(ends_base64 && label.len() >= 22 && !label.contains(&b' ')))
        .then_some((label, value))
}

fn holds(label: &[u8], name: &str) -> bool {
    let mut words = label.windows(name.len());
    words.any(|word| word.eq_ignore_ascii_case(name.as_bytes()))
}

/// How the digits were set out.
#[derive(Default)]
struct Layout {
    /// The digits since the last separator or prefix.
    group: usize,
    has_odd_group: bool,
    has_prefix: bool,
    /// Whether it is a string with `\x`, where any other character stands for itself.
    is_escaped: bool,
    /// Whether it has a separator that decimal numbers are listed with too.
    is_list: bool,
    has_dash: bool,
}

impl Layout {
    fn read(&mut self, text: &[u8], start: usize, digits: &mut Vec<u8>) -> Result<(), String> {
        let mut previous = 0;
        for (index, &byte) in text.iter().enumerate() {
            if is_digit(byte) {
                // The `b` of Python's `b'…'` is no digit.
                let is_before_quote = matches!(text.get(index + 1), Some(b'"' | b'\''));
                if digits.is_empty() && is_before_quote && byte == b'b' {
                    continue;
                }
                digits.push(byte);
                self.group += 1;
                if self.is_escaped && self.group > 2 {
                    return Err(
                        "it has characters after `\\x` and its two digits; write every byte so"
                            .into(),
                    );
                }
            } else if byte | 0x20 == b'x'
                && (previous == b'\\' || self.group == 1 && previous == b'0')
            {
                digits.truncate(digits.len() - self.group);
                // `0x1 0x2` is two bytes to its author, and must not be read as the one byte 0x12.
                if digits.len() % 2 == 1 {
                    return Err(ODD.into());
                }
                (self.group, self.has_prefix) = (0, true);
                self.is_escaped |= previous == b'\\';
            } else if byte == b'\\' && text.get(index + 1) == Some(&b'x')
                || b": \t\n\x0b\x0c\r\"'`;".contains(&byte)
            {
                self.end_group();
            } else if b",-{}[]()".contains(&byte) {
                self.end_group();
                self.is_list |= byte != b'-';
                self.has_dash |= byte == b'-';
            } else {
                return Err(format!(
                    "character {} is not a hex digit",
                    start + index + 1
                ));
            }
            previous = byte;
        }
        self.end_group();
        Ok(())
    }

    fn end_group(&mut self) {
        self.has_odd_group |= self.group % 2 == 1;
        self.group = 0;
    }

    fn check(&self, digits: &[u8]) -> Result<(), String> {
        if self.is_list && !self.has_prefix {
            // This branch tells one thing: whether any of the digits is a letter.
            let letters = digits.iter().fold(0, |any, digit| any | digit & 0x40);
            if letters == 0 && !digits.is_empty() {
                return Err(
                    "it may be a list of decimal numbers; write each byte as in 0x8d".into(),
                );
            }
        }
        match (self.is_list || self.has_dash) && self.has_odd_group {
            true => Err("a group has an odd number of hex digits; give each byte two".into()),
            false => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn as_programs_print_it_and_as_source_code_has_it() {
        for text in [
            "8d3f00bb",
            "8D:3F:00:BB\r\n",
            "8D-3F-00-BB",
            "0x8d, 0x3f, 0x00, 0xbb,",
            "static uint8_t aes_key[4] = {\n  0x8d, 0x3f,\n  0x00, 0xBB\n};\n",
            "key=8D3F00BB",
            "salt=0102\nkey=8D3F00BB\niv =0304\n",
            "# made on Monday\nexport TAES_KEY='8d3f00bb'\n",
            "{\"key\": \"8d3f00bb\"}",
            "Key: 8d:3f:00:bb",
            "MK key:\n\t8d 3f\n\t00 bb\n",
            "\"8d3f00bb\"",
            "b'8d3f00bb'",
            r"b'\x8d\x3f\x00\xbb'",
        ] {
            assert_eq!(
                *hex(text.as_bytes(), "key").expect(text),
                [0x8d, 0x3f, 0, 0xbb]
            );
        }
    }

    #[test]
    fn what_could_be_meant_otherwise_is_refused() {
        for (text, cause) in [
            ("[14, 63, 10, 18]", "decimal"),
            ("141, 63, 0, 187", "decimal"),
            ("8d, 3, f, 00", "odd number"),
            ("0x8d, 0x3, 0xf", "odd number"),
            ("iv =8d3f", "not `key=`"),
            ("key=8d\nold_key=3f", "more than one"),
            ("8d\nkey=3f", "more than one"),
            ("key=8d3g", "character 8 "),
            (r"b'\x8d?'", "character 7 "),
            (r"b'\x8dab\x3f'", "after `\\x`"),
            ("jT8Au40/ALuNPwC7jT8Auw==", "character 1 "),
        ] {
            let error = hex(text.as_bytes(), "key").expect_err(text);
            assert!(error.contains(cause), "{text}: {error}");
        }
    }
}
