//! What `--json` says when the work fails.

use serde_json::Value;

use crate::common::*;

fn kind(line: &[u8]) -> String {
    let report: Value = serde_json::from_slice(line).unwrap();
    assert!(report["error"]["message"].is_string());
    report["error"]["kind"].as_str().unwrap().into()
}

#[test]
fn a_failure_has_a_kind() {
    let sandbox = Sandbox::new();
    let sealed = sandbox.pipe("encrypt --key-file key", data(100)).ok();
    sandbox.write("s", &sealed);
    sandbox.write("cut", &sealed[..sealed.len() - 1]);
    sandbox.write("other", KEY.replace('0', "f"));
    sandbox
        .sh("mkdir d && taes encrypt d --allow=empty-input -o v --vault --key-file key && cp v/keys/*.spare part")
        .ok();
    sandbox
        .pipe("encrypt -o two --key-file key --key-file other", "")
        .ok();
    let mut two = sandbox.read("two");
    two[200] ^= 1;
    sandbox.write("two", two);
    let gcm = format!("decrypt s -o out --allow=odd-input --key-file key --mode gcm --iv {IV}");
    let mac = format!("mac s --key-file key --verify {IV}");
    for (call, status, expected) in [
        ("decrypt s -o out --key-file other", 1, "wrong_secret"),
        ("decrypt s -o out --password pw", 1, "wrong_secret"),
        ("decrypt cut -o out --key-file key", 1, "damaged"),
        ("decrypt two -o out --key-file key", 1, "damaged"),
        ("decrypt part -o out --key-file key", 1, "wrong_format"),
        ("decrypt absent -o out --key-file key", 1, "not_found"),
        ("decrypt s -o cut --key-file key", 1, "exists"),
        ("decrypt s -o absent/out --key-file key", 1, "write"),
        ("decrypt s -o out --key-file key --tweak 00", 2, "usage"),
        ("verify cut --key-file key", 1, "damaged"),
        ("rekey s --key-file other", 1, "wrong_secret"),
        (&gcm, 1, "mismatch"),
        (&mac, 1, "mismatch"),
    ] {
        let run = sandbox
            .taes(&format!("{call} --json"))
            .ends(status, "taes: ");
        assert_eq!(kind(&run.stdout), expected, "{call}");
    }
}

#[test]
fn the_report_stays_out_of_the_data() {
    let sandbox = Sandbox::new();
    sandbox.pipe("encrypt --key-file key -o s", "hello").ok();
    for call in ["decrypt s", "decrypt s -o -", "rekey s -o -"] {
        let run = sandbox.taes(&format!("{call} --password pw --json"));
        assert_eq!(
            kind(run.stderr.lines().last().unwrap().as_bytes()),
            "wrong_secret"
        );
        run.fails(1, "needs a key");
    }
}

#[test]
fn a_command_line_that_does_not_parse_is_reported_too() {
    let sandbox = Sandbox::new();
    for (call, cause, on_stdout) in [
        ("decrypt s --bogus -o out --json", "'--bogus'", true),
        ("decrypt s --json --mode aes -foout", "'aes'", true),
        (
            "decrypt s --json --output=out --password -q",
            "--password",
            true,
        ),
        ("verify --json", "not provided: <", true),
        ("bogus --json", "'bogus'", true),
        ("decrypt s --bogus --json", "'--bogus'", false),
        ("decrypt s --bogus --json -ione", "'--bogus'", false),
        ("rekey s --bogus --json -o -", "'--bogus'", false),
    ] {
        let run = sandbox.taes(call).ends(2, "");
        assert_eq!(run.stdout.is_empty(), !on_stdout, "{call}");
        let line = match on_stdout {
            true => str::from_utf8(&run.stdout).unwrap(),
            false => run.stderr.lines().last().unwrap(),
        };
        assert_eq!(kind(line.as_bytes()), "usage", "{call}");
        assert!(line.contains(cause) && !line.contains("Usage"), "{line}");
    }
    sandbox.taes("verify --bogus -- --json").fails(2, "--bogus");
}
