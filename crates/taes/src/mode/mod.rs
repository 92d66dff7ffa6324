//! Modes of operation: how a block cipher takes a message of many blocks.
//!
//! | Mode | Takes | Detects changes |
//! |---|---|---|
//! | [`Gcm`] | any length, and an IV that is never repeated | yes |
//! | [`Cmac`] | any length; it authenticates, and does not encrypt | yes |
//! | [`Ctr`], [`Ofb`], [`Cfb`], [`Cfb8`] | any length | no |
//! | [`Ecb`], [`Cbc`] | whole blocks, or padding from [`Stream::padded`] | no |
//! | [`Hctr2`] | messages or disk sectors of at least 16 bytes, each of them whole | no |
//! | [`Xts`] | disk sectors of at least 16 bytes | no |
//! | [`Taes`] | at least 16 bytes | no |
//!
//! GCM and HCTR2 own their key. The others hold it as any `K: Borrow<Aes>`, so they can borrow, own
//! or share one. Each mode also takes a key with a fixed T-AES tweak, from
//! [`Aes::tweaked`](crate::Aes::tweaked). That is for study: a tweak is neither a nonce nor an
//! independent key.
//!
//! CBC, CFB and OFB encryption and CMAC are several times faster on [`many`] messages at once.
//!
//! IVs, counters, sector numbers and tweaks count as public: timing may depend on them.

#[cfg(feature = "internals")]
#[doc(hidden)]
pub mod bare;
mod cbc;
#[cfg(all(feature = "internals", not(small)))]
mod ccm;
mod cfb;
mod cfb8;
mod cmac;
mod ctr;
mod ecb;
mod gcm;
mod hctr2;
#[cfg(any(test, feature = "internals"))]
#[doc(hidden)]
pub mod internals;
mod keystream;
pub mod many;
#[cfg(all(feature = "internals", not(small)))]
mod ocb;
mod ofb;
mod padding;
#[cfg(all(feature = "internals", not(small)))]
mod segments;
mod stealing;
mod stream;
mod taes;
mod xts;

pub use cbc::Cbc;
pub use cfb::Cfb;
pub use cfb8::Cfb8;
pub use cmac::Cmac;
pub use ctr::Ctr;
pub use ecb::Ecb;
pub use gcm::{Gcm, GcmDecryptor, GcmEncryptor, GcmVerifier};
pub use hctr2::Hctr2;
pub use ofb::Ofb;
pub use padding::{pad, unpad};
pub use stealing::Stealing;
pub use stream::Stream;
pub use taes::Taes;
pub use xts::Xts;

#[cfg(feature = "alloc")]
use self::private::Inside;
use crate::{Block, Direction, Error, InOut};

/// A mode whose output is as long as its input, at some point in one message.
///
/// Each call goes on where the last one stopped, so use a new value for each message, or
/// [`restart`](Self::restart). One that has begun in one direction refuses the other, until it is
/// restarted or told to `seek`. [`Stream`] feeds any mode in pieces of any size.
pub trait Mode: private::Pieces {
    /// Encrypts or decrypts the next part of the message.
    ///
    /// # Errors
    /// A length that the mode cannot take, or [`Error::DirectionChanged`]. The data is then untouched.
    fn apply(&mut self, direction: Direction, data: InOut<'_>) -> Result<(), Error>;

    /// Starts a new message, in either direction, with the same keys and settings. `iv` is the IV,
    /// the first counter or the tweak, under the same rules as for a new value. For XTS it is the
    /// first sector's number, little-endian; for ECB it is empty.
    ///
    /// # Errors
    /// [`Error::IvLength`], which leaves the mode as it was.
    fn restart(&mut self, iv: &[u8]) -> Result<(), Error>;

    /// Encrypts the next part of the message: `&mut data` in place, or an [`InOut`].
    ///
    /// # Errors
    /// As for [`apply`](Self::apply).
    #[inline]
    fn encrypt<'a>(&mut self, data: impl Into<InOut<'a>>) -> Result<(), Error>
    where
        Self: Sized,
    {
        self.apply(Direction::Encrypt, data.into())
    }

