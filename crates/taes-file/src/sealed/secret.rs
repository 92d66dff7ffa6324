//! All that a file is sealed for, or may be opened with.

use std::fmt;
use std::io::{self, Read};
use std::sync::Arc;

use taes::Backend;

use super::chunks::Chunks;
use super::context::{Context, VAULT_MARK};
use super::cost::Cost;
use super::error::Error;
#[cfg(feature = "age")]
use super::error::KeyError;
use super::header::{Lock, Slots, check_passwords, field};
use super::holder::{Holder, unwrap};
use super::master::{MasterKey, Memo, random_key};
use super::password::Password;
#[cfg(feature = "age")]
use super::public_keys::Prompt;
use super::public_keys::PublicKeys;

/// A key, a password or public keys, or several of them. It is wiped on drop.
///
/// Share one `Secret` between many files and threads. A password is then hashed once for all the
/// files that it seals, which share an Argon2id salt, and once per salt for those that it opens.
/// In the same way, files that were sealed together cost one use of an identity.
pub struct Secret {
    holders: Vec<Holder>,
    public_keys: PublicKeys,
    bare: bool,
    backend: Backend,
    /// The master key and header of every version 2 file that it seals. The key is always drawn
    /// here, and never taken from a file: whoever wrote that may know it.
    sealing: Memo<(), Arc<(MasterKey, Slots)>>,
}

impl Secret {
    fn new(holder: Option<Holder>, public_keys: PublicKeys) -> Secret {
        Secret {
            holders: Vec::from_iter(holder),
            public_keys,
            bare: false,
            backend: Backend::auto(),
            sealing: Memo::default(),
        }
    }

    /// A key of 32 uniformly random bytes.
    pub fn key(key: &[u8]) -> Result<Secret, Error> {
        let mut boxed = MasterKey::default();
        if key.len() != boxed.len() {
            return Err(Error::KeyLength(key.len()));
        }
        boxed.copy_from_slice(key);
        Ok(Self::new(Some(Holder::Key(boxed)), PublicKeys::default()))
    }

    /// A key for the Cobblestone-256 stream alone, with no [`Header`](super::Header) and an empty
    /// context, as other libraries read and write it.
    pub fn bare_key(key: &[u8]) -> Result<Secret, Error> {
        Self::key(key).map(|secret| Secret {
            bare: true,
            ..secret
        })
    }

    /// A password. It is normalised to NFC, so it does not matter how a keyboard composes accents.
    pub fn password(password: &str) -> Secret {
        Self::new(
            Some(Holder::Password(Password::new(password))),
            PublicKeys::default(),
        )
    }

    /// Public keys to seal for, one to a line: age's (`age1…`, `age1pq…`), a plugin's, or
    /// OpenSSH's Ed25519 and RSA. Empty lines and `#` comments are passed over.
    ///
    /// Anyone who knows a public key can write a file that opens with its identity.
    ///
    /// ```
    /// use std::io::{Read, Write};
    /// use taes_file::sealed::{Reader, Secret, Writer};
    ///
    /// let ops = "age1st78zcn4vwje9x9g670akg42frxcqedkw6ewzfd8y58s0s3lmp7q3nv2zc";
    /// let secret = Secret::recipients(ops)?.or(Secret::key(&[7; 32])?);
    /// let mut writer = Writer::new(Vec::new(), &secret)?;
    /// writer.write_all(b"for either")?;
    /// let file = writer.finish()?;
    ///
    /// let mut text = String::new();
    /// Reader::new(&file[..], &Secret::key(&[7; 32])?)?.read_to_string(&mut text)?;
    /// assert_eq!(text, "for either");
    /// # Ok::<(), std::io::Error>(())
    /// ```
    #[cfg(feature = "age")]
    pub fn recipients(text: &str) -> Result<Secret, KeyError> {
        PublicKeys::recipients(text).map(|keys| Self::new(None, keys))
    }

    /// Private keys to open with: the bytes of an age identity file or an OpenSSH private key.
    /// One that has a passphrase, or a plugin that asks for a PIN, needs a
    /// [prompt](Self::with_prompt).
    #[cfg(feature = "age")]
    pub fn identities(file: &[u8]) -> Result<Secret, KeyError> {
        PublicKeys::identities(file).map(|keys| Self::new(None, keys))
    }

    /// Both: what it seals opens with either, and it opens what either would. A file has room for
    /// 16 keys and passwords, of which 4 may be passwords; all public keys together count as one.
    #[must_use]
    pub fn or(mut self, other: Secret) -> Secret {
        self.holders.extend(other.holders);
        self.public_keys.extend(other.public_keys);
        self.bare |= other.bare;
        Secret {
            sealing: Memo::default(),
            ..self
        }
    }

