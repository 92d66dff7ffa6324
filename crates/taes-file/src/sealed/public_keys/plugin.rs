//! The client's side of [age's plugin protocol](https://c2sp.org/age-plugin).
//!
//! The `age` crate has a client too, but that one searches relative entries of `PATH`, and takes a plugin that cannot
//! start for one whose key does not fit.

use std::collections::HashSet;
use std::env;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

pub(super) use age::plugin::{Identity, Recipient};
use age::secrecy::ExposeSecret;
use age_core::format::{FileKey, Stanza};
use age_core::plugin::{Connection, IDENTITY_V1, RECIPIENT_V1};
use base64::prelude::*;
use zeroize::Zeroizing;

use super::key_error::KeyError;
use super::prompt::User;
use crate::kind::Kind;

/// WSL can run a Windows plugin, so `.exe` counts everywhere.
const SUFFIXES: &[&str] = match cfg!(windows) {
    true => &[".exe", ".cmd", ".bat"],
    false => &["", ".exe"],
};

/// A command to a plugin: its name, its arguments and its body.
type Request<'a> = (&'a str, Vec<&'a str>, &'a [u8]);

/// Has the plugin `name` wrap `key` for those of `recipients` that are its own. Returns its stanzas and labels.
pub(super) fn wrap(
    name: &str,
    recipients: &[&Recipient],
    key: &FileKey,
    user: &User,
) -> Result<(Vec<Stanza>, HashSet<String>), KeyError> {
    let own = recipients.iter().filter(|each| each.plugin() == name);
    let own = Vec::from_iter(own.map(ToString::to_string));
    let mut requests: Vec<Request<'_>> = Vec::new();
    for recipient in &own {
        requests.push(("add-recipient", vec![recipient], &[]));
    }
    requests.push(("extension-labels", Vec::new(), &[]));
    requests.push(("wrap-file-key", Vec::new(), key.expose_secret()));

    let program = format!("age-plugin-{name}");
    let (mut stanzas, mut labels) = (Vec::new(), None);
    for Stanza { tag, args, body } in run(&program, RECIPIENT_V1, &requests, user)? {
        match (&*tag, &args[..]) {
            ("recipient-stanza", [file, tag, args @ ..]) if file == "0" => stanzas.push(Stanza {
                tag: tag.clone(),
                args: args.to_vec(),
                body,
            }),
            ("labels", _) if labels.is_none() => labels = Some(HashSet::from_iter(args)),
            ("error", _) => return Err(reported(Kind::Other, &program, &body)),
            _ => return Err(broken(&program, "broke the plugin protocol")),
        }
    }
    match stanzas.is_empty() {
        true => Err(broken(&program, "wrapped no key, and gave no reason")),
        false => Ok((stanzas, labels.unwrap_or_default())),
    }
}

/// The file key, if the plugin of `identity` finds it in one of `stanzas`.
pub(super) fn unwrap(
    identity: &Identity,
    stanzas: &[Stanza],
    user: &User,
) -> Result<Option<FileKey>, KeyError> {
    let text = Zeroizing::new(identity.to_string());
    let mut requests: Vec<Request<'_>> = vec![("add-identity", vec![&text], &[])];
    for Stanza { tag, args, body } in stanzas {
        let args = ["0", tag].into_iter().chain(args.iter().map(|arg| &**arg));
        requests.push(("recipient-stanza", args.collect(), body));
    }

    let program = format!("age-plugin-{}", identity.plugin());
    let (mut key, mut failure) = (None, None);
    for Stanza { tag, args, body } in run(&program, IDENTITY_V1, &requests, user)? {
        let body = Zeroizing::new(body);
        match (&*tag, <&[u8; 16]>::try_from(&body[..])) {
            ("file-key", Ok(bytes)) if args == ["0"] => {
                key = Some(FileKey::init_with_mut(|key| key.copy_from_slice(bytes)));
            }
            ("error", _) => {
                failure = failure.or(Some(reported(Kind::WrongSecret, &program, &body)))
            }
            _ => failure = failure.or(Some(broken(&program, "broke the plugin protocol"))),
        }
    }
    failure.filter(|_| key.is_none()).map_or(Ok(key), Err)
}

