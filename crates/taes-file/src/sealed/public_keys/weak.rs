//! Public keys that would let anyone open a file. No key generator makes them, but placeholders and attackers do.

use crypto_bigint::{BoxedUint, Gcd, Odd, Resize};
use curve25519_dalek::edwards::CompressedEdwardsY;
use curve25519_dalek::montgomery::MontgomeryPoint;

/// Whether X25519 with this point gives zero for every private key, in whichever way the point is encoded. On the
/// curve and on its twist, those are the points whose order divides 8.
pub(super) fn is_low_order(point: &[u8]) -> bool {
    let times_8 =
        |point| MontgomeryPoint(point).mul_bits_be([true, false, false, false].into_iter());
    point
        .try_into()
        .is_ok_and(|point| times_8(point).0 == [0; 32])
}

/// The same for a point in Ed25519's encoding.
pub(super) fn is_low_order_edwards(point: &[u8]) -> bool {
    let point = CompressedEdwardsY::from_slice(point).ok();
    let point = point.and_then(|point| point.decompress());
    point.is_some_and(|point| point.is_small_order())
}

/// Whether either half of an ML-KEM-768 and X25519 key hides nothing. The first half does not if its vector, which is
/// all but the last 32 of its 1,184 bytes, is zero.
pub(super) fn is_weak_hybrid(key: &[u8]) -> bool {
    key.len() == 1184 + 32 && (key[..1152] == [0; 1152] || is_low_order(&key[1184..]))
}

/// Whether an RSA exponent, in big-endian bytes, is 1 or even.
pub(super) fn is_weak_exponent(exponent: &[u8]) -> bool {
    let exponent = BoxedUint::from_be_slice_vartime(exponent);
    exponent.bit_width_vartime() < 2 || !exponent.bit_vartime(0)
}

/// Whether an RSA modulus fails the plausibility tests of NIST SP 800-89: it is even, has a factor below 752, or is a
/// prime or a power of one. The time is cubic in its length, so the caller limits that.
pub(super) fn is_weak_modulus(modulus: &[u8]) -> bool {
    let remainder = |divisor| {
        let digits = modulus.iter().map(|&byte| u32::from(byte));
        digits.fold(0, |rest, digit| (rest << 8 | digit) % divisor)
    };
    if (2..752).any(|divisor| remainder(divisor) == 0) {
        return true;
    }
    let Some(n) = Odd::new(BoxedUint::from_be_slice_vartime(modulus)).into_option() else {
        return true;
    };
    // By Fermat's little theorem, a prime p divides 2^n - 2 if n is a power of p.
    let two = BoxedUint::from(2_u8).resize(n.bits_precision());
    let difference = two.pow_mod(&n, &n).sub_mod(&two, n.as_nz_ref());
    n.gcd_vartime(&difference).bit_width_vartime() != 1
}
