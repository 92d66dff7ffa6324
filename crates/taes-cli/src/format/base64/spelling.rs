//! The ways in which base64 is spelled: in two alphabets, in UTF-16, escaped for a URL or JSON, in quotes, or between
//! BEGIN and END lines.

use std::borrow::Cow;

use memchr::{memchr, memchr_iter, memchr2};

use super::spaces;
use crate::text::Encoding;

/// More than any END line has.
const MAX_TRAILER: usize = 128;

const TWO_MESSAGES: &str =
    "the text goes on after the end of its base64; give one message at a time";

/// Turns a text, a piece at a time, into the symbols of standard base64.
pub struct Spelling {
    encoding: Encoding,
    /// The start of an escape that the last piece ended in.
    unfinished: Vec<u8>,
    is_at_start: bool,
    /// The character that ends the symbols, if one opened them.
    closer: Option<u8>,
    /// All from that character on, but white space.
    trailer: Vec<u8>,
    has_standard_symbols: bool,
    has_url_symbols: bool,
}

impl Spelling {
    /// For a text that starts with `head`.
    pub fn of(head: &[u8]) -> Spelling {
        Spelling {
            encoding: Encoding::detect(head).0,
            unfinished: Vec::new(),
            is_at_start: true,
            closer: None,
            trailer: Vec::new(),
            has_standard_symbols: false,
            has_url_symbols: false,
        }
    }

    /// Appends the symbols of the next piece, even if it then finds a fault in it.
    pub fn read(&mut self, piece: &[u8], last: bool, symbols: &mut Vec<u8>) -> Result<(), String> {
        let first = std::mem::take(&mut self.is_at_start);
        let mark = if first { Encoding::detect(piece).1 } else { 0 };
        let (text, escaped_pluses) = self.unescape(self.encoding.narrow(&piece[mark..]), last);
        let mut text = &text[..];
        if first {
            (self.closer, text) = opening(text);
        }
        let end = match self.closer {
            _ if !self.trailer.is_empty() => Some(0),
            closer => closer.and_then(|closer| memchr(closer, text)),
        };
        let (body, after) = text.split_at(end.unwrap_or(text.len()));

        let start = symbols.len();
        append_lines(body, symbols);
        // Asked before a dash becomes one.
        let has_two_kinds_of_plus =
            escaped_pluses > 0 && memchr_iter(b'+', &symbols[start..]).count() > escaped_pluses;
        if self.standardize(&mut symbols[start..]) {
            symbols.retain(|symbol| !symbol.is_ascii_whitespace());
        }
        self.trailer
            .extend(after.iter().filter(|byte| !byte.is_ascii_whitespace()));
        if first {
            check_start(body, &symbols[start..], last || end.is_some())?;
        }
        if has_two_kinds_of_plus {
            return Err("the text has both `%2B` and `+`. If it came through a form, each `+` was a space: remove them with \
                 `tr -d +`. If not, write each `%2B` as `+`".into());
        }
        if self.has_standard_symbols && self.has_url_symbols {
            return Err("it is not base64, for it has both `+` or `/` and `-` or `_`; copy just the message".into());
        }
        self.check_trailer(last)
    }

    /// Undoes `%2B`, `\/`, `\n` and `\u002B`. Base64 has neither `%` nor `\`, so this misreads nothing.
    /// Also counts the `%2B`, beside which a `+` may stand for a space.
    fn unescape<'a>(&mut self, text: Cow<'a, [u8]>, last: bool) -> (Cow<'a, [u8]>, usize) {
        if self.unfinished.is_empty() && memchr2(b'%', b'\\', &text).is_none() {
            return (text, 0);
        }
        let text = [&std::mem::take(&mut self.unfinished), &*text].concat();
        let code = |digits: &[u8]| {
            base16ct::mixed::decode(digits, &mut [0])
                .ok()
                .map(|byte| byte[0])
        };
        let (mut rest, mut plain) = (&text[..], Vec::with_capacity(text.len()));
        let mut pluses = 0;
        while let Some(&next) = rest.first() {
            let (meant, length) = match rest {
                [b'%', _, _, ..] => (code(&rest[1..3]), 3),
                [b'\\', b'u', b'0', b'0', _, _, ..] => (code(&rest[4..6]), 6),
                [b'\\', b'/', ..] => (Some(b'/'), 2),
                [b'\\', b'n' | b'r', ..] => (Some(b'\n'), 2),
                [b'%' | b'\\', ..] if !last && rest.len() < 6 => break,
                _ => (None, 1),
            };
            pluses += usize::from(next == b'%' && meant == Some(b'+'));
            plain.push(meant.unwrap_or(next));
            rest = &rest[meant.map_or(1, |_| length)..];
        }
        self.unfinished = rest.to_vec();
        (plain.into(), pluses)
    }

    /// Changes the URL alphabet to the standard one, and tells whether any white space may be left among the symbols.
    /// Without a branch, so that it is done a register at a time.
    fn standardize(&mut self, symbols: &mut [u8]) -> bool {
        let (mut standard, mut url, mut space) = (false, false, false);
        for symbol in symbols {
            space |= *symbol <= b' ';
            let (is_dash, is_line) = (*symbol == b'-', *symbol == b'_');
            standard |= (*symbol == b'+') | (*symbol == b'/');
            url |= is_dash | is_line;
            *symbol -= u8::from(is_dash) * (b'-' - b'+') + u8::from(is_line) * (b'_' - b'/');
        }
        self.has_standard_symbols |= standard;
        self.has_url_symbols |= url;
        space
    }

    fn check_trailer(&self, last: bool) -> Result<(), String> {
        let is_whole = match (self.closer, &self.trailer[..]) {
            _ if self.trailer.len() > MAX_TRAILER => false,
            (None, _) => true,
            _ if !last => true,
            (_, []) => {
                return Err(
                    "the base64 text is cut short: its END line or closing quote is missing".into(),
                );
            }
            (Some(b'-'), line) => line
                .strip_prefix(b"-----END")
                .and_then(|rest| rest.strip_suffix(b"-----"))
                .is_some_and(|label| !label.windows(2).any(|pair| pair == b"--")),
            (Some(quote), rest) => rest.iter().all(|byte| [quote, b',', b';'].contains(byte)),
        };
        is_whole.then_some(()).ok_or_else(|| TWO_MESSAGES.into())
    }
}

