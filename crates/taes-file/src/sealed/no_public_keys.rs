//! The stand-in for public keys in a build without the `age` feature. Files still open by their other slots.

use std::io;

use super::master::MasterKey;

#[derive(Default)]
pub(super) struct PublicKeys {}

impl PublicKeys {
    pub fn extend(&mut self, _: Self) {}

    pub fn recipient_count(&self) -> usize {
        0
    }

    pub fn opens(&self) -> bool {
        false
    }

    pub fn wrap(&self, _: &MasterKey) -> io::Result<Vec<u8>> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn unwrap(&self, _: &[u8]) -> io::Result<Option<MasterKey>> {
        Ok(None)
    }
}
