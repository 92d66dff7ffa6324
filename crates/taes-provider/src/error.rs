//! What a failure puts on OpenSSL's error queue.
//!
//! Programs test the codes there, and libssl takes any entry for a failure of its own. So a call
//! queues just the reasons that the default provider would, which may be none. Our advice goes in
//! their data.

use std::ffi::CStr;

use taes::Error;

use crate::release::Release;

pub type Result<T = (), E = Failure> = std::result::Result<T, E>;

/// `ERR_LIB_CRYPTO` and `ERR_LIB_PROV`, shifted to the bits of a code that name its library.
const CRYPTO: u32 = 15 << 23;
const PROV: u32 = 57 << 23;
/// `ERR_R_FATAL`, which marks the reasons that all libraries share.
const FATAL: u32 = 3 << 18;

/// The codes of OpenSSL's `proverr.h`, `cryptoerr.h` and `err.h`.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u32)]
pub enum Reason {
    BadDecrypt = PROV | 100,
    OperationFailed = PROV | 102,
    FailedToGet = PROV | 103,
    FailedToSet = PROV | 104,
    InvalidKeyLength = PROV | 105,
    OutputTooSmall = PROV | 106,
    WrongFinalBlockLength = PROV | 107,
    InvalidAad = PROV | 108,
    InvalidIvLength = PROV | 109,
    InvalidTag = PROV | 110,
    NoKeySet = PROV | 114,
    TagNotSet = PROV | 119,
    XtsUnitTooLarge = PROV | 148,
    XtsDuplicatedKeys = PROV | 149,
    InvalidInputLength = PROV | 230,
    RepeatedParameter = PROV | 252,
    InternalError = PROV | FATAL | 259,
    TooSmallBuffer = CRYPTO | 116,
    Inexact = CRYPTO | 123,
    Negative = CRYPTO | 125,
    TooLarge = CRYPTO | 126,
    IncompatibleType = CRYPTO | 129,
    FloatFormat = CRYPTO | 130,
    NullParameter = CRYPTO | FATAL | 258,
}

impl Reason {
    fn is_queued_by(self, release: Release) -> bool {
        match self {
            Self::TagNotSet => release.reports_missing_tag(),
            _ => self as u32 >= PROV || release.explains_parameters(),
        }
    }
}

macro_rules! causes {
    ($($name:ident $(as $reason:ident)?: $advice:literal;)*) => {
        /// What went wrong. Those without a reason queue nothing by themselves.
        #[derive(Clone, Copy)]
        pub enum Cause {
            $($name,)*
        }

        impl Cause {
            fn reason(self) -> Option<Reason> {
                match self {
                    $(Self::$name => None$(.or(Some(Reason::$reason)))?,)*
                }
            }

            fn advice(self) -> &'static CStr {
                match self {
                    $(Self::$name => $advice,)*
                }
            }
        }
    };
}

// OpenSSL takes the advice as a format string, so it has no percent sign.
causes! {
    Internal as InternalError: c"a bug in taes stopped this call; please report it";
    NoKey: c"no key is set; give one to EVP_CipherInit";
    NoIv: c"no unused IV or tweak is set; give a new one to EVP_CipherInit";
    KeyLength as InvalidKeyLength: c"the cipher's name fixes the length of its key";
    FixedKeyLength: c"the cipher's name fixes the length of its key";
    IvLength as InvalidIvLength: c"an IV has 16 bytes, or in GCM 1 to 128, best 12";
    Input as InvalidInputLength: c"the input is NULL, or its length is negative";
    Output as OutputTooSmall: c"the output buffer is NULL or too small";
    NoBuffer: c"the input or the output is NULL";
    PartialBlock as WrongFinalBlockLength: c"the data is cut short, or needs padding";
    Padding as BadDecrypt: c"the padding is wrong; check the key, the IV and the cipher";
    TooShort: c"there is no whole block to steal from; give at least 16 bytes";
    UnitTooLong as XtsUnitTooLarge: c"XTS takes at most 16 MiB under one IV";
    TooLong: c"GCM takes at most 2^36 - 32 bytes under one IV";
    Finished: c"a partial block has ended this message; call EVP_CipherInit for the next";
    Mixed: c"EVP_CipherUpdate has held bytes back; go on with it, not with EVP_Cipher";
    EqualKeys as XtsDuplicatedKeys: c"a key with equal halves is unsafe; use a random one";
    LateAad: c"associated data came after the text; give all of it first";
    NoTag as TagNotSet: c"set the tag before the decryption ends";
    TagUse as InvalidTag: c"a tag has 1 to 16 bytes; get it after encrypting, or set it to decrypt";
    Tag: c"the tag does not match; the key, IV or associated data is wrong, or the data changed";
    Record: c"a TLS record needs one buffer, with room for its IV and its padding, MAC or tag";
    RecordPadding: c"the padding of this TLS record is wrong";
    RecordEnd: c"each update is a TLS record, and there is no final call";
    Header: c"a TLS header has 13 bytes, and its length includes the IV, and to decrypt the tag";
    CountedIv: c"counted IVs need a fixed part of 4 bytes or more first, and 8 bytes after it";
    Random: c"the system's random generator failed";
    Offset: c"num is past the end of a block";
    Repeated as RepeatedParameter: c"give each parameter once";
    NotBytes: c"this parameter takes an octet string";
    Type as IncompatibleType: c"the parameter has the wrong type";
    NoValue as NullParameter: c"the parameter's data is NULL";
    Room as TooSmallBuffer: c"the value is longer than the room for it";
    Negative as Negative: c"the parameter must not be negative";
    Range as TooLarge: c"the number does not fit its type";
    Inexact as Inexact: c"the parameter must be a whole number";
    Float as FloatFormat: c"a real number must be a double";
}

/// A cause, and the reason that its caller adds.
#[derive(Clone, Copy)]
pub struct Failure(Cause, Option<Reason>);

impl Failure {
    /// The entries for the queue, oldest first.
    pub fn reasons(self, release: Release) -> impl Iterator<Item = Reason> {
        let reasons = [self.0.reason(), self.1].into_iter().flatten();
        reasons.filter(move |reason| reason.is_queued_by(release))
    }

    pub fn advice(self) -> &'static CStr {
        self.0.advice()
    }
}

impl Cause {
    pub fn under(self, reason: Reason) -> Failure {
        Failure(self, Some(reason))
    }
}

pub trait OrQueue<T> {
    /// Makes a failure queue `reason` after that of its cause.
    fn or_queue(self, reason: Reason) -> Result<T>;
}

impl<T, E: Into<Failure>> OrQueue<T> for Result<T, E> {
    #[inline(always)]
    fn or_queue(self, reason: Reason) -> Result<T> {
        self.map_err(|error| error.into().0.under(reason))
    }
}

#[inline(always)]
pub fn ensure(condition: bool, otherwise: Cause) -> Result {
    condition.then_some(()).ok_or(otherwise.into())
}

impl From<Cause> for Failure {
    #[inline(always)]
    fn from(cause: Cause) -> Self {
        Self(cause, None)
    }
}

impl From<Error> for Failure {
    #[cold]
    fn from(error: Error) -> Self {
        Self::from(match error {
            Error::Padding => Cause::Padding,
            Error::TooShort => Cause::TooShort,
            Error::TooLong => Cause::TooLong,
            Error::Finished => Cause::LateAad,
            Error::Tag => Cause::Tag,
            // The rest are ruled out before the library is called.
            _ => Cause::Internal,
        })
    }
}
