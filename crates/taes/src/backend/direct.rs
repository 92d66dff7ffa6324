//! Dispatch for microcontrollers, where flash is scarce.
//!
//! The vtable of a `dyn Engine` keeps the linker from dropping any mode or direction. So one engine
//! is built in, and called directly. The others take an indirect call for each run of blocks.

use super::soft::{Compact, Pair, Table};
use super::{Engine, InOut, Schedule};
use crate::{Block, Direction};

#[cfg(feature = "built-in-compact")]
use super::soft::Compact as BuiltIn;
#[cfg(not(feature = "built-in-compact"))]
use super::soft::Pair as BuiltIn;

/// An engine other than the built-in one, if there is one.
pub(super) struct Direct(Option<&'static dyn Engine>);

const COMPACT_IS_BUILT_IN: bool = cfg!(feature = "built-in-compact");
pub(super) const PAIR: Direct = Direct(if COMPACT_IS_BUILT_IN {
    Some(&Pair)
} else {
    None
});
pub(super) const COMPACT: Direct = Direct(if COMPACT_IS_BUILT_IN {
    None
} else {
    Some(&Compact)
});
pub(super) const TABLE: Direct = Direct(Some(&Table));

macro_rules! forward {
    ($(fn $name:ident($($argument:ident: $type:ty),*) $(-> $result:ty)?;)*) => {$(
        #[inline(always)]
        fn $name(&self, $($argument: $type),*) $(-> $result)? {
            match self.0 {
                Some(engine) => engine.$name($($argument),*),
                None => BuiltIn.$name($($argument),*),
            }
        }
    )*};
}

impl Engine for Direct {
    forward! {
        fn expand(key: &[u8]) -> Schedule;
        fn prepare(round_key: &Block, round: usize) -> Block;
        fn ecb(keys: &Schedule, direction: Direction, data: InOut<'_>);
        fn tweaked(keys: &Schedule, direction: Direction, tweak: u128, data: InOut<'_>);
    }
}
