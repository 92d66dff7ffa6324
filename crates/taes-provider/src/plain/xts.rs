//! XTS, in which each call is one data unit under the same IV.

use taes::Direction::{self, Decrypt, Encrypt};
use taes::mode::bare;
use taes::mode::internals::Blank;
use taes::{Aes, Backend, Block, InOut};

use super::State;
use crate::buffers::Buffers;
use crate::cipher::{Cipher, Listed, Spec};
use crate::error::{Cause, OrQueue, Reason, Result, ensure};
use crate::param::Param;
use crate::release::Release;

/// IEEE 1619's largest data unit.
const LONGEST: usize = 16 << 20;

const SETS: &[Param] = &[Param::size(c"keylen"), Param::END];

#[derive(Clone)]
pub struct Xts {
    state: State,
    tweak_key: Aes,
    /// The IV of which `mask` is the encryption.
    made_for: Block,
    mask: Block,
}

impl Xts {
    /// Encrypts the IV. `init` does this, so that the rounds overlap libcrypto's work before the update.
    #[inline(always)]
    fn make_mask(&mut self) -> Result {
        self.made_for = self.state.iv;
        let block = InOut::new(&self.state.iv, &mut self.mask)?;
        bare::ecb(&self.tweak_key, Encrypt, block);
        Ok(())
    }

    #[inline(never)]
    fn set_key(&mut self, key: &[u8]) -> Result {
        self.state.spec.check_key(key)?;
        self.state.rekeying.wiped(|| {
            let allowed = self.state.direction == Decrypt || !bare::has_equal_halves(key);
            ensure(allowed, Cause::EqualKeys)?;
            let (first, second) = key.split_at(key.len() / 2);
            self.state.aes.set_key(first)?;
            self.tweak_key.set_key(second)?;
            self.state.has_key = true;
            self.make_mask()
        })
    }
}

impl Cipher for Xts {
    const GETTABLE: Listed = State::GETTABLE;
    const SETTABLE: Listed = Listed {
        served: SETS,
        walk: Release::walk_to_set_xts,
        shown: |_| SETS,
    };

    fn new(spec: Spec, release: Release) -> Self {
        Self {
            state: State::new(spec, release),
            tweak_key: Aes::blank(Backend::auto()),
            made_for: [0; 16],
            mask: [0; 16],
        }
    }

    #[inline(always)]
    fn init(&mut self, direction: Direction, key: Option<&[u8]>, iv: Option<&[u8]>) -> Result {
        self.state.start(direction, iv)?;
        match key {
            Some(key) => self.set_key(key),
            None => self.make_mask(),
        }
    }

    #[inline(always)]
    fn is_direct(&self, len: usize) -> bool {
        self.state.has_key && self.state.has_iv && (16..=LONGEST).contains(&len)
    }

    #[inline(always)]
    fn direct(&mut self, data: InOut<'_>, _: usize) -> Result {
        // The caller may have written to the IV.
        if self.made_for != self.state.iv {
            self.make_mask()?;
        }
        bare::xts(&self.state.aes, self.state.direction, &self.mask, data);
        Ok(())
    }

    fn update(&mut self, buffers: Buffers) -> Result<usize> {
        self.raw(buffers).or_queue(Reason::OperationFailed)
    }

    fn finish(&mut self, _: Buffers) -> Result<usize> {
        Ok(0)
    }

    fn raw(&mut self, mut buffers: Buffers) -> Result<usize> {
        let (state, len) = (&self.state, buffers.len());
        ensure(state.has_key, Cause::NoKey)?;
        ensure(state.has_iv, Cause::NoIv)?;
        ensure(buffers.has_input() && buffers.has_output(), Cause::NoBuffer)?;
        ensure(len >= 16, Cause::TooShort)?;
        ensure(len <= LONGEST, Cause::UnitTooLong)?;
        self.direct(buffers.whole()?, len).map(|()| len)
    }

    fn get(&mut self, name: &[u8], param: &mut Param) -> Result {
        self.state.get(name, param)
    }

    fn set(&mut self, name: &[u8], param: &Param) -> Result {
        if name != b"keylen" {
            return Ok(());
        }
        let len = param.size_value().or_queue(Reason::FailedToGet)?;
        ensure(len == self.state.spec.key_len(), Cause::FixedKeyLength)
    }
}