    /// Sets the cost of the hash of each of its passwords, in the files to be sealed.
    #[must_use]
    pub fn with_cost(mut self, cost: Cost) -> Secret {
        for holder in &mut self.holders {
            if let Holder::Password(password) = holder {
                password.cost = cost;
            }
        }
        Secret {
            sealing: Memo::default(),
            ..self
        }
    }

    /// Runs AES on `backend` instead of the automatic choice.
    #[must_use]
    pub fn with_backend(mut self, backend: Backend) -> Secret {
        self.backend = backend;
        self
    }

    /// Lets plugins and locked identities reach a person.
    #[cfg(feature = "age")]
    #[must_use]
    pub fn with_prompt(mut self, prompt: impl Prompt) -> Secret {
        self.public_keys.set_prompt(Arc::new(prompt));
        self
    }

    fn passwords(&self) -> impl Iterator<Item = &Password> {
        self.holders.iter().filter_map(Holder::password)
    }

    fn bare_key_alone(&self) -> Result<&MasterKey, Error> {
        match &self.holders[..] {
            [Holder::Key(key)] if !self.public_keys.seals() => Ok(key),
            _ => Err(Error::BareAndMore),
        }
    }

    /// Starts a new file. Also returns the bytes that go before chunk 0.
    pub(super) fn create(&self, context: Context<'_>) -> io::Result<(Chunks, Vec<u8>)> {
        Ok(match (&self.holders[..], self.public_keys.seals()) {
            _ if self.bare => {
                Chunks::create(self.bare_key_alone()?, &[], context, &[], self.backend)
            }
            ([], false) => Err(Error::OnlyIdentities),
            ([only], false) => only.create(context, context.mark(), self.backend),
            _ => {
                let draw = || self.draw(context).map(Arc::new);
                let (master, slots) = &*match context.is_label() {
                    true => draw()?,
                    false => self.sealing.get((), draw)?,
                };
                Chunks::create(master, slots.bytes(), context, context.mark(), self.backend)
            }
        }?)
    }

    /// A new master key, and the header that gives it to each reader.
    fn draw(&self, context: Context<'_>) -> io::Result<(MasterKey, Slots)> {
        let seals = self.public_keys.seals();
        let mut slots = Slots::expecting(self.holders.len() + usize::from(seals))?;
        check_passwords(self.passwords().count())?;
        let master = random_key()?;
        if seals {
            slots.push(&self.public_keys.wrap(&master)?)?;
        }
        for holder in &self.holders {
            slots.push(&holder.wrap(&master, context, self.backend)?)?;
        }
        Ok((master, slots))
    }

    /// Reads exactly the bytes before chunk 0, and checks the secret against them.
    #[doc(hidden)]
    pub fn open(&self, input: &mut impl Read) -> io::Result<Chunks> {
        self.open_with_context(input, &[])
    }

    /// The same for a file that is bound to `context`.
    #[doc(hidden)]
    pub fn open_with_context(&self, input: &mut impl Read, context: &[u8]) -> io::Result<Chunks> {
        let context = Context::any(context);
        // The commitment covers the context too, so any mismatch may be its fault.
        let or_context = |error| {
            if context.bytes().is_empty() || context.is_label() {
                error
            } else {
                Error::WrongContext
            }
        };
        if self.bare {
            let key = self.bare_key_alone()?;
            let chunks = Chunks::resume(key, &[], context, &field(input)?, self.backend);
            return Ok(chunks.ok_or(or_context(Error::WrongSecret))?);
        }
        let slots = Slots::read(input)?;
        if !self.could_open(&slots) {
            return Err(slots.needs(!self.holders.is_empty()).into());
        }
        let preamble = field(input)?;
        if preamble.starts_with(VAULT_MARK) && !context.is_label() {
            return Err(Error::InVault.into());
        }
        let resume = |master: &MasterKey| {
            Chunks::resume(master, slots.bytes(), context, &preamble, self.backend)
        };
        // A slot that opens has proved the secret right, so a mismatch after it is damage.
        let unwrapped = |master| Ok(resume(&master).ok_or(or_context(Error::DamagedHeader))?);

        let mut failure = Error::WrongIdentity;
        // Keys cost nothing to try, passwords some time, and identities perhaps a person's.
        let (keys, passwords): (Vec<_>, Vec<_>) =
            slots.iter().partition(|&(lock, _)| lock == Lock::Key);
        for (lock, body) in keys.into_iter().chain(passwords) {
            for holder in &self.holders {
                // A hash that finds no memory must not keep a cheaper slot from being tried.
                let key = holder.key_for(lock).inspect_err(|error| failure = *error);
                let Ok(Some(key)) = key else {
                    continue;
                };
                if failure == Error::WrongIdentity {
                    failure = if body.is_empty() {
                        or_context(Error::WrongSecret)
                    } else {
                        Error::WrongSecret
                    };
                }
                if body.is_empty() {
                    if let Some(chunks) = resume(&key) {
                        return Ok(chunks);
                    }
                } else if let Some(master) = unwrap(&key, lock, body, context, self.backend)? {
                    return unwrapped(master);
                }
            }
        }
        if let Some((_, body)) = slots.iter().find(|&(lock, _)| lock == Lock::Age)
            && let Some(master) = self.public_keys.unwrap(body)?
        {
            return unwrapped(master);
        }
        Err(failure.into())
    }

