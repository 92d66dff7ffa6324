// Frames docs/library.md: Taes::new

fn main() -> Result<(), taes::Error> {
    // With the tweak 0, the first block is that of AES: FIPS 197, appendix C.1.
    let (key, tweak) = (0x000102030405060708090a0b0c0d0e0f_u128.to_be_bytes(), [0; 16]);
    let message = 0x00112233445566778899aabbccddeeff_u128.to_be_bytes();
    let (mut data, mut plain) = (message, [0; 16]);
    include!(env!("EXAMPLE"));
    assert_eq!(data, 0x69c4e0d86a7b0430d8cdb78070b4c55a_u128.to_be_bytes());
    assert_eq!(plain, message);
    Ok(())
}
