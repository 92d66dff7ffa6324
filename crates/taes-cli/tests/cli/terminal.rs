//! Prompts, progress and refusals, on a real pseudo-terminal.

#![cfg(target_os = "linux")]

use std::fs::File;
use std::io::{Read, Write};
use std::process::Child;

use rustix::pty::{OpenptFlags, ioctl_tiocgptpeer, openpt, unlockpt};
use rustix::termios::{LocalModes, tcgetattr};
use taes_file::sealed::{Secret, Writer};

use crate::common::*;

/// A shell's background jobs ignore SIGINT, and the tests may run as one.
const SETSID: &str = "setsid --wait env --default-signal=INT true";

struct Terminal {
    keyboard: File,
    child: Child,
    screen: String,
}

impl Terminal {
    fn run(sandbox: &Sandbox, script: &str) -> Terminal {
        let flags = OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC;
        let keyboard = openpt(flags).unwrap();
        unlockpt(&keyboard).unwrap();
        let side = || ioctl_tiocgptpeer(&keyboard, flags).unwrap();
        let mut command = sandbox.command("setsid");
        command
            .args([
                "--ctty",
                "--wait",
                "env",
                "--default-signal=INT",
                "sh",
                "-c",
                script,
            ])
            .stdin(side())
            .stdout(side())
            .stderr(side());
        Terminal {
            child: command.spawn().unwrap(),
            keyboard: keyboard.into(),
            screen: String::new(),
        }
    }

    /// Adds to the screen. Returns false once the program has let go of the terminal.
    fn read(&mut self) -> bool {
        let mut piece = [0; 4096];
        let length = self.keyboard.read(&mut piece).unwrap_or(0);
        self.screen += &String::from_utf8_lossy(&piece[..length]);
        length > 0
    }

    fn echoes(&self) -> bool {
        tcgetattr(&self.keyboard)
            .unwrap()
            .local_modes
            .contains(LocalModes::ECHO)
    }

    fn answer(mut self, prompt: &str, keys: impl AsRef<[u8]>) -> Terminal {
        while !self.screen.contains(prompt) {
            assert!(self.read(), "no {prompt:?} in {:?}", self.screen);
        }
        wait_until(|| !self.echoes());
        self.keyboard.write_all(keys.as_ref()).unwrap();
        self
    }

    #[track_caller]
    fn ends(mut self, status: Option<i32>, message: &str) -> String {
        while self.read() {}
        assert_eq!(self.child.wait().unwrap().code(), status, "{}", self.screen);
        assert!(
            self.screen.contains(message),
            "no {message:?} in {:?}",
            self.screen
        );
        assert!(self.echoes(), "the terminal was left without echo");
        self.screen
    }
}

#[test]
fn asks_twice_to_encrypt_and_once_to_decrypt_with_data_in_a_pipe() {
    if !have(SETSID) {
        return;
    }
    let sandbox = Sandbox::new();
    let encrypt = || {
        Terminal::run(&sandbox, "printf hello | taes encrypt -o out")
            .answer("Password:", "open sesame\n")
    };
    encrypt()
        .answer("again:", "open says me\n")
        .answer("try again", "a\nb\nc\nd\n")
        .ends(Some(1), "in 3 tries");
    assert_eq!(sandbox.list("."), "key");
    assert!(
        !encrypt()
            .answer("again:", "open sesam\n")
            .answer("do not match", "open sesame\nopen sesame\n")
            .ends(Some(0), "")
            .contains("sesame")
    );
    sandbox
        .sh("taes decrypt out --password 'open sesame'")
        .gives("hello");
    Terminal::run(&sandbox, "cat out | taes decrypt")
        .answer("Password:", "open sesame\n")
        .ends(Some(0), "hello");
}

#[test]
fn ctrl_c_leaves_no_file_and_a_working_terminal() {
    if !have(SETSID) {
        return;
    }
    let sandbox = Sandbox::new();
    Terminal::run(&sandbox, "exec taes encrypt key -o out")
        .answer("Password:", "half\x03")
        .ends(None, "");

    // The table backend is slow, so little is written before the progress line shows that the work is under way.
    let mut terminal = Terminal::run(
        &sandbox,
        "exec taes encrypt /dev/zero --key-file key --backend table --threads 1 -o out",
    );
    while !terminal.screen.contains("iB/s") {
        assert!(terminal.read(), "{}", terminal.screen);
    }
    terminal.keyboard.write_all(b"\x03").unwrap();
    terminal.ends(None, "");
    assert_eq!(sandbox.list("."), "key");
}

