//! The rounds of AES over a batch of registers, for every key size and both directions.

use crate::Direction::{self, Decrypt, Encrypt};
use crate::backend::hardware::lanes::{Cpu, Lanes, opaque};
use crate::backend::{MIDDLE, Schedule};

/// A schedule in the order in which one direction uses it. A round's *position* rises as the rounds
/// go by, and is 7 for the middle round of every key size.
#[derive(Clone, Copy)]
pub(super) struct Rounds<'k, L> {
    pub cpu: Cpu<L>,
    pub schedule: &'k Schedule,
    pub direction: Direction,
    count: usize,
}

impl<'k, L: Lanes> Rounds<'k, L> {
    #[inline(always)]
    pub fn new(cpu: Cpu<L>, schedule: &'k Schedule, direction: Direction) -> Self {
        Self {
            cpu,
            schedule,
            direction,
            count: schedule.rounds,
        }
    }

    /// A copy for one batch, whose keys the compiler must load anew. Left to itself, it loads every
    /// key ahead of the loop, runs out of registers, and leaves a copy of the schedule on the stack.
    #[inline(always)]
    pub fn afresh(&self) -> Self {
        Self {
            schedule: opaque(self.schedule),
            ..*self
        }
    }

    #[inline(always)]
    fn prepared(&self, position: usize) -> L {
        self.cpu.splat(match self.direction {
            Encrypt => &self.schedule.prepared[position],
            Decrypt => &self.schedule.prepared[2 * MIDDLE - position],
        })
    }

    #[inline(always)]
    pub fn first_key(&self) -> L {
        self.prepared(0)
    }

    #[inline(always)]
    pub fn last_key(&self) -> L {
        self.prepared(2 * MIDDLE)
    }

    /// The round at `position`.
    #[inline(always)]
    pub fn one<const N: usize>(&self, position: usize, state: &mut [L; N]) {
        let key = match self.direction {
            Encrypt => self.cpu.splat(&self.schedule.keys[position]),
            Decrypt => self.prepared(position),
        };
        for register in state {
            *register = register.round(self.direction, key);
        }
    }

    #[inline(always)]
    pub fn whiten<const N: usize>(&self, state: &mut [L; N]) {
        let key = self.first_key();
        for register in state {
            *register = register.add_key(key);
        }
    }

    /// The rounds before position 3, which only longer keys have. If the first `skip` rounds are done
    /// already, it runs as many rounds, but `skip` positions later.
    #[inline(always)]
    pub fn extra_first<const N: usize>(&self, skip: usize, state: &mut [L; N]) {
        if self.count > 10 {
            if self.count > 12 {
                self.one(1 + skip, state);
            }
            self.one(2 + skip, state);
        }
    }

    /// The rounds after position 11, except the last. Only longer keys have them.
    #[inline(always)]
    pub fn extra_last<const N: usize>(&self, state: &mut [L; N]) {
        if self.count > 10 {
            self.one(12, state);
            if self.count > 12 {
                self.one(13, state);
            }
        }
    }

    /// The rounds before the middle one, without the first `skip`.
    #[inline(always)]
    pub fn before_middle<const N: usize>(&self, skip: usize, state: &mut [L; N]) {
        self.extra_first(skip, state);
        for position in 3 + skip..MIDDLE {
            self.one(position, state);
        }
    }

    /// The rounds between the middle one and the last.
    #[inline(always)]
    pub fn after_middle<const N: usize>(&self, state: &mut [L; N]) {
        for position in MIDDLE + 1..12 {
            self.one(position, state);
        }
        self.extra_last(state);
    }

    /// Every round but the first `skip` and the last.
    #[inline(always)]
    pub fn inner<const N: usize>(&self, skip: usize, state: &mut [L; N]) {
        self.before_middle(skip, state);
        self.one(MIDDLE, state);
        self.after_middle(state);
    }

    /// The last round.
    #[inline(always)]
    pub fn last<const N: usize>(&self, state: &mut [L; N]) {
        let key = self.last_key();
        for register in state {
            *register = register.last_round(self.direction, key);
        }
    }

    /// The last round, with `masks` XORed into its result by way of its key.
    #[inline(always)]
    pub fn last_xor<const N: usize>(&self, state: &mut [L; N], masks: [L; N]) {
        let key = self.last_key();
        for i in 0..N {
            state[i] = state[i].last_round(self.direction, key ^ masks[i]);
        }
    }

    /// The whole cipher.
    #[inline(always)]
    pub fn all<const N: usize>(&self, state: &mut [L; N]) {
        self.whiten(state);
        self.inner(0, state);
        self.last(state);
    }
}
