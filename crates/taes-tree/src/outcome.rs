//! What becomes of one entry of a tree.

/// What became of an entry that had no problem.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// It is a file, and has been written.
    Written,
    /// It is a symbolic link, and has been written.
    Linked,
    /// Its output was there already, and matches it.
    UpToDate,
    /// Its output differs, and stays because it is the newer of the two.
    Newer,
    /// It has left the source, and now the output.
    Deleted,
    /// The same for a folder.
    FolderDeleted,
    /// It has left the source, and stays in the output.
    Kept,
    /// It is excluded, and stays in the output.
    KeptExcluded,
}

impl Outcome {
    /// How many there are.
    pub const COUNT: usize = Outcome::KeptExcluded as usize + 1;
}
