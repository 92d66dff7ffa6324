//! Keeps the engine's lanes filled. It runs all messages that are under way for as long as the
//! shortest lasts, and then gives each free place to the next in line.

use core::array::from_fn;
use core::mem::{replace, take};

use crate::backend::Chain;
use crate::backend::abreast::{ABREAST, Abreast, States};
use crate::secret::Secret;
use crate::{Aes, Block, InOut};

/// What is left of a message: an [`InOut`] to encrypt, or bytes to authenticate.
pub(super) trait Text<'a>: Sized {
    fn empty() -> Self;
    fn input(&self) -> &[u8];
    /// Splits the first `blocks` off each of `texts`.
    fn abreast(texts: &mut [Self], blocks: usize) -> Abreast<'a>;
    /// Runs all its whole blocks. One message is faster in the kernel that is made for one.
    fn alone(&mut self, aes: &Aes, mode: Chain, state: &mut Block);

    fn blocks(&self) -> usize {
        self.input().len() / 16
    }
}

impl<'a> Text<'a> for InOut<'a> {
    fn empty() -> Self {
        <&mut [u8]>::default().into()
    }

    fn input(&self) -> &[u8] {
        InOut::input(self)
    }

    fn abreast(texts: &mut [Self], blocks: usize) -> Abreast<'a> {
        Abreast::converting(texts, blocks)
    }

    fn alone(&mut self, aes: &Aes, mode: Chain, state: &mut Block) {
        let blocks = self.take_blocks();
        aes.engine().chain(&aes.schedule, mode, state, blocks);
    }
}

impl<'a> Text<'a> for &'a [u8] {
    fn empty() -> Self {
        &[]
    }

    fn input(&self) -> &[u8] {
        self
    }

    fn abreast(texts: &mut [Self], blocks: usize) -> Abreast<'a> {
        Abreast::reading(texts, blocks)
    }

    fn alone(&mut self, aes: &Aes, _: Chain, state: &mut Block) {
        let blocks;
        (blocks, *self) = self.split_at(self.len() & !15);
        aes.engine().cbc_mac(&aes.schedule, state, blocks);
    }
}

/// Half of the distance at which addresses share a set of the first-level cache.
const CACHE_STRIDE: usize = 2048;

/// The blocks in a cache line.
const LINE: usize = 4;

/// Whether two long texts would stay in the same cache sets, as consecutive sectors do. Sixteen such
/// texts evict each other's lines at every block, which costs three quarters of the speed.
fn collide(a: &[u8], b: &[u8]) -> bool {
    let distance = a.as_ptr().addr().abs_diff(b.as_ptr().addr());
    a.len().min(b.len()) >= CACHE_STRIDE && (distance + 32) % CACHE_STRIDE < 64
}

/// Runs the whole blocks of each message from its IV. Then `done` gets the message's number, its
/// chaining value, and the bytes that are left.
#[inline(always)]
pub(super) fn run<'a, T: Text<'a>>(
    aes: &Aes,
    mode: Chain,
    messages: impl Iterator<Item = (&'a Block, T)>,
    mut done: impl FnMut(usize, &Block, T),
) {
    let mut waiting = messages.enumerate();
    let mut states = Secret([0; 16 * ABREAST]);
    let states: &mut States = states
        .as_chunks_mut()
        .0
        .try_into()
        .expect("it has that size");
    let (mut texts, mut numbers): ([T; ABREAST], _) = (from_fn(|_| T::empty()), [0; ABREAST]);
    let mut count = 0;
    loop {
        // After two texts that collide, those under way get a line ahead before the next starts.
        let mut most = usize::MAX;
        while count < ABREAST
            && let Some((number, (iv, text))) = waiting.next()
        {
            if text.blocks() == 0 {
                done(number, iv, text);
                continue;
            }
            (numbers[count], states[count], texts[count]) = (number, *iv, text);
            count += 1;
            if let [.., before, new] = &texts[..count]
                && collide(before.input(), new.input())
            {
                most = LINE;
                break;
            }
        }
        match &mut texts[..count] {
            [] => return,
            [text] => text.alone(aes, mode, &mut states[0]),
            texts => {
                let shortest = texts.iter().map(T::blocks).fold(most, usize::min);
                let parts = &mut T::abreast(texts, shortest);
                aes.engine().chains(&aes.schedule, mode, states, parts);
            }
        }
        // Those that go on close ranks.
        for place in 0..take(&mut count) {
            let text = replace(&mut texts[place], T::empty());
            if text.blocks() == 0 {
                done(numbers[place], &states[place], text);
            } else {
                (numbers[count], states[count], texts[count]) =
                    (numbers[place], states[place], text);
                count += 1;
            }
        }
    }
}
