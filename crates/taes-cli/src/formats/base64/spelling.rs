//! The ways in which base64 is spelled: in two alphabets, in UTF-16, escaped for a URL or JSON, in quotes, or between
//! BEGIN and END lines.

use std::borrow::Cow;

use encoding_rs::Encoding;
use memchr::{memchr, memchr_iter, memchr2, memrchr2};
use percent_encoding::percent_decode;

/// More than any END line has.
const MAX_TRAILER: usize = 128;
/// The length of JSON's `\u002B`.
const LONGEST_ESCAPE: usize = 6;

const TWO_MESSAGES: &str =
    "the text goes on after the end of its base64; give one message at a time";
pub const SPACES: &str = "the base64 text has spaces among its symbols. If it came through a URL or a form, each was a `+`: \
    put them back with `tr ' ' +`. If they are only layout, remove them";

pub const UNMARKED: &str = "if it is UTF-16 without a byte-order mark, convert it with `iconv -f UTF-16LE -t UTF-8` (or UTF-16BE)";

/// Turns a text, a piece at a time, into the symbols of standard base64.
#[derive(Default)]
pub struct Spelling {
    has_started: bool,
    /// Present if the text starts with a byte-order mark.
    decoder: Option<encoding_rs::Decoder>,
    /// The start of an escape that the last piece ended in.
    unfinished: Vec<u8>,
    /// The character that ends the symbols, if one opened them.
    closer: Option<u8>,
    /// All from that character on, but white space.
    trailer: Vec<u8>,
    line: Line,
    count: usize,
    has_space: bool,
    has_plus: bool,
    has_standard_symbols: bool,
    has_url_symbols: bool,
}

/// How the present line ends so far.
#[derive(Clone, Copy, Default, PartialEq)]
enum Line {
    #[default]
    Blank,
    InSymbol,
    InSpace,
}

impl Spelling {
    /// Appends the symbols of the next piece, even if it then finds a fault in it.
    pub fn read(
        &mut self,
        piece: &[u8],
        last: bool,
        symbols: &mut Vec<u8>,
    ) -> Result<(), &'static str> {
        let first = !std::mem::replace(&mut self.has_started, true);
        if first {
            self.decoder = Encoding::for_bom(piece).map(|(encoding, _)| encoding.new_decoder());
        }
        let text = self.in_utf8(piece, last);
        let (text, escaped_pluses) = self.unescape(text, last);
        let mut text = &text[..];
        if first {
            (self.closer, text) = opening(text);
        }
        let end = match self.closer {
            _ if !self.trailer.is_empty() => Some(0),
            closer => closer.and_then(|closer| memchr(closer, text)),
        };
        let (body, after) = text.split_at(end.unwrap_or(text.len()));
        self.trailer
            .extend(after.iter().filter(|byte| !byte.is_ascii_whitespace()));

        let start = symbols.len();
        self.append_lines(body, symbols);
        let symbols = &mut symbols[start..];
        let has_two_kinds_of_plus =
            escaped_pluses > 0 && memchr_iter(b'+', symbols).count() > escaped_pluses;
        self.standardize(symbols);
        self.count += symbols.len();
        self.has_plus = self.has_plus || symbols.contains(&b'+');

