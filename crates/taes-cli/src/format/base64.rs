//! Ciphertext as text: written in 64 columns, read however it was wrapped or saved.

use std::io::{self, Cursor, Read, Write};

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use taes::Direction;
use taes_file::fill;

use crate::failure::Failure;
use crate::format::Format;
use crate::input::Input;
use crate::pipeline::{Output, Pipeline};
use crate::text::Encoding;

const ENGINE: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

/// The bytes that fill a line of 64 columns.
const LINE: usize = 48;

/// The text decoded at a time. Even, so that no UTF-16 unit is split.
const PIECE: usize = 64 << 10;

/// Another format, with its ciphertext in base64.
pub struct Base64(pub Box<dyn Format>);

impl Format for Base64 {
    fn run(
        &self,
        direction: Direction,
        input: Input,
        output: Output<'_>,
        pipeline: &mut Pipeline,
    ) -> Result<(), Failure> {
        if direction == Direction::Decrypt {
            return self.0.run(
                direction,
                Input::stream(Decoder::new(input)),
                output,
                pipeline,
            );
        }
        encoded(output, |encoder| {
            self.0.run(direction, input, encoder, pipeline)
        })
    }
}

/// Passes all that `work` writes to `output`, as lines of base64.
pub fn encoded(
    output: Output<'_>,
    work: impl FnOnce(Output<'_>) -> Result<(), Failure>,
) -> Result<(), Failure> {
    let mut encoder = Encoder {
        output,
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
    pending: Vec<u8>,
    text: String,
}

impl Encoder<'_> {
    fn write_lines(&mut self, length: usize) -> io::Result<()> {
        self.text.clear();
        for line in self.pending[..length].chunks(LINE) {
            ENGINE.encode_string(line, &mut self.text);
            self.text.push('\n');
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
    encoding: Option<Encoding>,
    piece: Vec<u8>,
    /// Symbols read but not yet decoded.
    symbols: Vec<u8>,
    decoded: Cursor<Vec<u8>>,
    ended: bool,
}

impl<R: Read> Decoder<R> {
    /// Decodes `text`, which may have any white space and a byte-order mark, and may be UTF-16.
    pub fn new(text: R) -> Decoder<R> {
        Decoder {
            text,
            encoding: None,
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
        let (encoding, mark) = self
            .encoding
            .map_or_else(|| Encoding::detect(piece), |known| (known, 0));
        self.encoding = Some(encoding);
        append_symbols(&piece[mark..], encoding, &mut self.symbols);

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
        let problem = match ENGINE.decode_vec(symbols, decoded) {
            Ok(()) if self.ended || symbols.last() != Some(&b'=') => None,
            Ok(()) | Err(base64::DecodeError::InvalidByte(_, b'=')) => Some(
                "the base64 text goes on after its closing `=`; give one message at a time".into(),
            ),
            Err(base64::DecodeError::InvalidByte(_, byte)) => Some(format!(
                "it is not base64, for it holds `{}`; if it is binary, drop --base64",
                byte.escape_ascii()
            )),
            Err(_) => {
                Some("the base64 text is cut short or damaged at its end; copy it again".into())
            }
        };
        if let Some(problem) = problem {
            decoded.clear();
            return Err(io::Error::new(io::ErrorKind::InvalidData, problem));
        }
        self.symbols.drain(..ready);
        Ok(())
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

/// Appends all of `text` but its white space. What is not ASCII becomes a byte that base64 lacks.
fn append_symbols(text: &[u8], encoding: Encoding, symbols: &mut Vec<u8>) {
    if encoding == Encoding::Bytes {
        text.split(u8::is_ascii_whitespace)
            .for_each(|line| symbols.extend_from_slice(line));
    } else {
        let (pairs, odd) = text.as_chunks();
        let characters = pairs
            .iter()
            .map(|&pair| u8::try_from(encoding.unit(pair)).unwrap_or(0xff));
        symbols.extend(
            characters
                .chain(odd.iter().copied())
                .filter(|byte| !byte.is_ascii_whitespace()),
        );
    }
}

/// What the start of a file decodes to, as far as it is base64.
pub fn decode_head(head: &[u8]) -> Vec<u8> {
    let (encoding, mark) = Encoding::detect(head);
    let mut symbols = Vec::new();
    append_symbols(&head[mark..], encoding, &mut symbols);
    symbols
        .chunks_exact(4)
        .map_while(|group| ENGINE.decode(group).ok())
        .flatten()
        .collect()
}
