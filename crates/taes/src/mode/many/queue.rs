//! Keeps the engine's lanes filled. It runs all messages that are under way for as long as the
//! shortest lasts, and then gives each free place to the next in line.

use core::array::from_fn;
use core::mem::replace;

use crate::backend::Chain;
use crate::backend::abreast::{ABREAST, Abreast, States};
use crate::secret::Secret;
use crate::{Aes, Block, InOut};

/// What is left of a message: an [`InOut`] to encrypt, or bytes to authenticate.
pub(super) trait Text<'a>: Sized {
    fn empty() -> Self;
    fn blocks(&self) -> usize;
    /// Splits the first `blocks` off each of `texts`.
    fn abreast(texts: &mut [Self], blocks: usize) -> Abreast<'a>;
    /// Runs all its whole blocks. One message is faster in the kernel that is made for one.
    fn alone(&mut self, aes: &Aes, mode: Chain, state: &mut Block);
}

impl<'a> Text<'a> for InOut<'a> {
    fn empty() -> Self {
        <&mut [u8]>::default().into()
    }

    fn blocks(&self) -> usize {
        self.len() / 16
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

    fn blocks(&self) -> usize {
        self.len() / 16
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
        while count < ABREAST
            && let Some((number, (iv, text))) = waiting.next()
        {
            if text.blocks() == 0 {
                done(number, iv, text);
                continue;
            }
            (numbers[count], states[count], texts[count]) = (number, *iv, text);
            count += 1;
        }
        match &mut texts[..count] {
            [] => return,
            [text] => text.alone(aes, mode, &mut states[0]),
            texts => {
                let shortest = texts.iter().map(T::blocks).fold(usize::MAX, usize::min);
                let parts = &mut T::abreast(texts, shortest);
                aes.engine().chains(&aes.schedule, mode, states, parts);
            }
        }
        for place in (0..count).rev() {
            if texts[place].blocks() == 0 {
                count -= 1;
                let last = replace(&mut texts[count], T::empty());
                let ended = match place == count {
                    true => last,
                    false => replace(&mut texts[place], last),
                };
                done(numbers[place], &states[place], ended);
                (numbers[place], states[place]) = (numbers[count], states[count]);
            }
        }
    }
}
