//! The choice of backend on other CPUs, under QEMU. `make test-dispatch` runs it.

#![cfg(all(target_os = "linux", target_arch = "x86_64"))]

use taes_reference::{Cipher, mode};

use crate::common::*;

/// Checks that the CPU model's automatic choice computes T-AES and opens a sealed file, and returns `taes backends`.
fn backends_on(cpu: &str) -> Run {
    let sandbox = Sandbox::new();
    let emulate = |call: &str| sandbox.sh(&format!("qemu-x86_64 -cpu {cpu} '{TAES}' {call}"));
    let plaintext = data(20_007);
    let ciphertext = mode::taes_encrypt(
        &Cipher::new(&hex(KEY)).unwrap(),
        &hex(IV).try_into().unwrap(),
        false,
        false,
        &plaintext,
    );
    sandbox.write("plain", &plaintext);
    sandbox.write("cipher", &ciphertext);
    emulate(&format!(
        "encrypt plain --mode taes --key-file key --tweak {IV}"
    ))
    .gives(&ciphertext);
    emulate(&format!(
        "decrypt cipher --mode taes --key-file key --tweak {IV}"
    ))
    .gives(&plaintext);
    sandbox.taes("encrypt plain --key-file key -o sealed").ok();
    emulate("decrypt sealed --key-file key").gives(&plaintext);
    emulate("encrypt plain --key-file key --backend vaes512").fails(2, "This CPU runs");
    emulate("backends")
}

#[test]
#[ignore = "needs qemu-x86_64"]
fn without_aes_instructions() {
    for cpu in ["qemu64", "Nehalem"] {
        let backends = backends_on(cpu).text();
        assert!(
            backends.starts_with("bitsliced\n") && !backends.contains("aes"),
            "{backends}"
        );
    }
}

#[test]
#[ignore = "needs qemu-x86_64"]
fn with_aes_ni() {
    for cpu in ["Westmere", "Haswell"] {
        let backends = backends_on(cpu).text();
        assert!(backends.starts_with("aesni\nbitsliced\n"), "{backends}");
    }
}

/// QEMU 7.2 advertises VAES and computes its upper lane wrongly.
#[test]
#[ignore = "needs qemu-x86_64"]
fn a_faulty_vaes_is_passed_over_and_reported() {
    let run = backends_on("max");
    let reported = run.stderr.contains("vaes256 is passed over");
    assert!(
        reported
            || !Sandbox::new()
                .sh("qemu-x86_64 --version")
                .text()
                .contains("version 7.2.")
    );
    assert!(
        run.text()
            .starts_with(if reported { "aesni\n" } else { "vaes256\n" })
    );
}
