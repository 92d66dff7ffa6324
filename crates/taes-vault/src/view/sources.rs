//! Telling which of a vault's sources a folder is.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};

use taes_tree::name_from;

use super::View;
use crate::error::{Cause, Result};
use crate::format::Source;

impl Source {
    /// The folder at `path` on this machine.
    pub(crate) fn at(path: &Path) -> Result<Source> {
        let failed = |error| Cause::Read(error).at(path);
        // A link such as `current` may lead to another folder each night, so the path stays as it was given if it can.
        let mut absolute = std::path::absolute(path).map_err(failed)?;
        if absolute
            .components()
            .any(|step| step == Component::ParentDir)
        {
            absolute = path.canonicalize().map_err(failed)?;
        }
        let path = PathBuf::from_iter(absolute.components())
            .into_os_string()
            .into_encoded_bytes();
        Ok(Source {
            host: gethostname::gethostname().into_encoded_bytes(),
            path,
        })
    }

    /// The source of the vault that this is, by the same path or by another to the same folder.
    pub(crate) fn known_to<'v>(&self, view: &'v View<'_>) -> Option<&'v Source> {
        let known = BTreeSet::from_iter(view.trusted().filter_map(|each| each.source.as_ref()));
        let real = |source: &Source| Path::new(&name_from(&source.path)).canonicalize().ok();
        let is_same = |known: &&&Source| {
            known.host == self.host && real(known).is_some() && real(known) == real(self)
        };
        known
            .get(self)
            .or_else(|| known.iter().find(is_same))
            .copied()
    }
}
