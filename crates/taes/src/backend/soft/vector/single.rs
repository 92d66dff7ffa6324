//! AES on one block in one register, for the serial modes and for a few blocks.
//!
//! Each linear step after an inversion is part of the tables that finish it, and the state is in
//! [tower form](super::tower) between the rounds. As in the circuit, the round keys add the S-box's
//! constant, and ShiftRows is left out: the state and the key of round `r` lag by `r` of them.

use super::registers::{SHIFT_ROWS, Vector};
use super::tower::{Map, invert, then, to_tower};
use crate::Block;
use crate::Direction::{self, Decrypt, Encrypt};
use crate::backend::soft::bitsliced::word::Word;
use crate::backend::soft::expand::with_constant;
use crate::backend::{Chain, InOut, MIDDLE, Schedule};
use crate::compact::sbox::{CONSTANT, mix_bits, multiply};
use crate::secret::Secret;

/// `factor` times the S-box without its constant, from what [`invert`] returns.
const fn sbox_times(factor: u8) -> Map {
    then!(Map::INVERSE, |x| to_tower(multiply(factor, mix_bits(x))))
}

/// The byte that the inverse S-box inverts, for `factor` times a byte. Four times [`mix_bits`]
/// changes nothing, so three times undo it.
const fn unmixed_times(factor: u8) -> Map {
    let product = then!(Map::FROM_TOWER, |x| multiply(factor, x));
    then!(product, |x| to_tower(mix_bits(mix_bits(mix_bits(x)))))
}

/// The round keys as [`prepare`] leaves them.
#[derive(Clone, Copy)]
struct Keys<'a> {
    prepared: &'a [Block],
    /// What stands in for the middle one.
    tweaked: Option<&'a Block>,
}

impl<'a> Keys<'a> {
    #[inline(always)]
    fn of(schedule: &'a Schedule) -> Self {
        Self {
            prepared: &schedule.prepared[schedule.slots()],
            tweaked: None,
        }
    }

    #[inline(always)]
    fn rounds(self) -> usize {
        self.prepared.len() - 1
    }

    #[inline(always)]
    fn get(self, round: usize) -> Vector {
        Vector::of(match self.tweaked {
            Some(key) if round == self.rounds() / 2 => key,
            _ => &self.prepared[round],
        })
    }
}

/// The cipher, from tower form to tower form.
#[inline(always)]
fn encrypt(keys: Keys<'_>, block: Vector) -> Vector {
    rounds(keys, block ^ keys.get(0), Vector::splat(0))
}

/// The cipher after its first key. `mask` is XORed into the result by way of the last key, so that
/// a serial mode need not wait for it.
#[inline(always)]
fn rounds(keys: Keys<'_>, mut state: Vector, mask: Vector) -> Vector {
    let last = keys.rounds();
    for round in 1..last {
        let inverse = invert(state);
        let once = const { sbox_times(1) }.at(inverse);
        let thrice = const { sbox_times(3) }.at(inverse);
        // With a, b, c, d down a column: 2a + 3b + c + d = a + (3a + c) + (3b + d).
        let pairs = thrice ^ once.turn(2, 2 * round);
        state = (pairs ^ (once ^ keys.get(round)).settled()).settled() ^ pairs.turn(1, round);
    }
    let key = (keys.get(last) ^ mask.lagging(last)).settled();
    (const { sbox_times(1) }.at(invert(state)) ^ key).shuffle(&SHIFT_ROWS[last % 4])
}

/// The inverse of [`encrypt`], step by step, so that both use the same keys.
#[inline(always)]
fn decrypt(keys: Keys<'_>, block: Vector) -> Vector {
    const INVERSE: Map = then!(Map::INVERSE, |x| to_tower(x));
    let last = keys.rounds();
    let mut state = const { unmixed_times(1) }.of(block.lagging(last) ^ keys.get(last));
    for round in (1..last).rev() {
        let sum = (INVERSE.at(invert(state)) ^ keys.get(round)).nibbles();
        // InvMixColumns is 14a + 11b + 13c + 9d.
        let a = const { unmixed_times(14) }.at(sum);
        let b = const { unmixed_times(11) }.at(sum);
        let c = const { unmixed_times(13) }.at(sum);
        let d = const { unmixed_times(9) }.at(sum);
        state = (b ^ d.turn(2, 2 * round)).turn(1, round) ^ (a ^ c.turn(2, 2 * round));
    }
    INVERSE.at(invert(state)) ^ keys.get(0)
}

