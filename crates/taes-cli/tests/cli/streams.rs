//! Descriptors that are closed, shared or named by a path, and what is shown of users' text.

#![cfg(target_os = "linux")]

use crate::common::*;

#[test]
fn a_closed_stream_is_an_error_and_dev_null_is_not() {
    let sandbox = Sandbox::new();
    sandbox.write("s", "precious");
    for call in [
        "encrypt key --key-file key >&-",
        "encrypt key --key-file key -o /dev/stdout >&-",
        "encrypt key --key-file key -o /dev/fd/7",
        "encrypt --key-file key -o s --force <&-",
        "encrypt /dev/stdin --key-file key -o s --force <&-",
        "encrypt key --key-file key -o /dev/stdin --force <s",
        "mac --key-file key <&-",
        "mac key --key-file key >&-",
        "keygen >&-",
        "rand 0 >&-",
        "stat --keys 1 >&-",
        "--help >&-",
    ] {
        sandbox
            .sh(&format!("taes {call}"))
            .fails(1, "is not open for");
        assert_eq!(sandbox.read("s"), b"precious");
    }
    sandbox
        .sh("taes encrypt --key-file key <>/dev/null 1<>/dev/null")
        .ok();
    sandbox
        .sh("taes encrypt key --key-file key -o s --force <&- >&- 2>&-")
        .ok();
    sandbox.taes("decrypt s --key-file key").gives(KEY);
}

#[test]
fn no_warning_lands_in_the_data() {
    let sandbox = Sandbox::new();
    let call = "encrypt --mode taes --key-file key";
    let expected = sandbox.pipe(call, KEY).ends(0, "warning").stdout;
    for redirections in [
        "-o c --force 2>&-",
        ">c 2>&-",
        ">c 2>&1",
        "--json >c 2>&1",
        "-o /dev/stderr 2>c",
    ] {
        sandbox.sh(&format!("taes {call} <key {redirections}")).ok();
        assert_eq!(sandbox.read("c"), expected, "{redirections}");
    }
}

#[test]
fn a_descriptor_gets_the_bytes_where_it_stands() {
    let sandbox = Sandbox::new();
    sandbox
        .sh("printf text | taes encrypt --key-file key -o s && ln -s /dev/fd/3 link")
        .ok();
    for output in [
        "/dev/fd/3 3>>log",
        "/proc/self/fd/3 3>>log",
        "/dev/../dev/fd/3 3>>log",
        "link 3>>log",
        "/dev/stderr 2>>log",
        "/proc/self/fd/1 >>log",
    ] {
        for force in ["", "--force"] {
            sandbox.write("log", "before ");
            sandbox
                .sh(&format!(
                    "taes decrypt s --key-file key {force} -o {output}"
                ))
                .ok();
            assert_eq!(sandbox.read("log"), b"before text", "{force} {output}");
        }
    }
    sandbox
        .sh("taes decrypt s --key-file key -o /dev/fd/3 3>>s")
        .fails(2, "is also the input");
}

#[test]
fn users_text_never_commands_a_terminal() {
    let sandbox = Sandbox::new();
    let name = "e\x1b]0;x\x07\u{9b}\u{202e}\x7f\r";
    sandbox.write(format!("in/{name}"), "not sealed");
    sandbox.write(name, sandbox.taes("encrypt key --key-file key").ok());
    for call in [
        "verify NAME --key-file key",
        "verify in/NAME --key-file key",
        "verify key in/NAME --key-file key",
        "inspect key NAME",
        "inspect key NAME --json",
        "NAME",
        "encrypt --NAME",
        "encrypt --mode NAME",
        "encrypt --key-file key --backend NAME",
        "encrypt key --key-file key -o NAME",
        "decrypt in -o out --key-file key",
        "stat --keys 1 --seed NAME",
        "stat --keys 1 --seed NAME --json",
        "stat --plot NAME",
        "speed --mode ecb --bits 128 --iterations 1 --openssl NAME",
    ] {
        let mut command = sandbox.command(TAES);
        command.args(call.split(' ').map(|word| word.replace("NAME", name)));
        let run = run(&mut command, b"");
        let shown = String::from_utf8(run.stdout).unwrap() + &run.stderr;
        assert!(shown.contains("]0;x"), "{call}: {shown:?}");
        assert!(
            !shown.contains(['\x1b', '\x07', '\u{9b}', '\u{202e}', '\x7f', '\r']),
            "{call}: {shown:?}"
        );
    }
    let report = run(
        sandbox
            .command(TAES)
            .args(["stat", "--keys", "1", "--json", "--seed", name]),
        b"",
    );
    assert_eq!(report.json()["seed"], name);
}

/// Python runs the command as a function, and leaves a closed stream's number free. This test runs itself to do that.
#[test]
fn no_warning_lands_in_the_data_when_a_host_program_has_no_standard_error() {
    const NAME: &str =
        "streams::no_warning_lands_in_the_data_when_a_host_program_has_no_standard_error";
    let call = "taes encrypt --mode taes --key-file key -o c";
    if std::env::var_os("TAES_TEST_AS_HOST").is_some() {
        nix::unistd::close(2).unwrap();
        std::process::exit(taes_cli::run(call.split(' ').map(Into::into)).into());
    }
    let sandbox = Sandbox::new();
    let mut host = sandbox.command(std::env::current_exe().unwrap());
    run(
        host.args(["--exact", NAME]).env("TAES_TEST_AS_HOST", "1"),
        KEY.as_bytes(),
    )
    .ok();
    sandbox
        .taes("decrypt c --mode taes --key-file key")
        .gives(KEY);
}
