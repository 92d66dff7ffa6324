//! Who is timed: one of our backends, OpenSSL, or the bare AES unit.

use super::openssl::{Code, OpenSsl};
use taes::{Backend, Direction};

#[derive(Clone, Copy, PartialEq)]
pub enum Who {
    Taes(Backend),
    OpenSsl(&'static OpenSsl),
    Limit(Backend),
}

impl Who {
    /// The `implementation` and the `backend` of a report.
    pub fn names(self) -> (&'static str, &'static str) {
        match self {
            Who::Taes(backend) => ("taes", backend.name()),
            Who::OpenSsl(library) => ("openssl", library.code().name()),
            Who::Limit(backend) => ("limit", backend.name()),
        }
    }

    pub fn label(self) -> String {
        let (implementation, backend) = self.names();
        format!("{implementation} {backend}")
    }
}

pub fn is_hardware(backend: Backend) -> bool {
    taes::limit::run(backend, Direction::Encrypt, 8, 8).is_some()
}

/// Which of OpenSSL's AES implementations is a fair match for a backend.
pub fn matching_code(backend: Backend) -> Code {
    if is_hardware(backend) || !Code::can_be_chosen() {
        Code::Default
    } else if backend.is_constant_time() {
        Code::NoAesNi
    } else {
        Code::Table
    }
}
