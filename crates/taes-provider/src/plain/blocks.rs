//! ECB and CBC, which take whole blocks and may pad.

use taes::Direction::{Decrypt, Encrypt};
use taes::InOut;
use taes::mode::{bare, pad, unpad};

use super::held::Held;
use super::{Method, State};
use crate::buffers::Buffers;
use crate::cipher::Kind;
use crate::error::{Cause, OrQueue, Reason, Result, ensure};

#[derive(Clone, Default)]
pub struct Blocks(Held);

#[inline(always)]
fn convert(state: &mut State, data: InOut<'_>) {
    match state.spec.kind {
        Kind::Ecb => bare::ecb(&state.aes, state.direction, data),
        _ => bare::cbc(&state.aes, state.direction, &mut state.iv, data),
    }
}

/// The last block may be the padding, so it waits until a byte follows.
#[inline(always)]
fn holds_last_block(state: &State) -> bool {
    state.padding && state.direction == Decrypt
}

/// One TLS record, in place.
fn record(state: &mut State, mut buffers: Buffers) -> Result<usize> {
    let (len, direction) = (buffers.len(), state.direction);
    let padded = match direction {
        Encrypt => (len + 1).next_multiple_of(16),
        Decrypt => len.next_multiple_of(16),
    };
    ensure(state.padding && buffers.in_place(padded), Cause::Record)?;
    ensure(direction == Encrypt || padded == len, Cause::Record)?;
    let record = buffers.output(padded)?;
    if direction == Encrypt {
        state.records.pad(&mut record[len..]);
    }
    convert(state, record.into());
    state.records.forget_mac();
    match direction {
        Encrypt => Ok(padded),
        Decrypt => state.records.unpad(record),
    }
}

impl Method for Blocks {
    #[inline(always)]
    fn is_direct(&self, state: &State, len: usize) -> bool {
        let aligned = self.0.len() == 0 && len.is_multiple_of(16);
        aligned && !holds_last_block(state) && !state.records.is_on()
    }

    #[inline(always)]
    fn direct(&mut self, state: &mut State, data: InOut<'_>, _: usize) -> Result {
        convert(state, data);
        Ok(())
    }

    fn update(&mut self, state: &mut State, mut buffers: Buffers) -> Result<usize> {
        if state.records.is_on() {
            return record(state, buffers).or_queue(Reason::OperationFailed);
        }
        let available = self.0.len() + buffers.len();
        let ready = available.saturating_sub(holds_last_block(state).into()) & !15;
        self.0.pass(&mut buffers, ready, |data, _| {
            convert(state, data);
            Ok(())
        })?;
        Ok(ready)
    }

    fn finish(&mut self, state: &mut State, mut buffers: Buffers) -> Result<usize> {
        ensure(!state.records.is_on(), Cause::RecordEnd).or_queue(Reason::OperationFailed)?;
        let len = if !state.padding && self.0.len() == 0 {
            0
        } else if state.padding && state.direction == Encrypt {
            let output = buffers.output(16)?;
            output.copy_from_slice(&pad(self.0.bytes()));
            convert(state, output.into());
            16
        } else {
            let last = self.0.one_block().ok_or(Cause::PartialBlock)?;
            convert(state, last.into());
            let len = if state.padding { unpad(last)? } else { 16 };
            buffers.output(len)?.copy_from_slice(&last[..len]);
            len
        };
        self.0.clear();
        Ok(len)
    }

    fn raw(&mut self, state: &mut State, mut buffers: Buffers) -> Result<usize> {
        ensure(buffers.len().is_multiple_of(16), Cause::PartialBlock)?;
        convert(state, buffers.whole()?);
        Ok(buffers.len())
    }
}
