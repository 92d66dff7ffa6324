//! The block cipher behind the traits of `cipher`.

use core::fmt;

use cipher::consts::{U16, U24, U32, U64};
use cipher::{
    AlgorithmName, Array, Block, BlockCipherDecBackend, BlockCipherDecClosure, BlockCipherDecrypt,
    BlockCipherEncBackend, BlockCipherEncClosure, BlockCipherEncrypt, BlockSizeUser, InOut,
    InOutBuf, Key, KeyInit, KeySizeUser, ParBlocks, ParBlocksSizeUser,
};
use zeroize::ZeroizeOnDrop;

use crate::backend::Steady;
use crate::mode::{Ecb, Mode};
use crate::{Aes, Direction, Error};

/// The backend that RustCrypto's modes call. Each call is dispatched anew, so the batches are large.
struct Batches<'a>(&'a Aes);

impl Batches<'_> {
    #[inline(always)]
    fn one(&self, direction: Direction, block: Block<Self>) -> Block<Self> {
        let by_engine = |block| self.by_engine(direction, block);
        #[cfg(simd = "x86")]
        let output = crate::backend::lone::block(
            &self.0.backend,
            &self.0.schedule,
            direction,
            block.0,
            by_engine,
        );
        #[cfg(not(simd = "x86"))]
        let output = by_engine(block.0);
        Array(output)
    }

    #[cfg_attr(simd = "x86", cold, inline(never))]
    fn by_engine(&self, direction: Direction, mut block: crate::Block) -> crate::Block {
        let (engine, keys) = (self.0.engine(), &self.0.schedule);
        engine.ecb(keys, direction, (&mut block).into());
        block
    }

    #[inline]
    fn run(&self, direction: Direction, blocks: InOutBuf<'_, '_, Block<Self>>) {
        // `InOutBuf` lends its two sides together only as raw pointers, so copy and work in place.
        let bytes = Array::slice_as_flattened_mut(blocks.into_out_with_copied_in());
        Ecb::new(self.0)
            .apply(direction, bytes.into())
            .expect("ECB takes whole blocks");
    }
}

impl BlockSizeUser for Batches<'_> {
    type BlockSize = U16;
}

impl ParBlocksSizeUser for Batches<'_> {
    type ParBlocksSize = U64;
}

impl BlockCipherEncBackend for Batches<'_> {
    #[inline(always)]
    fn encrypt_block(&self, mut block: InOut<'_, '_, Block<Self>>) {
        *block.get_out() = self.one(Direction::Encrypt, block.clone_in());
    }

    #[inline]
    fn encrypt_par_blocks(&self, blocks: InOut<'_, '_, ParBlocks<Self>>) {
        self.run(Direction::Encrypt, blocks.into_buf());
    }

    #[inline]
    fn encrypt_tail_blocks(&self, blocks: InOutBuf<'_, '_, Block<Self>>) {
        self.run(Direction::Encrypt, blocks);
    }
}

impl BlockCipherDecBackend for Batches<'_> {
    #[inline(always)]
    fn decrypt_block(&self, mut block: InOut<'_, '_, Block<Self>>) {
        *block.get_out() = self.one(Direction::Decrypt, block.clone_in());
    }

    #[inline]
    fn decrypt_par_blocks(&self, blocks: InOut<'_, '_, ParBlocks<Self>>) {
        self.run(Direction::Decrypt, blocks.into_buf());
    }

    #[inline]
    fn decrypt_tail_blocks(&self, blocks: InOutBuf<'_, '_, Block<Self>>) {
        self.run(Direction::Decrypt, blocks);
    }
}

/// The traits for blocks, on a type from which `$aes` gets the key. The default methods for one
/// block go through a closure, which the compiler does not inline.
macro_rules! block_traits {
    ($name:ident, |$this:ident| $aes:expr) => {
        impl BlockSizeUser for $name {
            type BlockSize = U16;
        }

        impl BlockCipherEncrypt for $name {
            #[inline(always)]
            fn encrypt_with_backend(&self, f: impl BlockCipherEncClosure<BlockSize = U16>) {
                let $this = self;
                f.call(&*Steady::new(Batches($aes)));
            }

            #[inline(always)]
            fn encrypt_block(&self, block: &mut Block<Self>) {
                let $this = self;
                *block = Batches($aes).one(Direction::Encrypt, *block);
            }
        }

        impl BlockCipherDecrypt for $name {
            #[inline(always)]
            fn decrypt_with_backend(&self, f: impl BlockCipherDecClosure<BlockSize = U16>) {
                let $this = self;
                f.call(&*Steady::new(Batches($aes)));
            }

            #[inline(always)]
            fn decrypt_block(&self, block: &mut Block<Self>) {
                let $this = self;
                *block = Batches($aes).one(Direction::Decrypt, *block);
            }
        }
    };
}

block_traits!(Aes, |this| this);

macro_rules! block_cipher {
    ($name:ident, $bits:literal, $key_size:ty) => {
        #[doc = concat!("AES-", $bits, " for the traits of `cipher`.")]
        ///
        /// `KeyInit` takes the automatic backend. For another one, or a tweak, convert an [`Aes`]
        /// with `try_from`.
        ///
        /// ```
        /// use taes::traits::cipher::{BlockCipherEncrypt, KeyInit};
        #[doc = concat!("use taes::traits::", stringify!($name), ";")]
        ///
        #[doc = concat!("let cipher = ", stringify!($name), "::new(&[7; ", $bits, " / 8].into());")]
        /// let mut block = [0; 16].into();
        /// cipher.encrypt_block(&mut block);
        /// ```
        #[derive(Clone, Debug)]
        pub struct $name(Aes);

        impl TryFrom<Aes> for $name {
            type Error = Error;

            fn try_from(aes: Aes) -> Result<Self, Error> {
                match aes.bits() {
                    $bits => Ok(Self(aes)),
                    bits => Err(Error::KeyBits(bits)),
                }
            }
        }

        impl From<$name> for Aes {
            fn from(cipher: $name) -> Aes {
                cipher.0
            }
        }

        impl KeySizeUser for $name {
            type KeySize = $key_size;
        }

        impl KeyInit for $name {
            fn new(key: &Key<Self>) -> Self {
                Self(Aes::new(key).expect("the type fixes the key's length"))
            }
        }

        block_traits!($name, |this| &this.0);

        impl AlgorithmName for $name {
            fn write_alg_name(f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(stringify!($name))
            }
        }

        impl ZeroizeOnDrop for $name {}
    };
}

block_cipher!(Aes128, 128, U16);
block_cipher!(Aes192, 192, U24);
block_cipher!(Aes256, 256, U32);
