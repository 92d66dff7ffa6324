//! XTS within one data unit.

use super::rounds::Rounds;
use super::{Batched, NARROW, align_stack, is_short, unrolled};
use crate::Direction::{self, Decrypt, Encrypt};
use crate::backend::hardware::lanes::{Cpu, Lanes, opaque, store_blocks};
use crate::backend::{InOut, Schedule, XtsJob};

/// Bits that are shifted out of a mask are reduced by multiplying them by x^7 + x^2 + x + 1.
const MODULUS: u128 = 0x87;

const BOTH_HALVES: u128 = 1 | 1 << 64;

#[inline(always)]
pub fn run<L: Lanes, const SHORT: bool>(
    cpu: Cpu<L>,
    keys: &Schedule,
    direction: Direction,
    job: XtsJob<'_>,
    mut data: InOut<'_>,
) {
    let mut data = data.take_blocks();
    let blocks = data.len() / 16;
    let rounds = Rounds::new(cpu, keys, direction);
    let mut masks = spread_out(
        cpu,
        first_mask(cpu, &job),
        if SHORT { blocks } else { usize::MAX },
    );
    match L::BLOCKS {
        _ if SHORT => {}
        #[cfg(simd = "x86")]
        1 => batches_by_integers(rounds, &mut masks, &mut data),
        _ => batches(rounds, &mut masks, &mut data),
    }
    let masks = &mut masks;
    Rest { rounds, masks }.rest(data);
    *job.mask = masks[0].lane(blocks % L::BLOCKS);
}

/// Ciphertext stealing in the last 17 to 31 bytes of a sector, on registers of one block.
#[inline(always)]
pub fn steal<L: Lanes>(
    cpu: Cpu<L>,
    keys: &Schedule,
    direction: Direction,
    job: XtsJob<'_>,
    mut end: InOut<'_>,
) {
    let rounds = Rounds::new(cpu, keys, direction);
    let mask = first_mask(cpu, &job);
    let (first, second) = match direction {
        Encrypt => (mask, ahead(cpu, mask, 1)),
        Decrypt => (ahead(cpu, mask, 1), mask),
    };
    let mut block = end.take(16);
    let [stolen] = between_masks(rounds, cpu.load_blocks(block.input()), &[first]);
    let filled = cpu.load_part(end.input()) ^ stolen ^ stolen.truncate(cpu, end.len());
    stolen.store_part(end.output());
    store_blocks(between_masks(rounds, [filled], &[second]), block.output());
}

#[inline(always)]
fn between_masks<L: Lanes, const N: usize>(
    rounds: Rounds<'_, L>,
    mut state: [L; N],
    masks: &[L],
) -> [L; N] {
    let (rounds, masks) = (rounds.afresh(), *masks.first_chunk().unwrap());
    rounds.whiten(&mut state);
    for i in 0..N {
        state[i] = state[i] ^ masks[i];
    }
    rounds.inner(0, &mut state);
    rounds.last_xor(&mut state, masks);
    state
}

/// The first block's mask, in every lane.
#[inline(always)]
fn first_mask<L: Lanes>(cpu: Cpu<L>, job: &XtsJob<'_>) -> L {
    let Some((tweak_keys, sector)) = job.start else {
        return cpu.splat(job.mask);
    };
    // The number was stored in halves. Loading it whole would defeat store forwarding, and stall.
    let (low, high) = (*opaque(sector) as u64, *opaque(sector) >> 64);
    let mut mask = [cpu.number(low.into()).interleave(cpu.number(high)).0];
    Rounds::new(cpu, tweak_keys, Encrypt).all(&mut mask);
    mask[0]
}

/// Multiplies each lane by x^n, where n is below 64 and stands in both halves of that lane of `bits`.
#[inline(always)]
fn times_x<L: Lanes>(cpu: Cpu<L>, masks: L, bits: L) -> L {
    let (kept, spilled) = masks.shift_halves(bits);
    kept ^ spilled.shift_up(8) ^ spilled.clmul::<0x01>(cpu.number(MODULUS))
}

/// The masks that come 1 to 32 `blocks` after these. A multiple of 8 is a shift by whole bytes,
/// which takes one instruction less.
#[inline(always)]
fn ahead<L: Lanes>(cpu: Cpu<L>, masks: L, blocks: usize) -> L {
    let (modulus, bytes) = (cpu.number(MODULUS), blocks / 8);
    if blocks.is_multiple_of(8) {
        masks.shift_up(bytes) ^ masks.shift_down(16 - bytes).clmul::<0x00>(modulus)
    } else {
        times_x(cpu, masks, cpu.number(blocks as u128 * BOTH_HALVES))
    }
}

