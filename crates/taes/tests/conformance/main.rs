//! The library against answers that others computed, on every backend that this CPU can run.

mod drbg;
mod examples;
mod hctr2;
mod libcrypto;
mod nist;
mod openssl;
mod support;
mod t_aes;
mod traits;

use taes::Backend;

#[test]
fn the_backends_under_test_are_named() {
    let tested: Vec<_> = Backend::available().map(Backend::name).collect();
    let mut others = Backend::NAMES.to_vec();
    others.retain(|name| !tested.contains(name));
    support::announce(&format!(
        "backends tested: {}; SKIPPED, as this CPU cannot run them: {}",
        tested.join(", "),
        others.join(", ")
    ));
    for portable in ["bitsliced", "table", "compact"] {
        assert!(tested.contains(&portable), "{portable} runs on any CPU");
    }
    // A broken backend would otherwise drop out of every test, and all of them would pass.
    let faulty: Vec<_> = Backend::faulty().collect();
    assert!(faulty.is_empty(), "failed their self-check: {faulty:?}");
}
