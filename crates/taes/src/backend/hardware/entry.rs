//! Makes an [`Engine`](crate::backend::Engine) of the kernels and a CPU's registers.

/// Defines `detect()`, which gives the engine if `$present` holds. That must mean that the CPU has
/// `$features`, and those must cover the methods of `$wide` and of `$one`, its register of one block.
///
/// Each kernel gets a non-generic `#[target_feature]` function of its own, into which it is inlined.
macro_rules! hardware_engine {
    (wide: $wide:ty, one: $one:ty, features: $features:literal, present: $present:expr $(,)?) => {
        use $crate::Direction::{Decrypt, Encrypt};
        use $crate::backend::hardware::kernel;
        use $crate::backend::hardware::lanes::{Cpu, Lanes};
        use $crate::backend::{Chain, Engine, GcmJob, HashKey, InOut, Schedule, XtsJob};
        use $crate::{Block, Direction};

        /// Only `detect` hands one out, so it proves that the CPU has the features.
        struct Hardware(());

        pub(in $crate::backend) fn detect() -> Option<&'static dyn Engine> {
            if $present { Some(&Hardware(())) } else { None }
        }

        impl Hardware {
            #[inline(always)]
            fn wide(&self) -> Cpu<$wide> {
                // SAFETY: `self` proves the features.
                unsafe { Cpu::assume() }
            }

            #[inline(always)]
            fn one(&self) -> Cpu<$one> {
                // SAFETY: `self` proves the features.
                unsafe { Cpu::assume() }
            }

            $crate::backend::hardware::entry::entries! { $features, this;
                fn ctr_plain(keys: &Schedule, counter: u128, data: InOut<'_>) {
                    kernel::ctr::run(this.wide(), keys, counter, data)
                }
                fn xts_long(keys: &Schedule, direction: Direction, job: XtsJob<'_>, data: InOut<'_>) {
                    match direction {
                        Encrypt => kernel::xts::run(this.wide(), keys, Encrypt, job, data),
                        Decrypt => kernel::xts::run(this.wide(), keys, Decrypt, job, data),
                    }
                }
                fn xts_short(keys: &Schedule, direction: Direction, job: XtsJob<'_>, data: InOut<'_>) {
                    match direction {
                        Encrypt => kernel::xts::run_short(this.one(), keys, Encrypt, job, data),
                        Decrypt => kernel::xts::run_short(this.one(), keys, Decrypt, job, data),
                    }
                }
                fn ctr_cached(keys: &Schedule, counter: u128, data: InOut<'_>) {
                    kernel::ctr::run_cached(this.wide(), keys, counter, data)
                }
            }
        }

        impl Engine for Hardware {
            fn ctr(&self, keys: &Schedule, counter: u128, data: InOut<'_>) {
                match kernel::ctr::suits_cache(counter, data.len()) {
                    true => self.ctr_cached(keys, counter, data),
                    false => self.ctr_plain(keys, counter, data),
                }
            }

            fn xts(&self, keys: &Schedule, direction: Direction, job: XtsJob<'_>, data: InOut<'_>) {
                match data.len() < kernel::xts::SHORT {
                    true => self.xts_short(keys, direction, job, data),
                    false => self.xts_long(keys, direction, job, data),
                }
            }

            #[inline(always)]
            fn sub_word(&self, word: u32) -> u32 {
                // With four equal columns, ShiftRows changes nothing.
                let state = self.one().load([word.to_le_bytes(); 4].as_flattened());
                u128::from_le_bytes(state.last_round(Encrypt, state.zero()).lane(0)) as u32
            }

            #[inline(always)]
            fn prepare(&self, round_key: &Block) -> Block {
                let key = self.one().splat(round_key);
                key.inv_mix(key.zero()).lane(0)
            }

            $crate::backend::hardware::entry::entries! { $features, this;
                fn expand(key: &[u8], keys: &mut Schedule) {
                    keys.expand(this, key)
                }
                fn ecb(keys: &Schedule, direction: Direction, data: InOut<'_>) {
                    match direction {
                        Encrypt => kernel::ecb::run(this.wide(), keys, Encrypt, data),
                        Decrypt => kernel::ecb::run(this.wide(), keys, Decrypt, data),
                    }
                }
                fn tweaked(keys: &Schedule, direction: Direction, tweak: u128, data: InOut<'_>) {
                    match direction {
                        Encrypt => kernel::tweaked::encrypt(this.wide(), keys, tweak, data),
                        Decrypt => kernel::tweaked::decrypt(this.wide(), keys, tweak, data),
                    }
                }
                fn ctr32(keys: &Schedule, counter: u128, data: InOut<'_>) {
                    kernel::gcm::ctr32(this.wide(), keys, counter, data)
                }
                fn chain(keys: &Schedule, mode: Chain, state: &mut Block, data: InOut<'_>) {
                    use kernel::serial::chain;
                    match mode {
                        Chain::Cbc => chain(this.one(), keys, Chain::Cbc, state, data),
                        Chain::Cfb => chain(this.one(), keys, Chain::Cfb, state, data),
                        Chain::Ofb => chain(this.one(), keys, Chain::Ofb, state, data),
                    }
                }
                fn cbc_mac(keys: &Schedule, state: &mut Block, data: &[u8]) {
                    kernel::serial::cbc_mac(this.one(), keys, state, data)
                }
                fn cbc_decrypt(keys: &Schedule, previous: &mut Block, data: InOut<'_>) {
                    kernel::feedback::blocks(this.wide(), keys, Decrypt, previous, data)
                }
                fn cfb_decrypt(keys: &Schedule, previous: &mut Block, data: InOut<'_>) {
                    kernel::feedback::blocks(this.wide(), keys, Encrypt, previous, data)
                }
                fn cfb8_encrypt(keys: &Schedule, previous: &mut Block, data: InOut<'_>) {
                    kernel::serial::cfb8(this.one(), keys, previous, data)
                }
                fn cfb8_decrypt(keys: &Schedule, previous: &mut Block, data: InOut<'_>) {
                    kernel::feedback::bytes(this.wide(), keys, previous, data)
                }
                fn prepare_hash(key: &mut HashKey) {
                    kernel::gcm::powers(this.one(), key, kernel::gcm::batch_blocks::<$wide>())
                }
                fn ghash(key: &HashKey, sum: &mut Block, data: &[u8]) {
                    kernel::gcm::ghash(this.wide(), key, sum, data)
                }
                fn gcm(keys: &Schedule, direction: Direction, job: GcmJob<'_>, data: InOut<'_>) {
                    match direction {
                        Encrypt => kernel::gcm::run(this.wide(), keys, Encrypt, job, data),
                        Decrypt => kernel::gcm::run(this.wide(), keys, Decrypt, job, data),
                    }
                }
                #[cfg(feature = "limit")]
                fn limit(direction: Direction, chains: usize, rounds: u64) -> Option<u64> {
                    Some(match direction {
                        Encrypt => kernel::limit::run(this.wide(), Encrypt, chains, rounds),
                        Decrypt => kernel::limit::run(this.wide(), Decrypt, chains, rounds),
                    })
                }
            }
        }
    };
}

/// Methods of `Hardware` whose bodies are compiled with `$features`, and know `self` as `$this`.
macro_rules! entries {
    ($features:literal, $this:ident; $(
        $(#[$attribute:meta])*
        fn $name:ident($($argument:ident: $type:ty),*) $(-> $result:ty)? $body:block
    )*) => {$(
        $(#[$attribute])*
        fn $name(&self, $($argument: $type),*) $(-> $result)? {
            #[target_feature(enable = $features)]
            fn entry($this: &Hardware, $($argument: $type),*) $(-> $result)? $body

            // SAFETY: `self` proves the features.
            unsafe { entry(self, $($argument),*) }
        }
    )*};
}

pub(super) use {entries, hardware_engine};
