//! The contenders that are called from C. Each has a file in `c/`.

use std::ffi::{CStr, CString, c_char, c_void};

use taes::Backend;

use crate::contender::{Contender, Side};
use crate::job::Job;

/// As `struct library` in `c/job.h`.
#[repr(C)]
struct Library {
    version: extern "C" fn() -> *const c_char,
    start: unsafe extern "C" fn(&Job, *const c_char) -> *mut c_void,
    run: unsafe extern "C" fn(*mut c_void, &mut Job, usize) -> bool,
}

// SAFETY: each is a constant `struct library`.
unsafe extern "C" {
    safe static TAES_C: Library;
    safe static OPENSSL: Library;
    safe static GCRYPT: Library;
    safe static IPSEC: Library;
}

pub fn contenders(job: &Job, backend: Backend) -> impl Iterator<Item = Contender> {
    let backend = CString::new(backend.name()).unwrap().into_raw();
    let libraries = [&TAES_C, &OPENSSL, &GCRYPT, &IPSEC];
    libraries.into_iter().filter_map(move |library| {
        // SAFETY: both strings are never freed, and the job's buffers are as long as it says.
        let (name, state) = unsafe {
            let name = CStr::from_ptr((library.version)()).to_str().unwrap();
            (name, (library.start)(job, backend))
        };
        // SAFETY: the state is this library's, and was made for the job that it will be given.
        let run = move |job: &mut Job, calls| unsafe { (library.run)(state, job, calls) };
        (!state.is_null()).then(|| Contender::new(name, Side::C, run))
    })
}
