//! Every mode in terms of [`Engine::ecb`]: what a backend gets unless it has something faster.

use super::{Chain, Engine, GcmJob, GcmPart, XctrJob, XtsJob};
use crate::Block;
use crate::Direction::{self, Decrypt, Encrypt};
use crate::backend::abreast::{Abreast, States};
use crate::backend::{InOut, Schedule, lengths};
use crate::secret::{Secret, wrapping_add, xor};

/// Bytes per call of the cipher: enough to amortise a bitsliced backend's set-up in each call.
const BATCH: usize = if cfg!(small) { 128 } else { 512 };

/// Adds `n` to the bits of `counter` that are set in `counting`, and keeps the others.
#[inline(always)]
fn count(counter: u128, counting: u128, n: u128) -> u128 {
    counter & !counting | wrapping_add(counter, n) & counting
}

/// Multiplies an XTS mask by x, modulo x^128 + x^7 + x^2 + x + 1. CMAC's subkeys double alike.
#[inline(always)]
pub(crate) fn double(value: u128) -> u128 {
    let carry = (value.cast_signed() >> 127).cast_unsigned();
    (value << 1) ^ (carry & 0x87)
}

/// Of the next `available` bytes, those that no partial block could steal from.
#[inline(always)]
pub(crate) fn safe_from_stealing(available: usize) -> usize {
    available.saturating_sub(16) & !15
}

/// Processes the last 17 to 31 bytes of a message. `cipher(0, _)` must be the cipher of the last
/// whole block, and `cipher(1, _)` that of the partial one after it.
#[inline(always)]
pub(crate) fn steal(
    direction: Direction,
    end: &mut [u8],
    mut cipher: impl FnMut(usize, &mut Block),
) {
    if let Some((block, tail)) = end.split_first_chunk_mut() {
        let first = usize::from(direction == Decrypt);
        cipher(first, block);
        block[..tail.len()].swap_with_slice(tail);
        cipher(1 - first, block);
    }
}

#[inline(always)]
pub(super) fn tweaked_steal<E: Engine + ?Sized>(
    engine: &E,
    keys: &Schedule,
    direction: Direction,
    tweak: u128,
    mut data: InOut<'_>,
) {
    let body = data.take(safe_from_stealing(data.len()));
    let done = body.len() / 16;
    engine.tweaked(keys, direction, tweak, body);
    steal(direction, data.copy(), |i, block| {
        let tweak = tweak.wrapping_add((done + i) as u128);
        engine.tweaked(keys, direction, tweak, block.into());
    });
}

pub(super) fn ctr<E: Engine + ?Sized>(
    engine: &E,
    keys: &Schedule,
    mut counter: u128,
    counting: u128,
    mut data: InOut<'_>,
) {
    let mut scratch = Secret([0; BATCH]);
    while !data.is_empty() {
        let mut batch = data.take(BATCH);
        let keystream = &mut scratch[..batch.len().next_multiple_of(16)];
        for block in keystream.as_chunks_mut().0 {
            *block = counter.to_be_bytes();
            counter = count(counter, counting, 1);
        }
        engine.ecb(keys, Encrypt, keystream.into());
        xor(batch.copy(), keystream);
    }
}

pub(super) fn chain<E: Engine + ?Sized>(
    engine: &E,
    keys: &Schedule,
    mode: Chain,
    state: &mut Block,
    mut data: InOut<'_>,
) {
    for block in data.copy().as_chunks_mut::<16>().0 {
        if mode == Chain::Cbc {
            xor(state, block);
        }
        engine.ecb(keys, Encrypt, state.into());
        match mode {
            Chain::Cbc => *block = *state,
            Chain::Cfb => {
                xor(block, state);
                *state = *block;
            }
            Chain::Ofb => xor(block, state),
        }
    }
}

pub(super) fn cbc_mac<E: Engine + ?Sized>(
    engine: &E,
    keys: &Schedule,
    state: &mut Block,
    data: &[u8],
) {
    for block in data.as_chunks::<16>().0 {
        xor(state, block);
        engine.ecb(keys, Encrypt, state.into());
    }
}

