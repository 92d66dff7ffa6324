//! The terminal, for as long as a password is asked for on it.

use std::io;

use taes_file::text::SecretBytes;
use zeroize::Zeroizing;

pub use self::imp::Terminal;

fn into_secret(line: String) -> SecretBytes {
    Zeroizing::new(line.into_bytes())
}

#[cfg(unix)]
mod imp {
    use std::fs::File;
    use std::io::{ErrorKind, Read, Write};
    use std::rc::Rc;

    use nix::fcntl::{FcntlArg, fcntl};
    use nix::libc;
    use rustix::process::{Signal, kill_current_process_group};
    use rustix::termios::{
        LocalModes, OptionalActions, SpecialCodeIndex, Termios, tcdrain, tcgetattr, tcgetsid,
        tcsetattr,
    };

    use super::*;

    /// The terminal with its echo off, which no other `taes` reads meanwhile.
    pub struct Terminal {
        device: Rc<File>,
        before: Termios,
    }

    impl Terminal {
        pub fn take_turn() -> io::Result<Terminal> {
            let device = File::options().read(true).write(true).open("/dev/tty")?;
            // This stops a background job, which must not wait for the foreground while it holds the turn.
            tcdrain(&device)?;
            // All terminals are /dev/tty, so each locks a byte of its own. Where devices cannot be locked, go on.
            let own_byte = libc::flock {
                l_type: libc::F_WRLCK as _,
                l_whence: libc::SEEK_SET as _,
                l_start: tcgetsid(&device).map_or(0, |session| session.as_raw_pid().into()),
                l_len: 1,
                l_pid: 0,
            };
            let _ = fcntl(&device, FcntlArg::F_SETLKW(&own_byte));

            let before = tcgetattr(&device)?;
            let mut hidden = before.clone();
            // Ctrl-C arrives as a key, so that the echo can be put back before it takes effect.
            hidden.local_modes -=
                LocalModes::ECHO | LocalModes::ECHONL | LocalModes::ICANON | LocalModes::ISIG;
            hidden.special_codes[SpecialCodeIndex::VMIN] = 1;
            hidden.special_codes[SpecialCodeIndex::VTIME] = 0;
            tcsetattr(&device, OptionalActions::Now, &hidden)?;
            let device = Rc::new(device);
            Ok(Terminal { device, before })
        }

        /// The library edits the line and decodes it. That must not change: it decides which files a password opens.
        pub fn ask(&self, prompt: &str) -> io::Result<SecretBytes> {
            (&*self.device).write_all(prompt.as_bytes())?;
            let keys = Line {
                device: self.device.clone(),
                ended: false,
            };
            let config = rpassword::ConfigBuilder::new()
                .input_reader(keys)
                .output_discard();
            let line = rpassword::read_password_with_config(config.build()).map(into_secret);
            (&*self.device).write_all(b"\n")?;
            if line
                .as_ref()
                .is_err_and(|error| error.kind() == ErrorKind::Interrupted)
            {
                self.restore();
                // As the terminal would: the rest of a pipeline must not go on with an empty input.
                let _ = kill_current_process_group(Signal::INT);
            }
            line
        }

        fn restore(&self) {
            let _ = tcsetattr(&*self.device, OptionalActions::Now, &self.before);
        }
    }

    impl Drop for Terminal {
        fn drop(&mut self) {
            self.restore();
        }
    }

    /// The keys up to Enter, and then Enter for ever: a decoder may swallow it as part of a character that is not UTF-8.
    struct Line {
        device: Rc<File>,
        ended: bool,
    }

    impl Read for Line {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            const CTRL_C: u8 = 3;
            let Some(key) = buffer.first_mut() else {
                return Ok(0);
            };
            *key = b'\n';
            if !self.ended {
                // A terminal that hangs up has not finished the line.
                (&*self.device)
                    .read_exact(std::slice::from_mut(key))
                    .map_err(io::Error::other)?;
            }
            self.ended = matches!(*key, b'\n' | b'\r');
            match *key {
                CTRL_C => Err(ErrorKind::Interrupted.into()),
                _ => Ok(1),
            }
        }
    }
}

#[cfg(not(unix))]
mod imp {
    use super::*;

    pub struct Terminal;

    impl Terminal {
        pub fn take_turn() -> io::Result<Terminal> {
            Ok(Terminal)
        }

        pub fn ask(&self, prompt: &str) -> io::Result<SecretBytes> {
            rpassword::prompt_password(prompt).map(into_secret)
        }
    }
}
