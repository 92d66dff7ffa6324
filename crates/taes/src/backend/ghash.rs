//! GHASH's key, and GHASH from integer multiplications, for CPUs that have no carry-less ones.
//!
//! Read as a big-endian integer, a GHASH block is a polynomial with its bits reversed. Multiplying
//! such integers is POLYVAL's `a * b / x^128` modulo x^128 + x^127 + x^126 + x^121 + 1, once the
//! key has been multiplied by x (RFC 8452, appendix A). So no bit is ever reversed, and POLYVAL
//! itself is the same code on little-endian blocks.

use crate::Block;
use crate::secret::{Secret, wipe};

/// The most blocks that a backend multiplies before it reduces.
pub(super) const POWERS: usize = if cfg!(simd = "x86") {
    64
} else if cfg!(simd = "arm") {
    16
} else {
    1
};

/// Three spare entries, since a four-block register may be loaded starting at H.
const PLACES: usize = POWERS + 3;

/// The modulus's terms x^127 + x^126 + x^121, divided by x^64.
pub(super) const FOLD: u64 = 0xc2 << 56;

/// The hash key H and its powers, as little-endian POLYVAL elements.
#[derive(Clone)]
#[repr(C)]
#[cfg_attr(small, repr(align(4)))]
#[cfg_attr(not(small), repr(align(16)))]
pub(crate) struct HashKey {
    /// Descending, so that the last `n` serve a run of `n` blocks. H, the last, is always there.
    pub(super) powers: [Block; PLACES],
    /// For Karatsuba. The low half of an entry is the XOR of that power's two halves. The high half is
    /// the same for the power one register further on. Only pairs of registers read the high half,
    /// so a single register may be narrower than those that the key was made for.
    pub(super) added: [Block; PLACES],
}

impl HashKey {
    /// Room for an engine to fill.
    pub const BLANK: Self = Self {
        powers: [[0; 16]; PLACES],
        added: [[0; 16]; PLACES],
    };

    /// Sets H from GCM's hash subkey, and none of its powers.
    #[inline(always)]
    pub(super) fn set_h(&mut self, h: &Block) {
        self.powers[POWERS - 1] = times_x(u128::from_be_bytes(*h)).to_le_bytes();
    }

    /// The same for POLYVAL, whose key needs no conversion.
    #[inline(always)]
    pub fn set_polyval_h(&mut self, h: &Block) {
        self.powers[POWERS - 1] = *h;
    }

    #[cfg(test)]
    pub fn bytes(&self) -> [&[Block]; 2] {
        [&self.powers, &self.added]
    }

    #[inline(always)]
    pub(super) fn h(&self) -> &Block {
        &self.powers[POWERS - 1]
    }
}

impl Drop for HashKey {
    #[inline]
    fn drop(&mut self) {
        wipe(self.powers.as_flattened_mut());
        wipe(self.added.as_flattened_mut());
    }
}

/// The block that ends a hash. The lengths are given in bytes, and hashed in bits.
#[inline(always)]
pub(crate) fn lengths(first: u64, second: u64) -> Block {
    (u128::from(8 * first) << 64 | u128::from(8 * second)).to_be_bytes()
}

#[inline(always)]
pub(super) fn times_x(value: u128) -> u128 {
    let carry = (value.cast_signed() >> 127).cast_unsigned();
    (value << 1) ^ (carry & (u128::from(FOLD) << 64 | 1))
}

/// A carry-less product from integer ones. Each operand is split into four parts that keep every
/// fourth bit. The gaps absorb the carries, since at most eight ones are summed in any place.
fn clmul32(a: u32, b: u32) -> u64 {
    const COMB: u64 = 0x1111_1111_1111_1111;
    let (a, b) = (u64::from(a), u64::from(b));
    let mut product = 0;
    for sum in 0..4 {
        let mut terms = 0;
        for i in 0..4 {
            terms ^= (a & COMB << i).wrapping_mul(b & COMB << ((sum + 4 - i) % 4));
        }
        product |= terms & COMB << sum;
    }
    product
}

/// Karatsuba's three products in place of four.
fn clmul64(a: u64, b: u64) -> u128 {
    let (a0, a1, b0, b1) = (a as u32, (a >> 32) as u32, b as u32, (b >> 32) as u32);
    let (low, high) = (clmul32(a0, b0), clmul32(a1, b1));
    let middle = clmul32(a0 ^ a1, b0 ^ b1) ^ low ^ high;
    u128::from(low) ^ u128::from(middle) << 32 ^ u128::from(high) << 64
}

/// Divides by x^64, after adding the multiple of the modulus that clears the low half.
#[inline]
pub(super) fn fold(value: u128) -> u128 {
    let low = u128::from(value as u64);
    value.rotate_left(64) ^ low << 63 ^ low << 62 ^ low << 57
}

fn multiply(a: u128, b: u128) -> u128 {
    let (a0, a1, b0, b1) = (a as u64, (a >> 64) as u64, b as u64, (b >> 64) as u64);
    let (low, high) = (clmul64(a0, b0), clmul64(a1, b1));
    let middle = clmul64(a0 ^ a1, b0 ^ b1) ^ low ^ high;
    fold(fold(low) ^ middle) ^ high
}

pub(super) fn absorb(key: &HashKey, sum: &mut Block, data: &[u8]) {
    let h = u128::from_le_bytes(*key.h());
    let mut value = u128::from_be_bytes(*sum);
    let (blocks, rest) = data.as_chunks();
    let mut last = [0; 16];
    last[..rest.len()].copy_from_slice(rest);
    for block in blocks.iter().chain((!rest.is_empty()).then_some(&last)) {
        value = multiply(value ^ u128::from_be_bytes(*block), h);
    }
    *sum = value.to_be_bytes();
}

/// [`absorb`], with the bytes of every block in the other order.
pub(super) fn polyval(key: &HashKey, sum: &mut Block, data: &[u8]) {
    sum.reverse();
    for piece in data.chunks(16) {
        let mut block = Secret([0; 16]);
        block[..piece.len()].copy_from_slice(piece);
        block.reverse();
        absorb(key, sum, &*block);
    }
    sum.reverse();
}
