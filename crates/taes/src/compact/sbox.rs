//! Arithmetic in GF(2^8), and the S-box and its inverse as tables computed at compile time.

pub(crate) static SBOX: [u8; 256] = TABLES.0;
pub(crate) static INV_SBOX: [u8; 256] = TABLES.1;

/// What the S-box adds last.
pub(crate) const CONSTANT: u8 = 0x63;

const TABLES: ([u8; 256], [u8; 256]) = {
    // Zero has no inverse, and FIPS 197 lets it stand for its own.
    let (mut sbox, mut inverse) = ([CONSTANT; 256], [0; 256]);
    // 3 generates the field's other elements, and 0xf6 is 1/3: so `y` is always 1/`x`.
    let (mut x, mut y) = (1u8, 1u8);
    loop {
        sbox[x as usize] ^= mix_bits(y);
        inverse[sbox[x as usize] as usize] = x;
        (x, y) = (multiply(x, 3), multiply(y, 0xf6));
        if x == 1 {
            break (sbox, inverse);
        }
    }
};

/// The linear step of the S-box, between the inversion and the constant.
pub(crate) const fn mix_bits(y: u8) -> u8 {
    y ^ y.rotate_left(1) ^ y.rotate_left(2) ^ y.rotate_left(3) ^ y.rotate_left(4)
}

/// The product in GF(2^8), for building tables. It branches on its arguments.
pub(crate) const fn multiply(mut a: u8, mut b: u8) -> u8 {
    let mut product = 0;
    while a != 0 {
        product ^= (a & 1) * b;
        (a, b) = (a >> 1, (b << 1) ^ ((b >> 7) * 0x1b));
    }
    product
}

/// Multiplies four bytes by x in GF(2^8).
#[inline(always)]
pub(crate) fn double(word: u32) -> u32 {
    let high = word & 0x8080_8080;
    ((word ^ high) << 1) ^ ((high >> 7) * 0x1b)
}

/// Replaces each byte of `word` by its entry in `table`, and rotates it right by `bits`.
#[inline(always)]
pub(crate) fn substitute(table: &[u8; 256], word: u32, bits: u32) -> u32 {
    let byte = |shift: u32| (word >> ((shift + bits) % 32)) as u8;
    let entry = |shift: u32| u32::from(table[usize::from(byte(shift))]) << shift;
    entry(0) | entry(8) | entry(16) | entry(24)
}

/// FIPS 197's SubWord.
#[inline]
pub(crate) fn sub_word(word: u32) -> u32 {
    substitute(&SBOX, word, 0)
}
