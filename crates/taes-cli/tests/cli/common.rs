//! Runs the real programs in a scratch folder.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

pub const TAES: &str = env!("CARGO_BIN_EXE_taes");
pub const KEY: &str = "000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f";
pub const KEY_128: &str = "000102030405060708090a0b0c0d0e0f";
pub const IV: &str = "a0a1a2a3a4a5a6a7ffffffffffffff00";

/// A probe for [`have`]. LibreSSL and older versions of OpenSSL lack some options, and differ in others.
pub const OPENSSL: &str = "openssl version | grep -E '^OpenSSL [3-9]'";

/// The pipeline's batch, and a length at which it has started its threads.
pub const BATCH: usize = 128 << 10;
pub const THREADED: usize = 14 * BATCH;

pub fn hex(text: &str) -> Vec<u8> {
    base16ct::mixed::decode_vec(text).unwrap()
}

/// The same pseudo-random bytes on every run.
pub fn data(length: usize) -> Vec<u8> {
    let mut state = 0x9e37_79b9_7f4a_7c15 ^ length as u64;
    let next = || {
        state = state
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1);
        (state >> 56) as u8
    };
    std::iter::repeat_with(next).take(length).collect()
}

/// Whether the shell command `probe` succeeds. If not, the test is visibly skipped, or fails in CI.
pub fn have(probe: &str) -> bool {
    let works = Command::new("sh")
        .args(["-c", probe])
        .output()
        .is_ok_and(|output| output.status.success());
    if !works {
        assert!(
            std::env::var_os("TAES_NO_SKIPS").is_none(),
            "CI needs `{probe}` to work"
        );
        let test = std::thread::current();
        let _ = writeln!(
            std::io::stderr(),
            "SKIPPED {}: `{probe}` does not work here",
            test.name().unwrap_or("")
        );
    }
    works
}

/// A scratch folder that holds the key file `key`, and another for what the machine remembers of vaults.
pub struct Sandbox(tempfile::TempDir, tempfile::TempDir);

impl Sandbox {
    pub fn new() -> Sandbox {
        let sandbox = Sandbox(tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        sandbox.write("key", KEY);
        sandbox
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: impl AsRef<Path>, bytes: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    pub fn read(&self, name: impl AsRef<Path>) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// Makes it a machine that has seen no vault.
    pub fn forget(&self) {
        let _ = fs::remove_dir_all(self.1.path().join("taes"));
    }

    /// The names in a folder, hidden ones included, sorted and joined by spaces.
    pub fn list(&self, folder: &str) -> String {
        let entries = fs::read_dir(self.path(folder)).unwrap();
        let mut names: Vec<_> = entries
            .map(|entry| entry.unwrap().file_name().to_string_lossy().into_owned())
            .collect();
        names.sort();
        names.join(" ")
    }

    /// `program`, to be run here, with `taes` on its PATH.
    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        let path = format!(
            "{}:{}",
            Path::new(TAES).parent().unwrap().display(),
            std::env::var("PATH").unwrap()
        );
        let mut command = Command::new(program.as_ref());
        command
            .current_dir(self.0.path())
            .env("PATH", path)
            .env("XDG_STATE_HOME", self.1.path())
            .env_remove("TAES_BACKEND");
        command
    }

    /// Runs `taes` with arguments that hold no spaces.
    pub fn taes(&self, args: &str) -> Run {
        self.pipe(args, b"")
    }

    /// The same, with `input` through a pipe.
    pub fn pipe(&self, args: &str, input: impl AsRef<[u8]>) -> Run {
        run(
            self.command(TAES).args(args.split_whitespace()),
            input.as_ref(),
        )
    }

    pub fn sh(&self, script: &str) -> Run {
        run(self.command("sh").args(["-c", script]), b"")
    }
}

pub fn run(command: &mut Command, input: &[u8]) -> Run {
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut stdin = child.stdin.take().unwrap();
    let output = std::thread::scope(|scope| {
        // A program that refuses its call does not read its input.
        scope.spawn(move || drop(stdin.write_all(input)));
        child.wait_with_output().unwrap()
    });
    let stderr = String::from_utf8_lossy(&output.stderr).into_owned();
    Run {
        call: format!("{:?}", command.get_args().collect::<Vec<_>>()),
        status: output.status.code(),
        stdout: output.stdout,
        stderr,
    }
}

#[must_use]
pub struct Run {
    call: String,
    pub status: Option<i32>,
    pub stdout: Vec<u8>,
    pub stderr: String,
}

impl Run {
    #[track_caller]
    pub fn ok(self) -> Vec<u8> {
        self.ends(0, "").stdout
    }

    #[track_caller]
    pub fn text(self) -> String {
        String::from_utf8(self.ok()).unwrap()
    }

    #[track_caller]
    pub fn json(self) -> serde_json::Value {
        serde_json::from_slice(&self.ok()).unwrap()
    }

    /// Succeeded with exactly this output, which may be too long to print.
    #[track_caller]
    pub fn gives(self, expected: impl AsRef<[u8]>) {
        let (Run { call, stdout, .. }, expected) = (self.ends(0, ""), expected.as_ref());
        let agreed = stdout
            .iter()
            .zip(expected)
            .take_while(|(a, b)| a == b)
            .count();
        assert!(
            stdout == expected,
            "{call}: {} bytes for {}, which agree up to {agreed}",
            stdout.len(),
            expected.len()
        );
    }

    /// Ended with this status, having said this on standard error.
    #[track_caller]
    pub fn ends(self, status: i32, message: &str) -> Run {
        let Run { call, stderr, .. } = &self;
        assert_eq!(self.status, Some(status), "{call}: {stderr}");
        assert!(
            stderr.contains(message),
            "{call}: no {message:?} in {stderr:?}"
        );
        self
    }

    /// The same, and wrote nothing.
    #[track_caller]
    pub fn fails(self, status: i32, message: &str) {
        let Run { call, stdout, .. } = self.ends(status, message);
        assert!(stdout.is_empty(), "{call} wrote {} bytes", stdout.len());
    }
}

/// Waits, for longer than any healthy run needs, until `condition` holds.
#[track_caller]
pub fn wait_until(mut condition: impl FnMut() -> bool) {
    for _ in 0..12_000 {
        if condition() {
            return;
        }
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    panic!("gave up waiting");
}

/// The master key in the first slot of a version 2 file, if that is for [`KEY`] under this label. No reader of ours gives
/// it out, so this follows the format by hand.
pub fn master_key(file: &[u8], label: &[u8]) -> Option<Vec<u8>> {
    use pbkdf2::hmac::{Hmac, KeyInit, Mac};
    let slot = &file[12..][..8 + 56 + 48];
    let (header, salt, sealed) = (&slot[..8], &slot[8..32], &slot[64..]);
    let info = [
        b"c2sp.org/chunked-encryption@v1+AEAD_AES_256_GCM\0",
        salt,
        header,
        label,
        &[1],
    ]
    .concat();
    let mac = Hmac::<sha2::Sha512>::new_from_slice(&hex(KEY)).unwrap();
    let material = mac.chain_update(info).finalize().into_bytes();
    let cipher = taes_reference::Cipher::new(&material[..32]).unwrap();
    let gcm =
        |data: &[u8]| taes_reference::mode::gcm_encrypt(&cipher, &material[32..44], &[], data);
    let master = gcm(&sealed[..32]).0;
    (gcm(&master).1 == sealed[32..]).then_some(master)
}
