//! How little some bytes look like the random ones that a wrong key gives.
//!
//! The measure is a likelihood ratio in bits: random bytes reach `k` less than once in 2^k. The bytes are only counted by
//! class, without a branch or an index on any of them; what follows from the counts is made public.

use taes_file::signature;

/// The bytes in each class of [`classes`].
const SIZES: [f64; 9] = [1., 27., 10., 61., 29., 64., 46., 1., 17.];

/// About how often text has each.
const IN_TEXT: [f64; 9] = [0.001, 0.65, 0.08, 0.25, 0.001, 0.009, 0.007, 0.001, 0.001];

/// Zero, small letters and space, digits, other text, controls, UTF-8's later and first bytes, 0xff, and the rest.
fn classes(byte: u8) -> [bool; 9] {
    let within = |low: u8, high: u8| byte.wrapping_sub(low) <= high - low;
    let small = within(b'a', b'z') | (byte == b' ');
    let digit = within(b'0', b'9');
    let text = within(b' ', b'~') | within(b'\t', b'\n') | (byte == b'\r');
    [
        byte == 0,
        small,
        digit,
        text & !small & !digit,
        within(1, 0x7f) & !text,
        within(0x80, 0xbf),
        within(0xc2, 0xef),
        byte == 0xff,
        within(0xc0, 0xc1) | within(0xf0, 0xfe),
    ]
}

/// The evidence that `bytes`, from anywhere in a file, are plaintext.
pub fn of_plaintext(bytes: &[u8]) -> f64 {
    let mut counts = [0u32; 9];
    for &byte in bytes {
        for (count, is_in) in counts.iter_mut().zip(classes(byte)) {
            *count += u32::from(is_in);
        }
    }
    let likelihood = |shares: [f64; 9]| -> f64 {
        counts
            .iter()
            .zip(shares)
            .map(|(&count, share)| f64::from(count) * share.log2())
            .sum()
    };
    // Krichevsky and Trofimov's estimate, which learns the shares as it goes.
    let rising = |from: f64, count: u32| {
        (0..count)
            .map(|step| (from + f64::from(step)).log2())
            .sum::<f64>()
    };
    let learned = counts.iter().map(|&count| rising(0.5, count)).sum::<f64>()
        - rising(4.5, counts.iter().sum());
    // To take the better of two models costs a bit.
    likelihood(IN_TEXT).max(learned) - 1. - likelihood(SIZES.map(|size| size / 256.))
}

/// The same for the start of a file, where a signature counts too.
pub fn of_start(bytes: &[u8]) -> f64 {
    let signature = signature::find(bytes)
        .map(|found| 8. * found.length as f64 - (signature::count() as f64).log2());
    of_plaintext(bytes).max(signature.unwrap_or(f64::MIN)) - 1.
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_byte_is_in_one_class() {
        let mut sizes = [0.; 9];
        for byte in 0..=255 {
            let classes = classes(byte);
            assert_eq!(classes.iter().filter(|&&is_in| is_in).count(), 1);
            sizes[classes.iter().position(|&is_in| is_in).unwrap()] += 1.;
        }
        assert_eq!(sizes, SIZES);
    }

    #[test]
    fn random_bytes_keep_to_the_bound() {
        let mut generator = taes::CtrDrbg::from_seed(b"evidence");
        for length in [1, 5, 16, 200] {
            let mut bytes = vec![0; length];
            let mut reaches = |bits| {
                generator.fill(&mut bytes);
                of_start(&bytes) >= bits
            };
            assert!((0..4096).filter(|_| reaches(4.)).count() < 4096 >> 4);
            assert!((0..4096).filter(|_| reaches(8.)).count() < 4096 >> 8);
        }
    }

    #[test]
    fn text_in_any_script_and_sparse_data_stand_out() {
        let russian = "\u{41f}\u{440}\u{438}\u{432}\u{435}\u{442} ".repeat(8);
        for bytes in [
            b"attack at dawn, or later",
            russian.as_bytes(),
            &[0; 16],
            b"\x89PNG\r\n\x1a\n",
        ] {
            assert!(of_start(bytes) > 30., "{bytes:?}");
        }
    }
}
