//! Equally long parts of several messages, for a kernel that steps through them side by side.

#![allow(unsafe_code)]

use core::marker::PhantomData;
use core::ptr;

use super::InOut;
use crate::Block;

/// The most texts abreast. That many blocks in flight cover the latency of today's AES units.
pub(crate) const ABREAST: usize = 16;

/// A chaining value for each text.
pub(crate) type States = [Block; ABREAST];

/// One to [`ABREAST`] texts of one length, so that a single bounds check serves them all.
///
/// The places beyond [`count`](Self::count) repeat the last text. A kernel can thus fill its
/// registers without a branch: the spare lanes compute that text's blocks again.
pub(crate) struct Abreast<'a> {
    // Each points to `blocks` blocks that are borrowed for 'a, as an `InOut`'s are. Without
    // `has_output`, the outputs are null.
    inputs: [*const Block; ABREAST],
    outputs: [*mut Block; ABREAST],
    has_output: bool,
    count: usize,
    blocks: usize,
    borrow: PhantomData<&'a mut [u8]>,
}

impl<'a> Abreast<'a> {
    /// Splits the first `blocks` off each of `texts`.
    #[inline(always)]
    pub fn converting(texts: &mut [InOut<'a>], blocks: usize) -> Self {
        Self::of(texts, blocks, true, |text, len| {
            assert!(len <= text.len());
            text.take(len).into_pointers()
        })
    }

    /// The same for texts that are only read.
    #[inline(always)]
    pub fn reading(texts: &mut [&'a [u8]], blocks: usize) -> Self {
        Self::of(texts, blocks, false, |text, len| {
            let head;
            (head, *text) = text.split_at(len);
            (head.as_ptr(), ptr::null_mut())
        })
    }

    #[inline(always)]
    fn of<T>(
        texts: &mut [T],
        blocks: usize,
        has_output: bool,
        split: impl Fn(&mut T, usize) -> (*const u8, *mut u8),
    ) -> Self {
        assert!((1..=ABREAST).contains(&texts.len()));
        let len = blocks.strict_mul(16);
        let mut this = Self {
            inputs: [ptr::null(); ABREAST],
            outputs: [ptr::null_mut(); ABREAST],
            has_output,
            count: texts.len(),
            blocks,
            borrow: PhantomData,
        };
        let mut latest = (ptr::null(), ptr::null_mut());
        for place in 0..ABREAST {
            if let Some(text) = texts.get_mut(place) {
                latest = split(text, len);
            }
            (this.inputs[place], this.outputs[place]) = (latest.0.cast(), latest.1.cast());
        }
        this
    }

    #[inline(always)]
    pub fn count(&self) -> usize {
        self.count
    }

    /// The length of each text.
    #[inline(always)]
    pub fn blocks(&self) -> usize {
        self.blocks
    }

    #[inline(always)]
    pub fn has_output(&self) -> bool {
        self.has_output
    }

    #[inline(always)]
    pub fn input(&self, text: usize, block: usize) -> &Block {
        assert!(block < self.blocks);
        // SAFETY: the block is within the text, and nothing can write it while `self` is borrowed.
        unsafe { &*self.inputs[text].add(block) }
    }

    #[inline(always)]
    pub fn output(&mut self, text: usize, block: usize) -> &mut Block {
        assert!(self.has_output && block < self.blocks);
        // SAFETY: the block is within the text, and borrowing `self` mutably ends every other view.
        unsafe { &mut *self.outputs[text].add(block) }
    }
}
