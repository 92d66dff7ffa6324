//! The library against answers that others computed, on every backend that this CPU can run.
//!
//! The public vectors are read from these subfolders of `$TAES_VECTORS`. The tests also check the number of
//! cases, so that a file cannot go unread.
//!
//! | Subfolder | Holds | Cases |
//! |---|---|---|
//! | `ECB`, `CBC`, `CFB128`, `CFB8`, `OFB` | 18 `.rsp` files each: known answers, multi-block, Monte Carlo | 2,738 each, 600 of them chains of 1,000 steps |
//! | `XTS/tweak-hex`, `XTS/tweak-seqno` | `XTSGenAES{128,256}.rsp` | 2,800; 1,200 more are not whole bytes |
//! | `GCM` | `gcmDecrypt{128,192,256}.rsp`, `gcmEncryptExtIV{128,256}.rsp` | 39,375, of which 11,908 must be refused |
//! | `CMAC` | `CMACGenAES{128,192,256}.rsp`, `CMACVerAES{128,256}.rsp` | 816, of which 384 must be refused |
//! | `CTR_DRBG` | the AES sections of the three `CTR_DRBG.rsp` files | 4,320 |
//! | `CTR` | RFC 3686's cases, from OpenSSL's `evpciph_aes_common.txt` | 9 |
//! | `CTS` | OpenSSL's `evpciph_aes_cts.txt` | its 4 plain CBC cases |
//! | `../hctr2` | `HCTR2_AES{128,256}.json`, `XCTR_AES256.json` and `Polyval.json`, from `google/hctr2` | 550, and 135 that check the reference |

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
