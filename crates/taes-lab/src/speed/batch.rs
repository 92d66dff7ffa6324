//! One measurement: a run of calls under a fresh key, between two readings of the clock.

use super::case::{Case, Task};
use std::hint::black_box;
use std::time::Instant;
use taes::mode::Gcm;
use taes::{Aes, Block, Direction, InOut};
use taes_terminal::Error;

/// The inputs and outputs of a measurement. Every contender works on the same memory.
pub struct Batch {
    random: fastrand::Rng,
    key: [u8; 64],
    /// One for each call.
    tweaks: Vec<Block>,
    data: Buffer,
    sealed: Buffer,
    tag: Block,
}

/// What one call works on.
pub struct Call<'a> {
    /// Fresh for this call: a tweak, a sector number or a nonce.
    pub tweak: &'a Block,
    pub data: &'a mut [u8],
    /// For GCM's decryption, the ciphertext that `tag` belongs to.
    pub sealed: &'a [u8],
    pub tag: &'a mut Block,
}

impl Batch {
    pub fn new(seed: u64) -> Batch {
        Batch {
            random: fastrand::Rng::with_seed(seed),
            key: [0; 64],
            tweaks: Vec::new(),
            data: Buffer::default(),
            sealed: Buffer::default(),
            tag: [0; 16],
        }
    }

    /// Draws a new key, and a tweak for each of `calls` calls.
    pub fn prepare(&mut self, case: Case, calls: usize) -> Result<(), Error> {
        self.random.fill(&mut self.key);
        self.tweaks.resize(calls, [0; 16]);
        self.random.fill(self.tweaks.as_flattened_mut());
        self.data.resize(case.bytes, &mut self.random)?;
        if case.task == Task::Gcm && case.direction == Direction::Decrypt {
            // GCM decrypts only if the tag is right, so every call gets the same authentic message.
            let nonce = self.iv();
            self.tweaks.fill(nonce);
            self.sealed.resize(case.bytes, &mut self.random)?;
            let gcm = Gcm::new(Aes::new(&self.key[..case.bits / 8])?);
            let message = InOut::new(self.data.bytes(), self.sealed.bytes())?;
            self.tag = gcm.encrypt(&nonce[..12], &[], message)?;
        }
        Ok(())
    }

    /// Enough key for any mode: XTS-256 takes all of it.
    pub fn key(&self) -> [u8; 64] {
        self.key
    }

    pub fn iv(&self) -> Block {
        self.tweaks[0]
    }

    /// The data and the tag, as the calls left them.
    pub fn output(&mut self) -> (&[u8], Block) {
        (self.data.bytes(), self.tag)
    }

    /// Makes the calls, and returns the nanoseconds that they took together.
    pub fn time<E>(&mut self, mut work: impl FnMut(Call<'_>) -> Result<(), E>) -> Result<f64, E> {
        let (data, sealed) = (black_box(self.data.bytes()), &*self.sealed.bytes());
        let tag = black_box(&mut self.tag);
        let start = Instant::now();
        for tweak in &self.tweaks {
            work(Call {
                tweak,
                data,
                sealed,
                tag,
            })?;
        }
        Ok(start.elapsed().as_nanos() as f64)
    }
}

/// Random bytes that start on a page, so that no run is luckier in its alignment than another.
#[derive(Default)]
struct Buffer {
    memory: Vec<u8>,
    length: usize,
}

impl Buffer {
    const PAGE: usize = 4096;

    fn resize(&mut self, length: usize, random: &mut fastrand::Rng) -> Result<(), Error> {
        let (old, new) = (self.memory.len(), length + Self::PAGE);
        if new > old {
            self.memory.try_reserve_exact(new - old).map_err(|_| {
                Error::failed(format!(
                    "no memory for {length} bytes; choose a smaller --bytes"
                ))
            })?;
            self.memory.resize(new, 0);
            // A table backend's speed depends on its input, so the data must not be all zeros.
            random.fill(&mut self.memory);
        }
        self.length = length;
        Ok(())
    }

    fn bytes(&mut self) -> &mut [u8] {
        let start = self.memory.as_ptr().addr().wrapping_neg() % Self::PAGE;
        self.memory
            .get_mut(start..start + self.length)
            .unwrap_or_default()
    }
}
