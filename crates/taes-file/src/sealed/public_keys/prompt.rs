//! What age and its plugins have to say to a person, or to ask.

use std::fmt::Display;
use std::sync::Arc;

use age::secrecy::SecretString;

use crate::sealed::error::KeyError;

/// The way to a person, for a passphrase, a PIN, or "touch your key". The text may come from a
/// plugin, so escape it before it reaches a terminal.
pub trait Prompt: Send + Sync + 'static {
    /// Shows a message.
    fn tell(&self, message: &str);

    /// Asks a question, whose answer may be secret. `None` if nobody can answer.
    fn ask(&self, question: &str) -> Option<String>;
}

#[derive(Clone, Default)]
pub(super) struct Person(pub Option<Arc<dyn Prompt>>);

impl age::Callbacks for Person {
    fn display_message(&self, message: &str) {
        if let Some(prompt) = &self.0 {
            prompt.tell(message);
        }
    }

    fn confirm(&self, message: &str, yes: &str, no: Option<&str>) -> Option<bool> {
        let no = no
            .map(|no| format!(", anything else for {no}"))
            .unwrap_or_default();
        let answer = self.request_public_string(&format!("{message} (y for {yes}{no})"))?;
        Some(answer.trim_start().starts_with(['y', 'Y']))
    }

    fn request_public_string(&self, question: &str) -> Option<String> {
        self.0.as_ref()?.ask(question)
    }

    fn request_passphrase(&self, question: &str) -> Option<SecretString> {
        let answer = zeroize::Zeroizing::new(self.request_public_string(question)?);
        Some(answer.as_str().into())
    }
}

/// One of age's errors, on one line and without the marks that its translations put around names.
pub(super) fn complaint(error: impl Display) -> KeyError {
    let text = error.to_string().replace(['\u{2068}', '\u{2069}'], "");
    KeyError(Vec::from_iter(text.split_whitespace()).join(" "))
}

pub(super) fn missing_plugin(name: &str) -> KeyError {
    KeyError(format!(
        "this key needs the program age-plugin-{name}, which is not in PATH; install it"
    ))
}
