//! Text for standard error, and users' text made safe to show.

use std::fmt::Display;
use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};

static MUTED: AtomicBool = AtomicBool::new(false);

/// Whether a terminal would obey a character instead of showing it: controls, and what reorders or breaks a line.
fn is_command(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn replace_commands(text: impl Display, spell: fn(char) -> String) -> String {
    let shown = |character| match is_command(character) {
        true => spell(character),
        false => character.into(),
    };
    text.to_string().chars().map(shown).collect()
}

/// One line of text, such as a file's name, with whatever a terminal would obey spelled out.
pub fn escape(text: impl Display) -> String {
    replace_commands(text, |character| character.escape_default().collect())
}

/// The same for one line of JSON, whose own rules leave some controls as they are.
pub fn escape_json(json: impl Display) -> String {
    replace_commands(json, |character| format!("\\u{:04x}", u32::from(character)))
}

/// "1 file", or "2 files".
pub fn counted<N: Display + PartialEq + From<u8>>(count: N, noun: &str) -> String {
    let ending = if count == N::from(1) { "" } else { "s" };
    format!("{count} {noun}{ending}")
}

/// Writes a line of ours to standard error, escaped.
pub fn say(message: impl Display) {
    note(format_args!("taes: {}", escape(message)));
}

/// Writes a warning to standard error, unless the user has asked for quiet.
pub fn warn(quiet: bool, message: impl Display) {
    if !quiet {
        say(format_args!("warning: {message}"));
    }
}

/// Writes text to standard error as it is. Unlike `eprintln!`, it does not panic when that is closed.
pub fn note(text: impl Display) {
    if !MUTED.load(Ordering::Relaxed) {
        let _ = io::stderr().write_all(format!("{text}\n").as_bytes());
    }
}

/// Silences [`say`] and [`note`], for when standard error leads into the data. A failure is still reported.
pub fn mute(muted: bool) {
    MUTED.store(muted, Ordering::Relaxed);
}

/// Reports a failure in the name of `program`, even after [`mute`].
pub(crate) fn say_as(program: &str, message: impl Display) {
    mute(false);
    note(format_args!("{program}: {}", escape(message)));
}
