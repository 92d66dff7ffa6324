//! CCM and OCB in terms of the engine's other calls.

use super::Engine;
use crate::Block;
use crate::Direction::{self, Decrypt, Encrypt};
use crate::backend::{InOut, Schedule};
use crate::secret::xor;

/// A run of OCB's blocks.
pub(crate) struct OcbJob<'a> {
    /// A block's offset is this, XORed with that block of `steps`.
    pub base: &'a Block,
    /// At least as long as the data.
    pub steps: &'a [u8],
    /// Every block of plaintext is XORed into it.
    pub checksum: &'a mut Block,
}

pub(super) fn ccm<E: Engine + ?Sized>(
    engine: &E,
    keys: &Schedule,
    direction: Direction,
    counter: u128,
    mac: &mut Block,
    mut data: InOut<'_>,
) {
    if direction == Encrypt {
        engine.cbc_mac(keys, mac, data.input());
    }
    engine.ctr(keys, counter, data.reborrow());
    if direction == Decrypt {
        engine.cbc_mac(keys, mac, data.output());
    }
}

pub(super) fn ocb<E: Engine + ?Sized>(
    engine: &E,
    keys: &Schedule,
    direction: Direction,
    job: OcbJob<'_>,
    mut data: InOut<'_>,
) {
    let data = data.copy();
    let mut add_up = |plain: &[u8]| plain.chunks_exact(16).for_each(|it| xor(job.checksum, it));
    let mask = |data: &mut [u8]| {
        xor(data, job.steps);
        data.chunks_exact_mut(16).for_each(|it| xor(it, job.base));
    };
    if direction == Encrypt {
        add_up(data);
    }
    mask(data);
    engine.ecb(keys, direction, data.into());
    mask(data);
    if direction == Decrypt {
        add_up(data);
    }
}