        // At the end of a line a lost plus passes for an indent, but it leaves the last group of four short.
        if last
            && self.has_space
            && !self.has_plus
            && !self.count.is_multiple_of(4)
            && symbols.iter().copied().all(is_symbol)
        {
            return Err(SPACES);
        } else if first && is_hex(symbols) {
            return Err(
                "it is hex, not base64; decode it with `xxd -r -p`, and decrypt the result as binary",
            );
        } else if first
            && body
                .split(|&byte| byte == b'\n')
                .any(|line| line.trim_ascii_start().starts_with(b"-----"))
        {
            return Err(
                "it has a line of dashes, but does not start with a BEGIN line; copy just the message",
            );
        } else if has_two_kinds_of_plus {
            return Err(
                "the text has both `%2B` and `+`. If it came through a form, each `+` was a space: remove them with \
                        `tr -d +`. If not, write each `%2B` as `+`",
            );
        } else if self.has_standard_symbols && self.has_url_symbols {
            return Err(
                "it is not base64, for it has both `+` or `/` and `-` or `_`; copy just the message",
            );
        }
        self.check_trailer(last)
    }

    fn in_utf8<'a>(&mut self, piece: &'a [u8], last: bool) -> Cow<'a, [u8]> {
        let Some(decoder) = &mut self.decoder else {
            return piece.into();
        };
        // A shell appends a line end as one byte, even to UTF-16. Only the last piece can have an odd length.
        let piece = match piece {
            [pairs @ .., b'\n'] if last && pairs.len().is_multiple_of(2) => pairs,
            _ => piece,
        };
        let mut text = vec![0; 3 * piece.len() + 8];
        let (_, _, length, _) = decoder.decode_to_utf8(piece, &mut text, last);
        text.truncate(length);
        text.into()
    }

    /// Undoes the escapes of URLs and JSON. Base64 has neither `%` nor `\`, so this misreads nothing. Also counts the
    /// `%2B`, beside which a `+` may stand for a space.
    fn unescape<'a>(&mut self, text: Cow<'a, [u8]>, last: bool) -> (Cow<'a, [u8]>, usize) {
        if self.unfinished.is_empty() && memchr2(b'%', b'\\', &text).is_none() {
            return (text, 0);
        }
        let mut text = [&std::mem::take(&mut self.unfinished), &*text].concat();
        if let Some(at) =
            memrchr2(b'%', b'\\', &text).filter(|at| !last && text.len() - at < LONGEST_ESCAPE)
        {
            self.unfinished = text.split_off(at);
        }
        let pluses = text
            .windows(3)
            .filter(|escape| escape.eq_ignore_ascii_case(b"%2B"))
            .count();
        let mut plain = Vec::with_capacity(text.len());
        let ends_string = |byte: &u8| *byte == b'"' || byte.is_ascii_control();
        for run in Cow::from(percent_decode(&text)).split_inclusive(ends_string) {
            let (string, end) =
                run.split_at(run.len() - usize::from(run.last().is_some_and(ends_string)));
            let parsed: Result<String, _> =
                serde_json::from_slice(&[b"\"", string, b"\""].concat());
            plain.extend_from_slice(parsed.as_ref().map_or(string, String::as_bytes));
            plain.extend_from_slice(end);
        }
        (plain.into(), pluses)
    }

    /// Appends `text` without its line ends, and without the white space at both ends of each line. A space within a
    /// line stays, for the decoder to refuse.
    fn append_lines(&mut self, text: &[u8], symbols: &mut Vec<u8>) {
        self.has_space |= memchr(b' ', text).is_some();
        let mut start = 0;
        for end in memchr::memchr2_iter(b'\n', b'\r', text).chain([text.len()]) {
            let line = &text[start..end];
            let trimmed = text[start..end].trim_ascii();
            let has_gap = self.line == Line::InSpace
                || self.line == Line::InSymbol && line.first() != trimmed.first();
            if has_gap && !trimmed.is_empty() {
                symbols.push(b' ');
            }
            symbols.extend_from_slice(trimmed);
            self.line = match line.last() {
                _ if end < text.len() => Line::Blank,
                None => self.line,
                Some(byte) if !byte.is_ascii_whitespace() => Line::InSymbol,
                Some(_) if trimmed.is_empty() && self.line == Line::Blank => Line::Blank,
                Some(_) => Line::InSpace,
            };
            start = end + 1;
        }
    }

    /// Changes the URL alphabet to the standard one. It has no branch, so that it is done a register at a time.
    fn standardize(&mut self, symbols: &mut [u8]) {
        let (mut standard, mut url) = (false, false);
        for symbol in symbols {
            let (is_dash, is_line) = (*symbol == b'-', *symbol == b'_');
            standard |= (*symbol == b'+') | (*symbol == b'/');
            url |= is_dash | is_line;
            *symbol -= u8::from(is_dash) * (b'-' - b'+') + u8::from(is_line) * (b'_' - b'/');
        }
        self.has_standard_symbols |= standard;
        self.has_url_symbols |= url;
    }

    fn check_trailer(&self, last: bool) -> Result<(), &'static str> {
        let is_whole = match (self.closer, &self.trailer[..]) {
            _ if self.trailer.len() > MAX_TRAILER => false,
            (None, _) => true,
            _ if !last => true,
            (_, []) => {
                return Err(
                    "the base64 text is cut short: its END line or closing quote is missing",
                );
            }
            (Some(b'-'), line) => line
                .strip_prefix(b"-----END")
                .and_then(|rest| rest.strip_suffix(b"-----"))
                .is_some_and(|label| !label.windows(2).any(|pair| pair == b"--")),
            (Some(quote), rest) => rest.iter().all(|byte| [quote, b',', b';'].contains(byte)),
        };
        is_whole.then_some(()).ok_or(TWO_MESSAGES)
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

pub fn is_symbol(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'=')
}

/// Whether these are too many hex digits for base64 to be so by chance.
pub fn is_hex(symbols: &[u8]) -> bool {
    symbols.len() >= 32
        && symbols.iter().all(u8::is_ascii_hexdigit)
        && symbols.iter().any(u8::is_ascii_digit)
}

/// What to say of `symbols` if they hold a character that base64 lacks, other than white space.
pub fn explain_stranger(symbols: &[u8]) -> Option<String> {
    let byte = symbols
        .iter()
        .find(|&&byte| !is_symbol(byte) && !byte.is_ascii_whitespace())?;
    let advice = match byte {
        0 => UNMARKED,
        b'%' => "it may be percent-encoded twice, or cut inside an escape; decode it once",
        b'&' => "if it has HTML entities such as `&#43;`, decode them",
        b'>' => "if it was quoted in a mail, remove the marks",
        b'{' | b'[' | b'<' => {
            "if the message is a field of a JSON or XML document, give just that field"
        }
        b' '..=b'~' => "copy just the message",
        _ => {
            "if it is text, save it as UTF-8, and remove what is not ASCII, such as a no-break space"
        }
    };
    Some(format!(
        "it is not base64, for it holds `{}`; {advice}",
        byte.escape_ascii()
    ))
}
