//! A forked child cannot go on with its parent's file. This is the program's only test, so no other thread runs.

#![cfg(all(unix, feature = "internals"))]
#![allow(unsafe_code)]

#[allow(dead_code)]
mod common;

use std::io::Write;

use common::*;
use taes_file::sealed::{Error, Sealer, Writer};

#[test]
fn only_the_parent_can_finish_a_file() {
    let secret = key();
    let mut writer = Writer::new(Vec::new(), &secret).unwrap();
    let (sealer, _) = Sealer::new(&secret).unwrap();
    writer.write_all(b"before, ").unwrap();

    // SAFETY: the harness's other thread only waits, and the child ends in `_exit`.
    let child = unsafe { libc::fork() };
    if child == 0 {
        let refusals = [
            cause(writer.write(b"child")).err(),
            cause(writer.write(&message(1 << 16))).err(),
            cause(writer.flush()).err(),
            cause(writer.finish()).err(),
            sealer.seal(0, b"", true, &mut [0; 16]).err(),
        ];
        let new_file_works = open(&secret, &seal(&secret, b"new")) == Ok(b"new".to_vec());
        let passed = refusals == [Some(Error::Forked); 5] && new_file_works;
        // SAFETY: it has no conditions.
        unsafe { libc::_exit((!passed).into()) }
    }
    let mut status = -1;
    // SAFETY: `status` is writable.
    let ended = unsafe { libc::waitpid(child, &mut status, 0) };
    assert_eq!((ended, status), (child, 0));

    assert_eq!(sealer.seal(0, b"", true, &mut [0; 16]), Ok(16));
    writer.write_all(b"after").unwrap();
    assert_eq!(
        open(&secret, &writer.finish().unwrap()),
        Ok(b"before, after".to_vec())
    );
}
