//! What OpenSSL's interface demands, and ours leaves out because it is easy to misuse.
//! Nothing here is stable.

pub use super::gcm::one_pass::GcmOnePass;
use crate::Block;

/// The block that a mode carries from one step to the next.
pub trait Register {
    /// Between blocks, the IV that would go on with the message, and 0. Within a block, the bytes
    /// done of it; CTR then gives the counter after it, and CFB and OFB **unspent keystream**.
    fn register(&self) -> (Block, usize);
}