/// Appends `text` without its line ends and indents, which is all the white space that most texts have.
fn append_lines(text: &[u8], symbols: &mut Vec<u8>) {
    let mut start = 0;
    for end in memchr_iter(b'\n', text).chain([text.len()]) {
        symbols.extend_from_slice(text[start..end].trim_ascii());
        start = end + 1;
    }
}

/// The character that will close what opens `text`, and the text after that opening.
fn opening(text: &[u8]) -> (Option<u8>, &[u8]) {
    fn after<'a>(text: &'a [u8], mark: &[u8]) -> Option<&'a [u8]> {
        let at = text
            .windows(mark.len())
            .take(MAX_TRAILER)
            .position(|window| window == mark)?;
        Some(&text[at + mark.len()..])
    }
    let start = text.trim_ascii_start();
    if let Some(body) = start
        .strip_prefix(b"-----BEGIN")
        .and_then(|label| after(label, b"-----"))
    {
        return (Some(b'-'), body);
    }
    let (quote, text) = match start.strip_prefix(b"b").unwrap_or(start) {
        quoted @ [quote @ (b'"' | b'\'' | b'`'), ..] => {
            let count = quoted.iter().take_while(|byte| *byte == quote).count();
            (Some(*quote), &quoted[count..])
        }
        _ => (None, text),
    };
    let data = text.trim_ascii_start().strip_prefix(b"data:");
    (
        quote,
        data.and_then(|kind| after(kind, b";base64,"))
            .unwrap_or(text),
    )
}

/// Refuses a text that would decode, but to other bytes than were meant. `body` is its start, or the `whole` of it.
fn check_start(body: &[u8], symbols: &[u8], whole: bool) -> Result<(), String> {
    if !symbols.iter().all(|&symbol| super::is_symbol(symbol)) {
        // The decoder will name the character.
        return Ok(());
    }
    if super::is_hex(symbols) {
        Err("it is hex, not base64; decode it with `xxd -r -p`, and drop --base64".into())
    } else if body
        .split(|&byte| byte == b'\n')
        .any(|line| line.trim_ascii_start().starts_with(b"-----"))
    {
        Err(
            "it has a line of dashes, but does not start with a BEGIN line; copy just the message"
                .into(),
        )
    } else if !symbols.contains(&b'+') && spaces::may_be_plus_signs(body, whole) {
        Err("the base64 text has spaces and no `+`. If it came through a URL or a form, each space was a `+`: put them \
             back with `tr ' ' +`. If they are only layout, remove them"
            .into())
    } else {
        Ok(())
    }
}

/// What to say of a character that base64 lacks.
pub fn explain_stranger(byte: u8) -> String {
    let advice = match byte {
        b'%' => "it may be percent-encoded twice, or cut inside an escape; decode it once",
        b'&' => "if it has HTML entities such as `&#43;`, decode them",
        b'>' => "if it was quoted in a mail, remove the marks",
        b'{' | b'[' | b'<' => {
            "if the message is a field of a JSON or XML document, give just that field"
        }
        b' '..=b'~' => "copy just the message",
        _ => {
            "if it is binary, drop --base64; if it is text, remove what is not ASCII, such as a no-break space"
        }
    };
    format!(
        "it is not base64, for it holds `{}`; {advice}",
        byte.escape_ascii()
    )
}
