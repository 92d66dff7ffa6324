//! Arithmetic in GF(2^8), and the S-box that is defined by it (FIPS 197, sections 4 and 5.1.1).

/// The product modulo x^8 + x^4 + x^3 + x + 1.
#[inline(always)]
pub const fn multiply(mut a: u8, mut b: u8) -> u8 {
    let mut product = 0;
    while b != 0 {
        product ^= a * (b & 1);
        a = (a << 1) ^ (0x1b * (a >> 7));
        b >>= 1;
    }
    product
}

/// `a^254`, which is the inverse of `a`, or zero for zero.
const fn invert(mut a: u8) -> u8 {
    // 254 = 2 + 4 + ... + 128.
    let mut power = 1;
    let mut squarings = 0;
    while squarings < 7 {
        a = multiply(a, a);
        power = multiply(power, a);
        squarings += 1;
    }
    power
}

/// Inversion, then an affine map over GF(2).
pub const SBOX: [u8; 256] = {
    let mut table = [0; 256];
    let mut i = 0;
    while i < 256 {
        let b = invert(i as u8);
        table[i] =
            b ^ b.rotate_left(1) ^ b.rotate_left(2) ^ b.rotate_left(3) ^ b.rotate_left(4) ^ 0x63;
        i += 1;
    }
    table
};

/// Undoes [`SBOX`].
pub const INV_SBOX: [u8; 256] = {
    let mut table = [0; 256];
    let mut i = 0;
    while i < 256 {
        table[SBOX[i] as usize] = i as u8;
        i += 1;
    }
    table
};
