//! The `bitsliced` backend on a CPU that can shuffle the bytes of a vector: SSSE3, NEON or
//! WebAssembly's SIMD.
//!
//! Independent blocks go through the [circuit](super::bitsliced). It takes as long for one block as
//! for a batch, so [`single`] blocks are done by shuffles, and so is the [`hash`]. A shuffle is a
//! look-up in a register, which no cache sees.
//!
//! Work on vectors is inlined into [`Word::enter`], which has the CPU's features.

mod hash;
mod registers;
mod single;
#[cfg(test)]
mod tests;
mod tower;

use self::registers::{Vector, Wide, is_present, is_wide};
use super::bitsliced::batch;
use super::bitsliced::word::{Planes, Word, compiled_for};
use super::expand::expand;
use crate::backend::abreast::{Abreast, States};
use crate::backend::{Chain, Counter32, Engine, HashKey, InOut, Schedule, XctrJob, XtsJob};
use crate::{Block, Direction};

/// The most blocks that are done sooner one by one than as a batch.
const FEW: usize = 4;

/// Only [`detect`] makes one from nothing, so it proves that the CPU has a [`Vector`].
struct Vectors(());

pub(super) fn detect() -> Option<&'static dyn Engine> {
    is_present().then_some(&Vectors(()))
}

/// Methods that run the portable mode on a [`Sliced`] engine, for `$blocks` blocks.
macro_rules! sliced_once {
    ($(fn $name:ident($keys:ident, $($argument:ident: $type:ty),*) for $blocks:expr;)*) => {$(
        fn $name(&self, $keys: &Schedule, $($argument: $type),*) {
            self.slice($keys, $blocks, |engine| engine.$name($keys, $($argument),*));
        }
    )*};
}

impl Engine for Vectors {
    fn expand(&self, key: &[u8]) -> Schedule {
        compiled_for!(Vector, expand(self, single::sub_word, key))
    }

    #[inline(always)]
    fn prepare(&self, round_key: &Block, round: usize) -> Block {
        compiled_for!(Vector, single::prepare(round_key, round))
    }

    fn tweaked(&self, keys: &Schedule, direction: Direction, tweak: u128, mut data: InOut<'_>) {
        let batches = data.take(in_batches(data.len()));
        let next = tweak.wrapping_add(batches.len() as u128 / 16);
        match batches.len() {
            0 => {}
            len if suits_wide(len) => batch::tweaked::<Wide>(keys, direction, tweak, batches),
            _ => batch::tweaked::<Vector>(keys, direction, tweak, batches),
        }
        self.singly(keys, direction, Some(next), data);
    }

