//! A sealed file as text: base64 between two lines.

use std::io::{self, Cursor, Read};

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;

use super::error::Error;
use super::header::MAGIC;
use crate::read::fill;

const PIECE: usize = 64 << 10;

/// The two lines, as they are once all but their [symbols](is_symbol) are dropped.
const BEGIN: &[u8] = b"-----BEGINTAESSEALEDFILE-----";
const END: &[u8] = b"-----ENDTAESSEALEDFILE-----";

/// Whether a byte belongs to base64 or to the two lines. All else is dropped: line ends, indents, a reply's `>`,
/// a byte-order mark and the zeros of UTF-16. That is safe because what remains is authenticated.
fn is_symbol(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'-')
}

/// Whether a byte that is dropped could belong to other text, in any script, and not just to the layout.
fn is_other_text(byte: &u8) -> bool {
    const MARKS_AND_SPACES: &[u8] = b"=>\0\xef\xbb\xbf\xff\xfe\xc2\xa0";
    !(is_symbol(byte) || byte.is_ascii_whitespace() || MARKS_AND_SPACES.contains(byte))
}

fn find(symbols: &[u8], line: &[u8]) -> Option<usize> {
    symbols
        .windows(line.len())
        .position(|window| window == line)
}

/// Reads the sealed file that an armored text holds, however mail or an editor has changed its
/// white space. Text before and after it is passed over. It cannot seek.
///
/// ```no_run
/// # use taes_file::sealed::{Armored, Reader, Secret};
/// let text = std::fs::File::open("mail.txt")?;
/// let reader = Reader::new(Armored::new(text), &Secret::password("pw"))?;
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Debug)]
pub struct Armored<R> {
    text: R,
    state: State,
    alone: bool,
    /// Read, but not yet decoded.
    symbols: Vec<u8>,
    decoded: Cursor<Vec<u8>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum State {
    Start,
    Within,
    After,
    End,
    Failed(Error),
}

impl Armored<()> {
    /// The BEGIN line must end within this many bytes of the text.
    pub const HEAD: usize = 16 << 10;

    /// Whether a file that starts with `head`, [`HEAD`](Self::HEAD) bytes or all of it, is armored.
    pub fn is(head: &[u8]) -> bool {
        let symbols = || Vec::from_iter(head.iter().take(Self::HEAD).copied().filter(is_symbol));
        !head.starts_with(MAGIC) && find(&symbols(), BEGIN).is_some()
    }

    /// The same for an input whose first bytes `peek` gives. If it starts as a binary sealed file, no
    /// more is asked for, since a pipe could make that wait.
    #[cfg(feature = "internals")]
    pub(crate) fn is_ahead(mut peek: impl FnMut(usize) -> io::Result<Vec<u8>>) -> io::Result<bool> {
        Ok(peek(MAGIC.len())? != MAGIC && Self::is(&peek(Self::HEAD)?))
    }
}

impl<R: Read> Armored<R> {
    /// Nothing is read yet.
    pub fn new(text: R) -> Self {
        Armored {
            text,
            state: State::Start,
            alone: false,
            symbols: Vec::new(),
            decoded: Cursor::default(),
        }
    }

    /// Refuses other text, for a caller that is going to replace the file.
    #[cfg(all(feature = "internals", any(unix, windows)))]
    pub(crate) fn alone(self, alone: bool) -> Self {
        Armored { alone, ..self }
    }

    fn read_piece(&mut self) -> io::Result<()> {
        let mut piece = match self.state {
            State::Start => vec![0; Armored::HEAD],
            _ => vec![0; PIECE],
        };
        let length = fill(&mut self.text, &mut piece)?;
        self.symbols
            .extend(piece[..length].iter().copied().filter(is_symbol));
        self.decoded = Cursor::default();
        let result = match self.alone && piece[..length].iter().any(is_other_text) {
            true => Err(Error::AmidText),
            false => self.advance(length < piece.len()),
        };
        if let Err(error) = result {
            self.state = State::Failed(error);
            // The bytes before a cut are still right, and can be salvaged.
            if error != Error::CutShort {
                self.decoded = Cursor::default();
            }
        }
        Ok(())
    }

    fn advance(&mut self, last: bool) -> Result<(), Error> {
        if self.state == State::Start {
            let start = find(&self.symbols, BEGIN).ok_or(Error::NotSealed)?;
            self.pass_over(start)?;
            self.symbols.drain(..BEGIN.len());
            self.state = State::Within;
        }
        if self.state == State::Within {
            let dash = self.symbols.iter().position(|&symbol| symbol == b'-');
            let closed = dash.filter(|&dash| self.symbols[dash..].starts_with(END));
            let ready = closed.unwrap_or(dash.unwrap_or(self.symbols.len()) / 4 * 4);
            let result = STANDARD_NO_PAD.decode_vec(&self.symbols[..ready], self.decoded.get_mut());
            result.map_err(|_| Error::DamagedArmor)?;
            self.symbols
                .drain(..ready + closed.map_or(0, |_| END.len()));
            match closed {
                Some(_) => self.state = State::After,
                // At most three characters of base64 and part of the END line can be left over.
                None if self.symbols.len() >= 3 + END.len() => return Err(Error::DamagedArmor),
                None if last => return Err(Error::CutShort),
                None => {}
            }
        }
        if self.state == State::After {
            if find(&self.symbols, BEGIN).is_some() {
                return Err(Error::SeveralArmored);
            }
            let kept = if last { 0 } else { BEGIN.len() };
            self.pass_over(self.symbols.len().saturating_sub(kept))?;
            self.state = if last { State::End } else { State::After };
        }
        Ok(())
    }

    fn pass_over(&mut self, count: usize) -> Result<(), Error> {
        self.symbols.drain(..count);
        if self.alone && count > 0 {
            Err(Error::AmidText)
        } else {
            Ok(())
        }
    }
}

impl<R: Read> Read for Armored<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            match (self.decoded.read(buffer)?, self.state) {
                (0, State::Failed(error)) => return Err(error.into()),
                (0, state) if state != State::End && !buffer.is_empty() => self.read_piece()?,
                (count, _) => return Ok(count),
            }
        }
    }
}
