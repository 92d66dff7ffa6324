//! C's callbacks as Rust's `Read`, `Write` and `Seek`.

use std::ffi::{c_int, c_void};
use std::io::{self, Read, Seek, SeekFrom, Write};

use crate::boundary::Result;
use crate::status::Status::TAES_ERROR_NULL;

/// Like read(): gets up to `len` bytes. Returns how many, 0 only at the end, or -1 on failure.
pub type ReadFn =
    Option<unsafe extern "C" fn(user: *mut c_void, buffer: *mut u8, len: usize) -> isize>;

/// Like write(): takes 1 to `len` bytes. Returns how many, or -1 on failure.
pub type WriteFn =
    Option<unsafe extern "C" fn(user: *mut c_void, bytes: *const u8, len: usize) -> isize>;

/// Like lseek(), with SEEK_CUR or SEEK_END. Returns the new position, or -1 on failure.
pub type SeekFn =
    Option<unsafe extern "C" fn(user: *mut c_void, offset: i64, whence: c_int) -> i64>;

// Every C library gives `whence` these numbers.
const SEEK_CUR: c_int = 1;
const SEEK_END: c_int = 2;

/// A callback's failure. Only the caller knows the cause, and can keep it in `user`.
fn failure() -> io::Error {
    io::ErrorKind::Other.into()
}

/// The count that a callback returned, unless it is negative or more than `len`.
fn moved(count: isize, len: usize) -> io::Result<usize> {
    let count = usize::try_from(count).ok().filter(|&count| count <= len);
    count.ok_or_else(failure)
}

pub struct Sink {
    write: unsafe extern "C" fn(*mut c_void, *const u8, usize) -> isize,
    user: *mut c_void,
}

impl Sink {
    /// `write` keeps to its description, and takes `user`, for as long as the sink lives.
    pub unsafe fn new(write: WriteFn, user: *mut c_void) -> Result<Self> {
        let write = write.ok_or(TAES_ERROR_NULL)?;
        Ok(Self { write, user })
    }
}

impl Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        // SAFETY: as was promised to `new`.
        let count = unsafe { (self.write)(self.user, bytes.as_ptr(), bytes.len()) };
        moved(count, bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub struct Source {
    read: unsafe extern "C" fn(*mut c_void, *mut u8, usize) -> isize,
    seek: SeekFn,
    user: *mut c_void,
    /// Whether `read` has returned 0 since the last seek. A terminal would wait for more if it were asked again.
    ended: bool,
}

impl Source {
    /// The callbacks keep to their descriptions, and take `user`, for as long as the source lives.
    pub unsafe fn new(read: ReadFn, seek: SeekFn, user: *mut c_void) -> Result<Self> {
        Ok(Self {
            read: read.ok_or(TAES_ERROR_NULL)?,
            seek,
            user,
            ended: false,
        })
    }
}

impl Read for Source {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.ended || buffer.is_empty() {
            return Ok(0);
        }
        // SAFETY: as was promised to `new`.
        let count = unsafe { (self.read)(self.user, buffer.as_mut_ptr(), buffer.len()) };
        self.ended = count == 0;
        moved(count, buffer.len())
    }
}

impl Seek for Source {
    fn seek(&mut self, target: SeekFrom) -> io::Result<u64> {
        let (offset, whence) = match target {
            SeekFrom::Current(offset) => (offset, SEEK_CUR),
            SeekFrom::End(offset) => (offset, SEEK_END),
            // A sealed file need not start where its source does, so its reader never asks.
            SeekFrom::Start(_) => return Err(failure()),
        };
        self.ended = false;
        // SAFETY: as was promised to `new`.
        let position = unsafe { self.seek.ok_or_else(failure)?(self.user, offset, whence) };
        position.try_into().map_err(|_| failure())
    }
}
