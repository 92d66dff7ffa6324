//! Decryption in CBC, CFB and CFB8, where all that a block needs is ciphertext already at hand.

use super::rounds::Rounds;
use super::{Batched, NARROW};
use crate::Block;
use crate::Direction::{self, Encrypt};
use crate::backend::hardware::lanes::{Cpu, Lanes, store_all};
use crate::backend::{InOut, Schedule};

/// CBC runs the cipher's `Decrypt` direction, and CFB its `Encrypt`.
#[inline(always)]
pub fn blocks<L: Lanes, const SHORT: bool>(
    cpu: Cpu<L>,
    keys: &Schedule,
    cipher: Direction,
    previous: &mut Block,
    mut data: InOut<'_>,
) {
    let data = data.take_blocks();
    let mut kernel = Blocks {
        rounds: Rounds::new(cpu, keys, cipher),
        before: move_on(cpu, previous, &data),
    };
    kernel.run::<SHORT>(data);
}

/// Returns `previous` in every lane, and replaces it by the last block of `data`.
#[inline(always)]
fn move_on<L: Lanes>(cpu: Cpu<L>, previous: &mut Block, data: &InOut<'_>) -> L {
    let before = cpu.splat(previous);
    if let Some(last) = data.input().last_chunk() {
        *previous = *last;
    }
    before
}

struct Blocks<'k, L> {
    rounds: Rounds<'k, L>,
    /// The last register of ciphertext, which working in place has overwritten.
    before: L,
}

impl<L: Lanes> Blocks<'_, L> {
    /// For each block of `input`, the one before it.
    #[inline(always)]
    fn predecessors<const N: usize>(&mut self, input: &[u8]) -> [L; N] {
        let cpu = self.rounds.cpu;
        let registers = cpu.load_all::<N>(input);
        let mut blocks = [registers[0].preceded_by(self.before); N];
        for i in 1..N {
            // A load spares the shuffle, but waits long for data that has only just been stored.
            blocks[i] = match N >= NARROW {
                true => cpu.load(&input[i * L::BYTES - 16..]),
                false => registers[i].preceded_by(registers[i - 1]),
            };
        }
        self.before = registers[N - 1];
        blocks
    }
}

impl<L: Lanes> Batched<L> for Blocks<'_, L> {
    #[inline(always)]
    fn batch<const N: usize>(&mut self, mut data: InOut<'_>) {
        let rounds = self.rounds.afresh();
        let cfb = rounds.direction == Encrypt;
        let mut state: [L; N] = match cfb {
            true => self.predecessors(data.input()),
            false => rounds.cpu.load_all(data.input()),
        };
        rounds.whiten(&mut state);
        rounds.inner(0, &mut state);
        let masks = match cfb {
            true => rounds.cpu.load_all(data.input()),
            false => self.predecessors(data.input()),
        };
        rounds.last_xor(&mut state, masks);
        store_all(state, data.output());
    }
}

/// CFB8. Each lane slides its own 16-byte window over its block, a byte at a time, so that 16
/// runs of the cipher give a whole register of keystream.
#[inline(always)]
pub fn bytes<L: Lanes>(cpu: Cpu<L>, keys: &Schedule, previous: &mut Block, mut data: InOut<'_>) {
    let rounds = Rounds::new(cpu, keys, Encrypt);
    let mut data = data.take_blocks();
    let mut before = move_on(cpu, previous, &data);
    while data.len() >= 16 {
        let mut register = data.take(L::BYTES);
        let ciphertext = cpu.load_part(register.input());
        let mut window = ciphertext.preceded_by(before);
        let mut coming = ciphertext;
        let mut keystream = cpu.number(0);
        for _ in 0..2 {
            let mut state = [window; 8];
            for i in 0..8 {
                state[i] = window;
                window = window.push_byte(coming);
                coming = coming.push_byte(coming);
            }
            rounds.afresh().all(&mut state);
            for output in state {
                keystream = keystream.push_byte(output);
            }
        }
        (ciphertext ^ keystream).store_part(register.output());
        before = ciphertext;
    }
}