#[test]
fn a_vault_shows_its_progress_and_holds_no_snapshot_after_ctrl_c() {
    if !have(SETSID) {
        return;
    }
    let sandbox = Sandbox::new();
    sandbox.write("in/0", data(8 << 20));
    sandbox
        .sh("cd in && for n in $(seq 2000); do ln 0 $n; done")
        .ok();
    let call = "exec taes encrypt in -o v  --vault --key-file key --threads 1";
    let mut terminal = Terminal::run(&sandbox, call);
    while !terminal.screen.contains(" left") {
        assert!(terminal.read(), "{}", terminal.screen);
    }
    terminal.keyboard.write_all(b"\x03").unwrap();
    terminal.ends(None, "");

    sandbox
        .taes("list v --key-file key")
        .fails(1, "did not finish");
}

#[test]
fn a_prune_asks_for_the_password() {
    if !have(SETSID) {
        return;
    }
    let sandbox = Sandbox::new();
    sandbox.write("in/a", "a");
    sandbox
        .taes("encrypt in -o v --vault --password right --argon2-memory 1M")
        .ok();
    Terminal::run(&sandbox, "taes prune v --keep-last 1")
        .answer("assword", "right\n")
        .ends(Some(0), "1 kept");
}

#[test]
fn what_is_kept_from_a_terminal() {
    if !have(SETSID) {
        return;
    }
    let sandbox = Sandbox::new();
    for call in [
        "encrypt key",
        "encrypt key --key-file key -o /dev/tty",
        "rand 16",
        "schedule --key-file key",
    ] {
        Terminal::run(&sandbox, &format!("taes {call}")).ends(Some(2), "a terminal");
    }
    Terminal::run(
        &sandbox,
        "taes encrypt key --mode cbc --password pw --base64",
    )
    .ends(Some(0), "U2FsdGVkX1");
    assert_eq!(
        Terminal::run(&sandbox, "taes encrypt key --key-file key -o out").ends(Some(0), ""),
        ""
    );
}

#[test]
fn without_a_terminal_it_says_how_to_pass_a_secret() {
    if have(SETSID) {
        Sandbox::new()
            .sh("setsid --wait taes encrypt key")
            .fails(2, "--password-file");
    }
}

#[test]
fn a_password_that_is_not_utf8_does_not_encrypt_but_still_decrypts() {
    if !have(SETSID) {
        return;
    }
    let sandbox = Sandbox::new();
    // In KOI8-R and in Latin-1, with what release 0.1.0 made of each. The last letter there swallowed an Enter.
    for (keys, decoded) in [
        (
            &b"\xd0\xc1\xd2\xcf\xcc\xd8\n"[..],
            "\u{fffd}\u{fffd}\u{fffd}",
        ),
        (b"gr\xfcn\n", "gr\u{fffd}n"),
        (b"caf\xe9\n", "caf\u{fffd}"),
    ] {
        Terminal::run(&sandbox, "taes encrypt key -o out")
            .answer("Password:", keys)
            .ends(Some(2), "not send this password in UTF-8");
        assert!(!sandbox.path("out").exists());
        sandbox
            .pipe(&format!("encrypt --password {decoded}"), "hello")
            .fails(2, "U+FFFD");
        let mut old = Writer::new(Vec::new(), &Secret::password(decoded)).unwrap();
        old.write_all(b"hello").unwrap();
        sandbox.write("old", old.finish().unwrap());
        let screen = Terminal::run(&sandbox, "taes decrypt old")
            .answer("Password:", keys)
            .ends(Some(0), "other passwords open");
        assert!(screen.ends_with("hello"));
    }
}

#[test]
fn prompts_in_a_pipeline_take_turns_and_name_their_files() {
    if !have(SETSID) {
        return;
    }
    let sandbox = Sandbox::new();
    sandbox
        .pipe("encrypt -o a --password first-secret", "hello")
        .ok();
    // One that waits on another terminal holds nobody up.
    let elsewhere = Terminal::run(&sandbox, "taes verify a").answer("Verifying a. Password:", "");

    let mut terminal = Terminal::run(&sandbox, "taes decrypt a | taes encrypt -o b");
    for answered in 0..3 {
        while terminal.screen.matches(": ").count() == answered {
            assert!(terminal.read(), "{}", terminal.screen);
        }
        let keys = match terminal.screen.lines().last().unwrap() {
            "Decrypting a. Password: " => "first-secret\n",
            "Encrypting standard input to b. Password: " | "Password again: " => "second-secret\n",
            other => panic!("{other:?}"),
        };
        terminal = terminal.answer("", keys);
    }
    assert!(!terminal.ends(Some(0), "").contains("secret"));
    sandbox
        .taes("decrypt b --password second-secret")
        .gives("hello");
    elsewhere.answer("", "first-secret\n").ends(Some(0), "OK");

    let before = sandbox.read("b");
    Terminal::run(
        &sandbox,
        "taes decrypt a | taes encrypt -o b --force --key-file key",
    )
    .answer("Password:", "\x03")
    .ends(None, "");
    assert_eq!(sandbox.read("b"), before);
}

