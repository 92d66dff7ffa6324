//! Messages and questions for the user, from plugins and from keys that have a passphrase.

use std::sync::Arc;

use zeroize::Zeroizing;

/// The way to reach the user, for a passphrase, a PIN, or "touch your key". The text may come from a
/// plugin, so escape it before it reaches a terminal.
pub trait Prompt: Send + Sync + 'static {
    /// Shows a message.
    fn tell(&self, message: &str);

    /// Asks a question, whose answer may be secret. `None` if nobody can answer.
    fn ask(&self, question: &str) -> Option<String>;

    /// Shows a warning. A secret gives at most one: that only some of its recipients are post-quantum.
    fn warn(&self, message: &str) {
        self.tell(message);
    }
}

/// A secret's [`Prompt`], if it has one. Without one, messages are dropped and questions go unanswered.
#[derive(Clone, Default)]
pub(super) struct User(pub Option<Arc<dyn Prompt>>);

impl User {
    #[cfg(any(unix, windows))]
    pub fn tell(&self, message: &str) {
        self.0.iter().for_each(|prompt| prompt.tell(message));
    }

    pub fn warn(&self, message: &str) {
        self.0.iter().for_each(|prompt| prompt.warn(message));
    }

    pub fn ask(&self, question: &str) -> Option<Zeroizing<String>> {
        self.0.as_ref()?.ask(question).map(Zeroizing::new)
    }
}