pub(super) fn chains<E: Engine + ?Sized>(
    engine: &E,
    keys: &Schedule,
    mode: Chain,
    states: &mut States,
    texts: &mut Abreast<'_>,
) {
    let states = &mut states[..texts.count()];
    for block in 0..texts.blocks() {
        if mode == Chain::Cbc {
            for (text, state) in states.iter_mut().enumerate() {
                xor(state, texts.input(text, block));
            }
        }
        engine.ecb(keys, Encrypt, states.as_flattened_mut().into());
        if !texts.has_output() {
            continue;
        }
        for (text, state) in states.iter_mut().enumerate() {
            let mut output = *state;
            if mode != Chain::Cbc {
                xor(&mut output, texts.input(text, block));
            }
            if mode == Chain::Cfb {
                *state = output;
            }
            *texts.output(text, block) = output;
        }
    }
}

/// Puts `previous` and then `input` into `window`, and moves `previous` on to their last block.
fn slide<'w>(window: &'w mut [u8], previous: &mut Block, input: &[u8]) -> &'w mut [u8] {
    let window = &mut window[..16 + input.len()];
    window[..16].copy_from_slice(previous);
    window[16..].copy_from_slice(input);
    previous.copy_from_slice(&window[input.len()..]);
    window
}

pub(super) fn cbc_decrypt<E: Engine + ?Sized>(
    engine: &E,
    keys: &Schedule,
    previous: &mut Block,
    mut data: InOut<'_>,
) {
    let mut window = [0; 16 + BATCH];
    while !data.is_empty() {
        let mut batch = data.take(BATCH);
        let ciphertext = slide(&mut window, previous, batch.input());
        engine.ecb(keys, Decrypt, batch.reborrow());
        xor(batch.output(), ciphertext);
    }
}

pub(super) fn cfb_decrypt<E: Engine + ?Sized>(
    engine: &E,
    keys: &Schedule,
    previous: &mut Block,
    mut data: InOut<'_>,
) {
    let mut window = Secret([0; 16 + BATCH]);
    while !data.is_empty() {
        let mut batch = data.take(BATCH);
        let keystream = &mut slide(&mut *window, previous, batch.input())[..batch.len()];
        engine.ecb(keys, Encrypt, keystream.into());
        xor(batch.copy(), keystream);
    }
}

pub(super) fn cfb8_encrypt<E: Engine + ?Sized>(
    engine: &E,
    keys: &Schedule,
    previous: &mut Block,
    mut data: InOut<'_>,
) {
    let mut keystream = Secret([0; 16]);
    for byte in data.copy() {
        *keystream = *previous;
        engine.ecb(keys, Encrypt, (&mut *keystream).into());
        *byte ^= keystream[0];
        *previous = (u128::from_be_bytes(*previous) << 8 | u128::from(*byte)).to_be_bytes();
    }
}

pub(super) fn cfb8_decrypt<E: Engine + ?Sized>(
    engine: &E,
    keys: &Schedule,
    previous: &mut Block,
    mut data: InOut<'_>,
) {
    let mut window = [0; 16 + BATCH / 16];
    let mut scratch = Secret([0; BATCH]);
    while !data.is_empty() {
        let mut batch = data.take(BATCH / 16);
        let ciphertext = slide(&mut window, previous, batch.input());
        let blocks = &mut scratch.as_chunks_mut::<16>().0[..batch.len()];
        for (block, before) in blocks.iter_mut().zip(ciphertext.windows(16)) {
            block.copy_from_slice(before);
        }
        engine.ecb(keys, Encrypt, blocks.as_flattened_mut().into());
        for (byte, block) in batch.copy().iter_mut().zip(blocks) {
            *byte ^= block[0];
        }
    }
}

pub(super) fn xts<E: Engine + ?Sized>(
    engine: &E,
    keys: &Schedule,
    direction: Direction,
    XtsJob { mask, start }: XtsJob<'_>,
    mut data: InOut<'_>,
) {
    if let Some((tweak_keys, sector)) = start {
        *mask = sector.to_le_bytes();
        engine.ecb(tweak_keys, Encrypt, mask.into());
    }
    let mut scratch = Secret([0; BATCH]);
    let mut next = u128::from_le_bytes(*mask);
    for batch in data.copy().chunks_mut(BATCH) {
        let masks = &mut scratch[..batch.len()];
        for block in masks.as_chunks_mut().0 {
            *block = next.to_le_bytes();
            next = double(next);
        }
        xor(batch, masks);
        engine.ecb(keys, direction, batch.into());
        xor(batch, masks);
    }
    *mask = next.to_le_bytes();
}

