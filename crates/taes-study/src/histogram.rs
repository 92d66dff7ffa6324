//! A histogram of Hamming distances, judged against Binomial(128, 1/2).

use serde_json::{Value, json};
use statrs::distribution::{Binomial, ChiSquared, ContinuousCDF, Discrete};

/// The distance between two random blocks has this standard deviation: the root of 128 / 4.
pub const IDEAL_DEVIATION: f64 = 4.0 * std::f64::consts::SQRT_2;

/// Whether chance does not explain a result. A sound cipher is flagged in one run of a thousand.
pub fn is_flagged(p: f64) -> bool {
    p < 0.001
}

/// Distances between blocks.
#[derive(Clone, PartialEq, Debug)]
pub struct Histogram {
    /// How often each distance was seen.
    pub counts: [u64; 129],
}

/// The result of Pearson's test.
pub struct ChiSquare {
    /// The sum of the squared errors, each over its expected count.
    pub statistic: f64,
    /// The degrees of freedom.
    pub degrees: usize,
    /// The chance that an ideal cipher is as far out.
    pub p: f64,
}

impl Histogram {
    /// No samples yet.
    pub const EMPTY: Histogram = Histogram { counts: [0; 129] };

    /// Counts the ones in the XOR of two blocks.
    pub fn add(&mut self, difference: u128) {
        self.counts[difference.count_ones() as usize] += 1;
    }

    /// How many distances it holds.
    pub fn samples(&self) -> u64 {
        self.counts.iter().sum()
    }

    /// Ideally 64.
    pub fn mean(&self) -> f64 {
        self.average(|distance| distance)
    }

    /// Ideally [`IDEAL_DEVIATION`].
    pub fn deviation(&self) -> f64 {
        let mean = self.mean();
        self.average(|distance| (distance - mean).powi(2)).sqrt()
    }

    fn average(&self, of: impl Fn(f64) -> f64) -> f64 {
        let terms = (0u8..)
            .zip(self.counts)
            .map(|(distance, count)| of(distance.into()) * count as f64);
        terms.sum::<f64>() / self.samples() as f64
    }

    /// The counts that an ideal cipher gives on average.
    pub fn expected(&self) -> [f64; 129] {
        let ideal = Binomial::new(0.5, 128).expect("1/2 is a probability");
        std::array::from_fn(|distance| ideal.pmf(distance as u64) * self.samples() as f64)
    }

    /// Pearson's test, or `None` with too few samples for it.
    pub fn chi_square(&self) -> Option<ChiSquare> {
        // The test holds only where each class expects five or more, so the tails are pooled.
        let mut classes = Vec::new();
        let mut open = (0.0, 0.0);
        for (seen, expected) in self.counts.into_iter().zip(self.expected()) {
            open = (open.0 + seen as f64, open.1 + expected);
            if open.1 >= 5.0 {
                classes.push(std::mem::take(&mut open));
            }
        }
        let last = classes.last_mut()?;
        *last = (last.0 + open.0, last.1 + open.1);

        let statistic = classes
            .iter()
            .map(|(seen, expected)| (seen - expected).powi(2) / expected)
            .sum();
        let degrees = classes.len() - 1;
        let p = ChiSquared::new(degrees as f64).ok()?.sf(statistic);
        Some(ChiSquare {
            statistic,
            degrees,
            p,
        })
    }

    /// The p value of that test.
    pub fn p(&self) -> Option<f64> {
        self.chi_square().map(|test| test.p)
    }

    /// The counts and what follows from them, with the fields that `taes stat --help` lists.
    pub fn json(&self) -> Value {
        json!({
            "samples": self.samples(),
            "mean": self.mean(),
            "std_dev": self.deviation(),
            "chi_square": self.chi_square().map(|test| test.statistic),
            "chi_square_p": self.p(),
            "flagged": self.p().is_some_and(is_flagged),
            "histogram": self.counts[..],
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_scipy() {
        let mut histogram = Histogram::EMPTY;
        for (distance, count) in (50..80).zip((0..30).map(|i| 3 + i * (29 - i) / 6)) {
            histogram.counts[distance] = count;
        }
        let test = histogram.chi_square().unwrap();
        assert_eq!((histogram.samples(), test.degrees), (760, 26));
        assert!((histogram.mean() - 64.5).abs() < 1e-9);
        assert!((histogram.deviation() - 6.7440032).abs() < 1e-6);
        assert!((test.statistic - 130.0190923).abs() < 1e-6);
        assert!((test.p / 8.4908913e-16 - 1.0).abs() < 1e-6);
    }

    #[test]
    fn gives_no_verdict_on_a_few_samples() {
        let mut histogram = Histogram::EMPTY;
        for _ in 0..9 {
            histogram.add(0);
            assert!(histogram.chi_square().is_none());
        }
    }
}
