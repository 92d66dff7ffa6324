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

/// QEMU 7.2 offers a faulty VAES, and no VPCLMULQDQ. Whichever backend a later one gets must give the right bytes.
#[test]
#[ignore = "needs qemu-x86_64"]
fn with_all_that_qemu_offers() {
    let backends = backends_on("max").text();
    let version = Sandbox::new().sh("qemu-x86_64 --version").text();
    assert!(
        backends.starts_with("aesni\n")
            || (backends.starts_with("vaes256\n") && !version.contains("version 7.2.")),
        "{backends}"
    );
}
