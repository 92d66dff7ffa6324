//! Inversion in AES's field by tables of 16 bytes, after Hamburg's *Accelerating AES with Vector
//! Permute Instructions*. The compiler computes every table from the field's arithmetic.
//!
//! GF(256) is a plane over its subfield GF(16). Take a `t` outside the subfield whose trace and
//! norm are the same element `a`, and write `x = k + i t`. The *tower form* of `x` is the byte that
//! has `k` in its low nibble and `i` in its high one. With `j = i + k`, the norm of `x` is
//! `N = k² + a i j`, and
//!
//! ```text
//! u = j + 1 / (1/i + a/k) = N / (k + a i)
//! v = i + 1 / (1/j + a/k) = N / (k + a j)
//! 1/x = (k + a i + i t) / N = (1 + t/a + t/a²) / u + (t/a²) / v
//! ```
//!
//! No step multiplies two variables, so each is a look-up of one nibble or an XOR. A division by
//! zero gives [`NOWHERE`], whose reciprocal is zero. That makes the formulas hold for every `x`.

use super::registers::{NOWHERE, Vector, block};
use crate::Block;
use crate::compact::sbox::multiply;

const fn power(x: u8, mut exponent: u8) -> u8 {
    let (mut result, mut square) = (1, x);
    while exponent != 0 {
        if exponent & 1 == 1 {
            result = multiply(result, square);
        }
        (square, exponent) = (multiply(square, square), exponent >> 1);
    }
    result
}

const fn divide(x: u8, y: u8) -> u8 {
    multiply(x, power(y, 254))
}

/// The subfield's element for each nibble, whose bits stand for 1, g, g² and g³. Since 3 generates
/// the whole field, its norm g = 3^17 generates the subfield.
const SUBFIELD: Block = block!(|nibble| {
    let (mut element, mut bit) = (0, 0);
    while bit < 4 {
        element ^= (nibble >> bit & 1) * power(3, 17 * bit);
        bit += 1;
    }
    element
});

/// The conjugate of `t` is t^16. No `t` in the subfield but zero passes, since its trace is zero.
const T: u8 = {
    let mut t = 1;
    while t ^ power(t, 16) != power(t, 17) {
        t += 1;
    }
    t
};
const A: u8 = power(T, 17);

const fn from_tower(byte: u8) -> u8 {
    SUBFIELD[byte as usize % 16] ^ multiply(SUBFIELD[byte as usize / 16], T)
}

const TO_TOWER: [u8; 256] = {
    let (mut forms, mut byte) = ([0; 256], 255);
    while byte != 0 {
        forms[from_tower(byte) as usize] = byte;
        byte -= 1;
    }
    forms
};

pub(super) const fn to_tower(x: u8) -> u8 {
    TO_TOWER[x as usize]
}

/// `numerator` over each nibble, within the subfield.
const fn quotients(numerator: u8) -> Block {
    block!(|nibble| match nibble {
        0 => NOWHERE,
        _ => to_tower(divide(numerator, SUBFIELD[nibble as usize])),
    })
}

/// A function of a byte that is the XOR of two look-ups. Each function that is linear over GF(2)
/// is one, by the byte's nibbles, and so is each linear function of `1/x`, by `u` and `v`.
#[derive(Clone, Copy)]
pub(super) struct Map(pub [Block; 2]);

/// The [`Map`] that gives `$image` of each `$x` that `$map` gives. `$image` must be linear.
macro_rules! then {
    ($map:expr, |$x:ident| $image:expr) => {{
        let (Map(mut tables), mut i) = ($map, 0);
        while i < 32 {
            let $x = tables[i / 16][i % 16];
            tables[i / 16][i % 16] = $image;
            i += 1;
        }
        Map(tables)
    }};
}
pub(super) use then;

impl Map {
    /// A byte, from its nibbles.
    pub const IDENTITY: Self = Self([block!(|low| low), block!(|high| high << 4)]);
    pub const TO_TOWER: Self = then!(Self::IDENTITY, |x| to_tower(x));
    pub const FROM_TOWER: Self = then!(Self::IDENTITY, |x| from_tower(x));

    /// `1/x` in the standard form, from what [`invert`] returns.
    pub const INVERSE: Self = {
        let over_v = divide(T, multiply(A, A));
        let over_u = 1 ^ divide(T, A) ^ over_v;
        Self([
            block!(|u| divide(over_u, SUBFIELD[u as usize])),
            block!(|v| divide(over_v, SUBFIELD[v as usize])),
        ])
    };

    #[inline(always)]
    pub fn at(&self, [first, second]: [Vector; 2]) -> Vector {
        Vector::of(&self.0[0]).at(first) ^ Vector::of(&self.0[1]).at(second)
    }

    /// For a map by nibbles.
    #[inline(always)]
    pub fn of(&self, bytes: Vector) -> Vector {
        self.at(bytes.nibbles())
    }
}

/// `u` and `v` for each byte of `x`, which is in tower form.
#[inline(always)]
pub(super) fn invert(x: Vector) -> [Vector; 2] {
    let one_over = Vector::of(&const { quotients(1) });
    let a_over = Vector::of(&const { quotients(A) });
    let [k, i] = x.nibbles();
    let (j, a_over_k) = (i ^ k, a_over.at(k));
    [
        j ^ one_over.at(one_over.at(i) ^ a_over_k),
        i ^ one_over.at(one_over.at(j) ^ a_over_k),
    ]
}