/// The masks of a batch, from the first block's up to that of block `last`.
#[inline(always)]
fn spread_out<L: Lanes>(cpu: Cpu<L>, first: L, last: usize) -> [L; NARROW] {
    let mut masks = [first; NARROW];
    if L::BLOCKS > 1 {
        masks[0] = times_x(cpu, first, cpu.ramp(BOTH_HALVES));
    }
    unrolled!(for i in 0..NARROW => if i > 0 {
        if i * L::BLOCKS > last {
            return masks;
        }
        // Where possible, start from a mask that lies a multiple of 8 blocks back.
        let near = i % (8 / L::BLOCKS);
        let from = if near == i { 0 } else { near };
        masks[i] = ahead(cpu, masks[from], (i - from) * L::BLOCKS);
    });
    masks
}

/// Takes every full batch from `data`. Meanwhile the masks have the last round's key already
/// added, which leaves that round nothing else to do.
#[inline(always)]
fn batches<L: Lanes>(rounds: Rounds<'_, L>, masks: &mut [L; NARROW], data: &mut InOut<'_>) {
    align_stack();
    let (cpu, last_key) = (rounds.cpu, rounds.last_key());
    let whitening = rounds.first_key() ^ last_key;
    // Advancing a mask multiplies the key in it too. XORing this restores the key.
    let repair = last_key ^ ahead(cpu, last_key, NARROW * L::BLOCKS);
    for i in 0..NARROW {
        masks[i] = masks[i] ^ last_key;
    }
    while !is_short::<L>(data.len()) {
        let (rounds, mut batch) = (rounds.afresh(), data.take(NARROW * L::BYTES));
        let mut state = cpu.load_blocks::<NARROW>(batch.input());
        for i in 0..NARROW {
            state[i] = (state[i] ^ masks[i]).add_key(whitening);
        }
        // One mask is advanced beside each round, so that neither kind of work waits for the other.
        // ARM has no room for both sets of masks, so there each is advanced after its last use.
        let (now, beside) = (*masks, cfg!(simd = "x86"));
        rounds.extra_first(0, &mut state);
        unrolled!(for i in 0..NARROW => {
            rounds.one(3 + i, &mut state);
            if beside {
                masks[i] = (ahead(cpu, now[i], NARROW * L::BLOCKS) ^ repair).settled();
            }
        });
        rounds.one(11, &mut state);
        rounds.extra_last(&mut state);
        for i in 0..NARROW {
            state[i] = state[i].last_round(rounds.direction, now[i]);
            if !beside {
                masks[i] = ahead(cpu, now[i], NARROW * L::BLOCKS) ^ repair;
            }
        }
        store_blocks(state, batch.output());
    }
    for i in 0..NARROW {
        masks[i] = masks[i] ^ last_key;
    }
}

/// [`batches`], with the masks doubled in integer registers. With one block to a register, vector
/// instructions for that would take a quarter of the time from the rounds, and the integer units are idle.
#[cfg(simd = "x86")]
#[inline(always)]
fn batches_by_integers<L: Lanes>(
    rounds: Rounds<'_, L>,
    masks: &mut [L; NARROW],
    data: &mut InOut<'_>,
) {
    use crate::backend::hardware::{integer::double, lanes::opaque_bytes};

    // A batch's masks are stored during the batch before: stored in halves, they cannot be loaded sooner.
    let mut tables = super::Aligned(crate::secret::Secret([0; 2 * 16 * NARROW]));
    let (mut now, mut next) = tables.0.split_at_mut(16 * NARROW);
    store_blocks(*masks, now);
    let (cpu, mut mask) = (rounds.cpu, u128::from_le_bytes(masks[NARROW - 1].lane(0)));
    while !is_short::<L>(data.len()) {
        let (rounds, mut batch) = (rounds.afresh(), data.take(16 * NARROW));
        let mut state = cpu.load_blocks::<NARROW>(batch.input());
        rounds.whiten(&mut state);
        for i in 0..NARROW {
            state[i] = (state[i] ^ cpu.load(&now[16 * i..])).settled();
        }
        unrolled!(for i in 0..NARROW => {
            mask = double(mask);
            next[16 * i..][..16].copy_from_slice(&mask.to_le_bytes());
        });
        rounds.inner(0, &mut state);
        rounds.last_xor(&mut state, cpu.load_blocks(opaque_bytes(now)));
        store_blocks(state, batch.output());
        (now, next) = (next, now);
    }
    *masks = cpu.load_blocks(now);
}

/// What is left after the full batches.
struct Rest<'k, L> {
    rounds: Rounds<'k, L>,
    /// `masks[0]` belongs to the register that holds the next block.
    masks: &'k mut [L; NARROW],
}

impl<L: Lanes> Batched<L> for Rest<'_, L> {
    #[inline(always)]
    fn batch<const N: usize>(&mut self, mut data: InOut<'_>) {
        let (cpu, masks) = (self.rounds.cpu, *self.masks);
        let state = between_masks(self.rounds, cpu.load_blocks::<N>(data.input()), &masks);
        store_blocks(state, data.output());
        self.masks[..NARROW - N].copy_from_slice(&masks[N..]);
        if data.len() < N * L::BYTES {
            self.masks[0] = masks[N - 1];
        }
    }
}
