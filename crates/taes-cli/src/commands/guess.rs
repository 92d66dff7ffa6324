//! `taes inspect --guess`: the options of an `openssl enc` file, from its password.

use std::path::Path;

use serde_json::{Value, json};
use taes::{Backend, Direction};
use taes_terminal::{Error, Kind, Result, print, print_json};

use crate::diagnose::Specimen;
use crate::failure::Risk;
use crate::files::Source;
use crate::secrets::{PasswordSource, Request};

pub fn run(file: &Path, source: &PasswordSource, json: bool) -> Result {
    let Source { name, input, .. } = Source::open(Some(file), source.file().as_slice())?;
    let specimen = Specimen::of(input).map_err(|failure| failure.about(&name))?;
    let password = source.read(&Request {
        direction: Direction::Decrypt,
        work: format!("Finding the settings of {name}"),
        backend: Backend::auto(),
        quiet: false,
        allows_odd_password: true,
    })?;
    let mut guesses = specimen.guesses(&password.bytes);
    if password.is_ambiguous(true) {
        for guess in &mut guesses {
            guess.options += &format!(" {}", Risk::OddPassword);
        }
    }

    let listed = guesses.iter().map(|guess| guess.to_json(file, source));
    let report = json!({ "format": "openssl", "guesses": Value::from_iter(listed) });
    if !json {
        let lines = guesses.iter().map(|guess| guess.to_text(file, source));
        print(String::from_iter(lines))?;
    }
    let unusual = match specimen.has_header {
        true => "an unusual -iter, -iv or -saltlen",
        false => "-S, an unusual -iter, a key or another program",
    };
    let message = match guesses.first() {
        Some(best) if best.is_likely => return if json { print_json(report) } else { Ok(()) },
        Some(_) => "the evidence is too weak to go by: a wrong password often fits as well. Look at what each gives".into(),
        None => format!(
            "no setting fits. The password is wrong, or the file was made with {unusual}. Or its plaintext looks random and \
             its mode has no padding, which leaves the evidence too weak"
        ),
    };
    password.doubt(true).on(Err(Error::about(name, message)
        .of_kind(Kind::Mismatch)
        .with_report(report)))
}