    /// Whether it has a secret of a kind that one of `slots` takes.
    fn could_open(&self, slots: &Slots) -> bool {
        slots.locks().any(|lock| match lock {
            Lock::Key => self
                .holders
                .iter()
                .any(|holder| holder.password().is_none()),
            Lock::Password(_) => self.passwords().next().is_some(),
            Lock::Age => self.public_keys.opens(),
        })
    }

    /// Whether each of its keys and passwords opens one of the `slots` of a version 2 file.
    #[cfg(feature = "internals")]
    #[doc(hidden)]
    pub fn all_fit(&self, slots: &Slots, context: &[u8]) -> bool {
        let context = Context::any(context);
        self.holders.iter().all(|holder| {
            slots.iter().any(|(lock, body)| {
                let key = holder.key_for(lock).ok().flatten();
                key.is_some_and(|key| {
                    matches!(unwrap(&key, lock, body, context, self.backend), Ok(Some(_)))
                })
            })
        })
    }

    /// Seals with the Argon2id salts of `slots`, unless a file has been sealed already.
    /// A folder that is finished by a second run thus keeps its salts.
    #[cfg(any(test, feature = "internals"))]
    #[doc(hidden)]
    pub fn share_salts(&self, slots: &Slots) {
        for (password, hashing) in self.passwords().zip(slots.hashings()) {
            password.salt.get_or_init(|| hashing.salt);
        }
    }

    /// Whether some of its recipients are post-quantum and some are not, so that its files are not.
    #[cfg(all(feature = "age", feature = "internals"))]
    #[doc(hidden)]
    pub fn is_partly_post_quantum(&self) -> bool {
        self.public_keys.is_partly_post_quantum()
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let holders = self
            .holders
            .iter()
            .map(|holder| holder.password().map_or("key", |_| "password"));
        let kinds = holders
            .chain(self.public_keys.seals().then_some("recipients"))
            .chain(self.public_keys.opens().then_some("identities"));
        write!(f, "Secret({})", Vec::from_iter(kinds).join(", "))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_password_is_hashed_once_per_salt() {
        let cheap = || Secret::password("pw").with_cost(Cost::new(8, 1, 1).unwrap());
        let hashes = |secret: &Secret| secret.passwords().next().unwrap().hashes.len();
        let header = |front: &[u8]| Slots::read(&mut &*front).unwrap();
        let (ours, theirs) = (cheap(), cheap());
        let own = ours.create(Context::default()).unwrap().1;
        assert_eq!(
            header(&own).bytes(),
            header(&ours.create(Context::default()).unwrap().1).bytes()
        );
        ours.open(&mut &own[..]).unwrap();
        assert_eq!(hashes(&ours), 1);

        let foreign = theirs.create(Context::default()).unwrap().1;
        for _ in 0..3 {
            ours.open(&mut &foreign[..]).unwrap();
        }
        assert_eq!(hashes(&ours), 2);

        let rerun = cheap();
        rerun.share_salts(&header(&own));
        assert_eq!(
            header(&rerun.create(Context::default()).unwrap().1).bytes(),
            header(&own).bytes()
        );
    }

    #[test]
    fn a_header_past_its_limits_costs_no_hash() {
        let cheap = || Secret::password("pw").with_cost(Cost::new(8, 1, 1).unwrap());
        let slot = cheap().holders[0]
            .wrap(&random_key().unwrap(), Context::default(), Backend::auto())
            .unwrap();
        let slot = [&(slot.len() as u32).to_be_bytes()[..], &slot].concat();
        let file = [&b"TAES\r\n\x02\x05"[..], &slot.repeat(5), &[0; 72]].concat();

        let five = (0..4).fold(cheap(), |secret, _| secret.or(cheap()));
        for result in [
            five.open(&mut &file[..]).err(),
            five.create(Context::default()).err(),
        ] {
            let limit = Error::HeaderLimit {
                what: "passwords",
                limit: 4,
            };
            assert_eq!(Error::find(&result.unwrap()), Some(limit));
        }
        assert!(five.passwords().all(|password| password.hashes.len() == 0));
    }
}
