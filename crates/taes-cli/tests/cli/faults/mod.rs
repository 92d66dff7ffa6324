//! Each system call of a run fails in turn, and a signal comes at each in turn. `make test-faults` runs these.

#![cfg(target_os = "linux")]

mod files;
mod vault;

use std::collections::BTreeMap;

use crate::common::*;
use crate::mount::{Habits, Mount};

/// Calls that cannot fail, or that only the C library makes, for memory and threads.
const SPARED: &str = "execve exit exit_group brk mmap munmap mprotect madvise futex arch_prctl set_tid_address \
    set_robust_list rseq rt_sigreturn rt_sigprocmask rt_sigaction sigaltstack getpid gettid uname sched_yield";

/// Calls `work` with a sandbox that has the folder `w`, unless the tools are missing.
fn with_folder(on_mount: bool, work: impl FnOnce(&Sandbox)) {
    if !have("strace -o /dev/null true") {
        return;
    }
    let sandbox = Sandbox::new();
    if !on_mount {
        std::fs::create_dir(sandbox.path("w")).unwrap();
        work(&sandbox);
    } else if let Some(_mount) = Mount::at(&sandbox.path("w"), Habits::default()) {
        work(&sandbox);
    }
}

/// Runs `taes`, and returns the run and its trace.
fn traced(sandbox: &Sandbox, call: &str, injection: Option<&str>) -> (Run, String) {
    let mut command = sandbox.command("env");
    command.args(["--default-signal=HUP", "strace"]);
    // A library path would add a hundred calls of the loader.
    command
        .env_remove("LD_LIBRARY_PATH")
        .args(["-f", "-o", "trace"]);
    command.args(injection.map(|injection| format!("--inject={injection}")));
    command
        .arg(TAES)
        .args(call.split(' '))
        .args(["--key-file", "key", "--quiet"]);
    let run = run(&mut command, b"");
    (run, String::from_utf8(sandbox.read("trace")).unwrap())
}

/// Each call of the main thread from its first look at `w`, with its number among those of its kind.
fn calls_in(trace: &str) -> Vec<(String, usize)> {
    let main = trace.split(' ').next().unwrap();
    let (mut calls, mut counts, mut has_begun) = (Vec::new(), BTreeMap::new(), false);
    let lines = trace.lines().filter_map(|line| line.strip_prefix(main));
    for (name, arguments) in lines.filter_map(|line| line.trim_start().split_once('(')) {
        if name.contains(' ') || SPARED.split(' ').any(|spared| spared == name) {
            continue;
        }
        let number = *counts
            .entry(name)
            .and_modify(|count| *count += 1)
            .or_insert(1);
        has_begun |= arguments.contains("\"w/") || arguments.contains("\"w\"");
        // A debug build asks for F_GETFD before each close.
        if has_begun && !arguments.contains("F_GETFD") {
            calls.push((name.to_owned(), number));
        }
    }
    calls
}
