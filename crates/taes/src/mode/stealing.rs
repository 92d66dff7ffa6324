//! The kinds of ciphertext stealing in T-AES.

/// The order of the last two pieces of a message that ends in a partial block. The names are those
/// of SP 800-38A's addendum. They make no difference to a message of whole blocks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Stealing {
    /// The short piece, then the whole block, as Santos and Freitas's programs write.
    Cs1,
    /// The whole block, then the short piece, as T-AES is defined.
    #[default]
    Cs2,
}
