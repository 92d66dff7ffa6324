//! `taes inspect VAULT`.

use std::path::Path;

use serde_json::{Value, json};
use taes_terminal::Result;

use super::copies::{INDEX, KEYS};
use super::object::Stock;
use super::open;
use crate::formats::sealed::describe_slot;

/// What a vault shows without a secret, for programs and for people.
pub fn describe(root: &Path) -> Result<(Value, String)> {
    let (slots, secrets): (Vec<_>, String) = open::slots(root)?.iter().map(describe_slot).unzip();
    let stock = Stock::of(root).map_err(|failure| failure.about(root.display()))?;
    let (objects, size) = (
        stock.sizes.len(),
        stock.sizes.values().copied().fold(0, u64::saturating_add),
    );
    let parts = [KEYS, INDEX].map(|part| part.paths(Path::new("")));
    let missing = parts
        .as_flattened()
        .iter()
        .filter(|name| !root.join(name).is_file());
    let missing = Vec::from_iter(missing.map(|name| name.display().to_string()));
    let mut text = format!(
        "format:  vault\ncipher:  Cobblestone-256 (AES-256-GCM in chunks)\n{secrets}size:    {size} bytes in {objects} objects (unverified)\n"
    );
    text.extend(missing.iter().map(|name| format!("missing: {name}\n")));
    let report = json!({ "format": "vault", "slots": slots, "objects": objects, "stored_size": size, "missing": missing, "verified": false });
    Ok((report, text))
}
