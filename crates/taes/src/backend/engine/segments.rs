//! CFB with segments of 1 to 15 bytes, in terms of [`Engine::ecb`].

use super::Engine;
use crate::Block;
use crate::Direction::{self, Encrypt};
use crate::backend::{InOut, Schedule};
use crate::secret::{Secret, xor};

pub(super) fn cfb<E: Engine + ?Sized>(
    engine: &E,
    keys: &Schedule,
    direction: Direction,
    size: usize,
    previous: &mut Block,
    mut data: InOut<'_>,
) {
    for segment in data.copy().chunks_exact_mut(size) {
        let mut keystream = Secret(*previous);
        engine.ecb(keys, Encrypt, (&mut *keystream).into());
        previous.copy_within(size.., 0);
        let newest = &mut previous[16 - size..];
        newest.copy_from_slice(segment);
        xor(segment, &*keystream);
        if direction == Encrypt {
            newest.copy_from_slice(segment);
        }
    }
}
