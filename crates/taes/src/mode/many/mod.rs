//! Many messages at once, under one key.
//!
//! In CBC, CFB and OFB encryption and in CMAC each block waits for the one before it, so one message
//! leaves most of the AES unit idle. These calls run up to 16 side by side. The messages may have
//! any mix of lengths, and each gets the bytes that it would get alone. They start in order, so it
//! is fastest to put much longer ones first.
//!
//! ```
//! use taes::mode::many::{self, Message};
//! use taes::mode::{Cbc, Mode};
//!
//! let aes = taes::Aes::new(&[7; 16])?;
//! # let ivs = [[1; 16], [2; 16]];
//! let (mut long, mut short) = ([1; 64], [2; 16]);
//! let mut messages = [Message::new(&ivs[0], &mut long), Message::new(&ivs[1], &mut short)];
//! many::encrypt_cbc(&aes, &mut messages)?;
//!
//! Cbc::new(&aes, &ivs[1]).decrypt(&mut short)?;
//! assert_eq!(short, [2; 16]);
//! # Ok::<(), taes::Error>(())
//! ```

mod queue;

use super::{Cmac, whole_blocks};
use crate::Direction::Encrypt;
use crate::backend::abreast::ABREAST;
use crate::backend::{Chain, Steady};
use crate::secret::{Secret, xor};
use crate::{Aes, Block, Error, InOut};

/// A whole message, and its IV.
#[derive(Debug)]
pub struct Message<'a> {
    iv: &'a Block,
    data: InOut<'a>,
}

impl<'a> Message<'a> {
    /// `data` is `&mut data` to work in place, or an [`InOut`]. Each message needs an IV of its own,
    /// under its mode's rule.
    #[inline]
    pub fn new(iv: &'a Block, data: impl Into<InOut<'a>>) -> Self {
        let data = data.into();
        Self { iv, data }
    }
}

/// Encrypts each message as [`Cbc`](super::Cbc) does.
///
/// # Errors
/// [`Error::PartialBlock`] unless every message is whole blocks. None is then touched.
#[inline]
pub fn encrypt_cbc(aes: &Aes, messages: &mut [Message<'_>]) -> Result<(), Error> {
    for message in &*messages {
        whole_blocks(&message.data)?;
    }
    encrypt(aes, Chain::Cbc, messages);
    Ok(())
}

/// Encrypts each message as [`Cfb`](super::Cfb) does.
#[inline]
pub fn encrypt_cfb(aes: &Aes, messages: &mut [Message<'_>]) {
    encrypt(aes, Chain::Cfb, messages);
}

/// Encrypts each message as [`Ofb`](super::Ofb) does. The same call decrypts.
#[inline]
pub fn encrypt_ofb(aes: &Aes, messages: &mut [Message<'_>]) {
    encrypt(aes, Chain::Ofb, messages);
}

/// Writes each message's [`Cmac`] tag to its place in `tags`. To check a tag that you were sent,
/// compare in constant time.
///
/// # Errors
/// [`Error::OutputLength`] unless there is one tag for each message.
pub fn cmac(aes: &Aes, messages: &[&[u8]], tags: &mut [Block]) -> Result<(), Error> {
    if tags.len() != messages.len() {
        return Err(Error::OutputLength {
            needed: 16 * messages.len(),
            given: 16 * tags.len(),
        });
    }
    let (_steady, cmac) = (Steady::new(()), Cmac::new(aes));
    let parts = |number: usize| super::cmac::split_last_block(messages[number]);
    let bodies = (0..messages.len()).map(|number| (&[0; 16], parts(number).0));
    queue::run(aes, Chain::Cbc, bodies, |number, state, _| {
        let tag = &mut tags[number];
        cmac.mask_last_block(parts(number).1, tag);
        xor(tag, state);
    });
    let tags = tags.as_flattened_mut().into();
    aes.engine().ecb(&aes.schedule, Encrypt, tags);
    Ok(())
}

fn encrypt(aes: &Aes, mode: Chain, messages: &mut [Message<'_>]) {
    let mut tails = Tails {
        aes,
        states: Secret([0; _]),
        texts: [const { None }; _],
        count: 0,
    };
    let texts = messages.iter_mut().map(|m| (m.iv, m.data.reborrow()));
    queue::run(aes, mode, texts, |_, state, tail| {
        if !tail.is_empty() {
            tails.push(state, tail);
        }
    });
    tails.flush();
}

/// The partial blocks that end messages in CFB and OFB. Their keystream is made in batches too.
struct Tails<'a> {
    aes: &'a Aes,
    states: Secret<{ 16 * ABREAST }>,
    texts: [Option<InOut<'a>>; ABREAST],
    count: usize,
}

impl<'a> Tails<'a> {
    fn push(&mut self, state: &Block, text: InOut<'a>) {
        self.states.as_chunks_mut().0[self.count] = *state;
        self.texts[self.count] = Some(text);
        self.count += 1;
        if self.count == ABREAST {
            self.flush();
        }
    }

    fn flush(&mut self) {
        let keystream = &mut self.states[..16 * core::mem::take(&mut self.count)];
        if keystream.is_empty() {
            return;
        }
        let aes = self.aes;
        aes.engine().ecb(&aes.schedule, Encrypt, keystream.into());
        for (block, text) in keystream.chunks(16).zip(self.texts.iter_mut().flatten()) {
            xor(text.copy(), block);
        }
    }
}
