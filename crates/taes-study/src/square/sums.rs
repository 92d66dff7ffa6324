//! The test of a guess: under which key byte do a set's 256 bytes, with a round undone, XOR to zero?

use super::algebra::undo;
use std::array::from_fn;

/// One byte from each block of a set.
pub type Bytes = [u8; 256];

/// The only key byte that gives a zero sum in every set. A wrong one does so in one set of 256.
pub fn key_byte(sets: &[Bytes]) -> Option<u8> {
    let sum = |set: &Bytes, key| set.iter().fold(0, |sum, &byte| sum ^ undo(byte, key));
    let mut keys = (0..=255).filter(|&key| sets.iter().all(|set| sum(set, key) == 0));
    keys.next().filter(|_| keys.next().is_none())
}

/// Aligned, so that the compiler XORs it in vectors straight from memory.
#[derive(Clone, Copy)]
#[repr(align(32))]
struct Words<const N: usize>([u64; N]);

impl<const N: usize> Words<N> {
    const ZERO: Self = Words([0; N]);

    #[inline(always)]
    fn xor(mut self, other: Self) -> Self {
        for i in 0..N {
            self.0[i] ^= other.0[i];
        }
        self
    }
}

/// A byte for each of the 256 keys, in four quarters.
type Row = [Words<8>; 4];

/// The same test by tables, for all 256 keys at once.
///
/// A value that a set holds twice cancels, so the sums depend only on which values it holds an odd
/// number of times. Those are 256 bits, and each eight of them select a row of ready sums: the
/// method of the four Russians.
pub struct Sums {
    /// `undone[key][value]`.
    undone: Box<[Bytes; 256]>,
    /// For each value, 256 bits of which its own is set.
    bit: Box<[Words<4>; 256]>,
    /// `rows[i][bits]` sums those of the values `8i..8i + 8` that `bits` selects. Only values below
    /// 64 have rows, which then fit in a cache: XOR with 64, 128 or 192 just reorders the quarters.
    rows: Box<[[Row; 256]; 8]>,
}

impl Sums {
    pub fn new() -> Sums {
        let undone: Box<[Bytes; 256]> = boxed(|key| from_fn(|value| undo(value as u8, key as u8)));
        let row = |value: usize| -> Row {
            // `undone` is symmetric, so its row for a value lists the results under every key.
            let words = undone[value].as_chunks().0;
            from_fn(|quarter| Words(from_fn(|i| u64::from_le_bytes(words[8 * quarter + i]))))
        };
        let rows = boxed(|i| {
            let mut rows = [[Words::ZERO; 4]; 256];
            for bits in 1..256_usize {
                let lowest = row(8 * i + bits.trailing_zeros() as usize);
                let rest = rows[bits & (bits - 1)];
                rows[bits] = from_fn(|quarter| rest[quarter].xor(lowest[quarter]));
            }
            rows
        });
        let bit = boxed(|value| Words(from_fn(|i| u64::from(i == value / 64) << (value % 64))));
        Sums { undone, bit, rows }
    }

    pub fn is_zero(&self, set: &Bytes, key: u8) -> bool {
        let undone = &self.undone[usize::from(key)];
        let add = |sum, &value: &u8| sum ^ undone[usize::from(value)];
        set.iter().fold(0, add) == 0
    }

    /// Whether any of the keys that give `set` a zero sum, of which there is one on average, is `wanted`.
    pub fn any_zero(&self, set: &Bytes, mut wanted: impl FnMut(u8) -> bool) -> bool {
        const ONES: u64 = u64::MAX / 255;
        let sums = self.all(set);
        for (i, &word) in sums.as_flattened().iter().enumerate() {
            // The top bit of each byte that is zero.
            let mut zeros = !(word | ((word & (0x7f * ONES)) + 0x7f * ONES)) & (0x80 * ONES);
            while zeros != 0 {
                if wanted(8 * i as u8 + zeros.trailing_zeros() as u8 / 8) {
                    return true;
                }
                zeros &= zeros - 1;
            }
        }
        false
    }

    // The search spends most of its time here. Out of line, a profile shows that.
    #[inline(never)]
    fn all(&self, set: &Bytes) -> [[u64; 8]; 4] {
        let flip = |odd: Words<4>, &value: &u8| odd.xor(self.bit[usize::from(value)]);
        let odd = set.iter().fold(Words::ZERO, flip);
        let mut sums = [Words::ZERO; 4];
        for (high, bits) in odd.0.into_iter().map(u64::to_le_bytes).enumerate() {
            let rows: [&Row; 8] = from_fn(|i| &self.rows[i][usize::from(bits[i])]);
            for quarter in 0..4 {
                let sum = &mut sums[quarter ^ high];
                *sum = rows.iter().fold(*sum, |sum, row| sum.xor(row[quarter]));
            }
        }
        sums.map(|quarter| quarter.0)
    }
}

/// A table that is too large to be built on the stack.
fn boxed<T, const N: usize>(entry: impl FnMut(usize) -> T) -> Box<[T; N]> {
    let table: Box<[T]> = (0..N).map(entry).collect();
    table.try_into().ok().expect("it has N entries")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tables_find_the_keys_that_plain_sums_do() {
        let (sums, mut random) = (Sums::new(), fastrand::Rng::with_seed(1));
        let mut found = 0;
        for _ in 0..100 {
            let set: Bytes = from_fn(|_| random.u8(..));
            let sum = |key| set.iter().fold(0, |sum, &byte| sum ^ undo(byte, key));
            let plain = Vec::from_iter((0..=255).filter(|&key| sum(key) == 0));
            let mut quick = Vec::new();
            sums.any_zero(&set, |key| {
                quick.push(key);
                false
            });
            assert_eq!(quick, plain);
            assert!((0..=255).all(|key| sums.is_zero(&set, key) == plain.contains(&key)));
            assert_eq!(key_byte(&[set]).is_some(), plain.len() == 1);
            found += plain.len();
        }
        assert!(found > 50);
    }
}
