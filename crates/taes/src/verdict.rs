//! The places where a fact about secrets becomes public: "the tag is right", and its like.

use subtle::{Choice, ConstantTimeEq};

use crate::Error;

/// Lets the program branch on a verdict that was reached without branching.
///
/// This is the only branch on a secret, and the only one that `make test-constant-time` excuses.
/// It must be a real one, so that what comes back is a constant and not the secret bit itself.
#[inline(never)]
pub(crate) fn declassify(verdict: Choice) -> bool {
    verdict.unwrap_u8() != 0 && core::hint::black_box(true)
}

/// Makes a length below 16 public.
pub(crate) fn length(secret: u8) -> usize {
    let bit = |place: u8| usize::from(declassify((secret >> place & 1).into())) << place;
    (0..4).map(bit).sum()
}

/// Whether two strings of the same public length are equal, in time that depends on nothing else.
pub(crate) fn equal(a: &[u8], b: &[u8]) -> bool {
    let difference = a.iter().zip(b).fold(0, |sum, (a, b)| sum | (a ^ b));
    a.len() == b.len() && declassify(core::hint::black_box(difference).ct_eq(&0))
}

/// Checks the tag that came with a message against the right one.
pub(crate) fn tag(right: &[u8], given: &[u8]) -> Result<(), Error> {
    if given.len() != right.len() {
        return Err(Error::TagLength(given.len()));
    }
    equal(right, given).then_some(()).ok_or(Error::Tag)
}
