//! Compressing chunks, without spending long on those that cannot shrink.

use zstd::zstd_safe::compress_bound;

use super::buffer::Buffer;

/// Zstandard's level. The next one takes a third longer, for 3% less room.
const LEVEL: i32 = 1;

/// A chunk of at least `STRIDE` bytes is sampled by the first `SAMPLE` bytes of each `STRIDE`.
const SAMPLE: usize = 4 << 10;
const STRIDE: usize = 128 << 10;

/// After such a chunk has not shrunk, so many more may be judged by their samples. Those cannot show distant repeats, so
/// the next is tried whole again.
const SAMPLED: u32 = 7;

pub struct Compressor {
    zstd: zstd::bulk::Compressor<'static>,
    output: Buffer,
    /// How many of [`SAMPLED`] are left.
    sampled: u32,
}

impl Compressor {
    pub fn new() -> Compressor {
        Compressor {
            zstd: zstd::bulk::Compressor::new(LEVEL).expect("the level exists"),
            output: Buffer::default(),
            sampled: 0,
        }
    }

    /// The chunk as it is to be stored: compressed, if that is found to be shorter.
    pub fn shorter_of<'a>(&'a mut self, chunk: &'a [u8]) -> &'a [u8] {
        let is_long = chunk.len() >= STRIDE;
        let mut samples = chunk.chunks(STRIDE).filter_map(|part| part.get(..SAMPLE));
        if is_long && self.sampled > 0 && samples.all(|sample| self.shrink(sample).is_none()) {
            self.sampled -= 1;
            return chunk;
        }
        let shrunk = self.shrink(chunk);
        self.sampled = if is_long && shrunk.is_none() {
            SAMPLED
        } else {
            0
        };
        shrunk.map_or(chunk, |length| &self.output.bytes()[..length])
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

    /// A compressor that has just met a long chunk of noise.
    fn discouraged() -> Compressor {
        let (mut compressor, chunk) = (Compressor::new(), noise(4 * STRIDE));
        assert!(compressor.shorter_of(&chunk) == chunk);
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
            assert!(is_compressed(&mut discouraged(), &chunk), "{start}");
        }
    }

    #[test]
    fn a_short_chunk_is_always_tried_whole() {
        assert!(is_compressed(&mut discouraged(), &noise(SAMPLE).repeat(8)));
    }

    #[test]
    fn repeats_that_no_sample_shows_are_found_by_the_eighth_chunk() {
        let (mut compressor, chunk) = (discouraged(), noise(2 * SAMPLE).repeat(64));
        for number in 1..20 {
            assert_eq!(is_compressed(&mut compressor, &chunk), number >= 8);
        }
    }
}
