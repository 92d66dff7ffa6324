//! What a run may replace and remove in its output.

use std::fs::Metadata;
use std::path::{Path, PathBuf};

use taes_terminal::Kind;

use crate::failure::Failure;
use crate::os::Identity;

/// What a run removes from its output.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Deletion {
    Never,
    /// What has left the source.
    Gone,
    GoneAndExcluded,
}

impl Deletion {
    pub fn deletes(self) -> bool {
        self != Deletion::Never
    }

    pub fn deletes_excluded(self) -> bool {
        self == Deletion::GoneAndExcluded
    }
}

/// What may be done to a file that has an output's name already.
pub struct Overwrite {
    pub force: bool,
    /// The files that hold the secrets, which not even `force` replaces.
    protected: Vec<Identity>,
}

fn in_the_way<T>(path: &Path, why: &str) -> Result<T, Failure> {
    Err(Failure::Explained(
        Kind::Exists,
        format!("{} {why}", path.display()),
    ))
}

impl Overwrite {
    pub fn new(force: bool, secret_files: &[PathBuf]) -> Overwrite {
        let protected = secret_files.iter().map(Identity::at).collect();
        Overwrite { force, protected }
    }

    /// Whether it is a regular file, rather than a link that may be replaced. Fails if it is neither.
    pub fn is_comparable(&self, path: &Path, existing: &Metadata) -> Result<bool, Failure> {
        match existing.file_type() {
            kind if kind.is_file() => Ok(true),
            kind if kind.is_symlink() && self.force => Ok(false),
            kind if kind.is_symlink() => {
                in_the_way(path, "is a symbolic link; pass --force to replace the link")
            }
            _ => in_the_way(path, "exists and is not a regular file; move it away"),
        }
    }

    pub fn spare_secrets(&self, path: &Path) -> Result<(), Failure> {
        let file = Identity::at(path);
        match !path.is_symlink() && self.protected.iter().any(|secret| secret.is(&file)) {
            true => in_the_way(path, "is the file that holds the secret; move it away"),
            false => Ok(()),
        }
    }

    /// For a file that differs from the output.
    pub fn allow_replacing(&self, path: &Path) -> Result<(), Failure> {
        self.spare_secrets(path)?;
        match self.force {
            true => Ok(()),
            false => in_the_way(
                path,
                "exists and does not match it; pass --force to replace it",
            ),
        }
    }
}
