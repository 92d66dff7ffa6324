//! Runs every operation with its key and data marked undefined, so that valgrind's memcheck
//! reports each branch and each address that depends on them. This is Adam Langley's ctgrind.

mod valgrind;

use std::process::ExitCode;

use taes::{Aes, Backend, Error};
use taes_checks::{OPERATIONS, Operation};

/// Each size of a last, partial batch has code of its own. The longest message has over 256 blocks,
/// so that the last byte of T-AES's tweak wraps.
fn lengths() -> impl Iterator<Item = usize> {
    (4..=36).map(|blocks| 17 * blocks).chain([4400])
}

/// Whether `operation` depends on a secret. It stops at the first length that shows that.
fn leaks(backend: Backend, operation: Operation) -> Result<bool, Error> {
    let before = valgrind::errors();
    for key_len in [16, 24, 32] {
        let mut key = vec![0x2b; key_len];
        valgrind::mark_secret(&mut key);
        let aes = Aes::with_backend(&key, backend)?;
        assert_eq!(aes.backend(), backend);
        for len in lengths() {
            let mut data = vec![0x6b; len];
            valgrind::mark_secret(&mut data);
            operation(&aes, &mut data)?;
            assert!(valgrind::is_secret(&data[..13]), "memcheck lost the trail");
            if valgrind::errors() > before {
                return Ok(true);
            }
        }
    }
    Ok(false)
}

fn check(name: &str, must_leak: bool) -> Result<(), String> {
    if !valgrind::is_running() {
        return Err("this needs valgrind on x86-64: run `make test-constant-time`".into());
    }
    // valgrind hides CPU features, so the automatic choice would not be the user's.
    let backend = match name {
        "pair" => Backend::pair(),
        _ => Backend::by_name(name).map_err(|error| error.to_string())?,
    };
    assert_eq!(backend.name(), name);
    assert_eq!(backend.is_constant_time(), !must_leak);

    let mut wrong = Vec::new();
    for &(operation_name, operation) in OPERATIONS {
        let leaks = leaks(backend, operation).map_err(|e| format!("{operation_name}: {e}"))?;
        if leaks != must_leak {
            wrong.push(operation_name);
        }
    }
    let (count, wrong) = (OPERATIONS.len(), wrong.join(", "));
    match (must_leak, wrong.is_empty()) {
        (false, true) => println!("{name}: none of {count} operations depends on a secret"),
        (true, true) => println!("{name}: caught in all {count} operations, as it must be"),
        (false, false) => return Err(format!("{name} depends on a secret in: {wrong}")),
        (true, false) => return Err(format!("{name} leaks, but was not caught in: {wrong}")),
    }
    Ok(())
}

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let outcome = match &arguments[..] {
        [backend] => check(backend, false),
        [backend, flag] if flag == "--must-leak" => check(backend, true),
        _ => Err("usage: valgrind memcheck BACKEND [--must-leak]".into()),
    };
    if let Err(message) = &outcome {
        eprintln!("memcheck: {message}");
    }
    ExitCode::from(u8::from(outcome.is_err()))
}