    /// Decrypts the next part of the message: `&mut data` in place, or an [`InOut`].
    ///
    /// # Errors
    /// As for [`apply`](Self::apply).
    #[inline]
    fn decrypt<'a>(&mut self, data: impl Into<InOut<'a>>) -> Result<(), Error>
    where
        Self: Sized,
    {
        self.apply(Direction::Decrypt, data.into())
    }
}

/// The direction of the current message, once it has begun. It catches a caller who encrypts and then
/// decrypts with the same value, which would give garbage.
#[derive(Clone, Default)]
struct Heading(Option<Direction>);

impl Heading {
    #[inline]
    fn keep(&mut self, direction: Direction) -> Result<(), Error> {
        match *self.0.get_or_insert(direction) == direction {
            true => Ok(()),
            false => Err(Error::DirectionChanged),
        }
    }
}

mod private {
    /// An argument that no other crate can name, so that none can call the methods below.
    pub struct Inside;

    /// What a [`Stream`](super::Stream) must know of a mode. It also seals `Mode`.
    pub trait Pieces {
        /// Whether a message must be whole blocks.
        fn needs_padding(&self, _: Inside) -> bool {
            false
        }

        /// How many of the next `available` bytes can be processed now, however many more follow.
        /// It leaves at most 31.
        fn ready(&self, _: Inside, available: usize) -> usize {
            match self.needs_padding(Inside) {
                true => available & !15,
                false => available,
            }
        }
    }
}

#[cfg(feature = "alloc")]
impl<M: Mode + ?Sized> Mode for alloc::boxed::Box<M> {
    fn apply(&mut self, direction: Direction, data: InOut<'_>) -> Result<(), Error> {
        (**self).apply(direction, data)
    }

    fn restart(&mut self, iv: &[u8]) -> Result<(), Error> {
        (**self).restart(iv)
    }
}

#[cfg(feature = "alloc")]
impl<M: Mode + ?Sized> private::Pieces for alloc::boxed::Box<M> {
    fn needs_padding(&self, _: Inside) -> bool {
        (**self).needs_padding(Inside)
    }

    fn ready(&self, _: Inside, available: usize) -> usize {
        (**self).ready(Inside, available)
    }
}

#[inline]
fn iv_block(iv: &[u8]) -> Result<Block, Error> {
    iv.try_into().map_err(|_| Error::IvLength(iv.len()))
}

#[inline]
fn whole_blocks(data: &InOut<'_>) -> Result<(), Error> {
    match data.len() % 16 {
        0 => Ok(()),
        _ => Err(Error::PartialBlock),
    }
}

/// IEEE 1619 allows a data unit from one block to 2^20.
#[inline]
fn check_sector_size(size: usize) -> Result<(), Error> {
    match (16..=16 << 20).contains(&size) {
        true => Ok(()),
        false => Err(Error::SectorSize(size)),
    }
}

/// `Debug` that shows a type's name and none of its state.
macro_rules! opaque_debug {
    ($name:ident $(<$parameter:ident>)?) => {
        impl$(<$parameter>)? core::fmt::Debug for $name$(<$parameter>)? {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                f.debug_struct(stringify!($name)).finish_non_exhaustive()
            }
        }
    };
}

use opaque_debug;

/// [`internals::Whole`] for a mode that is made of its `key` and an IV.
macro_rules! whole_by_new {
    ($name:ident) => {
        #[cfg(any(test, feature = "internals"))]
        impl<K: Borrow<Aes>> super::internals::Whole for $name<K> {
            #[inline(always)]
            fn whole(&self, direction: Direction, iv: &[u8], data: InOut<'_>) -> Result<(), Error> {
                $name::new(self.key.borrow(), &iv_block(iv)?).apply(direction, data)
            }
        }
    };
}

use whole_by_new;
