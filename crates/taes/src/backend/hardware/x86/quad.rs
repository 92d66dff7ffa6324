//! Four lanes made of four AES-NI registers, so that tests run the kernels as `vaes512` does on
//! CPUs that lack AVX-512.

use core::array::from_fn;
use core::ops::{BitAnd, BitXor};

use super::aesni::Xmm;
use crate::backend::hardware::entry::hardware_engine;

hardware_engine! { wide: Quad, one: Xmm, features: ["aes", "pclmulqdq", "sse4.1"] }

#[derive(Clone, Copy)]
struct Quad([Xmm; 4]);

impl Quad {
    #[inline(never)]
    fn each(self, other: Self, operation: impl Fn(Xmm, Xmm) -> Xmm) -> Self {
        Self(from_fn(|i| operation(self.0[i], other.0[i])))
    }
}

fn narrow(_: Cpu<Quad>) -> Cpu<Xmm> {
    // SAFETY: a `Quad` needs just what an `Xmm` needs.
    unsafe { Cpu::assume() }
}

impl BitXor for Quad {
    type Output = Self;

    fn bitxor(self, other: Self) -> Self {
        self.each(other, Xmm::bitxor)
    }
}

impl BitAnd for Quad {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        self.each(other, Xmm::bitand)
    }
}

impl Lanes for Quad {
    const BLOCKS: usize = 4;

    fn splat(cpu: Cpu<Self>, block: &Block) -> Self {
        Self([narrow(cpu).splat(block); 4])
    }

    fn load(cpu: Cpu<Self>, bytes: &[u8]) -> Self {
        cpu.load_part(&bytes[..64])
    }

    fn store(self, bytes: &mut [u8]) {
        self.store_part(&mut bytes[..64]);
    }

    fn gather<'a>(cpu: Cpu<Self>, block: impl Fn(usize) -> &'a Block) -> Self {
        Self(from_fn(|i| narrow(cpu).load(block(i))))
    }

    #[inline(never)]
    fn load_part(cpu: Cpu<Self>, bytes: &[u8]) -> Self {
        Self(from_fn(|i| {
            narrow(cpu).load_part(bytes.get(16 * i..).unwrap_or_default())
        }))
    }

    #[inline(never)]
    fn store_part(self, bytes: &mut [u8]) {
        for (lane, block) in self.0.iter().zip(bytes.chunks_mut(16)) {
            lane.store_part(block);
        }
    }

    fn settled(self) -> Self {
        self
    }

    #[inline(never)]
    fn round(self, direction: Direction, key: Self) -> Self {
        self.each(key, |lane, key| lane.round(direction, key))
    }

    #[inline(never)]
    fn last_round(self, direction: Direction, key: Self) -> Self {
        self.each(key, |lane, key| lane.last_round(direction, key))
    }

    fn add8(self, other: Self) -> Self {
        self.each(other, Xmm::add8)
    }

    fn add32(self, other: Self) -> Self {
        self.each(other, Xmm::add32)
    }

    fn add64(self, other: Self) -> Self {
        self.each(other, Xmm::add64)
    }

    fn shuffle(self, order: &Block) -> Self {
        Self(self.0.map(|lane| lane.shuffle(order)))
    }

    fn shift_halves(self, bits: Self) -> (Self, Self) {
        let both: [_; 4] = from_fn(|i| self.0[i].shift_halves(bits.0[i]));
        (Self(both.map(|pair| pair.0)), Self(both.map(|pair| pair.1)))
    }

    fn push_byte(self, next: Self) -> Self {
        self.each(next, Xmm::push_byte)
    }

    fn interleave(self, other: Self) -> (Self, Self) {
        let both: [_; 4] = from_fn(|i| self.0[i].interleave(other.0[i]));
        (Self(both.map(|pair| pair.0)), Self(both.map(|pair| pair.1)))
    }

    fn with_last_column(self, other: Self) -> Self {
        self.each(other, Xmm::with_last_column)
    }

    fn clmul<const HALVES: i32>(self, other: Self) -> Self {
        self.each(other, Xmm::clmul::<HALVES>)
    }

    fn preceded_by(self, before: Self) -> Self {
        Self([before.0[3], self.0[0], self.0[1], self.0[2]])
    }

    fn sum(self) -> Self {
        let [a, b, c, d] = self.0;
        Self([a ^ b ^ c ^ d, a.zero(), a.zero(), a.zero()])
    }
}
