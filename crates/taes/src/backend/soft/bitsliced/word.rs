//! What the circuit asks of a machine word, and the way into and out of sliced form.

use core::ops::{BitAnd, BitXor};

use crate::Block;

/// A batch in sliced form: word `i` holds bit `i` of every byte of every block.
pub type Planes<W> = [W; 8];

/// The most blocks that any word holds.
pub(super) const MAX_BLOCKS: usize = if cfg!(vectors) { 16 } else { 4 };

/// An array of eight, with `$i` as the index. A loop would stay one when optimising for size, and
/// a closure would not share its caller's target features.
macro_rules! eight {
    (|$i:ident| $element:expr) => { eight!($i, $element, 0 1 2 3 4 5 6 7) };
    ($i:ident, $element:expr, $($index:literal)*) => { [$({ let $i: usize = $index; $element }),*] };
}
pub(crate) use eight;

/// `$work`, compiled with the CPU features of `$word`: see [`Word::enter`].
macro_rules! compiled_for {
    ($word:ty, $work:expr) => {
        <$word>::enter(
            #[inline(always)]
            || $work,
        )
    };
}
pub(crate) use compiled_for;

/// A word that has a cell for each of the 16 bytes of the AES state, and in each cell one bit
/// for each block of the batch. Each word type chooses where its cells lie.
pub trait Word: Copy + Sync + BitAnd<Output = Self> + BitXor<Output = Self> {
    /// Blocks in a batch: a power of two.
    const BLOCKS: usize;

    /// Whether [`turn`](Self::turn) is as fast when its columns are not a constant.
    const TURNS_BY_TABLE: bool;

    /// The part of the word in which a round key is stored, since the other parts would repeat it.
    type Lane: Word;

    fn from_lane(lane: Self::Lane) -> Self;

    /// Runs `work` in a function that is compiled with this word's CPU features. They reach only
    /// code that is inlined there, so `work` must be `#[inline(always)]`.
    #[inline(always)]
    fn enter<R>(work: impl FnOnce() -> R) -> R {
        work()
    }

    /// `byte` in every byte.
    fn splat(byte: u8) -> Self;

    /// Moves bits up within each byte. Only bits that stay in their byte are ever looked at.
    fn up(self, bits: i32) -> Self;

    /// Moves bits down, as for [`up`](Self::up).
    fn down(self, bits: i32) -> Self;

    /// Gives each cell the value of the cell one or two `rows` below and `columns` to the right,
    /// cyclically.
    fn turn(self, rows: usize, columns: usize) -> Self;

    /// Arranges a batch so that [`transpose`] slices it, after `shifts` times ShiftRows.
    /// `blocks` is not empty, and its last block fills any places left over.
    fn load(blocks: &[Block], shifts: usize) -> [Self; 8];

    /// Undoes the arrangement of [`load`](Self::load) for as many blocks as there is room for,
    /// and applies `shifts` times ShiftRows.
    fn store(words: [Self; 8], shifts: usize, blocks: &mut [Block]);

    /// [`slice`] for a batch of copies of `block`.
    #[inline(always)]
    fn slice_copies(block: &Block, lag: usize) -> Planes<Self> {
        slice(core::slice::from_ref(block), lag)
    }
}

/// Block `index` of a batch that may be short: see [`Word::load`].
#[inline(always)]
pub fn nth(blocks: &[Block], index: usize) -> &Block {
    &blocks[index.min(blocks.len() - 1)]
}

/// Slices `blocks`, with ShiftRows undone `lag` times.
#[inline(always)]
pub(super) fn slice<W: Word>(blocks: &[Block], lag: usize) -> Planes<W> {
    transpose(W::load(blocks, lag.wrapping_neg() % 4))
}

/// The inverse of [`slice`].
#[inline(always)]
pub(super) fn unslice<W: Word>(planes: Planes<W>, lag: usize, blocks: &mut [Block]) {
    W::store(transpose(planes), lag % 4, blocks);
}

/// Exchanges bit `j` of word `i` with bit `i` of word `j`, in every byte.
#[inline(always)]
fn transpose<W: Word>(words: [W; 8]) -> [W; 8] {
    exchange(exchange(exchange(words, 1, 0x55), 2, 0x33), 4, 0x0f)
}

/// For each pair of words `distance` apart, exchanges the `lower` bits of the second with the
/// other bits of the first.
#[inline(always)]
fn exchange<W: Word>(words: [W; 8], distance: usize, lower: u8) -> [W; 8] {
    eight!(|i| {
        let (first, second) = (words[i & !distance], words[i | distance]);
        let difference = (first.down(distance as i32) ^ second) & W::splat(lower);
        if i & distance == 0 {
            first ^ difference.up(distance as i32)
        } else {
            second ^ difference
        }
    })
}