    sliced_once! {
        fn ecb(keys, direction: Direction, data: InOut<'_>) for data.len() / 16;
        fn ctr(keys, counter: u128, data: InOut<'_>) for data.len().div_ceil(16);
        fn ctr32(keys, counter: Counter32<'_>, data: InOut<'_>) for data.len().div_ceil(16);
        fn cbc_decrypt(keys, previous: &mut Block, data: InOut<'_>) for data.len() / 16;
        fn cfb8_decrypt(keys, previous: &mut Block, data: InOut<'_>) for data.len();
        fn xts(keys, direction: Direction, job: XtsJob<'_>, data: InOut<'_>) for data.len() / 16;
        fn chains(keys, mode: Chain, states: &mut States, texts: &mut Abreast<'_>) for texts.count();
        fn xctr(keys, job: XctrJob<'_>, data: InOut<'_>) for data.len() / 16;
    }

    fn chain(&self, keys: &Schedule, mode: Chain, state: &mut Block, data: InOut<'_>) {
        compiled_for!(Vector, single::chain(keys, mode, state, data));
    }

    fn cfb_decrypt(&self, keys: &Schedule, previous: &mut Block, data: InOut<'_>) {
        match data.len() / 16 {
            ..=FEW => compiled_for!(Vector, single::cfb_decrypt(keys, previous, data)),
            blocks => self.slice(keys, blocks, |engine| {
                engine.cfb_decrypt(keys, previous, data)
            }),
        }
    }

    fn cbc_mac(&self, keys: &Schedule, state: &mut Block, data: &[u8]) {
        compiled_for!(Vector, single::cbc_mac(keys, state, data));
    }

    fn cfb8_encrypt(&self, keys: &Schedule, previous: &mut Block, data: InOut<'_>) {
        compiled_for!(Vector, single::cfb8(keys, previous, data));
    }

    fn ghash(&self, key: &HashKey, sum: &mut Block, data: &[u8]) {
        self.hash(hash::GHASH, key, sum, data);
    }

    fn polyval(&self, key: &HashKey, sum: &mut Block, data: &[u8]) {
        self.hash(hash::POLYVAL, key, sum, data);
    }
}

impl Vectors {
    fn singly(&self, keys: &Schedule, direction: Direction, tweak: Option<u128>, data: InOut<'_>) {
        if !data.is_empty() {
            compiled_for!(Vector, single::blocks(keys, direction, tweak, data));
        }
    }

    fn hash(&self, order: &Block, key: &HashKey, sum: &mut Block, data: &[u8]) {
        compiled_for!(Vector, hash::absorb(order, key, sum, data));
    }

    /// Slices the round keys, if there are enough `blocks` for the circuit.
    #[inline(always)]
    fn slice(&self, schedule: &Schedule, blocks: usize, work: impl FnOnce(&Sliced<'_>)) {
        let work = |sliced: Option<&[Planes<Vector>]>| {
            work(&Sliced {
                vectors: self,
                schedule,
                sliced,
            });
        };
        match blocks {
            ..=FEW => work(None),
            _ => batch::with_sliced(schedule, |sliced| work(Some(sliced))),
        }
    }
}

fn suits_wide(len: usize) -> bool {
    len > 16 * Vector::BLOCKS && is_wide()
}

/// How many of `len` bytes to give to the circuit: all but a few blocks that would start a batch.
fn in_batches(len: usize) -> usize {
    let batch = if suits_wide(len) {
        Wide::BLOCKS
    } else {
        Vector::BLOCKS
    };
    match len % (16 * batch) {
        _ if len <= 16 * FEW => 0,
        // With the keys already sliced, a batch pays a block sooner.
        over if over < 16 * FEW => len - over,
        _ => len,
    }
}

/// [`Vectors`] in the course of one call, with one schedule's round keys sliced beforehand.
/// A portable mode calls [`Engine::ecb`] many times, and slicing takes half as long as a batch.
struct Sliced<'a> {
    vectors: &'a Vectors,
    schedule: &'a Schedule,
    sliced: Option<&'a [Planes<Vector>]>,
}

impl Engine for Sliced<'_> {
    fn ecb(&self, keys: &Schedule, direction: Direction, mut data: InOut<'_>) {
        if let Some(sliced) = self.sliced
            && core::ptr::eq(keys, self.schedule)
        {
            let batches = data.take(in_batches(data.len()));
            match suits_wide(batches.len()) {
                true => batch::ecb::<Wide>(sliced, direction, batches),
                false => batch::ecb::<Vector>(sliced, direction, batches),
            }
        }
        self.vectors.singly(keys, direction, None, data);
    }

    fn expand(&self, key: &[u8]) -> Schedule {
        self.vectors.expand(key)
    }

    fn prepare(&self, round_key: &Block, round: usize) -> Block {
        self.vectors.prepare(round_key, round)
    }

    fn tweaked(&self, keys: &Schedule, direction: Direction, tweak: u128, data: InOut<'_>) {
        self.vectors.tweaked(keys, direction, tweak, data);
    }

    fn polyval(&self, key: &HashKey, sum: &mut Block, data: &[u8]) {
        self.vectors.polyval(key, sum, data);
    }
}
