//! How deep a tree may be, and how the process's descriptors are shared out.

/// How many levels of folders a tree may have below its top.
pub const MAX_DEPTH: usize = 256;

/// As many descriptors as the work on a tree may use, and has use for.
fn descriptors() -> usize {
    crate::system::descriptor_limit(4096) as usize
}

/// How many folders a walk may hold open. To go deeper, it must read the rest of one into memory and close it.
pub fn open_levels() -> usize {
    (descriptors() / 4).clamp(2, MAX_DEPTH + 2)
}

/// How many descriptors are left for the threads that read and write files, beside a walk and the folders of its
/// output.
pub fn spare_descriptors() -> usize {
    descriptors().saturating_sub(2 * open_levels() + 16)
}
