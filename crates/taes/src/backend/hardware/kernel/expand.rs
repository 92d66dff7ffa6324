//! FIPS 197's key expansion, four words at a time.

use super::unrolled;
use crate::Direction::Encrypt;
use crate::backend::Schedule;
use crate::backend::hardware::lanes::{Cpu, EACH_WORD, Lanes};

const RCON: [u128; 10] = [1, 2, 4, 8, 16, 32, 64, 128, 0x1b, 0x36];

/// Each word XORed with all before it.
#[inline(always)]
fn running_sums<L: Lanes>(words: L) -> L {
    let pairs = words ^ words.shift_up(4);
    pairs ^ pairs.shift_up(8)
}

/// For registers of one block, and a key of `NK` words.
#[inline(always)]
fn words<L: Lanes, const NK: usize>(cpu: Cpu<L>, key: &[u8], keys: &mut Schedule) {
    let (front, back) = key[..4 * NK].split_at(16);
    keys.rounds = NK + 6;
    let (first, last) = keys.slots().into_inner();
    // No round key of a longer key may stay behind.
    for slot in 0..first {
        (keys.keys[slot], keys.keys[14 - slot]) = Default::default();
        (keys.prepared[slot + 1], keys.prepared[13 - slot]) = Default::default();
    }
    let bytes = keys.keys[first..=last].as_flattened_mut();
    // The last `NK` words: four, and the rest.
    let (mut front, mut back) = (cpu.load(front), cpu.load_part(back));
    unrolled!(for i in 0..(4 * (NK + 7)).div_ceil(NK) => {
        if let Some(before) = i.checked_sub(1) {
            // With four equal columns ShiftRows changes nothing, so a last round is SubWord.
            let last = if NK == 4 { front } else { back }.spread((NK as u32 - 1) % 4, 1);
            let rcon = cpu.number(RCON[before] * EACH_WORD);
            front = last.last_round(Encrypt, rcon) ^ running_sums(front);
            back = match NK {
                8 => front.spread(3, 0).last_round(Encrypt, running_sums(back)),
                _ => front.spread(3, 0) ^ running_sums(back),
            };
        }
        let end = bytes.len().min(4 * NK * (i + 1));
        let step = &mut bytes[4 * NK * i..end];
        front.store(step);
        back.store_part(&mut step[16..]);
    });
    unrolled!(for i in 0..NK + 5 => {
        let slot = first + 1 + i;
        let key = cpu.load(&keys.keys[slot]);
        key.inv_mix(key.zero()).store(&mut keys.prepared[slot]);
    });
    (keys.prepared[0], keys.prepared[14]) = (keys.keys[first], keys.keys[last]);
}

/// Writes over all of `keys`.
#[inline(always)]
pub fn run<L: Lanes>(cpu: Cpu<L>, key: &[u8], keys: &mut Schedule) {
    match key.len() {
        16 => words::<L, 4>(cpu, key, keys),
        24 => words::<L, 6>(cpu, key, keys),
        _ => words::<L, 8>(cpu, key, keys),
    }
}
