//! Writing the age file that gives a master key to each recipient.

use std::cell::Cell;
use std::collections::{BTreeSet, HashSet};
use std::io::{self, Write};

use age::{EncryptError, Encryptor};
use age_core::format::{FileKey, Stanza};

use super::key_error::KeyError;
use super::plugin;
use super::prompt::User;
use super::recipient::Recipient;
use crate::kind::Kind;

/// The age file, and whether some of its recipients are post-quantum and some are not.
pub(super) fn wrap(
    master: &[u8],
    recipients: &[Recipient],
    user: &User,
) -> io::Result<(Vec<u8>, bool)> {
    let all = AllRecipients {
        recipients,
        user,
        is_mixed: Cell::new(false),
    };
    let unfit = "a plugin's stanza cannot be part of an age file";
    let encryptor = match Encryptor::with_recipients([&all as _].into_iter()) {
        Ok(encryptor) => encryptor,
        Err(EncryptError::Io(error)) => return Err(error),
        Err(_) => return Err(KeyError::new(Kind::Other, unfit).into()),
    };
    let mut writer = encryptor.wrap_output(Vec::new())?;
    writer.write_all(master)?;
    Ok((writer.finish()?, all.is_mixed.get()))
}

/// Passes for one recipient, because age would refuse to mix post-quantum and classic ones. A sealed file has other
/// kinds of slot anyway, and is as strong as the weakest.
struct AllRecipients<'a> {
    recipients: &'a [Recipient],
    user: &'a User,
    is_mixed: Cell<bool>,
}

impl age::Recipient for AllRecipients<'_> {
    fn wrap_file_key(&self, key: &FileKey) -> Result<(Vec<Stanza>, HashSet<String>), EncryptError> {
        let (mut wrapped, mut for_plugins) = (Vec::new(), Vec::new());
        for recipient in self.recipients {
            match recipient {
                Recipient::Native(native) => wrapped.push(native.wrap_file_key(key)?),
                Recipient::Plugin(recipient) => for_plugins.push(recipient),
            }
        }
        // Each plugin is run once, for all of its recipients.
        for name in BTreeSet::from_iter(for_plugins.iter().map(|each| each.plugin())) {
            wrapped
                .push(plugin::wrap(name, &for_plugins, key, self.user).map_err(io::Error::from)?);
        }
        let (stanzas, mut labels): (Vec<_>, Vec<_>) = wrapped.into_iter().unzip();
        let strengths =
            BTreeSet::from_iter(labels.iter_mut().map(|each| each.remove("postquantum")));
        self.is_mixed.set(strengths.len() > 1);
        // Any other label means that its recipient may share a file only with those that have it too.
        if labels.iter().any(|each| *each != labels[0]) {
            let why = "a plugin does not allow its key in one file with these others; seal a copy for it alone";
            return Err(io::Error::from(KeyError::usage(why)).into());
        }
        Ok((stanzas.into_iter().flatten().collect(), HashSet::new()))
    }
}