/// Sends `requests` to a plugin, passes its messages and questions to the user, and returns all else that it says.
fn run(
    program: &str,
    protocol: &str,
    requests: &[Request<'_>],
    user: &User,
) -> Result<Vec<Stanza>, KeyError> {
    // As in a shell, a file that may not be executed gives way to a later one.
    let mut attempts = candidates(program).map(|path| (Connection::open(&path, protocol), path));
    let first = attempts.next().ok_or_else(|| {
        let why = format!(
            "this key needs the program {program}, which is not in PATH; install it in a folder that PATH \
             names in full"
        );
        KeyError::new(Kind::Other, why)
    })?;
    let (connection, path) = match &first.0 {
        Err(error) if error.kind() == ErrorKind::PermissionDenied => {
            attempts.find(|each| each.0.is_ok()).unwrap_or(first)
        }
        _ => first,
    };
    let mut connection = connection.map_err(|error| match error.kind() {
        ErrorKind::NotFound if env::temp_dir().is_dir() => {
            could_not_start(&path, "the interpreter that it names is missing")
        }
        ErrorKind::PermissionDenied => {
            could_not_start(&path, format!("{error}; is it executable?"))
        }
        _ => could_not_start(&path, error),
    })?;

    let _waiting = tell_if_slow(program, user);
    let sent = connection.unidir_send(|mut phase| {
        let mut requests = requests.iter();
        requests.try_for_each(|(command, args, body)| phase.send(command, args, body))
    });
    let mut results = Vec::new();
    let own: &[&str] = match protocol {
        RECIPIENT_V1 => &["recipient-stanza", "labels"],
        _ => &["file-key"],
    };
    let shared = [
        "error",
        "msg",
        "confirm",
        "request-public",
        "request-secret",
    ];
    let received = sent.and_then(|()| {
        connection.bidir_receive(&[own, &shared].concat(), |command, reply| {
            let text = || String::from_utf8_lossy(&command.body);
            match &*command.tag {
                "msg" => user.tell(&text()),
                "confirm" => {
                    return match confirm(&text(), &command.args, user) {
                        Some(answer) => reply.ok_with_metadata(&[answer], None),
                        None => reply.fail(),
                    };
                }
                "request-public" | "request-secret" => {
                    return match user.ask(&text()) {
                        Some(answer) => reply.ok(Some(answer.as_bytes())),
                        None => reply.fail(),
                    };
                }
                _ => results.push(command),
            }
            reply.ok(None)
        })
    });
    match received {
        // Some plugins exit as soon as they have reported an error.
        Err(error) if results.last().is_none_or(|last| last.tag != "error") => {
            Err(why_it_stopped(&path, protocol, &error))
        }
        _ => Ok(results),
    }
}

/// The files called `program` in `PATH`. An empty or relative entry would run whatever is in the current folder.
fn candidates(program: &str) -> impl Iterator<Item = PathBuf> {
    let folders = Vec::from_iter(env::split_paths(&env::var_os("PATH").unwrap_or_default()));
    let folders = folders.into_iter().filter(|folder| folder.is_absolute());
    let files = folders.flat_map(move |folder| {
        let named = move |suffix| folder.join(format!("{program}{suffix}"));
        SUFFIXES.iter().map(named)
    });
    files.filter(|file| file.is_file())
}

/// Tells the user what is being waited for, unless the result is dropped within ten seconds.
fn tell_if_slow(program: &str, user: &User) -> mpsc::Sender<()> {
    let (sender, receiver) = mpsc::channel();
    let (message, user) = (format!("waiting for {program}"), user.clone());
    // If no thread can be had, only this message is lost.
    let _ = std::thread::Builder::new().spawn(move || {
        if receiver.recv_timeout(Duration::from_secs(10)) == Err(RecvTimeoutError::Timeout) {
            user.tell(&message);
        }
    });
    sender
}

/// Asks a question whose `choices` are the words for yes and perhaps for no, in base64.
fn confirm(question: &str, choices: &[String], user: &User) -> Option<&'static str> {
    let choice = |index: usize| {
        let bytes = BASE64_STANDARD_NO_PAD.decode(choices.get(index)?).ok()?;
        Some(String::from_utf8_lossy(&bytes).into_owned())
    };
    let no = choice(1).map_or(String::new(), |no| format!(", anything else for {no}"));
    let answer = user.ask(&format!("{question} (y for {}{no})", choice(0)?))?;
    let agrees = answer.trim_start().starts_with(['y', 'Y']);
    Some(if agrees { "yes" } else { "no" })
}

/// `env` and the dynamic loader exit with 126 or 127 if they cannot start a program. A `Connection` shows neither
/// the status nor the reason, so the plugin is run once more, without input and thus without a secret to print.
fn why_it_stopped(path: &Path, protocol: &str, error: &io::Error) -> KeyError {
    let program = path.display().to_string();
    if ![ErrorKind::UnexpectedEof, ErrorKind::BrokenPipe].contains(&error.kind()) {
        return broken(&program, "broke the plugin protocol");
    }
    let mut command = Command::new(path);
    command.arg(format!("--age-plugin={protocol}"));
    command.current_dir(env::temp_dir()).stdin(Stdio::null());
    match command.output() {
        Ok(output) if matches!(output.status.code(), Some(126 | 127)) => {
            let why = format!("{} ({})", one_line(&output.stderr), output.status);
            could_not_start(path, why)
        }
        _ => broken(&program, "stopped before it had answered"),
    }
}

fn could_not_start(path: &Path, why: impl std::fmt::Display) -> KeyError {
    let why = format!("could not start {}: {why}", path.display());
    KeyError::new(Kind::Other, why)
}

fn broken(program: &str, what: &str) -> KeyError {
    let why = format!("{program} {what}; AGEDEBUG=plugin shows the exchange, secrets included");
    KeyError::new(Kind::Other, why)
}

fn reported(kind: Kind, program: &str, message: &[u8]) -> KeyError {
    KeyError::new(kind, format!("{program}: {}", one_line(message)))
}

fn one_line(text: &[u8]) -> String {
    Vec::from_iter(String::from_utf8_lossy(text).split_whitespace()).join(" ")
}
