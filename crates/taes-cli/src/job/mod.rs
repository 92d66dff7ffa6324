//! What a call asks for, as plain data. `args` has checked that its parts go together, and no secret has been read yet.

mod format;

use std::path::PathBuf;

use taes::{Backend, Block, Direction};
use taes_file::text::SecretBytes;
use taes_tree::{Deletion, Replace};
use taes_vault::At;

pub use self::format::{FormatChoice, Iv, Mode};
use crate::failure::Risk;
use crate::files::Place;
use crate::formats::part::Part;
use crate::formats::raw::Setting;
use crate::secrets::{PasswordSource, Request, Sources};
use crate::tree::Patterns;
use crate::ui::Report;

pub enum Job {
    Convert(Convert),
    Mirror(Mirror),
    Backup(Backup),
    Restore(Restore),
    WriteOut(WriteOut),
    Prune(Prune),
    Rekey(Rekey),
    Verify(Verify),
    List(List),
    Inspect {
        file: PathBuf,
        json: bool,
    },
    Guess {
        file: PathBuf,
        password: PasswordSource,
        json: bool,
    },
    Key {
        output: Place,
        length: usize,
    },
    Identity {
        output: Place,
    },
    Mac(Mac),
    Rand(Rand),
    Schedule(Schedule),
    Speed(taes_lab::speed::Args),
    Stat(taes_lab::stat::Args),
    Trace(taes_lab::trace::Args),
    Backends {
        json: bool,
    },
    /// A completion script or the manual page.
    Print(Vec<u8>),
}

/// What most jobs have.
pub struct Common {
    pub backend: Backend,
    pub threads: usize,
    pub report: Report,
    pub allowed: Vec<Risk>,
}

impl Common {
    pub fn allows(&self, risk: Risk) -> bool {
        self.allowed.contains(&risk)
    }

    /// The request for a secret. A prompt will say that it is for this `work`.
    pub fn request(&self, direction: Direction, work: String) -> Request {
        Request {
            direction,
            work,
            backend: self.backend,
            quiet: self.report.quiet,
            allows_odd_password: self.allows(Risk::OddPassword),
        }
    }
}

/// Encrypts or decrypts one file or stream.
pub struct Convert {
    pub direction: Direction,
    pub input: Option<PathBuf>,
    pub output: Place,
    pub portion: Portion,
    pub format: FormatChoice,
    pub secrets: Sources,
    pub common: Common,
}

/// What is wanted of a plaintext.
#[derive(Clone, Copy)]
pub enum Portion {
    /// All or nothing.
    Whole,
    Range(Part),
    /// Whatever is sound.
    Salvage,
}

/// What the jobs that read one folder and write another have.
pub struct Folders {
    pub source: PathBuf,
    pub target: PathBuf,
    pub patterns: Patterns,
    pub replace: Replace,
    pub deletion: Deletion,
    pub dry_run: bool,
    pub secrets: Sources,
    pub common: Common,
}

/// Encrypts or decrypts a folder, file by file.
pub struct Mirror {
    pub direction: Direction,
    pub format: FormatChoice,
    pub folders: Folders,
}

/// Makes or updates a vault.
pub struct Backup {
    pub repair: bool,
    pub one_file_system: bool,
    pub folders: Folders,
}

/// Restores from a vault.
pub struct Restore {
    /// The paths to restore. With none, the whole snapshot is.
    pub only: Vec<PathBuf>,
    pub at: At,
    pub salvage: bool,
    pub folders: Folders,
}

/// A vault that a job works on, and how to open it.
pub struct VaultAccess {
    pub root: PathBuf,
    pub secrets: Sources,
    pub common: Common,
}

/// Writes one file of a vault to standard output.
pub struct WriteOut {
    pub path: PathBuf,
    pub at: At,
    pub salvage: bool,
    pub output: Place,
    pub vault: VaultAccess,
}

pub struct Prune {
    pub rules: taes_vault::Prune,
    pub dry_run: bool,
    pub vault: VaultAccess,
}

pub struct Rekey {
    pub subject: ToRekey,
    pub old_format: FormatChoice,
    pub old: Sources,
    pub new: Sources,
    pub armor: bool,
    pub may_drop_readers: bool,
    pub common: Common,
}

pub enum ToRekey {
    File {
        input: Option<PathBuf>,
        output: Place,
    },
    Folder(PathBuf),
    Vault {
        root: PathBuf,
        full: bool,
    },
}

pub struct Verify {
    pub subject: ToVerify,
    pub secrets: Sources,
    pub common: Common,
}

pub enum ToVerify {
    File(PathBuf),
    /// Files, and folders of them.
    Several(Vec<PathBuf>),
    Vault {
        root: PathBuf,
        at: Option<At>,
        against: Option<(PathBuf, Patterns)>,
    },
}

pub struct List {
    /// The snapshot whose entries are listed. Without one, the snapshots themselves are.
    pub at: Option<At>,
    pub vault: VaultAccess,
}

pub struct Mac {
    pub input: Option<PathBuf>,
    /// The tag to check, instead of printing one.
    pub expected: Option<Block>,
    pub secrets: Sources,
    pub common: Common,
}

pub struct Rand {
    pub bytes: u64,
    pub seed: Option<SecretBytes>,
    pub output: Place,
    pub quiet: bool,
}

pub struct Schedule {
    pub tweak: Block,
    pub output: Place,
    pub secrets: Sources,
}

/// The job of a classic program: T-AES from standard input to standard output.
pub struct Classic {
    pub key_length: usize,
    pub password: SecretBytes,
    pub setting: Setting,
    pub needs_hardware: bool,
}
