//! Decryption in CBC, CFB and CFB8, where all that a block needs is ciphertext already at hand.

use super::Batched;
use super::rounds::Rounds;
use super::source::{Predecessors, Source};
use crate::Block;
use crate::Direction::{self, Encrypt};
use crate::backend::hardware::lanes::{Cpu, Lanes, store_blocks};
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
        predecessors: Predecessors::new(cpu, previous, &data),
    };
    match SHORT {
        true => kernel.at_once(data),
        false => kernel.run::<false>(data),
    }
}

struct Blocks<'k, L> {
    rounds: Rounds<'k, L>,
    predecessors: Predecessors<L>,
}

impl<L: Lanes> Batched<L> for Blocks<'_, L> {
    #[inline(always)]
    fn batch<const N: usize>(&mut self, mut data: InOut<'_>) {
        let rounds = self.rounds.afresh();
        let cfb = rounds.direction == Encrypt;
        let mut state: [L; N] = match cfb {
            true => self.predecessors.load(rounds.cpu, data.input()),
            false => rounds.cpu.load_blocks(data.input()),
        };
        rounds.whiten(&mut state);
        rounds.inner(0, &mut state);
        let masks = match cfb {
            true => rounds.cpu.load_blocks(data.input()),
            false => self.predecessors.load(rounds.cpu, data.input()),
        };
        rounds.last_xor(&mut state, masks);
        store_blocks(state, data.output());
    }
}

/// CFB8. Each lane slides its own 16-byte window over its block, a byte at a time, so that 16
/// runs of the cipher give a whole register of keystream.
#[inline(always)]
pub fn bytes<L: Lanes>(cpu: Cpu<L>, keys: &Schedule, previous: &mut Block, mut data: InOut<'_>) {
    let rounds = Rounds::new(cpu, keys, Encrypt);
    let mut data = data.take_blocks();
    let mut before = Predecessors::new(cpu, previous, &data).before;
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
