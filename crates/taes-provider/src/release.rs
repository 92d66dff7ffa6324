//! The release of OpenSSL that has loaded the module, and what its default provider does differently.

/// The major, minor and patch numbers.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub struct Release(u8, u8, u8);

/// How a list of several parameters is gone through.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Walk {
    /// In the cipher's order. Of a name that is repeated, the first entry counts.
    FirstOfEach,
    /// In the cipher's order. A name that is repeated is an error.
    NoRepeats,
    /// In the caller's order.
    AsGiven,
}

impl Release {
    /// Reads a version such as `3.5.0-dev`.
    pub fn parse(version: &str) -> Option<Self> {
        let mut numbers = version.split(|c: char| !c.is_ascii_digit());
        let mut next = || numbers.next()?.parse().ok();
        Some(Self(next()?, next()?, next()?))
    }

    pub fn walk(self) -> Walk {
        match self >= Self(3, 6, 0) {
            true => Walk::NoRepeats,
            false => Walk::FirstOfEach,
        }
    }

    pub fn walk_in_gcm(self) -> Walk {
        match (Self(3, 2, 0)..Self(3, 6, 0)).contains(&self) {
            true => Walk::AsGiven,
            false => self.walk(),
        }
    }

    pub fn walk_to_set_xts(self) -> Walk {
        match self >= Self(4, 0, 0) {
            true => Walk::NoRepeats,
            false => Walk::FirstOfEach,
        }
    }

    /// Whether libcrypto queues what is wrong with a parameter's type or size.
    pub fn explains_parameters(self) -> bool {
        self >= Self(3, 1, 0)
    }

    /// Whether the lists of parameters have `encrypt-then-mac`, and call `tls-mac` a string.
    pub fn has_new_lists(self) -> bool {
        self >= Self(3, 6, 0)
    }

    /// Whether GCM has the parameter `iv-generated`.
    pub fn tells_of_drawn_iv(self) -> bool {
        self >= Self(3, 4, 0)
    }

    /// Whether asking GCM for an IV that it lacks makes it draw one.
    pub fn draws_iv_when_asked(self) -> bool {
        self >= Self(4, 0, 0)
    }

    /// Whether GCM answers a request for its IV or tag that has no buffer, whatever size that states.
    pub fn measures_without_size(self) -> bool {
        self >= Self(3, 6, 0)
    }

    /// Whether the answer to that request is the tag's length, and not the size that it stated.
    pub fn measures_tag(self) -> bool {
        (Self(3, 6, 5)..Self(4, 0, 0)).contains(&self) || self >= Self(4, 0, 3)
    }

    /// Whether ending a decryption with no tag queues a reason.
    pub fn reports_missing_tag(self) -> bool {
        self >= Self(4, 0, 0)
    }

    /// Whether `num` must be below the block size, which is 1 in the modes that use it. The releases
    /// of April 2026 brought that to every branch that was still kept.
    pub fn limits_offset(self) -> bool {
        match self {
            Self(3, 0, patch) => patch >= 20,
            Self(3, 1 | 2, _) => false,
            Self(3, 3, patch) => patch >= 7,
            Self(3, 4, patch) => patch >= 5,
            Self(3, 5, patch) => patch >= 6,
            _ => self >= Self(3, 6, 2),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_version_may_have_a_suffix() {
        assert_eq!(Release::parse("3.0.22"), Some(Release(3, 0, 22)));
        assert_eq!(Release::parse("4.1.0-dev"), Some(Release(4, 1, 0)));
        assert_eq!(Release::parse("3.0.15+quic"), Some(Release(3, 0, 15)));
        assert_eq!(Release::parse("3.5"), None);
        assert_eq!(Release::parse(""), None);
    }
}
