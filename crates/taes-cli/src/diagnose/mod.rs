//! All that guesses what a user meant: what an input is instead of what was expected, and which settings would fit it.

mod advice;
mod evidence;
mod foreign;
mod guess;
mod header;
mod hints;
mod look;
mod modes;
mod openssl;
mod search;

pub use self::guess::Specimen;
pub use self::header::{advice_for_wrong_call, expect_sealed, explain_sealed, sealed_header};
pub use self::hints::{Diagnosed, Diagnosis};
#[cfg(feature = "internals")]
pub use self::look::look_of;
