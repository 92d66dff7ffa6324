//! The published experiment: the Hamming distance between outputs under consecutive tweaks.

use crate::histogram::Histogram;
use crate::subject::{Random, Subject, after, difference};
use taes::Error;

/// Draws `keys` keys, each with a block and a first tweak, and adds the `tweaks - 1` distances of each to `histogram`.
pub fn measure(
    subject: Subject,
    keys: u32,
    tweaks: u32,
    random: &mut Random,
    histogram: &mut Histogram,
) -> Result<(), Error> {
    const STEPS: u32 = 255;
    for _ in 0..keys {
        let cipher = subject.keyed(&random.key(subject.bits))?;
        let (block, tweak) = (random.block(), random.block());
        // Each run starts on the last tweak of the run before, so that no step is lost.
        for first in (0..tweaks - 1).step_by(STEPS as usize) {
            let steps = STEPS.min(tweaks - 1 - first) as usize;
            let outputs = &mut [block; STEPS as usize + 1][..=steps];
            cipher.encrypt(&after(&tweak, first.into()), outputs)?;
            outputs
                .windows(2)
                .for_each(|pair| histogram.add(difference(&pair[0], &pair[1])));
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::histogram::is_flagged;
    use crate::subject::rounds;
    use taes::Backend;

    const KEY_BITS: [usize; 3] = [128, 192, 256];

    fn histogram(bits: usize, rounds: Option<usize>, keys: u32, tweaks: u32) -> Histogram {
        let subject = Subject::new(bits, Backend::auto(), rounds).unwrap();
        let mut histogram = Histogram::EMPTY;
        measure(subject, keys, tweaks, &mut Random::new("1"), &mut histogram).unwrap();
        histogram
    }

    #[test]
    fn the_whole_cipher_passes() {
        for bits in KEY_BITS {
            let histogram = histogram(bits, None, 400, 256);
            assert_eq!(histogram.samples(), 400 * 255);
            assert!((histogram.mean() - 64.0).abs() < 0.1);
            assert!(!is_flagged(histogram.p().unwrap()));
        }
    }

    #[test]
    fn a_cipher_cut_short_is_flagged() {
        // Two rounds after the tweak all sixteen bytes differ, which makes the mean 64.25.
        for bits in KEY_BITS {
            for cut in rounds(bits) / 2 - 1..=rounds(bits) / 2 + 2 {
                let p = histogram(bits, Some(cut), 200, 256).p().unwrap();
                assert!(is_flagged(p), "{bits} bits, {cut} rounds: {p}");
            }
        }
    }

    #[test]
    fn long_runs_match_the_reference_step_for_step() {
        for tweaks in [2, 255, 256, 257, 1001] {
            let mut random = Random::new("1");
            let cipher = crate::subject::reference(&random.key(128));
            let (block, tweak) = (random.block(), random.block());
            let output = |i: u32| cipher.tweaked(&after(&tweak, i.into())).encrypt(block);
            let mut expected = Histogram::EMPTY;
            (1..tweaks).for_each(|i| expected.add(difference(&output(i - 1), &output(i))));
            assert_eq!(histogram(128, None, 1, tweaks), expected);
            assert_eq!(histogram(128, Some(10), 1, tweaks), expected);
        }
    }
}
