//! The serial modes on many messages, with one message in each lane.

use super::rounds::Rounds;
use super::{NARROW, unrolled};
use crate::Direction::Encrypt;
use crate::backend::abreast::{ABREAST, Abreast, States};
use crate::backend::hardware::lanes::{Cpu, Lanes};
use crate::backend::{Chain, Schedule};

/// `WRITES` says whether the texts have an output.
#[inline(always)]
pub fn run<L: Lanes, const WRITES: bool>(
    cpu: Cpu<L>,
    keys: &Schedule,
    mode: Chain,
    states: &mut States,
    texts: &mut Abreast<'_>,
) {
    let rounds = Rounds::new(cpu, keys, Encrypt);
    if const { L::BLOCKS * NARROW > ABREAST } {
        return group::<L, { NARROW / 2 }, WRITES>(rounds, mode, 0, states, texts);
    }
    for first in (0..ABREAST).step_by(NARROW * L::BLOCKS) {
        if first < texts.count() {
            group::<L, NARROW, WRITES>(rounds, mode, first, states, texts);
        }
    }
}

/// Runs as many texts, from number `first` on, as `N` registers hold.
#[inline(always)]
fn group<L: Lanes, const N: usize, const WRITES: bool>(
    rounds: Rounds<'_, L>,
    mode: Chain,
    first: usize,
    states: &mut States,
    texts: &mut Abreast<'_>,
) {
    assert!(texts.has_output() == WRITES && first <= ABREAST - N * L::BLOCKS);
    let (cpu, last) = (rounds.cpu, texts.count() - 1);
    let text = |register: usize, lane: usize| first + register * L::BLOCKS + lane % L::BLOCKS;
    let mut state = [cpu.number(0); N];
    for i in 0..N {
        state[i] = L::gather(cpu, |lane| &states[text(i, lane).min(last) % ABREAST]);
    }
    for block in 0..texts.blocks() {
        let rounds = rounds.afresh();
        let key = rounds.first_key();
        unrolled!(for i in 0..N => {
            // The input meets the key first, so that only one XOR waits for the block before.
            state[i] = state[i].add_key(match mode {
                Chain::Cbc => (L::gather(cpu, |lane| texts.input(text(i, lane), block)) ^ key).settled(),
                _ => key,
            });
        });
        rounds.inner(0, &mut state);
        let key = rounds.last_key();
        let mut outputs = state;
        unrolled!(for i in 0..N => {
            let input = L::gather(cpu, |lane| texts.input(text(i, lane), block));
            let key = if mode == Chain::Cfb { key ^ input } else { key };
            state[i] = state[i].last_round(Encrypt, key);
            outputs[i] = if mode == Chain::Ofb { state[i] ^ input } else { state[i] };
        });
        // Every load comes before these stores, since a spare lane may read what another writes.
        unrolled!(for i in 0..N * WRITES as usize => for lane in 0..L::BLOCKS {
            *texts.output(text(i, lane), block) = outputs[i].lane(lane);
        });
    }
    for i in 0..N {
        state[i].store(states[text(i, 0)..].as_flattened_mut());
    }
}
