//! Leaving the GIL and calling back into Python, in ways that outlast the interpreter.
//!
//! Once the interpreter is exiting, CPython before 3.14 ends any other thread that asks for the GIL
//! with `pthread_exit`. That unwinds the thread's stack, which aborts the process at a Rust frame.
//! So such a thread is parked instead, as later versions do themselves.

use std::cell::Cell;
use std::{mem, ptr, thread};

use pyo3::ffi::{self, PyObject, PyThreadState};
use pyo3::marker::Ungil;
use pyo3::prelude::*;
use pyo3::types::PyString;

/// Below this, the work takes microseconds, while getting the GIL back can take milliseconds.
const LARGE: usize = 32 * 1024;

thread_local! {
    /// This thread's state while [`detach`] has given up the GIL, and otherwise null.
    static DETACHED: Cell<*mut PyThreadState> = const { Cell::new(ptr::null_mut()) };
}

/// Calls its closure when it is dropped, as by unwinding.
struct Finally<F: FnMut()>(F);

impl<F: FnMut()> Drop for Finally<F> {
    fn drop(&mut self) {
        self.0();
    }
}

/// Runs `work` on `length` bytes, without the GIL if they are many.
pub fn run<T: Ungil>(py: Python<'_>, length: usize, work: impl Ungil + FnOnce() -> T) -> T {
    if length < LARGE {
        work()
    } else {
        detach(py, work)
    }
}

/// Runs `work` without the GIL. Unlike `Python::detach`, it saves the thread's state for [`attach`].
pub fn detach<T: Ungil>(py: Python<'_>, work: impl Ungil + FnOnce() -> T) -> T {
    // SAFETY: `py` proves that this thread has a state.
    DETACHED.set(unsafe { ffi::PyThreadState_Get() });
    let _back = Finally(|| DETACHED.set(ptr::null_mut()));
    py.detach(work)
}

/// Runs `call` with the GIL, from work that Python called and that may be within [`detach`].
///
/// `Python::attach` would look for the thread's state in an interpreter that may be gone, and panics
/// even in the thread that is running the last finalisers.
pub fn attach<T>(call: impl FnOnce(Python<'_>) -> T) -> T {
    let state = DETACHED.replace(ptr::null_mut());
    let _leave = (!state.is_null()).then(|| {
        // SAFETY: the state is this thread's, and detached. If Python is exiting, PyO3 parks the thread.
        unsafe { ffi::PyEval_RestoreThread(state) };
        // SAFETY: by then `call` has ended, and the thread still holds the GIL.
        Finally(|| DETACHED.set(unsafe { ffi::PyEval_SaveThread() }))
    });
    // SAFETY: this thread holds the GIL, so the interpreter is alive.
    unsafe { Python::attach_unchecked(call) }
}

// PyO3 declares this as never unwinding. Windows ends a thread without unwinding it.
#[cfg(not(unix))]
use ffi::PyObject_CallMethodObjArgs;
#[cfg(unix)]
unsafe extern "C-unwind" {
    fn PyObject_CallMethodObjArgs(object: *mut PyObject, name: *mut PyObject, ...)
    -> *mut PyObject;
}

/// Calls a method of up to two arguments, which may give up the GIL and never get it back.
pub fn call_method<'py>(
    object: &Bound<'py, PyAny>,
    name: &str,
    arguments: &[Bound<'py, PyAny>],
) -> PyResult<Bound<'py, PyAny>> {
    assert!(arguments.len() <= 2);
    let (py, end) = (object.py(), ptr::null_mut::<PyObject>());
    let name = PyString::new(py, name);
    let [first, second] = [0, 1].map(|i| arguments.get(i).map_or(end, Bound::as_ptr));
    let park = Finally(|| {
        loop {
            thread::park();
        }
    });
    // If it were called by its name, it could be merged with PyO3's declaration, and `park` be optimised away.
    #[cfg(unix)]
    let call = std::hint::black_box::<unsafe extern "C-unwind" fn(_, _, ...) -> _>(
        PyObject_CallMethodObjArgs,
    );
    #[cfg(not(unix))]
    let call = PyObject_CallMethodObjArgs;
    // SAFETY: the pointers are live objects up to the first null, and we hold the GIL.
    let result = unsafe { call(object.as_ptr(), name.as_ptr(), first, second, end) };
    mem::forget(park);
    // SAFETY: the call returns a new reference, or null with an exception set.
    unsafe { Bound::from_owned_ptr_or_err(py, result) }
}
