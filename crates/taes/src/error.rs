//! What can go wrong.

/// Why a call was refused. No error holds or shows a secret.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// A key of this many bytes, where AES takes 16, 24 or 32.
    KeyLength(usize),
    /// A key size in bits that is not the one, or one of those, wanted here.
    KeyBits(usize),
    /// An output buffer of the wrong size.
    OutputLength {
        /// The bytes that the call writes.
        needed: usize,
        /// The bytes that the buffer has.
        given: usize,
    },
    /// A T-AES message or a sector of 1 to 15 bytes, or an HCTR2 message of fewer than 16.
    TooShort,
    /// ECB or CBC data that does not end with a block.
    PartialBlock,
    /// More data after the partial block that ended a message.
    Finished,
    /// Decryption by a mode that has been encrypting, or the reverse.
    DirectionChanged,
    /// A last block whose PKCS#7 padding is wrong, or no last block.
    Padding,
    /// A sector size outside IEEE 1619's limits for XTS, which HCTR2 keeps too.
    SectorSize(usize),
    /// XTS keys that are not both of 128 bits or both of 256.
    XtsKeySizes,
    /// Encryption under XTS keys that are equal.
    EqualKeys,
    /// An IV, counter or tweak of this many bytes, where the mode takes 16, or ECB none.
    IvLength(usize),
    /// An empty GCM IV.
    EmptyIv,
    /// More data than GCM may take under one IV.
    TooLong,
    /// A tag of this many bytes, where another length is expected or allowed.
    TagLength(usize),
    /// A tag that does not match.
    Tag,
    /// GCM's second pass was given more data than the first had checked.
    Unverified,
    /// Entropy input of a length that a [`CtrDrbg`](crate::CtrDrbg) does not take.
    DrbgEntropy,
    /// A request to a generator, or an input to it, that is longer than SP 800-90A allows.
    DrbgLimit,
    /// A generator that has served all the requests that one seed may.
    DrbgReseed,
    /// The operating system gave no random bytes.
    SystemRandom,
    /// A name that is not among [`Backend::NAMES`](crate::Backend::NAMES).
    UnknownBackend,
    /// A backend whose instructions this CPU lacks.
    UnavailableBackend(&'static str),
    /// A backend that this CPU claims to run, but that gave wrong answers.
    FaultyBackend(&'static str),
}
