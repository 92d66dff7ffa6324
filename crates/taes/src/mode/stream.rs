//! Feeding a mode in pieces of any size.

use super::private::Inside;
use super::{Mode, opaque_debug, pad, unpad};
use crate::Direction::{self, Decrypt, Encrypt};
use crate::secret::Secret;
use crate::{Error, InOut};

/// Held bytes are joined to new ones in a buffer of this size. At most 31 are held, and a mode leaves
/// at most 31 unprocessed, so one call on a full buffer consumes all the held ones.
const JOINT: usize = 64;

/// One message through any [`Mode`], in pieces of any size. It holds back at most 31 bytes, until
/// it knows that the message does not end with them.
///
/// ```
/// use taes::Direction::Encrypt;
/// use taes::mode::{Mode, Stream, Taes};
///
/// let aes = taes::Aes::new(&[7; 16])?;
/// let mut message = *b"the pieces need not end where the blocks do";
///
/// let mut stream = Stream::new(Taes::new(&aes, &[9; 16]), Encrypt);
/// let (mut output, mut len) = ([0; 43], 0);
/// for piece in message.chunks(5) {
///     len += stream.update(piece, &mut output[len..])?;
/// }
/// stream.finish(&mut output[len..])?;
///
/// Taes::new(&aes, &[9; 16]).encrypt(&mut message)?;
/// assert_eq!(output, message);
/// # Ok::<(), taes::Error>(())
/// ```
#[derive(Clone)]
pub struct Stream<M> {
    mode: M,
    direction: Direction,
    padded: bool,
    buffer: Secret<JOINT>,
    held: usize,
}

impl<M: Mode> Stream<M> {
    /// Without padding: the output is as long as the input.
    pub fn new(mode: M, direction: Direction) -> Self {
        Self {
            mode,
            direction,
            padded: false,
            buffer: Secret([0; JOINT]),
            held: 0,
        }
    }

    /// With PKCS#7 padding if the mode is ECB or CBC, as in OpenSSL. The others need and get none.
    pub fn padded(mode: M, direction: Direction) -> Self {
        let mut stream = Self::new(mode, direction);
        stream.padded = stream.mode.needs_padding(Inside);
        stream
    }

    fn ready(&self, available: usize) -> usize {
        // A block may hold the padding until a byte follows it.
        let unpadding = self.padded && self.direction == Decrypt;
        self.mode
            .ready(Inside, available.saturating_sub(unpadding.into()))
    }

    /// How many bytes [`update`](Self::update) would now write for an input of this length. It is
    /// at most 31 more.
    pub fn update_len(&self, input_len: usize) -> usize {
        self.ready(self.held.saturating_add(input_len))
    }

    /// Takes all of `input`, and returns how many bytes it wrote at the start of `output`.
    ///
    /// # Errors
    /// [`Error::OutputLength`] if `output` is shorter than [`update_len`](Self::update_len), in
    /// which case nothing was taken. Otherwise as for [`Mode::apply`].
    pub fn update(&mut self, mut input: &[u8], output: &mut [u8]) -> Result<usize, Error> {
        let total = self.update_len(input.len());
        let mut output = first(output, total)?;
        if self.held > 0 && total > 0 {
            let joined = JOINT.min(self.held + input.len());
            self.buffer[self.held..joined].copy_from_slice(&input[..joined - self.held]);
            let len = self.ready(joined);
            let head;
            (head, output) = output.split_at_mut(len);
            self.mode
                .apply(self.direction, InOut::new(&self.buffer[..len], head)?)?;

            let from_buffer = len.min(self.held);
            self.buffer.copy_within(from_buffer..self.held, 0);
            self.held -= from_buffer;
            input = &input[len - from_buffer..];
        }
        let (body, tail) = input.split_at(output.len());
        self.mode.apply(self.direction, InOut::new(body, output)?)?;
        self.buffer[self.held..][..tail.len()].copy_from_slice(tail);
        self.held += tail.len();
        Ok(total)
    }

    /// Ends the message, and returns how many bytes it wrote at the start of `output`: at most 31.
    /// Give it that much room, for the stream is gone after an error too.
    ///
    /// # Errors
    /// [`Error::TooShort`] or [`Error::PartialBlock`] for a length that the mode cannot take,
    /// [`Error::Padding`], or [`Error::OutputLength`].
    pub fn finish(mut self, output: &mut [u8]) -> Result<usize, Error> {
        let mut len = self.held;
        if self.padded && self.direction == Encrypt {
            let last = Secret(pad(&self.buffer[..len]));
            self.buffer[..16].copy_from_slice(&*last);
            len = 16;
        }
        let end = &mut self.buffer[..len];
        self.mode.apply(self.direction, end.into())?;
        if self.padded && self.direction == Decrypt {
            len = unpad(end.last_chunk().ok_or(Error::Padding)?)?;
        }
        first(output, len)?.copy_from_slice(&end[..len]);
        Ok(len)
    }
}

fn first(output: &mut [u8], needed: usize) -> Result<&mut [u8], Error> {
    let given = output.len();
    output
        .get_mut(..needed)
        .ok_or(Error::OutputLength { needed, given })
}

opaque_debug!(Stream<M>);
