//! The settings of the password hash.

use super::error::Error;

/// Argon2id settings within the format's limits: 2 GiB, 32 passes and 64 lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cost {
    memory_kib: u32,
    passes: u32,
    lanes: u32,
}

impl Cost {
    /// RFC 9106's second choice: 64 MiB, 3 passes and 4 lanes.
    pub const DEFAULT: Cost = Cost {
        memory_kib: 1 << 16,
        passes: 3,
        lanes: 4,
    };

    /// Checks the settings against the limits. Argon2 itself needs 8 KiB for each lane.
    pub fn new(memory_kib: u32, passes: u32, lanes: u32) -> Result<Cost, Error> {
        let within = |setting, value: u32, least, most| match value.clamp(least, most) {
            limit if limit == value => Ok(()),
            limit => Err(Error::Limit {
                setting,
                value,
                limit,
            }),
        };
        within("passes", passes, 1, 32)?;
        within("lanes", lanes, 1, 64)?;
        within("KiB of memory", memory_kib, 8 * lanes, 2 << 20)?;
        Ok(Cost {
            memory_kib,
            passes,
            lanes,
        })
    }

    /// The memory that the hash fills, in KiB.
    pub fn memory_kib(self) -> u32 {
        self.memory_kib
    }

    /// The number of passes over that memory.
    pub fn passes(self) -> u32 {
        self.passes
    }

    /// The degree of parallelism.
    pub fn lanes(self) -> u32 {
        self.lanes
    }
}

/// The parameters that turn a password into a master key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hashing {
    /// Argon2id's settings.
    pub cost: Cost,
    /// Random, and shared by files that were sealed together.
    pub salt: [u8; 16],
}
