//! The passwords of the programs that came with the two T-AES reports.

use sha2::{Digest, Sha256};
use taes::Block;
use zeroize::Zeroizing;

/// The T-AES key for a password is a prefix of this. Fast and unsalted, as the published programs have it.
pub fn hash_password(password: &[u8]) -> Zeroizing<[u8; 32]> {
    Zeroizing::new(Sha256::digest(password).into())
}

/// The T-AES tweak for a tweak password.
pub fn tweak_from_password(password: &[u8]) -> Block {
    let hash = hash_password(password);
    std::array::from_fn(|index| hash[index])
}
