//! AES for microcontrollers: plain types that link nothing else of this crate.
//!
//! They need no heap, cannot panic, and keep no tables but the S-box and its inverse. A program
//! that never decrypts, or that uses only CTR, carries neither the inverse cipher nor its table.
//!
//! **These types are not constant-time.** The S-box is read at addresses that depend on the key
//! and the data, so on a CPU with a data cache, or with a cache in front of its flash, timing
//! can give the key away. Use [`Aes`](crate::Aes) there: its automatic backend has no tables.
//!
//! ```
//! use taes::compact::Aes128;
//!
//! let aes = Aes128::new(&[7; 16]);
//! let mut message = *b"21.5 degrees";
//! aes.ctr(&mut [1; 16], &mut message);
//! assert_ne!(&message, b"21.5 degrees");
//! aes.ctr(&mut [1; 16], &mut message);
//! assert_eq!(&message, b"21.5 degrees");
//! ```

mod keys;
pub(crate) mod rows;
pub(crate) mod sbox;
#[cfg(test)]
mod tests;

use core::fmt;

use zeroize::Zeroize;

use self::rows::Rows;
use crate::Block;
use crate::secret::{wipe, xor_bytes};
use crate::words::{from_columns, to_columns};

macro_rules! cipher {
    ($name:ident, $bits:literal, $expand:ident) => {
        #[doc = concat!("An expanded ", $bits, "-bit key, wiped on drop.")]
        ///
        /// It is not constant-time: see the [module's warning](self).
        #[derive(Clone)]
        pub struct $name([Rows; $bits / 32 + 8]);

        impl $name {
            /// Expands `key`. The cipher is plain AES until it is given a tweak.
            #[inline(always)]
            #[must_use]
            pub fn new(key: &[u8; $bits / 8]) -> Self {
                Self(keys::$expand(key))
            }

            /// Makes this the T-AES block cipher under `tweak`, in place of any earlier tweak.
            /// A tweak of zero gives plain AES again.
            #[inline]
            pub fn set_tweak(&mut self, tweak: &Block) {
                keys::set_tweak(&mut self.0, tweak);
            }

            /// Encrypts one block in place.
            #[inline]
            pub fn encrypt_block(&self, block: &mut Block) {
                rows::encrypt(self.round_keys(), block);
            }

            /// Decrypts one block in place.
            #[inline]
            pub fn decrypt_block(&self, block: &mut Block) {
                rows::decrypt(self.round_keys(), block);
            }

            /// Encrypts or decrypts `data` in CTR mode, and leaves `counter` at the first value
            /// not yet used. The counter is one big-endian number that wraps at 2^128.
            ///
            /// A partial block uses up a whole counter value, so when a message comes in pieces,
            /// all but the last must be multiples of 16 bytes long.
            ///
            /// Never use a counter value twice under one key. CTR does not detect tampering.
            #[inline]
            pub fn ctr(&self, counter: &mut Block, data: &mut [u8]) {
                ctr(self.round_keys(), counter, data);
            }

            #[inline(always)]
            fn round_keys(&self) -> &[Rows] {
                &self.0[..self.0.len() - 1]
            }
        }

        impl Drop for $name {
            #[inline]
            fn drop(&mut self) {
                self.0.as_flattened_mut().iter_mut().zeroize();
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_struct(stringify!($name)).finish_non_exhaustive()
            }
        }
    };
}

cipher!(Aes128, 128, expand_by_rows);
cipher!(Aes192, 192, expand_by_columns);
cipher!(Aes256, 256, expand_by_rows);

// Out of line, so that the keystream does not deepen the frame that holds the key.
#[inline(never)]
fn ctr(keys: &[Rows], counter: &mut Block, data: &mut [u8]) {
    for piece in data.chunks_mut(16) {
        // Copied as words, because a plain copy would link `memcpy`, which is longer than this.
        let mut keystream = from_columns(to_columns(counter));
        rows::encrypt(keys, &mut keystream);
        xor_bytes(piece, &keystream);
        wipe(&mut keystream);
        // Byte by byte is the least code, and the counter is public.
        for byte in counter.iter_mut().rev() {
            *byte = byte.wrapping_add(1);
            if *byte != 0 {
                break;
            }
        }
    }
}
