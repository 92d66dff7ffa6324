//! Constant-time comparisons, and the declassifying of their results, such as "the tag is right".

use core::hint::black_box;

use crate::Error;
use crate::backend::Steady;

/// Makes public whether `doubt`, a secret that was computed without branching, is zero.
///
/// This is the only branch on a secret, and the only one that `make test-constant-time` excuses.
/// It must be a real branch, so that the result is a constant that valgrind no longer tracks.
#[inline(never)]
pub(crate) fn declassify(doubt: u64) -> bool {
    black_box(doubt) == 0 && black_box(true)
}

/// Makes a length below 16 public.
pub(crate) fn length(secret: u8) -> usize {
    let bit = |place: u8| usize::from(declassify((!secret >> place & 1).into())) << place;
    (0..4).map(bit).sum()
}

/// Whether two strings of the same public length are equal, in time that depends on nothing else.
#[inline]
pub(crate) fn equal(a: &[u8], b: &[u8]) -> bool {
    let _steady = Steady::new(());
    let difference = match (a.try_into(), b.try_into()) {
        (Ok(a), Ok(b)) => u128::from_ne_bytes(a) ^ u128::from_ne_bytes(b),
        _ => a.iter().zip(b).fold(0, |sum, (a, b)| sum | (a ^ b)).into(),
    };
    let difference = (difference >> 64) as u64 | difference as u64;
    a.len() == b.len() && declassify(difference)
}

/// Checks the tag that came with a message against the right one.
#[inline]
pub(crate) fn tag(right: &[u8], given: &[u8]) -> Result<(), Error> {
    if given.len() != right.len() {
        return Err(Error::TagLength(given.len()));
    }
    equal(right, given).then_some(()).ok_or(Error::Tag)
}
