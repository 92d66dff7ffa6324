//! What a second run on a folder can tell of the files that the first one sealed.

use taes_file::Kind;
use taes_file::pipeline::Input;
use taes_file::sealed::{Error, Slots};

use super::Sealed;
use super::readers::{Readers, slots_of};

impl Sealed {
    /// Whether a file is sealed for exactly these secrets; `None` if that cannot be told. What is sealed from now on
    /// shares the password hash of a file that is.
    pub fn resume_from(&self, mut input: Input) -> Option<bool> {
        input.take_off_armor(false).ok()?;
        // A bare stream has no slots.
        let slots = input.slots().ok();
        if let Some(Err(error)) = (!self.is_blind).then(|| self.secret.open(&mut input)) {
            return (Error::find(&error)?.kind() == Kind::WrongSecret).then_some(false);
        }
        let Some(slots) = slots else {
            return (!self.is_blind).then_some(true);
        };
        if slots.version() > 1 && !self.secret.all_fit(&slots, &[]) {
            return Some(false);
        }
        self.secret.share_salts(&slots);
        Some(Readers::of(&slots) == Readers::of(self.slots()?))
    }

    /// Whether it seals for public keys that a file does not name, so that a rerun cannot tell them from others.
    pub fn has_anonymous_readers(&self) -> bool {
        self.slots()
            .is_some_and(|slots| Readers::of(slots).has_anonymous())
    }

    /// The header that it writes. The first call fixes its salts, so any that are to be shared must be by then.
    fn slots(&self) -> Option<&Slots> {
        self.slots.get().or_else(|| {
            let slots = slots_of(&self.secret).ok()?;
            Some(self.slots.get_or_init(|| slots))
        })
    }
}
