//! Going through a caller's list of parameters.

use std::ffi::CStr;

use super::Param;
use crate::error::{Cause, Result, ensure};
use crate::release::Walk;

impl Param {
    /// `list` is null, or valid up to its end mark. `take` ignores the names that are not `served`.
    #[inline(always)]
    pub unsafe fn take_each(
        list: *const Self,
        served: &[Self],
        walk: Walk,
        mut take: impl FnMut(&[u8], &Self) -> Result,
    ) -> Result {
        // SAFETY: as the caller promises.
        unsafe { each(list.cast_mut(), served, walk, |p| take(name(p), &*p)) }
    }

    /// As [`take_each`](Self::take_each), for a list that is writable.
    #[inline(always)]
    pub unsafe fn answer_each(
        list: *mut Self,
        served: &[Self],
        walk: Walk,
        mut answer: impl FnMut(&[u8], &mut Self) -> Result,
    ) -> Result {
        // SAFETY: as the caller promises.
        unsafe { each(list, served, walk, |p| answer(name(p), &mut *p)) }
    }
}

/// `param` is valid, and is no end mark.
unsafe fn name<'a>(param: *const Param) -> &'a [u8] {
    // SAFETY: as the caller promises.
    unsafe { CStr::from_ptr((*param).name).to_bytes() }
}

/// `list` is valid up to its end mark.
unsafe fn entries(list: *mut Param) -> impl Iterator<Item = *mut Param> {
    // SAFETY: as the caller promises.
    let all = (0..).map(move |index| unsafe { list.add(index) });
    // SAFETY: likewise.
    all.take_while(|&param| unsafe { !(*param).name.is_null() })
}

#[inline(always)]
unsafe fn each(
    list: *mut Param,
    served: &[Param],
    walk: Walk,
    mut visit: impl FnMut(*mut Param) -> Result,
) -> Result {
    // SAFETY: as the callers promise.
    unsafe {
        if list.is_null() {
            return Ok(());
        }
        // Most lists have one entry.
        match entries(list).nth(1) {
            Some(_) if walk != Walk::AsGiven => in_order(list, served, walk, &mut visit),
            _ => entries(list).try_for_each(visit),
        }
    }
}

#[inline(never)]
unsafe fn in_order(
    list: *mut Param,
    served: &[Param],
    walk: Walk,
    visit: &mut dyn FnMut(*mut Param) -> Result,
) -> Result {
    // SAFETY: as the callers promise, and our own lists have end marks.
    unsafe {
        let served = || entries(served.as_ptr().cast_mut()).map(|known| name(known));
        let named = |wanted| entries(list).filter(move |&param| name(param) == wanted);
        let repeats = || served().any(|wanted| named(wanted).count() > 1);
        ensure(walk != Walk::NoRepeats || !repeats(), Cause::Repeated)?;
        let mut firsts = served().filter_map(|wanted| named(wanted).next());
        firsts.try_for_each(visit)
    }
}
