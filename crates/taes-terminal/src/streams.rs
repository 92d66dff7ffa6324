//! The descriptors that the process was given, as unbuffered files that report every error.
//!
//! A closed standard stream is a trap twice over. Its number goes to the next file that is opened, so a warning could
//! land in a ciphertext. Rust's runtime prevents that by opening /dev/null in its place, but then a closed input reads
//! as empty, and a closed output takes everything.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};

pub use imp::*;

/// Put this in each program, beside `main`. It has [`reserve_closed`] run before Rust's runtime does.
#[macro_export]
macro_rules! keep_closed_streams_closed {
    () => {
        #[cfg(any(target_os = "linux", target_os = "macos"))]
        #[allow(unsafe_code)]
        #[used]
        // SAFETY: the loader calls each pointer in these sections as a C function, and this one needs no runtime.
        #[cfg_attr(target_os = "linux", unsafe(link_section = ".init_array"))]
        #[cfg_attr(target_os = "macos", unsafe(link_section = "__DATA,__mod_init_func"))]
        static BEFORE_MAIN: extern "C" fn() = $crate::streams::reserve_closed;
    };
}

/// One read, which waits for data even if another program has made the descriptor non-blocking.
pub fn read(file: &File, buffer: &mut [u8]) -> io::Result<usize> {
    patiently(file, false, |file| read_once(file, buffer))
}

/// Writes all of `bytes`, and likewise waits for room.
pub fn write_all(file: &File, mut bytes: &[u8]) -> io::Result<()> {
    while !bytes.is_empty() {
        match patiently(file, true, |file| write_once(file, bytes))? {
            0 => return Err(ErrorKind::WriteZero.into()),
            length => bytes = &bytes[length..],
        }
    }
    Ok(())
}

/// Repeats `call` until the descriptor is ready. Clearing its non-blocking flag would change it for other programs too.
fn patiently(
    file: &File,
    for_writing: bool,
    mut call: impl FnMut(&File) -> io::Result<usize>,
) -> io::Result<usize> {
    loop {
        match call(file) {
            Err(error) if error.kind() == ErrorKind::WouldBlock => wait_for(file, for_writing)?,
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            result => return result,
        }
    }
}

#[cfg(unix)]
mod imp {
    use std::os::fd::{AsFd, AsRawFd, FromRawFd, RawFd};

    use nix::fcntl::{FcntlArg, OFlag, fcntl};
    use nix::libc;
    use nix::poll::{PollFd, PollFlags, PollTimeout, poll};

    use super::*;

    /// Holds the number of each closed standard stream with /dev/null, opened the wrong way round: any use still fails.
    pub extern "C" fn reserve_closed() {
        for number in 0..3 {
            let opened = File::options()
                .read(number != 0)
                .write(number == 0)
                .open("/dev/null");
            if let Some(file) = opened.ok().filter(|file| file.as_raw_fd() == number) {
                std::mem::forget(file);
            }
        }
    }

    /// Standard input.
    pub fn input() -> io::Result<File> {
        descriptor(0, false)
    }

    /// Standard output.
    pub fn output() -> io::Result<File> {
        descriptor(1, true)
    }

    /// A duplicate of the descriptor `number`, which must be open for writing, or else for reading.
    #[allow(unsafe_code)]
    pub fn descriptor(number: RawFd, for_writing: bool) -> io::Result<File> {
        let (wrong_way, purpose) = match for_writing {
            true => (OFlag::O_RDONLY, "writing"),
            false => (OFlag::O_WRONLY, "reading"),
        };
        let closed = || {
            io::Error::other(format!(
                "it is not open for {purpose}; check the redirections"
            ))
        };
        // SAFETY: the call touches no memory, and fails if the number is not that of an open descriptor.
        let file =
            match nix::Error::result(unsafe { libc::fcntl(number, libc::F_DUPFD_CLOEXEC, 3) }) {
                // SAFETY: the duplicate is new, so nothing else owns it.
                Ok(duplicate) => unsafe { File::from_raw_fd(duplicate) },
                Err(nix::Error::EBADF) => return Err(closed()),
                Err(error) => return Err(error.into()),
            };
        let flags = OFlag::from_bits_retain(fcntl(&file, FcntlArg::F_GETFL)?);
        if flags & OFlag::O_ACCMODE == wrong_way {
            return Err(closed());
        }
        Ok(file)
    }

    pub(super) fn read_once(mut file: &File, buffer: &mut [u8]) -> io::Result<usize> {
        file.read(buffer)
    }

    pub(super) fn write_once(mut file: &File, bytes: &[u8]) -> io::Result<usize> {
        file.write(bytes)
    }

    pub(super) fn wait_for(file: &File, for_writing: bool) -> io::Result<()> {
        let event = if for_writing {
            PollFlags::POLLOUT
        } else {
            PollFlags::POLLIN
        };
        match poll(&mut [PollFd::new(file.as_fd(), event)], PollTimeout::NONE) {
            Ok(_) | Err(nix::Error::EINTR) => Ok(()),
            Err(error) => Err(error.into()),
        }
    }

    /// A mount may report a failed write only at the close.
    pub(crate) fn write_output(bytes: &[u8]) -> io::Result<()> {
        let file = output()?;
        write_all(&file, bytes)?;
        Ok(nix::unistd::close(file)?)
    }
}

#[cfg(windows)]
mod imp {
    use std::io::IsTerminal;
    use std::os::windows::io::AsHandle;

    use super::*;

    /// Windows gives a closed stream's place to no other file.
    pub extern "C" fn reserve_closed() {}

    /// Standard input.
    pub fn input() -> io::Result<File> {
        Ok(io::stdin().as_handle().try_clone_to_owned()?.into())
    }

    /// Standard output.
    pub fn output() -> io::Result<File> {
        Ok(io::stdout().as_handle().try_clone_to_owned()?.into())
    }

    /// Windows has no numbered descriptors.
    pub fn descriptor(_: i32, _: bool) -> io::Result<File> {
        Err(io::ErrorKind::Unsupported.into())
    }

    /// As a file, a console has the bytes of an old code page. `Stdin` reads its characters, and gives them as UTF-8.
    pub(super) fn read_once(mut file: &File, buffer: &mut [u8]) -> io::Result<usize> {
        match file.is_terminal() && io::stdin().is_terminal() {
            true => io::stdin().read(buffer),
            false => file.read(buffer),
        }
    }

    /// `Stdout` turns UTF-8 into characters for a console. What is not UTF-8 goes to the console as it is.
    pub(super) fn write_once(mut file: &File, bytes: &[u8]) -> io::Result<usize> {
        // Either end may lie within a character.
        let is_text = || {
            let continued = bytes.iter().take(3).take_while(|&byte| byte & 0xc0 == 0x80);
            let error = str::from_utf8(&bytes[continued.count()..]).err();
            error.is_none_or(|error| error.error_len().is_none())
        };
        match file.is_terminal() && io::stdout().is_terminal() && is_text() {
            true => write_output(bytes).map(|()| bytes.len()),
            false => file.write(bytes),
        }
    }

    pub(super) fn wait_for(_: &File, _: bool) -> io::Result<()> {
        Err(ErrorKind::WouldBlock.into())
    }

    /// Only `Stdout` knows how to show text on a console.
    pub(crate) fn write_output(bytes: &[u8]) -> io::Result<()> {
        io::stdout().write_all(bytes)?;
        io::stdout().flush()
    }
}
