//! T-AES, whose running IV is the next block's tweak.

use taes::InOut;
use taes::mode::Taes;
use taes::mode::internals::{Behind, Whole};

use super::held::Held;
use super::{Method, State};
use crate::buffers::Buffers;
use crate::error::{Cause, OrQueue, Reason, Result, ensure};

#[derive(Clone, Default)]
pub struct Tweaked {
    /// The last 16 to 31 bytes, which ciphertext stealing may need.
    held: Held,
    /// Whether a partial block has ended the message.
    finished: bool,
}

#[inline(always)]
fn advance(state: &mut State, len: usize) {
    let tweak = u128::from_be_bytes(state.iv);
    state.iv = tweak.wrapping_add(len as u128 / 16).to_be_bytes();
}

/// `len` is the length of `data`.
#[inline(always)]
fn convert(state: &mut State, data: InOut<'_>, len: usize) -> Result {
    let mode = Taes::new(&state.aes, &state.iv);
    let result = mode.whole(state.direction, &state.iv, data);
    drop(mode);
    result.or_queue(Reason::WrongFinalBlockLength)?;
    advance(state, len);
    Ok(())
}

impl Tweaked {
    #[inline(always)]
    fn check(&self, state: &State, len: usize) -> Result {
        let open = ensure(!self.finished || len == 0, Cause::Finished);
        let sound = ensure(state.has_iv, Cause::NoIv).and(open);
        sound.or_queue(Reason::OperationFailed)
    }
}

impl Method for Tweaked {
    /// A message in whole blocks holds back exactly one, and `apply_behind` is the kernel for that.
    #[inline(always)]
    fn is_direct(&self, _: &State, len: usize) -> bool {
        self.held.len() == 16 && len.is_multiple_of(16)
    }

    #[inline(always)]
    fn direct(&mut self, state: &mut State, data: InOut<'_>, len: usize) -> Result {
        let held = self.held.one_block().ok_or(Cause::Internal)?;
        Taes::new(&state.aes, &state.iv).apply_behind(state.direction, held, data)?;
        advance(state, len);
        Ok(())
    }

    fn update(&mut self, state: &mut State, mut buffers: Buffers) -> Result<usize> {
        self.check(state, buffers.len())?;
        let ready = (self.held.len() + buffers.len()).saturating_sub(16) & !15;
        let cipher = |data: InOut<'_>, len| convert(state, data, len);
        self.held.pass(&mut buffers, ready, cipher).map(|()| ready)
    }

    fn finish(&mut self, state: &mut State, mut buffers: Buffers) -> Result<usize> {
        let len = self.held.len();
        self.check(state, len)?;
        let output = buffers.output(len)?;
        convert(state, InOut::new(self.held.bytes(), output)?, len)?;
        self.held.clear();
        self.finished |= !len.is_multiple_of(16);
        Ok(len)
    }

    fn raw(&mut self, state: &mut State, mut buffers: Buffers) -> Result<usize> {
        let len = buffers.len();
        self.check(state, len)?;
        ensure(self.held.len() == 0, Cause::Mixed).or_queue(Reason::OperationFailed)?;
        convert(state, buffers.whole()?, len)?;
        self.finished |= !len.is_multiple_of(16);
        Ok(len)
    }
}
