//! The input that an experiment changes, a bit at a time.

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Input {
    Tweak,
    Key,
    Plaintext,
}

impl Input {
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

pub fn flipped<T: AsMut<[u8]>>(mut bytes: T, bit: usize) -> T {
    bytes.as_mut()[bit / 8] ^= 1 << (bit % 8);
    bytes
}
