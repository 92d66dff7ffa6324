//! Multiplication in AES's field, which some x86 CPUs have beside VAES.

use super::lanes::Lanes;

pub(super) trait ByteField: Lanes {
    fn multiply_bytes(self, other: Self, proof: Gfni) -> Self;
}

/// Proof that this CPU runs the instruction behind [`ByteField`].
#[derive(Clone, Copy)]
pub(super) struct Gfni(());

cpufeatures::new!(has_gfni, "gfni");

impl Gfni {
    #[inline(always)]
    pub fn detect() -> Option<Self> {
        has_gfni::get().then_some(Self(()))
    }
}