#[test]
fn rekey_checks_the_old_password_before_it_asks_twice_for_the_new() {
    if !have(SETSID) {
        return;
    }
    let sandbox = Sandbox::new();
    sandbox
        .pipe("encrypt -o s --password old --argon2-memory 1M", "hello")
        .ok();
    let rekey =
        |old| Terminal::run(&sandbox, "taes rekey s").answer("Decrypting s. Password:", old);
    assert!(
        !rekey("typo\n")
            .ends(Some(1), "wrong secret")
            .contains("new secret")
    );
    let new = || rekey("old\n").answer("new secret. Password:", "new\n");
    new()
        .answer("again:", "wen\na\nb\nc\nd\n")
        .ends(Some(1), "do not match");
    sandbox.taes("decrypt s --password old").gives("hello");
    new().answer("again:", "new\n").ends(Some(0), "");
    sandbox.taes("decrypt s --password new").gives("hello");
}

#[test]
fn a_locked_identity_is_unlocked_once_at_the_terminal() {
    if !have(SETSID) || !have("command -v ssh-keygen age") || !have("age-keygen") {
        return;
    }
    let sandbox = Sandbox::new();
    sandbox.sh("ssh-keygen -q -a 1 -N sesame -t ed25519 -f ssh && taes keygen --identity -o id >id.pub && mkdir v").ok();
    Terminal::run(&sandbox, "age -p -o id.age id")
        .answer("Enter", "sesame\n")
        .answer("Confirm", "sesame\n")
        .ends(Some(0), "");
    for name in ["a", "b"] {
        sandbox
            .pipe(
                &format!("encrypt -o v/{name}.taes -R ssh.pub -R id.pub"),
                name,
            )
            .ok();
    }
    for identity in ["ssh", "id.age"] {
        let decrypt = || {
            Terminal::run(
                &sandbox,
                &format!("taes decrypt v -o {identity}.out -i {identity}"),
            )
        };
        decrypt()
            .answer("Passphrase", "wrong\n")
            .ends(Some(1), "does not unlock");
        decrypt()
            .answer("Passphrase", "sesame\n")
            .ends(Some(0), "2 files decrypted");
        assert_eq!(sandbox.read(format!("{identity}.out/b")), b"b");
    }
}

#[test]
fn one_ctrl_d_ends_a_paste_and_no_prompt_takes_part_of_it() {
    if !have(SETSID) {
        return;
    }
    let sandbox = Sandbox::new();
    let plaintext = "word ".repeat(300);
    let text = sandbox
        .pipe("encrypt --mode cbc --password pw --base64", &plaintext)
        .text();
    let armored = sandbox
        .pipe(
            "encrypt --password pw --armor --argon2-memory 1M",
            &plaintext,
        )
        .text();
    let paste = |options: &str, text: &str| {
        let mut terminal = Terminal::run(&sandbox, &format!("taes decrypt -o out -f {options}"));
        terminal
            .keyboard
            .write_all(format!("{text}\x04").as_bytes())
            .unwrap();
        terminal
    };
    for text in [&text, text.trim_end()] {
        paste("--mode cbc --base64 --password pw", text).ends(Some(0), "");
        assert_eq!(sandbox.read("out"), plaintext.as_bytes());
    }
    paste("", &armored)
        .answer("Password:", "pw\n")
        .ends(Some(0), "");
    let mut terminal = Terminal::run(
        &sandbox,
        "stty -echo; echo ready; taes mac --key-file key; s=$?; stty echo; exit $s",
    );
    terminal = terminal.answer("ready", "A".repeat(5000) + "\n");
    terminal.ends(Some(1), "cuts a line");
}

#[test]
fn plaintext_reaches_a_terminal_only_as_text() {
    if !have(SETSID) {
        return;
    }
    let sandbox = Sandbox::new();
    for plaintext in [&b"title \x1b]0;x\x07"[..], b"title \xff"] {
        sandbox
            .pipe("encrypt --key-file key -o s -f", plaintext)
            .ok();
        assert!(
            !Terminal::run(&sandbox, "taes decrypt s --key-file key")
                .ends(Some(2), "`-o -`")
                .contains("title")
        );
        Terminal::run(&sandbox, "taes decrypt s --key-file key -o -").ends(Some(0), "title");
    }
}

#[test]
fn a_key_from_standard_input_does_not_show_on_a_terminal() {
    if !have(SETSID) {
        return;
    }
    let sandbox = Sandbox::new();
    sandbox.pipe("encrypt --key-file key -o s", "hello").ok();
    let shown = Terminal::run(&sandbox, "taes decrypt s --key-file -")
        .answer("Key:", format!("{KEY}\n"))
        .ends(Some(0), "hello");
    assert!(!shown.contains(KEY));
}
