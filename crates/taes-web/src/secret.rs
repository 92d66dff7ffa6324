//! Passwords, keys and public keys, and the headers that they write and open.
//!
//! A secret comes in as a `Vec`, so that it is ours to wipe.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use taes_file::sealed::{self, Error, KeyError, Prompt, Slots};
use taes_file::{Kind, text};
use wasm_bindgen::prelude::*;
use zeroize::Zeroizing;

use crate::file_key::FileKey;
use crate::verdict::{Result, about_file, failure, sentence, usage};

/// All that passes between the user and a locked identity or a list of public keys.
#[derive(Default)]
struct Exchange {
    passphrase: OnceLock<Zeroizing<String>>,
    was_unanswered: AtomicBool,
    warning: OnceLock<String>,
}

struct User(Arc<Exchange>);

impl Prompt for User {
    fn tell(&self, message: &str) {
        self.0.warning.get_or_init(|| sentence(message));
    }

    fn ask(&self, _: &str) -> Option<String> {
        let answer = self.0.passphrase.get();
        self.0.was_unanswered.store(answer.is_none(), Relaxed);
        answer.map(|text| text.to_string())
    }
}

#[wasm_bindgen]
#[derive(Default)]
pub struct Secret {
    all: Option<sealed::Secret>,
    /// Why one of them may not be the secret that was meant. It may then open files, but not seal one.
    doubt: Option<String>,
    exchange: Arc<Exchange>,
}

#[wasm_bindgen]
impl Secret {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Secret {
        Secret::default()
    }

    #[wasm_bindgen(js_name = addPassword)]
    pub fn add_password(&mut self, password: Vec<u8>) -> Result {
        let password = Zeroizing::new(password);
        if text::has_lost_characters(&password) {
            let why = "The password has characters that were lost in copying, so others would fit too. Type it again.";
            self.doubt = Some(why.into());
        } else if let Some(finding) = text::stray_ends(&password) {
            self.doubt = Some(format!(
                "The password {finding}, which is easily there by mistake. Remove that."
            ));
        }
        self.add(sealed::Secret::password(utf8(&password)?));
        Ok(())
    }

    #[wasm_bindgen(js_name = addKey)]
    pub fn add_key(&mut self, key: Vec<u8>) -> Result {
        self.add(sealed::Secret::key(&Zeroizing::new(key))?);
        Ok(())
    }

    /// A key in hex, as `taes keygen` writes it, or its 32 bytes themselves.
    #[wasm_bindgen(js_name = addKeyFile)]
    pub fn add_key_file(&mut self, file: Vec<u8>) -> Result {
        let file = Zeroizing::new(file);
        if file.len() == 32 && !text::is_text(&file) {
            return self.add_key(file.to_vec());
        }
        let key = text::hex_file(&file).map_err(|cause| {
            let cause = text::kind_with_public_start(&file).map_or(cause, |kind| format!("it is {kind}"));
            usage(format!("This is no key file: {cause}. A key file holds 64 of the digits 0 to 9 and letters a to f."))
        })?;
        if text::has_lone_digit(&file) {
            self.doubt = Some(
                "The key has a digit that stands alone. Give each byte two digits, as in 01:02:03."
                    .into(),
            );
        }
        self.add_key(key.to_vec())
    }

    #[wasm_bindgen(js_name = addRecipients)]
    pub fn add_recipients(&mut self, lines: &str) -> Result {
        self.add(sealed::Secret::recipients(lines)?);
        Ok(())
    }

    #[wasm_bindgen(js_name = addIdentity)]
    pub fn add_identity(&mut self, file: Vec<u8>) -> Result {
        let secret = sealed::Secret::identities(&Zeroizing::new(file));
        let unfit = |error: KeyError| {
            failure(
                error.kind(),
                format!("That file cannot serve as a private key: {error}."),
            )
        };
        self.add(secret.map_err(unfit)?);
        Ok(())
    }

    /// What unlocks an identity.
    #[wasm_bindgen(js_name = addPassphrase)]
    pub fn add_passphrase(&mut self, passphrase: Vec<u8>) -> Result {
        let passphrase = Zeroizing::new(utf8(&Zeroizing::new(passphrase))?.to_owned());
        self.exchange.passphrase.get_or_init(|| passphrase);
        Ok(())
    }

    /// Starts a new file.
    pub fn seal(&self, context: &[u8]) -> Result<FileKey> {
        let secret = self.all()?;
        if let Some(doubt) = &self.doubt {
            return Err(usage(doubt));
        }
        let (chunks, front) = secret.create_for_caller(context)?;
        Ok(FileKey::new(chunks, front))
    }

    /// What the user should know about the file that was started.
    pub fn warning(&self) -> Option<String> {
        self.exchange.warning.get().cloned()
    }

    /// Checks the secret against the file that starts with `head`. Gives nothing if it must see more of that.
    pub fn open(&self, head: &[u8], is_all: bool, context: &[u8]) -> Result<Option<FileKey>> {
        let opened = self.all()?.open_with_context(&mut &*head, context);
        if opened.is_err() && self.exchange.was_unanswered.load(Relaxed) {
            let why = "This private key is locked. Give its passphrase too.";
            return Err(failure(Kind::WrongSecret, why));
        }
        Ok(unless_short(opened, head, is_all)?.map(|chunks| {
            let front = head[..chunks.start() as usize].into();
            FileKey::new(chunks, front)
        }))
    }

    fn add(&mut self, more: sealed::Secret) {
        self.all = Some(match self.all.take() {
            Some(earlier) => earlier.or(more),
            None => more.with_prompt(User(self.exchange.clone())),
        });
    }

    fn all(&self) -> Result<&sealed::Secret> {
        let none =
            || usage("No secret was given. Give a password, a key, public keys or a private key.");
        self.all.as_ref().ok_or_else(none)
    }
}

/// The kinds of secret that a file opens with.
#[wasm_bindgen]
pub struct Needs {
    pub password: bool,
    pub key: bool,
    pub identity: bool,
}

/// What the file that starts with `head` needs. Gives nothing if it must see more of that.
#[wasm_bindgen]
pub fn needs(head: &[u8], is_all: bool) -> Result<Option<Needs>> {
    let slots = unless_short(Slots::read(&mut &*head), head, is_all)?;
    let Some(Error::Needs {
        key,
        password,
        identity,
    }) = slots.map(|slots| slots.needs())
    else {
        return Ok(None);
    };
    Ok(Some(Needs {
        password,
        key,
        identity,
    }))
}

/// A header is read whole before any secret is tried on it, so trying again with more costs little.
fn unless_short<T>(result: io::Result<T>, head: &[u8], is_all: bool) -> Result<Option<T>> {
    match result {
        Err(error) if !is_all && Error::find(&error) == Some(Error::CutShort) => Ok(None),
        other => other.map(Some).map_err(|error| about_file(error, head)),
    }
}

fn utf8(bytes: &[u8]) -> Result<&str> {
    str::from_utf8(bytes).map_err(|_| usage("A password must be text. Give it as a string."))
}
