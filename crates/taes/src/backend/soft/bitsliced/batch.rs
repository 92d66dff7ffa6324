//! A buffer, batch by batch, with the round keys in sliced form.

use core::mem::MaybeUninit;

use super::rounds::{self, RoundKeys, decrypt, encrypt};
use super::sbox::add_constant;
use super::word::{MAX_BLOCKS, Planes, Word, compiled_for, eight, slice, unslice};
use crate::Direction;
use crate::backend::soft::expand::with_constant;
use crate::backend::{InOut, Schedule};
use crate::secret::Secret;

/// Lends `work` the round keys of `schedule` in sliced form, and then wipes them.
#[inline(always)]
pub fn with_sliced<L: Word>(schedule: &Schedule, work: impl FnOnce(&mut [Planes<L>])) {
    // Zeroing this first would add a tenth to a message of one batch.
    let mut room = [MaybeUninit::uninit(); 15];
    let sliced = slice_keys(schedule, &mut room);
    work(sliced);
    sliced.fill([L::splat(0); 8]);
    zeroize::optimization_barrier(sliced);
}

#[allow(unsafe_code)]
fn slice_keys<'a, L: Word>(
    schedule: &Schedule,
    room: &'a mut [MaybeUninit<Planes<L>>; 15],
) -> &'a mut [Planes<L>] {
    let keys = &schedule.keys[schedule.slots()];
    let sliced = &mut room[..keys.len()];
    compiled_for!(L, {
        for (round, (planes, key)) in sliced.iter_mut().zip(keys).enumerate() {
            planes.write(L::slice_copies(&with_constant(key, round), round));
        }
    });
    // SAFETY: `sliced` is as long as `keys`, so the loop has written all of it.
    unsafe { sliced.assume_init_mut() }
}

/// Encrypts or decrypts each block on its own.
pub fn ecb<W: Word>(sliced: &[Planes<W::Lane>], direction: Direction, data: InOut<'_>) {
    circuit::<W>(direction)(sliced, None, data);
}

/// As [`ecb`], with block `i` under the T-AES tweak `tweak + i`.
pub fn tweaked<W: Word>(schedule: &Schedule, direction: Direction, tweak: u128, data: InOut<'_>) {
    with_sliced(schedule, |sliced| {
        sliced[schedule.rounds / 2] = [W::Lane::splat(0); 8];
        circuit::<W>(direction)(sliced, Some((schedule, tweak)), data);
    });
}

struct Keys<'a, W: Word> {
    sliced: &'a [Planes<W::Lane>],
    /// A middle key for each block, which is added as well.
    tweaked: Option<&'a Planes<W>>,
}

impl<W: Word> RoundKeys<W> for Keys<'_, W> {
    #[inline(always)]
    fn rounds(&self) -> usize {
        self.sliced.len() - 1
    }

    #[inline(always)]
    fn add(&self, round: usize, mut state: Planes<W>) -> Planes<W> {
        if let Some(keys) = self.tweaked
            && round == self.rounds() / 2
        {
            state = rounds::add(state, *keys);
        }
        eight!(|bit| state[bit] ^ W::from_lane(self.sliced[round][bit]))
    }
}

/// The schedule and the first block's tweak, if the blocks have tweaks.
type Tweaks<'a> = Option<(&'a Schedule, u128)>;

fn circuit<W: Word>(direction: Direction) -> fn(&[Planes<W::Lane>], Tweaks<'_>, InOut<'_>) {
    match direction {
        Direction::Encrypt => run::<W, true>,
        Direction::Decrypt => run::<W, false>,
    }
}

/// The one copy of the circuit for each word and direction.
#[inline(never)]
fn run<W: Word, const ENCRYPT: bool>(
    sliced: &[Planes<W::Lane>],
    tweaks: Tweaks<'_>,
    mut data: InOut<'_>,
) {
    compiled_for!(W, {
        let (mut data, mut middle) = (data.reborrow(), [W::splat(0); 8]);
        for done in (0..data.len() / 16).step_by(W::BLOCKS) {
            if let Some((schedule, first)) = tweaks {
                middle_keys(
                    &mut middle,
                    schedule,
                    first.wrapping_add(done as u128),
                    done > 0,
                );
            }
            let tweaked = tweaks.and(Some(&middle));
            let keys = Keys { sliced, tweaked };
            let mut batch = data.take(16 * W::BLOCKS);
            let input = batch.input().as_chunks().0;
            let (state, lag) = match ENCRYPT {
                true => (encrypt(&keys, slice(input, 0)), keys.rounds()),
                false => (decrypt(&keys, slice(input, keys.rounds())), 0),
            };
            unslice(state, lag, batch.output().as_chunks_mut().0);
        }
        middle = [W::splat(0); 8];
        zeroize::optimization_barrier(&middle);
    });
}

/// Makes `sliced` the middle round keys of the batch that starts at `tweak`. If that batch
/// `follows` another, `sliced` holds the other's.
#[inline(always)]
pub(super) fn middle_keys<W: Word>(
    sliced: &mut Planes<W>,
    keys: &Schedule,
    tweak: u128,
    follows: bool,
) {
    let lag = keys.rounds / 2;
    let plain = if follows && same_window::<W>(tweak) {
        advance(add_constant(*sliced), lag)
    } else {
        let mut scratch = Secret([0; 16 * MAX_BLOCKS]);
        let blocks = &mut scratch.as_chunks_mut().0[..W::BLOCKS];
        for (i, block) in (0..).zip(blocks.iter_mut()) {
            *block = keys.middle_key(tweak.wrapping_add(i));
        }
        slice(blocks, lag)
    };
    *sliced = add_constant(plain);
}

/// Whether the tweaks of the batch that starts at `tweak`, and of the batch before it, all
/// differ in their last byte alone.
#[inline(always)]
fn same_window<W: Word>(tweak: u128) -> bool {
    (W::BLOCKS..=256 - W::BLOCKS).contains(&usize::from(tweak as u8))
}

/// Advances sliced middle keys by one batch, where [`same_window`] holds. Only byte 15 of the key
/// changes then, so this is a ripple-carry adder of a few gates, in that one cell.
#[inline(always)]
fn advance<W: Word>(keys: Planes<W>, lag: usize) -> Planes<W> {
    let [mut carry, ..] = W::slice_copies(&1u128.to_be_bytes(), lag);
    eight!(|bit| match bit < W::BLOCKS.ilog2() as usize {
        true => keys[bit],
        false => {
            let next = keys[bit] & carry;
            keys[bit] ^ core::mem::replace(&mut carry, next)
        }
    })
}
