//! Compressing chunks, without spending long on those that cannot shrink.

use zstd::zstd_safe::compress_bound;

use super::buffer::Buffer;

/// Zstandard's level. The next one takes a third longer, for 3% less room.
const LEVEL: i32 = 1;

/// A chunk of at least `STRIDE` bytes is sampled by the first `SAMPLE` bytes of each `STRIDE`.
const SAMPLE: usize = 4 << 10;
const STRIDE: usize = 128 << 10;

/// Once so many such chunks in a row have not shrunk, further ones are judged by their samples. Those cannot show distant
/// repeats, so one in so many is still tried whole.
const PATIENCE: u64 = 8;

pub struct Compressor {
    zstd: zstd::bulk::Compressor<'static>,
    output: Buffer,
    /// How many long chunks in a row have not shrunk.
    misses: u64,
}

impl Compressor {
    pub fn new() -> Compressor {
        Compressor {
            zstd: zstd::bulk::Compressor::new(LEVEL).expect("the level exists"),
            output: Buffer::default(),
            misses: 0,
        }
    }

    /// The chunk as it is to be stored: compressed, if that is found to be shorter.
    pub fn shorter_of<'a>(&'a mut self, chunk: &'a [u8]) -> &'a [u8] {
        let is_long = chunk.len() >= STRIDE;
        let is_hopeless = is_long
            && self.misses > PATIENCE
            && !self.misses.is_multiple_of(PATIENCE)
            && !self.has_a_sample_that_shrinks(chunk);
        let shrunk = if is_hopeless {
            None
        } else {
            self.shrink(chunk)
        };
        self.misses = match shrunk {
            Some(_) => 0,
            None => self.misses + u64::from(is_long),
        };
        shrunk.map_or(chunk, |length| &self.output.bytes()[..length])
    }

    fn has_a_sample_that_shrinks(&mut self, chunk: &[u8]) -> bool {
        let mut samples = chunk.chunks(STRIDE).filter_map(|part| part.get(..SAMPLE));
        samples.any(|sample| self.shrink(sample).is_some())
    }

    /// Compresses into the output, and returns the length if that is less.
    fn shrink(&mut self, bytes: &[u8]) -> Option<usize> {
        let room = self.output.room(compress_bound(bytes.len()));
        let length = self.zstd.compress_to_buffer(bytes, room).ok()?;
        (length < bytes.len()).then_some(length)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn noise(length: usize) -> Vec<u8> {
        let mut bytes = vec![0; length];
        fastrand::Rng::with_seed(1).fill(&mut bytes);
        bytes
    }

    /// A compressor that has just met so many long chunks of noise.
    fn after(misses: u64) -> Compressor {
        let (mut compressor, chunk) = (Compressor::new(), noise(STRIDE));
        for _ in 0..misses {
            assert!(compressor.shorter_of(&chunk) == chunk);
        }
        compressor
    }

    fn is_compressed(compressor: &mut Compressor, chunk: &[u8]) -> bool {
        let stored = compressor.shorter_of(chunk);
        let is_shorter = stored.len() < chunk.len();
        match is_shorter {
            true => assert!(zstd::bulk::decompress(stored, chunk.len()).unwrap() == chunk),
            false => assert!(stored == chunk),
        }
        is_shorter
    }

    #[test]
    fn a_stride_of_text_anywhere_in_noise_is_compressed() {
        for start in (0..3 * STRIDE).step_by(50_000) {
            let mut chunk = noise(4 * STRIDE);
            chunk[start..][..STRIDE].fill(b'a');
            assert!(is_compressed(&mut after(9), &chunk), "{start}");
        }
    }

    #[test]
    fn a_short_chunk_is_always_tried_whole() {
        assert!(is_compressed(&mut after(9), &noise(SAMPLE).repeat(8)));
    }

    #[test]
    fn repeats_that_no_sample_shows_are_missed_only_after_much_noise_and_not_for_long() {
        let chunk = noise(2 * SAMPLE).repeat(32);
        for (misses, missed) in [(1, 0), (8, 0), (9, 7), (15, 1), (16, 0), (17, 7)] {
            let mut compressor = after(misses);
            for number in 0..10 {
                assert_eq!(is_compressed(&mut compressor, &chunk), number >= missed);
            }
        }
    }
}
