//! CTR, which on long buffers skips two rounds of each block (Park and Lee's FACE).
//!
//! Up to the second round's S-boxes, a counter's last byte mixes only with bytes 0, 5 and 10. So the
//! state after two rounds is a function of those four bytes, XORed with one of the other twelve. A
//! table of 256 states then serves every later window (see `counting`) until byte 10 changes.

use super::counting::{Counting, WINDOW};
use super::rounds::Rounds;
use super::{Aligned, Batched, WIDE};
use crate::Direction::Encrypt;
use crate::backend::hardware::lanes::{Cpu, Lanes, store_all};
use crate::backend::{InOut, Schedule};
use crate::secret::Secret;

const WINDOW_BYTES: usize = 16 * WINDOW;

/// Bytes 0, 5 and 10 of a counter stay as they are for this many blocks.
const ERA: u128 = 1 << 40;

#[inline(always)]
pub fn run<L: Lanes, const SHORT: bool>(
    cpu: Cpu<L>,
    keys: &Schedule,
    counter: u128,
    data: InOut<'_>,
) {
    let mut kernel = Plain {
        rounds: Rounds::new(cpu, keys, Encrypt),
        counters: Counting::new(cpu, None, counter).short(SHORT),
    };
    match SHORT {
        true => kernel.at_once(data),
        false => kernel.run::<false>(data),
    }
}

/// Whether `len` bytes from `counter` are for [`cached`].
#[inline(always)]
pub fn suits_cache<L: Lanes>(counter: u128, len: usize) -> bool {
    // From this many windows on, the table saves more time than it takes to make and to wipe.
    let windows = if L::BLOCKS == 2 { 6 } else { 4 };
    len >= windows * WINDOW_BYTES && counter % ERA + len.div_ceil(16) as u128 <= ERA
}

#[inline(always)]
pub fn cached<L: Lanes>(cpu: Cpu<L>, keys: &Schedule, counter: u128, mut data: InOut<'_>) {
    let rounds = Rounds::new(cpu, keys, Encrypt);
    let (mut window, mut start) = (counter & !0xff, 16 * usize::from(counter as u8));
    let mut counters = Counting::new(cpu, None, window);
    let mut table = Aligned(Secret([0; WINDOW_BYTES]));
    for entry in table.0.chunks_exact_mut(L::BYTES) {
        two_rounds(&rounds, counters.within(1).first).store(entry);
    }

    let origin = two_rounds(&rounds, cpu.splat(&window.to_be_bytes()));
    let mut change = cpu.number(0);
    while !data.is_empty() {
        let states = &table.0[start..];
        let mut kernel = Cached {
            rounds,
            states,
            change,
        };
        // The next window's `change` is started now, so that it is ready in time.
        (window, start) = (window.wrapping_add(WINDOW as u128), 0);
        change = origin ^ two_rounds(&rounds, cpu.splat(&window.to_be_bytes()));
        kernel.run::<false>(data.take(states.len()));
    }
}

#[inline(always)]
fn two_rounds<L: Lanes>(rounds: &Rounds<'_, L>, counters: L) -> L {
    let first = *rounds.schedule.slots().start();
    let mut state = [counters];
    rounds.whiten(&mut state);
    rounds.one(first + 1, &mut state);
    rounds.one(first + 2, &mut state);
    state[0]
}

/// Finishes the cipher on `state`, which has had `skip` rounds, and XORs it into `data`.
#[inline(always)]
fn finish<L: Lanes, const N: usize>(
    rounds: &Rounds<'_, L>,
    skip: usize,
    mut state: [L; N],
    mut data: InOut<'_>,
) {
    rounds.inner(skip, &mut state);
    rounds.last_xor(&mut state, rounds.cpu.load_all(data.input()));
    store_all(state, data.output());
}

struct Plain<'k, L> {
    rounds: Rounds<'k, L>,
    counters: Counting<'k, L>,
}

impl<L: Lanes> Batched<L> for Plain<'_, L> {
    const UNIT: usize = 1;

    #[inline(always)]
    fn batch<const N: usize>(&mut self, data: InOut<'_>) {
        let rounds = self.rounds.afresh();
        let mut state = [rounds.cpu.number(0); N];
        if self.counters.holds(N) {
            let counters = self.counters.within(N);
            for i in 0..N {
                state[i] = counters.register(i);
                // Otherwise the two branches share their additions, and first copy each operand.
                if N == WIDE {
                    state[i] = state[i].pinned();
                }
            }
        } else {
            let counters = self.counters.across(N);
            for i in 0..N {
                state[i] = counters.register(i);
            }
        }
        rounds.whiten(&mut state);
        finish(&rounds, 0, state, data);
    }
}

struct Cached<'k, L> {
    rounds: Rounds<'k, L>,
    /// The part of the table that is still to come in this window.
    states: &'k [u8],
    /// The XOR of this window's states and the table's.
    change: L,
}

impl<L: Lanes> Batched<L> for Cached<'_, L> {
    const UNIT: usize = 1;

    #[inline(always)]
    fn batch<const N: usize>(&mut self, mut data: InOut<'_>) {
        let (states, later) = self.states.split_at(data.len().next_multiple_of(16));
        self.states = later;
        let mut state = self.rounds.cpu.load_all::<N>(states);
        for i in 0..N {
            state[i] = state[i] ^ self.change;
            // Only this kernel outruns the CPU's own prefetching. The others gain nothing, or lose.
            state[i].look_ahead(&data.output()[i * L::BYTES..]);
        }
        finish(&self.rounds.afresh(), 2, state, data);
    }
}
