//! What becomes of the entries of a backup that have left its source.

/// What a run removes from its backup.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Deletion {
    /// Nothing.
    Never,
    /// What has left the source. What is excluded stays, whether or not it is still there.
    Gone,
    /// That, and what is excluded.
    GoneAndExcluded,
}
