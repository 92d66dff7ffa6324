//! GCM and CMAC, with the forgeries that they must refuse.

use taes::Error;
use taes::mode::{Cmac, Gcm, GcmVerifier};

use super::cases;
use crate::support::on_every_backend;

#[test]
fn gcm() {
    let Some(cases) = cases("GCM") else { return };
    let (mut total, mut forged) = (0, 0);
    for case in cases {
        let [key, iv, aad, cipher, tag] = ["Key", "IV", "AAD", "CT", "Tag"].map(|f| case.bytes(f));
        let plain = (!case.has("FAIL")).then(|| case.bytes("PT"));
        for aes in on_every_backend(&key) {
            let what = (&case.place, aes.backend());
            let gcm = Gcm::new(aes).tag_len(tag.len()).unwrap();
            let mut data = cipher.clone();
            let verdict = gcm.decrypt(&iv, &aad, &mut data[..], &tag);

            let mut first_pass = GcmVerifier::new(&gcm, &iv, &aad).unwrap();
            first_pass.update(&cipher).unwrap();
            assert_eq!(first_pass.verify(&tag).map(drop), verdict, "{what:?}");

            if let Some(plain) = &plain {
                assert_eq!((verdict, &data), (Ok(()), plain), "{what:?}");
                let full_tag = gcm.encrypt(&iv, &aad, &mut data[..]).unwrap();
                assert_eq!(data, cipher, "{what:?}");
                assert_eq!(full_tag[..tag.len()], tag, "{what:?}");
            } else {
                assert_eq!(verdict, Err(Error::Tag), "{what:?}");
                assert_eq!(data, cipher, "{what:?} released unchecked data");
            }
        }
        total += 1;
        forged += usize::from(plain.is_none());
    }
    assert_eq!((total, forged), (39375, 11908));
}

#[test]
fn cmac() {
    let Some(cases) = cases("CMAC") else { return };
    let (mut total, mut forged) = (0, 0);
    for case in cases {
        // An empty message is written as one zero byte.
        let message = &case.bytes("Msg")[..case.number("Mlen")];
        let tag = case.bytes("Mac");
        let genuine = case.values("Result").all(|result| result.starts_with('P'));
        for aes in on_every_backend(&case.bytes("Key")) {
            let what = (&case.place, aes.backend());
            let mut cmac = Cmac::new(&aes).tag_len(tag.len()).unwrap();
            cmac.update(message);
            assert_eq!(cmac.finish().starts_with(&tag), genuine, "{what:?}");
            cmac.update(message);
            let expected = genuine.then_some(()).ok_or(Error::Tag);
            assert_eq!(cmac.verify(&tag), expected, "{what:?}");
        }
        total += 1;
        forged += usize::from(!genuine);
    }
    assert_eq!((total, forged), (816, 384));
}
