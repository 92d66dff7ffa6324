//! The plaintext of a key file: a new key, and all that came before it.

use std::io;

use zeroize::Zeroizing;

use super::codec::{Decoder, Encoder};
use super::name::RecordName;
use crate::error::{Cause, Result};
use crate::id::Id;

/// 32 secret bytes. They are boxed, so that no move leaves a copy behind.
#[derive(Clone, Default)]
pub struct Key(pub Box<Zeroizing<[u8; 32]>>);

impl Key {
    pub fn random() -> io::Result<Key> {
        let mut key = Key::default();
        getrandom::fill(&mut key.0[..]).map_err(io::Error::other)?;
        Ok(key)
    }

    /// Another key, for this `purpose`.
    pub fn derive(&self, purpose: &str) -> Key {
        let mut key = Key::default();
        self.expand(purpose, &mut key.0[..]);
        key
    }

    /// Fills `output` by BLAKE3's key derivation.
    pub fn expand(&self, purpose: &str, output: &mut [u8]) {
        let mut hasher = Zeroizing::new(blake3::Hasher::new_derive_key(purpose));
        Zeroizing::new(hasher.update(&self.0[..]).finalize_xof()).fill(output);
    }

    fn decode(input: &mut Decoder<&[u8]>) -> Result<Key, Cause> {
        let mut key = Key::default();
        input.fill(&mut key.0[..]).map(|()| key)
    }
}

/// A key that files are sealed under.
#[derive(Clone)]
pub struct RingKey {
    pub id: Id,
    /// Whether a full rekey has given it up. What is under it can still be read, but is not trusted.
    pub is_revoked: bool,
    pub key: Key,
}

#[derive(Clone, Default)]
pub struct Ring {
    /// The secrets that chunks are cut and named by. The first serves for new chunks. There are several only where
    /// vaults that were made apart have been merged.
    pub naming: Vec<Key>,
    pub keys: Vec<RingKey>,
}

impl Ring {
    /// The plaintext of the key file `name`.
    pub fn encode(&self, name: RecordName) -> Zeroizing<Vec<u8>> {
        // With room for all of it from the start, the vector leaves no copy behind.
        let mut bytes = Zeroizing::new(Vec::with_capacity(
            64 * (1 + self.naming.len() + self.keys.len()),
        ));
        let mut out = Encoder(&mut bytes);
        out.version();
        out.number(name.order);
        out.bytes(&name.id.0);
        out.list(&self.naming, |out, key| out.bytes(&key.0[..]));
        out.list(&self.keys, |out, each| {
            out.bytes(&each.id.0);
            out.number(each.is_revoked);
            out.bytes(&each.key.0[..]);
        });
        bytes
    }

    pub fn decode(bytes: &[u8], name: RecordName) -> Result<Ring, Cause> {
        let mut input = Decoder(bytes);
        // A key file of version 1 has the same label, and 32 random bytes.
        if bytes.len() == 32 {
            return Err(Cause::Damaged);
        }
        input.version()?;
        if (input.number()?, input.id()?) != (name.order, name.id) {
            return Err(Cause::Damaged);
        }
        let ring = Ring {
            naming: input.list(Key::decode)?,
            keys: input.list(|input| {
                Ok(RingKey {
                    id: input.id()?,
                    is_revoked: input.flag()?,
                    key: Key::decode(input)?,
                })
            })?,
        };
        match !ring.naming.is_empty() && ring.get(name.id).is_some() {
            true => Ok(ring),
            false => Err(Cause::Malformed),
        }
    }

    pub fn get(&self, id: Id) -> Option<&RingKey> {
        self.keys.iter().find(|each| each.id == id)
    }
}
