//! A quick test that passes nearly every call's buffers.
//!
//! [`Span`](crate::boundary::Span) finds the cause of each refusal, and allows for null buffers of
//! no length. On a short message, that takes as many instructions as the cipher does. So the
//! busiest functions first try this test, and leave to `Span` only what it does not pass.

use taes::InOut;

/// A pointer and a length, as C gave them.
pub type Buffer = (*const u8, usize);

/// Whether none is null, and all lie in the lower half of memory, where 64-bit systems put them.
#[inline(always)]
pub fn are_sound<const N: usize>(buffers: [Buffer; N]) -> bool {
    let bits = |bits, (start, len): Buffer| bits | start.addr().wrapping_sub(1) | len;
    buffers.into_iter().fold(0, bits) <= isize::MAX as usize
}

/// Whether two sound buffers are apart. It may deny that of an empty one.
#[inline(always)]
pub fn are_apart((a, a_len): Buffer, (b, b_len): Buffer) -> bool {
    // They overlap if each ends after the other starts. One wrapping comparison tests both.
    let distance = a
        .addr()
        .wrapping_add(a_len)
        .wrapping_sub(1)
        .wrapping_sub(b.addr());
    distance >= a_len.wrapping_add(b_len).wrapping_sub(1)
}

/// The text of a call, if the output is the input or is apart from it.
///
/// The buffers are sound, the contract holds for them, and nothing else is using the output.
#[inline(always)]
pub unsafe fn text<'a>(input: *const u8, output: *mut u8, len: usize) -> Option<InOut<'a>> {
    let fit = are_apart((output, len), (input, len)) || input == output;
    // SAFETY: as the caller promises, and as has just been tested.
    fit.then(|| unsafe { InOut::from_raw(input, output, len) })
}

#[cfg(test)]
mod tests {
    use std::ptr::without_provenance;

    use super::*;

    #[test]
    fn buffers_are_apart_just_if_they_share_no_byte() {
        let ranges = || (1..=8).flat_map(|from| (from + 1..=9).map(move |to| from..to));
        for (a, b) in ranges().flat_map(|a| ranges().map(move |b| (a.clone(), b))) {
            let [first, second] = [&a, &b].map(|each| (without_provenance(each.start), each.len()));
            let share = a.clone().any(|at| b.contains(&at));
            assert_eq!(are_apart(first, second), !share, "{a:?} {b:?}");
        }
    }
}
