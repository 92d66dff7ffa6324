//! Prints the initialisers of `struct example` in `library/tests/answers.c`.

use taes_reference::{Cipher, mode};

fn main() {
    let mut random = fastrand::Rng::with_seed(1);
    for key_len in [16, 24, 32] {
        for len in [0, 1, 15, 16, 17, 31, 32, 33, 48, 127, 128, 129, 160, 275] {
            let mut bytes = |len| (0..len).map(|_| random.u8(..)).collect::<Vec<u8>>();
            let (key, plain, aad) = (bytes(key_len), bytes(len), bytes(len % 37));
            // As a counter or a tweak, it soon carries through up to 15 bytes.
            let mut iv = [0xff; 16];
            iv[..len % 13].copy_from_slice(&bytes(len % 13));
            iv[15] = 0xfb;
            let aes = Cipher::new(&key).unwrap();
            let taes = |flags: u8| match len {
                ..16 => vec![],
                _ => mode::taes_encrypt(&aes, &iv, flags & 1 != 0, flags & 2 != 0, &plain),
            };
            let iv_len = [12, 16, 1][len % 3];
            let (gcm, tag) = mode::gcm_encrypt(&aes, &iv[..iv_len], &aad, &plain);
            print!("{{{key_len}, {len}, {iv_len}, {}", aad.len());
            for field in [
                &key[..],
                &iv,
                &aad,
                &plain,
                &aes.encrypt(iv),
                &aes.tweaked(&iv).encrypt(iv),
                &mode::ctr(&aes, &iv, &plain),
                &mode::cbc_encrypt(&aes, &iv, &plain[..len & !15]),
                &mode::cmac(&aes, &plain),
                &gcm,
                &tag,
                &[0, 1, 2, 3].map(taes).concat(),
            ] {
                let text: String = field.iter().map(|byte| format!("\\x{byte:02x}")).collect();
                print!(", BYTES(\"{text}\")");
            }
            println!("}},");
        }
    }
}
