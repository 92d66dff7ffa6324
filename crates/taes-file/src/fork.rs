//! Tells a forked child from the process that made an object.
//!
//! A child has a copy of every nonce and counter. If it went on encrypting, it would repeat its parent's keystream.

/// The process that made an object. Checking costs one load: a `pthread_atfork` handler counts the forks, whereas a
/// process ID would cost a system call, and can come round again.
#[derive(Clone)]
pub struct Origin(forkguard::Guard);

impl Origin {
    /// This process.
    #[inline]
    pub fn here() -> Origin {
        Origin(forkguard::new())
    }

    /// Whether this is still that process.
    #[inline]
    pub fn is_here(&self) -> bool {
        // A guard reports a fork only once, so a copy of it is asked.
        !self.0.clone().detected_fork()
    }
}
