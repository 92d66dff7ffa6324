//! Ciphertext as text: written in 64 columns, read however it was wrapped, escaped or saved.

mod spelling;

use std::io::{self, Cursor, Read, Write};

use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use base64::{DecodeError, Engine};
use taes::Direction;
use taes_file::fill;
use taes_file::pipeline::{Input, Output, Pipeline};
use taes_terminal::Kind;

use self::spelling::{SPACES, Spelling, explain_stranger};
pub use self::spelling::{UNMARKED, is_hex, is_symbol};
use crate::failure::{Failure, Suspect};
use crate::formats::Format;

const ENGINE: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

/// The bytes that fill a line of 64 columns.
const LINE: usize = 48;

/// The text decoded at a time.
const PIECE: usize = 64 << 10;

const AFTER_PADDING: &str = "the base64 text goes on after its closing `=`; give one message at a time. If it is a mail's \
    quoted-printable, with `=3D`, save it with a mail program";
const CUT_SHORT: &str = "the base64 text is cut short or damaged at its end; copy it again";

/// Another format, with its ciphertext in base64.
pub struct Base64 {
    pub inner: Box<dyn Format>,
    /// As `openssl enc -a -A` writes it: without any line end.
    pub one_line: bool,
}

impl Format for Base64 {
    fn run(
        &self,
        direction: Direction,
        input: Input,
        output: Output<'_>,
        pipeline: &mut Pipeline,
    ) -> Result<(), Failure> {
        if direction == Direction::Encrypt {
            let line_end = if self.one_line { "" } else { "\n" };
            return encode(output, line_end, |encoder| {
                self.inner.run(direction, input, encoder, pipeline)
            });
        }
        let decoded = Input::stream(Decoder::new(input));
        self.inner.run(direction, decoded, output, pipeline)
    }
}

/// Passes all that `work` writes to `output`, as lines of base64.
pub fn encode(
    output: Output<'_>,
    line_end: &'static str,
    work: impl FnOnce(Output<'_>) -> Result<(), Failure>,
) -> Result<(), Failure> {
    let mut encoder = Encoder {
        output,
        line_end,
        pending: Vec::new(),
        text: String::new(),
    };
    work(&mut encoder)?;
    encoder
        .write_lines(encoder.pending.len())
        .map_err(Failure::Write)
}

struct Encoder<'a> {
    output: Output<'a>,
    line_end: &'static str,
    pending: Vec<u8>,
    text: String,
}

impl Encoder<'_> {
    fn write_lines(&mut self, length: usize) -> io::Result<()> {
        self.text.clear();
        for line in self.pending[..length].chunks(LINE) {
            ENGINE.encode_string(line, &mut self.text);
            self.text.push_str(self.line_end);
        }
        self.pending.drain(..length);
        self.output.write_all(self.text.as_bytes())
    }
}

impl Write for Encoder<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let taken = bytes.len().min(PIECE);
        self.pending.extend_from_slice(&bytes[..taken]);
        self.write_lines(self.pending.len() / LINE * LINE)?;
        Ok(taken)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.output.flush()
    }
}

/// Reads the bytes that a base64 text stands for.
pub struct Decoder<R> {
    text: R,
    spelling: Spelling,
    piece: Vec<u8>,
    /// Symbols read but not yet decoded.
    symbols: Vec<u8>,
    decoded: Cursor<Vec<u8>>,
    ended: bool,
}

impl<R: Read> Decoder<R> {
    /// Decodes `text`, in any of its spellings. An error holds a [`Failure`].
    pub fn new(text: R) -> Decoder<R> {
        Decoder {
            text,
            spelling: Spelling::default(),
            piece: vec![0; PIECE],
            symbols: Vec::new(),
            decoded: Cursor::default(),
            ended: false,
        }
    }

    fn decode_piece(&mut self) -> io::Result<()> {
        let length = fill(&mut self.text, &mut self.piece)?;
        self.ended = length < PIECE;
        let piece = &self.piece[..length];

        let spelled = self.spelling.read(piece, self.ended, &mut self.symbols);

        // Only the last group may be padded, so one is kept back until the text has ended.
        let ready = if self.ended {
            self.symbols.len()
        } else {
            self.symbols.len().saturating_sub(1) / 4 * 4
        };
        let symbols = &self.symbols[..ready];
        self.decoded.set_position(0);
        let decoded = self.decoded.get_mut();
        decoded.clear();
        let result = ENGINE.decode_vec(symbols, decoded);
        let stranger = result.is_err().then(|| explain_stranger(symbols)).flatten();
        let unfit = |problem: &str| Failure::Explained(Kind::WrongFormat, problem.into());
        let failure = match (result, stranger, spelled) {
            (_, Some(problem), _) if symbols.iter().all(u8::is_ascii_graphic) => unfit(&problem),
            (_, Some(problem), _) => Failure::Setting(Suspect::Base64, Kind::WrongFormat, problem),
            (_, _, Err(problem)) => unfit(problem),
            (Err(_), ..) if symbols.iter().any(u8::is_ascii_whitespace) => unfit(SPACES),
            (Ok(()), ..) if self.ended || symbols.last() != Some(&b'=') => {
                self.symbols.drain(..ready);
                return Ok(());
            }
            (Ok(()) | Err(DecodeError::InvalidByte(..)), ..) => unfit(AFTER_PADDING),
            (Err(_), ..) => Failure::Explained(Kind::Damaged, CUT_SHORT.into()),
        };
        decoded.clear();
        Err(io::Error::new(io::ErrorKind::InvalidData, failure))
    }
}

impl<R: Read> Read for Decoder<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while !self.ended && self.decoded.position() == self.decoded.get_ref().len() as u64 {
            self.decode_piece()?;
        }
        self.decoded.read(buffer)
    }
}

/// The symbols that a file starts with, whatever faults the whole may have.
pub fn symbols_of_head(head: &[u8]) -> Vec<u8> {
    let mut symbols = Vec::new();
    let _ = Spelling::default().read(head, false, &mut symbols);
    symbols
}
