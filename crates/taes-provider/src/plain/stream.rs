//! CFB, CFB8, OFB and CTR, which take any length.

use taes::Direction::{Decrypt, Encrypt};
use taes::mode::bare;
use taes::{Block, InOut};

use super::{Method, State};
use crate::buffers::Buffers;
use crate::cipher::Kind;
use crate::error::Result;

/// Within a block, CFB and OFB keep their keystream in the running IV. CTR keeps the next counter
/// there, and makes the keystream again when a call goes on with that block.
#[derive(Clone, Default)]
pub struct Stream {
    /// The running IV for which CTR has made `keystream`.
    made_for: Option<Block>,
    keystream: Block,
}

/// Whole blocks, or in CTR and CFB8 any length.
#[inline(always)]
fn convert(state: &mut State, data: InOut<'_>) {
    let (aes, iv) = (&state.aes, &mut state.iv);
    match state.spec.kind {
        Kind::Ctr => bare::ctr(aes, iv, data),
        Kind::Cfb => bare::cfb(aes, state.direction, iv, data),
        Kind::Ofb => bare::ofb(aes, iv, data),
        _ => cfb8(state, data),
    }
}

#[inline(never)]
fn cfb8(state: &mut State, data: InOut<'_>) {
    bare::cfb8(&state.aes, state.direction, &mut state.iv, data);
}

impl Stream {
    /// Spends keystream of the current block on `text`.
    fn within_block(&mut self, state: &mut State, text: &mut [u8]) {
        let kind = state.spec.kind;
        if kind == Kind::Ctr && self.made_for.replace(state.iv) != Some(state.iv) {
            self.keystream = u128::from_be_bytes(state.iv).wrapping_sub(1).to_be_bytes();
            state.aes.encrypt_block(&mut self.keystream);
        }
        let keystream = match kind {
            Kind::Ctr => &mut self.keystream,
            _ => &mut state.iv,
        };
        for (byte, key) in text.iter_mut().zip(&mut keystream[state.offset..]) {
            let input = *byte;
            *byte ^= *key;
            if kind == Kind::Cfb {
                *key = if state.direction == Encrypt {
                    *byte
                } else {
                    input
                };
            }
        }
        state.offset = (state.offset + text.len()) % 16;
    }

    fn apply(&mut self, state: &mut State, buffers: &mut Buffers) -> Result {
        let (kind, len) = (state.spec.kind, buffers.len());
        if kind == Kind::Cfb8 {
            return buffers.whole().map(|data| cfb8(state, data));
        }
        buffers.untangle()?;
        let head = len.min((16 - state.offset) % 16);
        if head > 0 {
            self.within_block(state, buffers.copied(0, head)?);
        }
        let tail = (len - head) % 16;
        let body = len - head - if kind == Kind::Ctr { 0 } else { tail };
        if body > 0 {
            convert(state, buffers.part(head, head, body)?);
        }
        if kind == Kind::Ctr {
            state.offset += tail;
        } else if tail > 0 {
            state.aes.encrypt_block(&mut state.iv);
            self.within_block(state, buffers.copied(len - tail, tail)?);
        }
        Ok(())
    }
}

impl Method for Stream {
    #[inline(always)]
    fn is_direct(&self, state: &State, len: usize) -> bool {
        state.offset == 0 && len.is_multiple_of(16) && !state.records.is_on()
    }

    #[inline(always)]
    fn direct(&mut self, state: &mut State, data: InOut<'_>, _: usize) -> Result {
        convert(state, data);
        Ok(())
    }

    fn update(&mut self, state: &mut State, mut buffers: Buffers) -> Result<usize> {
        self.apply(state, &mut buffers)?;
        let len = buffers.len();
        match state.records.is_on() && state.direction == Decrypt && len > 0 {
            true => state.records.split_off_mac(buffers.output(len)?),
            false => Ok(len),
        }
    }

    fn finish(&mut self, _: &mut State, _: Buffers) -> Result<usize> {
        Ok(0)
    }

    fn raw(&mut self, state: &mut State, mut buffers: Buffers) -> Result<usize> {
        self.apply(state, &mut buffers).map(|()| buffers.len())
    }
}
