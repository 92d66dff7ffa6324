// Frames docs/library.md: many::encrypt_cbc

fn main() -> Result<(), taes::Error> {
    // FIPS 197, appendix C.1. The second message has that block in its IV.
    let aes = taes::Aes::new(&0x000102030405060708090a0b0c0d0e0f_u128.to_be_bytes())?;
    let block = 0x00112233445566778899aabbccddeeff_u128.to_be_bytes();
    let (ivs, mut first, mut second) = ([[0; 16], block], block, [0; 32]);
    include!(env!("EXAMPLE"));
    assert_eq!(first, 0x69c4e0d86a7b0430d8cdb78070b4c55a_u128.to_be_bytes());
    assert_eq!(first, second[..16]);
    Ok(())
}
