//! Which settings fit a ciphertext and a password?
//!
//! A setting scores the evidence of its padding and its plaintext, less the bits that it takes to
//! name the setting among all. So with a wrong password the best of them reaches `k` bits less than once in 2^k.

use std::collections::BTreeSet;
use std::sync::Mutex;

use taes::{Backend, Direction};
use taes_file::pipeline::{lock, run_on_threads};
use zeroize::Zeroizing;

use super::evidence;
use crate::failure::Sample;
use crate::formats::openssl::{DEFAULT_SALT, Derived, Digest, Kdf, cipher, pbkdf2_at_each};
use crate::formats::raw::Standard::{self, *};

/// The counts of iterations that people choose.
pub const COUNTS: [u32; 28] = [
    1, 2, 5, 10, 100, 500, 1000, 1024, 2000, 2048, 4096, 5000, 10_000, 20_000, 25_000, 30_000,
    50_000, 65_536, 100_000, 150_000, 200_000, 210_000, 250_000, 300_000, 310_000, 500_000,
    600_000, 1_000_000,
];

const MODES: [Standard; 6] = [
    Cbc { padding: true },
    Ctr,
    Cfb,
    Ofb,
    Ecb { padding: true },
    Cfb8,
];

/// A fit with this score is worth a try.
pub const LIKELY: f64 = 8.;
/// A fit with this score is right, but for one case in a million.
pub const SURE: f64 = 20.;
/// Lower scores are dropped. One byte of padding under rare settings is about here.
const POSSIBLE: f64 = -5.;

/// One digest: its legacy derivation if there are no counts, or else PBKDF2 at each of them, which rise.
pub type Derivations = (Digest, Vec<u32>);

pub struct Fit {
    pub mode: Standard,
    pub key_length: usize,
    pub kdf: Kdf,
    pub salt_length: usize,
    pub score: f64,
    /// Whether the plaintext itself, padding aside, does not look random.
    pub looks_plain: bool,
    /// Whether its first block alone does, as under another IV.
    pub starts_garbled: bool,
}

pub struct Search<'a> {
    pub samples: &'a [Sample],
    pub password: &'a [u8],
    pub backend: Backend,
    pub threads: usize,
}

impl Search<'_> {
    /// Adds the settings that fit to `fits`, and sorts them: the best first.
    pub fn run(&self, derivations: &[Derivations], fits: &mut Vec<Fit>) {
        let jobs = derivations
            .iter()
            .flat_map(|derivation| self.samples.iter().map(move |sample| (derivation, sample)));
        let jobs = Mutex::new(jobs.enumerate());
        let found = Mutex::new(Vec::new());
        let next = || lock(&jobs).next();
        run_on_threads(self.threads, || {
            while let Some((number, (derivation, sample))) = next() {
                let fits = self.try_derivations(derivation, sample);
                lock(&found).push((number, fits));
            }
        });
        // Equal scores keep the order of the jobs, whichever thread was first.
        let mut found = std::mem::take(&mut *lock(&found));
        found.sort_by_key(|&(number, _)| number);
        fits.extend(found.into_iter().flat_map(|(_, fits)| fits));
        fits.sort_by(|a, b| b.score.total_cmp(&a.score));
    }

    fn try_derivations(&self, (digest, counts): &Derivations, sample: &Sample) -> Vec<Fit> {
        let password = self.password;
        let legacy = Kdf::Legacy(*digest);
        let derived: Vec<_> = if !counts.is_empty() {
            let kdfs = counts.iter().map(|&count| Kdf::Pbkdf2(*digest, count));
            kdfs.zip(pbkdf2_at_each(*digest, password, &sample.salt, counts))
                .collect()
        } else if matches!(sample.salt.len(), 0 | DEFAULT_SALT) {
            vec![(legacy, legacy.derive(password, &sample.salt))]
        } else {
            Vec::new()
        };
        let mut fits = Vec::new();
        for (kdf, derived) in &derived {
            for key_length in [32, 16, 24] {
                for mode in MODES {
                    let setting = Fit {
                        mode,
                        key_length,
                        kdf: *kdf,
                        salt_length: sample.salt.len(),
                        score: 0.,
                        looks_plain: false,
                        starts_garbled: false,
                    };
                    fits.extend(self.weigh(setting, derived, sample));
                }
            }
        }
        fits
    }

    fn weigh(&self, mut fit: Fit, derived: &Derived, sample: &Sample) -> Option<Fit> {
        let raw = cipher(derived, fit.key_length, fit.mode, None, self.backend).ok()?;
        let mut plain = Zeroizing::new(sample.start.clone());
        if fit.mode.is_padded() {
            plain.truncate(sample.start.len() / 16 * 16);
        }
        raw.apply_at(0, Direction::Decrypt, &mut plain).ok()?;

        let mut padding = 0;
        if fit.mode.is_padded() {
            padding = raw.padding_of(sample.ending.as_ref()?).unwrap_or(0);
            // The padding must not count twice.
            let is_whole = sample.start.len() < Sample::START;
            let dropped = if is_whole { padding } else { 16 };
            let kept = plain.len().saturating_sub(dropped);
            plain.truncate(kept);
            if padding == 0 {
                fit.mode = fit.mode.without_padding();
            }
        }
        let look = evidence::of_start(&without_repeats(&plain, &sample.start));
        // Data that is compressed or encrypted looks random under the right key too, so its look never counts against it.
        let evidence = 8. * padding as f64 + (0.5 + 0.5 * look.min(1000.).exp2()).log2();
        fit.score = evidence - fit.rarity();
        fit.looks_plain = look >= LIKELY;
        fit.starts_garbled = plain.len() >= 48
            && matches!(fit.mode, Cbc { .. } | Cfb | Cfb8)
            && evidence::of_start(&plain[..16]) < 0.
            && evidence::of_plaintext(&plain[16..48]) >= SURE;
        (evidence >= 6. && fit.score > POSSIBLE).then_some(fit)
    }
}

/// The blocks of `plain` but those whose `ciphertext` has come before: in ECB they repeat under a wrong key too.
fn without_repeats(plain: &[u8], ciphertext: &[u8]) -> Zeroizing<Vec<u8>> {
    let mut seen = BTreeSet::new();
    let mut kept = Zeroizing::new(Vec::with_capacity(plain.len()));
    for (plain, block) in plain.chunks(16).zip(ciphertext.chunks(16)) {
        if seen.insert(block) {
            kept.extend_from_slice(plain);
        }
    }
    kept
}

impl Fit {
    /// The bits that it takes to name these settings: the shares of each choice add up to 1 at most.
    fn rarity(&self) -> f64 {
        let shares: [f64; 5] = [
            match self.mode {
                Cbc { padding: true } => 0.5,
                Ctr => 0.2,
                Cbc { .. } | Ecb { padding: false } => 0.01,
                _ => 0.07,
            },
            match self.key_length {
                32 => 0.65,
                16 => 0.3,
                _ => 0.05,
            },
            match self.kdf.digest() {
                Digest::Sha256 => 0.55,
                Digest::Md5 | Digest::Sha512 => 0.16,
                Digest::Sha1 => 0.07,
                _ => 0.003,
            },
            match self.kdf {
                Kdf::Legacy(_) | Kdf::Pbkdf2(_, Kdf::DEFAULT_ITERATIONS) => 0.35,
                Kdf::Pbkdf2(_, 1000 | 100_000 | 1_000_000) => 0.05,
                Kdf::Pbkdf2(..) => 0.006,
            },
            if self.salt_length == 16 { 0.1 } else { 0.9 },
        ];
        -shares.iter().product::<f64>().log2()
    }
}