#[inline(always)]
fn enter(block: &Block) -> Vector {
    Map::TO_TOWER.of(Vector::of(block))
}

#[inline(always)]
fn leave(state: Vector) -> Vector {
    Map::FROM_TOWER.of(state)
}

/// FIPS 197's SubWord.
#[inline(always)]
pub(super) fn sub_word(word: u32) -> u32 {
    let inverse = invert(enter(&u128::from(word).to_le_bytes()));
    let mixed = const { then!(Map::INVERSE, |x| mix_bits(x)) }.at(inverse);
    u128::from_le_bytes((mixed ^ Vector::splat(CONSTANT)).block()) as u32
}

#[inline(always)]
pub(super) fn prepare(round_key: &Block, round: usize) -> Block {
    enter(&with_constant(round_key, round))
        .lagging(round)
        .block()
}

/// Each block on its own. With a `tweak`, block `i` is under `tweak + i`.
#[inline(always)]
pub(super) fn blocks(
    schedule: &Schedule,
    direction: Direction,
    tweak: Option<u128>,
    mut data: InOut<'_>,
) {
    let mut middle = Secret(schedule.prepared[MIDDLE]);
    for (i, block) in (0..).zip(data.copy().as_chunks_mut().0) {
        if let Some(first) = tweak {
            *middle = prepare(
                &schedule.middle_key(first.wrapping_add(i)),
                schedule.rounds / 2,
            );
        }
        let keys = Keys {
            tweaked: Some(&middle),
            ..Keys::of(schedule)
        };
        let result = match direction {
            Encrypt => encrypt(keys, enter(block)),
            Decrypt => decrypt(keys, enter(block)),
        };
        *block = leave(result).block();
    }
}

/// The block that a serial mode encrypts next. It stays in tower form and has the first key added,
/// so that little but the rounds lies between one block and the next.
struct Link<'a> {
    keys: Keys<'a>,
    whitened: Vector,
}

impl<'a> Link<'a> {
    #[inline(always)]
    fn new(schedule: &'a Schedule, block: &Block) -> Self {
        let keys = Keys::of(schedule);
        let whitened = enter(block) ^ keys.get(0);
        Self { keys, whitened }
    }

    #[inline(always)]
    fn add(&mut self, block: &Block) {
        self.whitened = self.whitened ^ enter(block).settled();
    }

    /// Returns the block's encryption. That, XORed with `mask`, is the next block.
    #[inline(always)]
    fn feed(&mut self, mask: Vector) -> Vector {
        let mask = mask ^ self.keys.get(0);
        self.whitened = rounds(self.keys, self.whitened, mask);
        self.whitened ^ mask
    }

    #[inline(always)]
    fn block(&self) -> Block {
        leave(self.whitened ^ self.keys.get(0)).block()
    }
}

#[inline(always)]
pub(super) fn chain(keys: &Schedule, mode: Chain, state: &mut Block, mut data: InOut<'_>) {
    let (mut link, zero) = (Link::new(keys, state), Vector::splat(0));
    for block in data.copy().as_chunks_mut().0 {
        if mode == Chain::Cbc {
            link.add(block);
        }
        let fed_back = if mode == Chain::Cfb {
            enter(block)
        } else {
            zero
        };
        let added = if mode == Chain::Cbc {
            zero
        } else {
            Vector::of(block)
        };
        *block = (leave(link.feed(fed_back)) ^ added).block();
    }
    *state = link.block();
}

#[inline(always)]
pub(super) fn cfb_decrypt(keys: &Schedule, previous: &mut Block, mut data: InOut<'_>) {
    for at in 0..data.len() / 16 {
        let keystream = leave(encrypt(Keys::of(keys), enter(previous)));
        *previous = data.input().as_chunks().0[at];
        data.output().as_chunks_mut().0[at] = (keystream ^ Vector::of(previous)).block();
    }
}

#[inline(always)]
pub(super) fn cbc_mac(keys: &Schedule, state: &mut Block, data: &[u8]) {
    let mut link = Link::new(keys, state);
    for block in data.as_chunks().0 {
        link.add(block);
        link.feed(Vector::splat(0));
    }
    *state = link.block();
}

#[inline(always)]
pub(super) fn cfb8(keys: &Schedule, previous: &mut Block, mut data: InOut<'_>) {
    let mut window = enter(previous);
    for byte in data.copy() {
        let output = encrypt(Keys::of(keys), window) ^ enter(&[*byte; 16]);
        window = window.push_byte(output);
        *byte = leave(output).block()[0];
    }
    *previous = leave(window).block();
}