pub(super) fn xts_steal<E: Engine + ?Sized>(
    engine: &E,
    keys: &Schedule,
    direction: Direction,
    XtsJob { mask, start }: XtsJob<'_>,
    mut end: InOut<'_>,
) {
    let run = |mask: &mut Block, start, data: &mut [u8]| {
        engine.xts(keys, direction, XtsJob { mask, start }, data.into());
    };
    run(mask, start, &mut []);
    let mut masks = [*mask, double(u128::from_le_bytes(*mask)).to_le_bytes()].map(Secret);
    steal(direction, end.copy(), |i, block| {
        run(&mut masks[i], None, block)
    });
}

/// GCM's H: the encryption of a zero block.
pub(super) fn hash_subkey<E: Engine + ?Sized>(engine: &E, keys: &Schedule) -> Secret<16> {
    let mut h = Secret([0; 16]);
    engine.ecb(keys, Encrypt, (&mut *h).into());
    h
}

pub(super) fn gcm<E: Engine + ?Sized>(
    engine: &E,
    keys: &Schedule,
    direction: Direction,
    job: &GcmJob<'_>,
    sum: &mut Block,
    mut data: InOut<'_>,
) {
    if let GcmPart::Whole { aad } = job.part {
        engine.ghash(job.hash_key, sum, aad);
    }
    if direction == Decrypt {
        engine.ghash(job.hash_key, sum, data.input());
    }
    engine.ctr32(keys, job.counter.plus(1), data.reborrow());
    if direction == Encrypt {
        engine.ghash(job.hash_key, sum, data.output());
    }
    if let GcmPart::Whole { aad } = job.part {
        let lengths = lengths(aad.len() as u64, data.len() as u64);
        engine.ghash(job.hash_key, sum, &lengths);
        engine.ctr32(keys, job.counter, sum.into());
    }
}

#[cfg(not(small))]
#[inline(always)]
pub(crate) fn gcm_message<E: Engine + ?Sized>(
    engine: &E,
    (keys, hash_key): super::GcmKeys<'_>,
    direction: Direction,
    iv: &[u8; 12],
    aad: &[u8],
    data: InOut<'_>,
) -> u128 {
    let job = GcmJob {
        hash_key,
        counter: super::Counter32::after(iv),
        part: GcmPart::Whole { aad },
    };
    let mut tag = Secret([0; 16]);
    engine.gcm(keys, direction, &job, &mut tag, data);
    u128::from_le_bytes(*tag)
}

#[cfg(any(test, feature = "internals"))]
pub(super) fn gcm_end<E: Engine + ?Sized>(
    engine: &E,
    keys: &Schedule,
    job: &GcmJob<'_>,
    sum: &mut Block,
    lengths: u128,
) {
    engine.ghash(job.hash_key, sum, &lengths.to_be_bytes());
    engine.ctr32(keys, job.counter, sum.into());
}

pub(super) fn xctr<E: Engine + ?Sized>(
    engine: &E,
    keys: &Schedule,
    job: XctrJob<'_>,
    mut data: InOut<'_>,
) {
    let mut scratch = Secret([0; BATCH]);
    let mut count = 0;
    for batch in data.copy().chunks_mut(BATCH) {
        let keystream = &mut scratch[..batch.len()];
        for block in keystream.as_chunks_mut().0 {
            count += 1;
            *block = (u128::from_le_bytes(*job.seed) ^ count).to_le_bytes();
        }
        engine.ecb(keys, Encrypt, keystream.into());
        xor(batch, keystream);
    }
    #[cfg(small)]
    crate::backend::ghash::polyval(job.hash_key, job.sum, data.output());
    #[cfg(not(small))]
    engine.polyval(job.hash_key, job.sum, data.output());
}
