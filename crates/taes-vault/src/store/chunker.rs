//! Where contents are cut into chunks, and what those are called. Both depend on a secret.

use fastcdc::v2020::{Normalization, cut_gear, select_masks};
use subtle::ConstantTimeEq;
use zeroize::Zeroizing;

use crate::format::{ChunkId, Class, Key, MAX_CHUNK};

/// FastCDC passes over this much after each cut, so the closer it is to the usual size, the less is scanned.
const SHORTEST: usize = 256 << 10;
const USUAL: usize = 512 << 10;

/// Cuts by FastCDC, and names by keyed BLAKE3.
pub struct Chunker {
    /// The rolling hash's table, and then the same doubled, as FastCDC takes two bytes a step.
    gear: Zeroizing<Vec<u64>>,
    /// For each naming secret, the keys for contents and for lists. They differ so that no listing is ever found among
    /// the contents, which have no spare.
    keys: Vec<[Key; 2]>,
}

impl Chunker {
    /// How much of a file is cut at a time.
    pub const WINDOW: usize = 2 * MAX_CHUNK;

    pub fn new(naming: &[Key]) -> Chunker {
        let mut table = Zeroizing::new([0; 256 * 8]);
        naming[0].expand("taes vault 2 gear table", &mut table[..]);
        let entries = table
            .as_chunks()
            .0
            .iter()
            .map(|&bytes| u64::from_le_bytes(bytes));
        let purposes = ["taes vault 2 names of data", "taes vault 2 names of lists"];
        Chunker {
            gear: Zeroizing::new(
                entries
                    .clone()
                    .chain(entries.map(|entry| entry << 1))
                    .collect(),
            ),
            keys: naming
                .iter()
                .map(|key| purposes.map(|purpose| key.derive(purpose)))
                .collect(),
        }
    }

    /// The lengths of the chunks at the start of `window`. Unless the data `ends` there, what is left over must start
    /// the next window, which then gives the cuts that one long window would have.
    pub fn cut(&self, mut window: &[u8], ends: bool) -> Vec<usize> {
        let (strict, loose) = select_masks(USUAL, Normalization::Level2);
        let (gear, doubled) = self.gear.split_at(256);
        let mut lengths = Vec::new();
        while !window.is_empty() {
            let (_, length) = cut_gear(
                window,
                SHORTEST,
                USUAL,
                MAX_CHUNK,
                strict,
                loose,
                strict << 1,
                loose << 1,
                gear,
                doubled,
            );
            if length == window.len() && length < MAX_CHUNK && !ends {
                break;
            }
            lengths.push(length);
            window = &window[length..];
        }
        lengths
    }

    pub fn name(&self, class: Class, bytes: &[u8]) -> ChunkId {
        hash(&self.keys[0], class, bytes)
    }

    /// Whether these are the bytes of the chunk `id`.
    pub fn is_named(&self, id: &ChunkId, class: Class, bytes: &[u8]) -> bool {
        self.keys
            .iter()
            .any(|keys| hash(keys, class, bytes).ct_eq(id).into())
    }
}

fn hash(keys: &[Key; 2], class: Class, bytes: &[u8]) -> ChunkId {
    blake3::keyed_hash(&keys[usize::from(class == Class::Lists)].0, bytes).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chunker(byte: u8) -> Chunker {
        Chunker::new(&[Key(Box::new([byte; 32].into()))])
    }

    #[test]
    fn cuts_depend_on_the_contents_and_the_secret_and_not_on_the_windows() {
        let mut data = vec![0; 24 << 20];
        let mut random = fastrand::Rng::with_seed(1);
        random.fill(&mut data[..18 << 20]);
        let whole = chunker(1).cut(&data, true);
        assert_eq!(whole.iter().sum::<usize>(), data.len());
        assert!(
            (25..45).contains(&whole.len()) && whole.contains(&MAX_CHUNK),
            "{whole:?}"
        );
        assert_ne!(whole, chunker(2).cut(&data, true));

        let (mut rest, mut lengths) = (&data[..], Vec::new());
        while !rest.is_empty() {
            let window = &rest[..rest.len().min(random.usize(1..Chunker::WINDOW))];
            let cuts = chunker(1).cut(window, window.len() == rest.len());
            rest = &rest[cuts.iter().sum()..];
            lengths.extend(cuts);
        }
        assert_eq!(lengths, whole);
        assert_eq!(chunker(1).cut(&data[999..], true)[3..], whole[3..]);
    }
}
