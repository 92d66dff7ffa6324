//! The reasons that go on OpenSSL's error queue.

use std::ffi::CStr;

use taes::Error;

pub type Result<T = (), E = Reason> = std::result::Result<T, E>;

macro_rules! reasons {
    ($($name:ident = $code:literal, $text:literal;)*) => {
        #[derive(Clone, Copy)]
        pub enum Reason {
            $($name = $code,)*
        }

        impl Reason {
            pub const ALL: &[(Reason, &CStr)] = &[$((Reason::$name, $text),)*];
        }
    };
}

// OpenSSL's own output cuts a line at 256 bytes, so each text is short.
reasons! {
    Internal = 1, c"a bug in taes stopped this call; please report it";
    NoKey = 2, c"no key is set; give one to EVP_CipherInit";
    NoIv = 3, c"no unused IV or tweak is set; give a new one to EVP_CipherInit";
    KeyLength = 4, c"the key has the wrong length; the cipher's name fixes it";
    IvLength = 5, c"the IV has the wrong length; give 16 bytes, or for GCM 1 to 128, best 12";
    Input = 6, c"the input is NULL, or its length is negative";
    OutputLength = 7, c"the output buffer is NULL or too small";
    PartialBlock = 8, c"wrong final block length: the data is cut short, or needs padding";
    Padding = 9, c"bad decrypt: the padding is wrong; check the key, the IV and the cipher";
    TooShort = 10, c"there is no whole block to steal from; give at least 16 bytes";
    TooLong = 11, c"too much data for one IV: XTS takes 16 MiB, and GCM 2^36 - 32 bytes";
    Finished = 12, c"a partial block has ended this message; call EVP_CipherInit for the next";
    Mixed = 13, c"EVP_CipherUpdate has held bytes back; go on with it, not with EVP_Cipher";
    EqualKeys = 14, c"the two halves of the XTS key are equal, which is unsafe; use a random key";
    LateAad = 15, c"associated data came after the text; give all of it first";
    NoTag = 16, c"there is no tag; set it before decryption ends, or get it after encryption has";
    TagLength = 17, c"a tag has 1 to 16 bytes; use all 16";
    Tag = 18, c"the tag does not match; the key, IV or associated data is wrong, or the data changed";
    Direction = 19, c"this parameter is for decryption only";
    TlsRecord = 20, c"a TLS record needs 13 bytes of header, room for its IV and tag, and one buffer";
    TlsIv = 21, c"counted IVs need a fixed part of 4 bytes or more first, and 8 bytes after it";
    TlsCbc = 22, c"taes does not serve TLS records in CBC; allow only AEAD cipher suites";
    Random = 23, c"the system's random generator failed, so there is no IV";
    ParameterType = 24, c"the parameter has no value of the right type";
    Unserved = 25, c"taes does not serve this; fetch the cipher with provider=default";
}

impl From<Error> for Reason {
    #[cold]
    fn from(error: Error) -> Self {
        match error {
            Error::KeyLength(_) => Self::KeyLength,
            Error::PartialBlock => Self::PartialBlock,
            Error::Padding => Self::Padding,
            Error::TooShort => Self::TooShort,
            Error::TooLong => Self::TooLong,
            Error::Finished => Self::Finished,
            Error::EqualKeys => Self::EqualKeys,
            Error::Tag => Self::Tag,
            // The rest are ruled out before the library is called.
            _ => Self::Internal,
        }
    }
}

/// A reason, and the parameter that it concerns.
pub struct Failure {
    pub reason: Reason,
    pub parameter: Option<String>,
}

impl Failure {
    #[cold]
    pub fn of_parameter(name: &[u8], reason: Reason) -> Self {
        let parameter = Some(name.escape_ascii().to_string());
        Self { reason, parameter }
    }
}

impl From<Reason> for Failure {
    fn from(reason: Reason) -> Self {
        let parameter = None;
        Self { reason, parameter }
    }
}
