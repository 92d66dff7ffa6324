//! Master keys: the 32 bytes from which a file's own key is derived.

use zeroize::Zeroizing;

use super::error::Error;

/// Boxed, so that moving it leaves no copy behind.
pub(super) type MasterKey = Box<Zeroizing<[u8; 32]>>;

pub(super) fn random<const N: usize>() -> Result<[u8; N], Error> {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).map_err(|_| Error::Random)?;
    Ok(bytes)
}

pub(super) fn random_key() -> Result<MasterKey, Error> {
    let mut key = MasterKey::default();
    getrandom::fill(&mut key[..]).map_err(|_| Error::Random)?;
    Ok(key)
}
