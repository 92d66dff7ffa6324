//! The ciphers that have no tag. They share a [`State`], and each [`Method`] treats data in its way.

mod blocks;
mod held;
mod record;
mod state;
mod stream;
mod tweaked;
mod xts;

use taes::{Direction, InOut};

pub use self::blocks::Blocks;
use self::state::State;
pub use self::stream::Stream;
pub use self::tweaked::Tweaked;
pub use self::xts::Xts;
use crate::buffers::Buffers;
use crate::cipher::{Cipher, Listed, Spec};
use crate::error::{Cause, OrQueue, Reason, Result, ensure};
use crate::param::Param;
use crate::release::Release;

/// The calls of a [`Cipher`] that take data. The key is set, and the default value starts a message.
pub trait Method: Clone + Default {
    fn is_direct(&self, state: &State, len: usize) -> bool;

    fn direct(&mut self, state: &mut State, data: InOut<'_>, len: usize) -> Result;

    fn update(&mut self, state: &mut State, buffers: Buffers) -> Result<usize>;

    fn finish(&mut self, state: &mut State, buffers: Buffers) -> Result<usize>;

    fn raw(&mut self, state: &mut State, buffers: Buffers) -> Result<usize>;
}

#[derive(Clone)]
pub struct Plain<M> {
    state: State,
    method: M,
}

impl<M> Plain<M> {
    #[inline(always)]
    fn keyed(&mut self) -> Result<(&mut M, &mut State)> {
        ensure(self.state.has_key, Cause::NoKey).or_queue(Reason::NoKeySet)?;
        Ok((&mut self.method, &mut self.state))
    }
}

impl<M: Method> Cipher for Plain<M> {
    const GETTABLE: Listed = State::GETTABLE;
    const SETTABLE: Listed = State::SETTABLE;

    fn new(spec: Spec, release: Release) -> Self {
        let (state, method) = (State::new(spec, release), M::default());
        Self { state, method }
    }

    #[inline(always)]
    fn init(&mut self, direction: Direction, key: Option<&[u8]>, iv: Option<&[u8]>) -> Result {
        self.method = M::default();
        self.state.start(direction, iv)?;
        key.map_or(Ok(()), |key| {
            self.state.spec.check_key(key)?;
            self.state.set_key(key)
        })
    }

    #[inline(always)]
    fn is_direct(&self, len: usize) -> bool {
        self.state.has_key && self.method.is_direct(&self.state, len)
    }

    #[inline(always)]
    fn direct(&mut self, data: InOut<'_>, len: usize) -> Result {
        self.method.direct(&mut self.state, data, len)
    }

    fn update(&mut self, buffers: Buffers) -> Result<usize> {
        let (method, state) = self.keyed()?;
        method.update(state, buffers)
    }

    fn finish(&mut self, buffers: Buffers) -> Result<usize> {
        let (method, state) = self.keyed()?;
        method.finish(state, buffers)
    }

    fn raw(&mut self, buffers: Buffers) -> Result<usize> {
        let (method, state) = self.keyed()?;
        method.raw(state, buffers)
    }

    fn get(&mut self, name: &[u8], param: &mut Param) -> Result {
        self.state.get(name, param)
    }

    fn set(&mut self, name: &[u8], param: &Param) -> Result {
        self.state.set(name, param)
    }
}
