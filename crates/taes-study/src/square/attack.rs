//! The attacks. They see only their arguments: no key and no cipher.

use super::algebra::{first_key, shifted};
use super::column::{Cost, SETS, Search};
use super::sums::{Bytes, Sums, key_byte};
use crate::subject::{difference, reference, states};
use std::array::from_fn;
use taes::Block;
use taes_reference::Step::InvSubBytes;

/// Enough blocks for all the sets, wherever among the first 256 blocks they begin.
pub const BLOCKS: usize = 256 * (SETS + 1);

/// The bytes of the last round key that may be given away, as row and column before ShiftRows. In
/// this order they shorten the first and the second search alternately.
const GIVEN_CELLS: [(usize, usize); 5] = [(0, 3), (3, 3), (3, 2), (2, 3), (2, 2)];
/// How many bytes of the last round key an attack may be given.
pub const MOST_GIVEN: usize = GIVEN_CELLS.len();

/// What is known of a round key.
type Partial = [Option<u8>; 16];

/// All that an attack on five rounds is told of the last round key.
pub fn give_away(last: &Block, count: usize) -> Partial {
    let mut given = [None; 16];
    for &(row, column) in &GIVEN_CELLS[..count] {
        given[shifted(row, column)] = Some(last[shifted(row, column)]);
    }
    given
}

/// How far a search has come. Each search ends with one step in which `done` equals `of`.
#[derive(Clone, Copy)]
pub struct Step {
    /// Its number, from 1 to 3.
    pub search: usize,
    /// The parts of it that are done.
    pub done: u64,
    /// All its parts.
    pub of: u64,
}

/// An attack's answer.
pub struct Outcome {
    /// The key, if it found one.
    pub key: Option<Block>,
    /// Each search, in the order in which they ran.
    pub searches: Vec<Cost>,
}

/// The textbook's attack on four rounds, from sets of plaintexts that differ in one byte. The sums
/// are zero just before the last round, so each byte of its key is found alone.
pub fn four_rounds(sets: &[[Block; 256]]) -> Outcome {
    let byte_at = |at: usize| {
        let bytes = |set: &[Block; 256]| set.map(|block| block[at]);
        key_byte(&sets.iter().map(bytes).collect::<Vec<Bytes>>())
    };
    let (tried, of) = (16 * 256, 16 * 256);
    Outcome {
        key: whole(from_fn(byte_at)).map(|last| first_key(last, 4)),
        searches: vec![Cost { tried, of }],
    }
}

/// The attack on the five rounds that follow the tweak of T-AES-128, from [`BLOCKS`] equal blocks.
///
/// A set begins where the tweak's last byte is zero. Nothing else of the tweak matters: its other
/// bytes, and so their carry into the last, are the same throughout a set. If it is secret, the
/// first search tries all 256 places.
pub fn five_rounds(
    ciphertext: &[Block],
    tweak: Option<&Block>,
    mut last: Partial,
    watch: &mut dyn FnMut(Step),
) -> Outcome {
    let only = |start: usize| start..start + 1;
    let mut starts = tweak.map_or(0..256, |tweak| only(tweak[15].wrapping_neg().into()));
    let (sums, mut previous, mut searches) = (Sums::new(), [None; 16], Vec::new());
    // Each search reveals further key bytes through the key schedule. So the second has three
    // unknown bytes instead of four, the third has one, and column 0 needs no search.
    for column in [3, 2, 1] {
        let search = searches.len() + 1;
        let tell = &mut |done, of| watch(Step { search, done, of });
        let (found, cost) = Search::new(&sums, ciphertext, starts, column, &last).run(tell);
        searches.push(cost);
        let Some(found) = found else { break };
        starts = only(found.start);
        for row in 0..4 {
            last[shifted(row, column)] = Some(found.last[row]);
            previous[row + 4 * column] = Some(found.previous[row]);
        }
        follow_schedule(&mut last, &previous);
    }
    let key = whole(last).map(|last| first_key(last, 10));
    Outcome { key, searches }
}

/// Past the first column, `previous[i] = last[i] ^ last[i - 4]`. So a known byte passes along its
/// row, to the left and to the right.
fn follow_schedule(last: &mut Partial, previous: &Partial) {
    for i in (4..16).rev().chain(4..16) {
        let across = |byte: Option<u8>| Some(byte? ^ previous[i]?);
        last[i - 4] = last[i - 4].or(across(last[i]));
        last[i] = last[i].or(across(last[i - 4]));
    }
}

fn whole(key: Partial) -> Option<Block> {
    Vec::from_iter(key.into_iter().flatten()).try_into().ok()
}

/// The tweak under which T-AES-128 with this key encrypts a zero block to `output`. Encrypting five
/// rounds and decrypting five gives two states that differ by the change to the middle round key.
pub fn tweak(key: &Block, output: Block) -> Block {
    let cipher = reference(key);
    let (forwards, middle) = (states(&cipher, [0; 16])[5], cipher.round_keys()[5]);
    let mut change = 0;
    cipher.decrypt_traced(output, |undone, step, backwards| {
        if (undone, step) == (5, InvSubBytes) {
            change = difference(&forwards, backwards);
        }
    });
    let middle = u128::from_le_bytes(middle);
    (middle ^ change).wrapping_sub(middle).to_le_bytes()
}
