//! Makes an [`Engine`](crate::backend::Engine) of the kernels and a CPU's registers.

/// Defines `detect()`, which gives the engine if the CPU has the `features`. Those must cover the
/// methods of `wide` and of `one`, its register of one block.
///
/// Each kernel gets a `#[target_feature]` function of its own, into which it is inlined.
macro_rules! hardware_engine {
    (
        wide: $wide:ty,
        one: $one:ty,
        features: [$($feature:tt),+]
        $(, optional: $gfni:tt by $token:ty)?
    ) => {
        use $crate::Direction::{Decrypt, Encrypt};
        use $crate::backend::abreast::{Abreast, States};
        use $crate::backend::engine::gcm_message;
        use $crate::backend::hardware::entry::{both_ways, entries};
        use $crate::backend::hardware::kernel::{self, gcm, gcm_short, ghash::Kind, stealing::Theft};
        use $crate::backend::hardware::lanes::{Cpu, Lanes, opaque};
        use $crate::backend::{
            Chain, Counter32, Engine, GcmJob, GcmKeys, GcmPart, HashKey, InOut, Schedule, XctrJob,
            XtsJob,
        };
        use $crate::{Block, Direction};

        /// Only `detect` hands one out, so it proves that the CPU has the features.
        struct Hardware(());

        cpufeatures::new!(features, $($feature),+);

        #[inline]
        pub(in $crate::backend) fn detect() -> Option<&'static dyn Engine> {
            features::get().then_some(&Hardware(()))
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

            /// The body of T-AES's entries. The barrier keeps the long call's loads out of the short.
            #[inline(always)]
            fn short_or_long<const SHORT: bool>(
                &self, keys: &Schedule, direction: Direction, tweak: &Block, data: InOut<'_>
            ) {
                match SHORT {
                    true => kernel::tweaked::short(self.wide(), keys, direction, tweak, data),
                    false => self.tweaked(keys, direction, u128::from_be_bytes(*opaque(tweak)), data),
                }
            }

            /// The body of the entries for a short GCM message.
            #[inline(always)]
            fn short_gcm(
                &self, keys: GcmKeys<'_>, direction: Direction, iv: &[u8; 12], aad: &[u8],
                mut data: InOut<'_>
            ) -> u128 {
                let (wide, one) = (self.wide(), self.one());
                // One block takes a narrow register. It is never multiplied in a pair, so the hash key
                // that was made for `wide` serves: see `HashKey::added`.
                let is_one_block = <$wide>::BLOCKS > 1 && data.len() <= 16 && aad.len() <= 16;
                u128::from_le_bytes(match is_one_block {
                    true => gcm_short::run((one, one), keys, direction, iv, aad, data.take(16)),
                    false => gcm_short::run((wide, one), keys, direction, iv, aad, data),
                })
            }

            /// The body of CBC's and CFB's decryption.
            #[inline(always)]
            fn feedback<const SHORT: bool>(
                &self, keys: &Schedule, cipher: Direction, previous: &mut Block, mut data: InOut<'_>
            ) {
                use kernel::feedback::blocks;
                match is_one_block::<SHORT>(&data) {
                    true => blocks::<_, true>(self.one(), keys, cipher, previous, data.take(16)),
                    false => blocks::<_, SHORT>(self.wide(), keys, cipher, previous, data),
                }
            }

            entries! { [$($feature),+], this;
                // An entry of its own, so that other calls do not reserve stack space for its table.
                fn ctr_cached(keys: &Schedule, counter: u128, data: InOut<'_>) {
                    kernel::ctr::cached(this.wide(), keys, counter, data.reborrow())
                }
                fn gcm_block(
                    keys: &Schedule, direction: Direction, job: &GcmJob<'_>, sum: &mut Block,
                    data: InOut<'_>
                ) {
                    let (one, data) = (this.one(), data.take(16));
                    let job = &GcmJob { part: GcmPart::Middle, ..*job };
                    *sum = both_ways!(direction, gcm::run(one, one, keys, direction, job, sum, data))
                }
                fn gcm_long(
                    keys: &Schedule, direction: Direction, job: &GcmJob<'_>, sum: &mut Block,
                    data: InOut<'_>
                ) {
                    let (wide, one, data) = (this.wide(), this.one(), data.reborrow());
                    *sum = both_ways!(direction, gcm::run(wide, one, keys, direction, job, sum, data))
                }
            }

            entries! { [$($feature),+ $(, $gfni)?], this;
                $(fn by_products(gfni: $token, keys: &Schedule, tweak: u128, data: InOut<'_>) {
                    let (source, data) = (&mut kernel::source::Straight, data.reborrow());
                    kernel::tweaked_gfni::decrypt(this.wide(), gfni, keys, tweak, source, data)
                }
                #[cfg(any(test, feature = "internals"))]
                fn behind_by_products(
                    gfni: $token, keys: &Schedule, tweak: u128, held: &mut Block, data: InOut<'_>
                ) {
                    let (cpu, data) = (this.wide(), data.reborrow());
                    let source = &mut kernel::source::Predecessors::new(cpu, held, &data);
                    kernel::tweaked_gfni::decrypt(cpu, gfni, keys, tweak, source, data)
                })?
            }
        }

        #[inline(always)]
        fn is_short(data: &InOut<'_>) -> bool {
            kernel::is_short::<$wide>(data.len())
        }

        /// Whether to take a narrow register. Part of a wide one is slow to store and load again.
        #[inline(always)]
        fn is_one_block<const SHORT: bool>(data: &InOut<'_>) -> bool {
            SHORT && <$wide>::BLOCKS > 1 && data.len() == 16
        }

        /// Whether `data` is short, and its count changes only in the `last` byte.
        #[inline(always)]
        fn is_short_from(last: u8, data: &InOut<'_>) -> bool {
            is_short(data) && kernel::counting::one_window(last, data.len())
        }

        impl Engine for Hardware {
            fn tweaked_steal(
                &self, keys: &Schedule, direction: Direction, tweak: &Block, data: InOut<'_>
            ) {
                self.tweaked(keys, direction, u128::from_be_bytes(*tweak), data)
            }

            fn gcm(
                &self, keys: &Schedule, direction: Direction, job: &GcmJob<'_>, sum: &mut Block,
                data: InOut<'_>
            ) {
                match (job.part, data.len()) {
                    (GcmPart::Middle, 16) => self.gcm_block(keys, direction, job, sum, data),
                    _ => self.gcm_long(keys, direction, job, sum, data),
                }
            }

            entries! { [$($feature),+], this;
                fn expand(key: &[u8]) -> Schedule {
                    let mut keys = Schedule::new(key.len());
                    kernel::expand::run(this.one(), key, &mut keys);
                    keys
                }
                fn replace_schedule(key: &[u8], keys: &mut Schedule) {
                    kernel::expand::run(this.one(), key, keys)
                }
                fn prepare(round_key: &Block, _round: usize) -> Block {
                    let key = this.one().splat(round_key);
                    key.inv_mix(key.zero()).lane(0)
                }
                fn ecb(keys: &Schedule, direction: Direction, data: InOut<'_>) [is_short(&data)] {
                    if is_one_block::<SHORT>(&data) {
                        let (cpu, block) = (this.one(), data.take(16));
                        return both_ways!(
                            direction,
                            kernel::ecb::run::<_, true>(cpu, keys, direction, block)
                        );
                    }
                    let data = data.reborrow();
                    both_ways!(
                        direction,
                        kernel::ecb::run::<_, SHORT>(this.wide(), keys, direction, data)
                    )
                }
                // It also takes a partial block, for `tweaked_steal`.
                fn tweaked(keys: &Schedule, direction: Direction, tweak: u128, data: InOut<'_>) {
                    let (cpu, mut body) = (this.wide(), data.reborrow());
                    both_ways!(direction, {
                        let mut theft = Theft::begin(this.one(), keys, direction, tweak, &mut body);
                        if direction == Encrypt {
                            kernel::tweaked::encrypt(cpu, keys, tweak, &mut theft, body);
                        } $(else if let Some(gfni) = <$token>::detect() {
                            this.by_products(gfni, keys, tweak, body.reborrow());
                        })? else {
                            kernel::tweaked::decrypt(cpu, keys, tweak, &mut theft, body);
                        }
                        Theft::finish(&mut theft);
                    })
                }
                fn encrypt_tweaked(keys: &Schedule, tweak: &Block, data: InOut<'_>)
                    [is_short_from(tweak[15], &data)]
                {
                    this.short_or_long::<SHORT>(keys, Encrypt, tweak, data)
                }
                fn decrypt_tweaked(keys: &Schedule, tweak: &Block, data: InOut<'_>)
                    [is_short_from(tweak[15], &data)]
                {
                    this.short_or_long::<SHORT>(keys, Decrypt, tweak, data)
                }
                #[cfg(any(test, feature = "internals"))]
                fn tweaked_behind(
                    keys: &Schedule, direction: Direction, tweak: u128, held: &mut Block,
                    data: InOut<'_>
                ) {
                    $(if direction == Decrypt && let Some(gfni) = <$token>::detect() {
                        return this.behind_by_products(gfni, keys, tweak, held, data.reborrow());
                    })?
                    use kernel::tweaked::{decrypt, encrypt};
                    let (cpu, data) = (this.wide(), data.reborrow());
                    let source = &mut kernel::source::Predecessors::new(cpu, held, &data);
                    match direction {
                        Encrypt => encrypt(cpu, keys, tweak, source, data),
                        Decrypt => decrypt(cpu, keys, tweak, source, data),
                    }
                }
                fn xts(keys: &Schedule, direction: Direction, job: XtsJob<'_>, data: InOut<'_>)
                    [is_short(&data)]
                {
                    // One block takes a narrow register, or it would wait for the other lanes' masks.
                    if const { SHORT && <$wide>::BLOCKS > 1 } && data.len() == 16 {
                        let (cpu, block) = (this.one(), data.take(16));
                        return both_ways!(
                            direction,
                            kernel::xts::run::<_, true>(cpu, keys, direction, job, block)
                        );
                    }
                    let data = data.reborrow();
                    both_ways!(
                        direction,
                        kernel::xts::run::<_, SHORT>(this.wide(), keys, direction, job, data)
                    )
                }
                fn xts_steal(
                    keys: &Schedule, direction: Direction, job: XtsJob<'_>, end: InOut<'_>
                ) {
                    both_ways!(
                        direction,
                        kernel::xts::steal(this.one(), keys, direction, job, end.reborrow())
                    )
                }
                fn ctr(keys: &Schedule, counter: u128, data: InOut<'_>)
                    [is_short_from(counter as u8, &data)]
                {
                    if !SHORT && kernel::ctr::suits_cache::<$wide>(counter, data.len()) {
                        return this.ctr_cached(keys, counter, data.reborrow());
                    }
                    kernel::ctr::run::<_, SHORT>(this.wide(), keys, counter, data.reborrow())
                }
                fn ctr32(keys: &Schedule, counter: Counter32<'_>, data: InOut<'_>) {
                    gcm::ctr32(this.wide(), keys, counter, data.reborrow())
                }
                fn chain(keys: &Schedule, mode: Chain, state: &mut Block, data: InOut<'_>) {
                    use kernel::serial::chain;
                    match mode {
                        Chain::Cbc => chain(this.one(), keys, Chain::Cbc, state, data.reborrow()),
                        Chain::Cfb => chain(this.one(), keys, Chain::Cfb, state, data.reborrow()),
                        Chain::Ofb => chain(this.one(), keys, Chain::Ofb, state, data.reborrow()),
                    }
                }
                fn chains(
                    keys: &Schedule, mode: Chain, states: &mut States, texts: &mut Abreast<'_>
                ) {
                    use kernel::chains::run;
                    let cpu = this.wide();
                    match mode {
                        _ if !texts.has_output() => {
                            run::<_, false>(cpu, keys, Chain::Cbc, states, texts)
                        }
                        Chain::Cbc => run::<_, true>(cpu, keys, Chain::Cbc, states, texts),
                        Chain::Cfb => run::<_, true>(cpu, keys, Chain::Cfb, states, texts),
                        Chain::Ofb => run::<_, true>(cpu, keys, Chain::Ofb, states, texts),
                    }
                }
                fn cbc_mac(keys: &Schedule, state: &mut Block, data: &[u8]) {
                    kernel::serial::cbc_mac(this.one(), keys, state, data)
                }
                fn cbc_decrypt(keys: &Schedule, previous: &mut Block, data: InOut<'_>)
                    [is_short(&data)]
                {
                    this.feedback::<SHORT>(keys, Decrypt, previous, data.reborrow())
                }
                fn cfb_decrypt(keys: &Schedule, previous: &mut Block, data: InOut<'_>)
                    [is_short(&data)]
                {
                    this.feedback::<SHORT>(keys, Encrypt, previous, data.reborrow())
                }
                fn cfb8_encrypt(keys: &Schedule, previous: &mut Block, data: InOut<'_>) {
                    kernel::serial::cfb8(this.one(), keys, previous, data.reborrow())
                }
                fn cfb8_decrypt(keys: &Schedule, previous: &mut Block, data: InOut<'_>) {
                    kernel::feedback::bytes(this.wide(), keys, previous, data.reborrow())
                }
                // Inlined here, the kernel writes straight into the result.
                fn hash_key(keys: &Schedule) -> HashKey {
                    let mut key = HashKey::BLANK;
                    kernel::ghash::derive(this.wide(), keys, &mut key);
                    key
                }
                fn replace_hash_key(keys: &Schedule, key: &mut HashKey) {
                    kernel::ghash::derive(this.wide(), keys, key)
                }
                #[cfg(any(test, feature = "internals"))]
                fn start_hash_key(keys: &Schedule, key: &mut HashKey, old: usize) -> usize {
                    kernel::ghash::start(this.wide(), this.one(), keys, key, old)
                }
                #[cfg(any(test, feature = "internals"))]
                fn extend_hash_key(key: &mut HashKey, reach: usize, wanted: usize) -> usize {
                    if kernel::ghash::is_all_to_make::<$wide>(reach, wanted) {
                        this.add_powers(key);
                        return usize::MAX;
                    }
                    kernel::ghash::extend(this.wide(), key, reach, wanted)
                }
                fn ghash(key: &HashKey, sum: &mut Block, data: &[u8]) {
                    kernel::ghash::run(this.wide(), Kind::Ghash, key, sum, data)
                }
                fn encrypt_gcm(keys: GcmKeys<'_>, iv: &[u8; 12], aad: &[u8], data: InOut<'_>) -> u128
                    [gcm_short::fits::<$wide>(aad, &data)]
                {
                    match SHORT {
                        true => this.short_gcm(keys, Encrypt, iv, aad, data.reborrow()),
                        false => gcm_message(this, keys, Encrypt, iv, aad, data),
                    }
                }
                fn decrypt_gcm(keys: GcmKeys<'_>, iv: &[u8; 12], aad: &[u8], data: InOut<'_>) -> u128
                    [gcm_short::fits::<$wide>(aad, &data)]
                {
                    match SHORT {
                        true => this.short_gcm(keys, Decrypt, iv, aad, data.reborrow()),
                        false => gcm_message(this, keys, Decrypt, iv, aad, data),
                    }
                }
                #[cfg(any(test, feature = "internals"))]
                fn gcm_end(keys: &Schedule, job: &GcmJob<'_>, sum: &mut Block, lengths: u128) {
                    *sum = gcm::end(this.one(), keys, job, sum, lengths)
                }
                fn add_powers(key: &mut HashKey) {
                    kernel::ghash::powers(this.wide(), key)
                }
                fn polyval(key: &HashKey, sum: &mut Block, data: &[u8]) {
                    kernel::ghash::run(this.wide(), Kind::Polyval, key, sum, data)
                }
                fn xctr(keys: &Schedule, job: XctrJob<'_>, data: InOut<'_>) {
                    kernel::xctr::run(this.wide(), keys, job, data.reborrow())
                }
                #[cfg(any(test, feature = "internals"))]
                fn cfb_segments(
                    keys: &Schedule, direction: Direction, size: usize, previous: &mut Block,
                    data: InOut<'_>
                ) {
                    use kernel::segments::run;
                    let (cpu, data) = (this.one(), data.reborrow());
                    both_ways!(direction, run(cpu, keys, direction, size, previous, data))
                }
                #[cfg(any(test, feature = "internals"))]
                fn ccm(
                    keys: &Schedule, direction: Direction, counter: u128, mac: &mut Block,
                    data: InOut<'_>
                ) {
                    let (cpu, data) = (this.one(), data.reborrow());
                    both_ways!(direction, kernel::ccm::run(cpu, keys, direction, counter, mac, data))
                }
                #[cfg(any(test, feature = "internals"))]
                fn ocb(
                    keys: &Schedule, direction: Direction, job: $crate::backend::OcbJob<'_>,
                    data: InOut<'_>
                ) {
                    let (cpu, data) = (this.wide(), data.reborrow());
                    both_ways!(direction, kernel::ocb::run(cpu, keys, direction, job, data))
                }
                #[cfg(feature = "limit")]
                fn limit(direction: Direction, chains: usize, rounds: u64) -> Option<u64> {
                    let cpu = this.wide();
                    Some(both_ways!(direction, kernel::limit::run(cpu, direction, chains, rounds)))
                }
            }
        }
    };
}

/// Methods of `Hardware` whose bodies are compiled with `$features`, and know `self` as `$this`.
///
/// A body gives its kernel a reborrowed `InOut`, which can live in registers. The caller's is in
/// memory, and would be written back at every step.
///
/// A method with a `[condition]` is compiled twice, and calls that meet it run the copy in which
/// `SHORT` is true. That copy has no batch loop, and so needs less set-up, which would
/// cost as much as a few blocks. Every call enters it, and it passes the others on.
macro_rules! entries {
    ($features:tt, $this:ident; $(
        $(#[$attribute:meta])*
        fn $name:ident $arguments:tt $(-> $result:ty)? $([$short:expr])? { $($body:tt)* }
    )*) => {$(
        entries! { @method $features, $this, $(#[$attribute])* $name $arguments
            ($($result)?), $($short)?, { $($body)* } }
    )*};
    (@method [$($feature:tt),+], $this:ident, $(#[$attribute:meta])*
        $name:ident($($argument:ident: $type:ty),*) ($($result:ty)?), $($short:expr)?, $body:block
    ) => {
        $(#[$attribute])*
        fn $name(&self, $($argument: $type),*) $(-> $result)? {
            $(#[target_feature(enable = $feature)])+
            #[allow(unused_mut)]
            #[inline(never)]
            fn entry<const SHORT: bool>($this: &Hardware, $(mut $argument: $type),*)
                $(-> $result)?
            {
                // If `self` seemed unused, the compiler would drop it and move every other argument.
                let $this = opaque($this);
                if SHORT && !(true $(&& $short)?) {
                    return entry::<false>($this, $($argument),*);
                }
                $body
            }

            const HAS_SHORT_COPY: bool = !stringify!($($short)?).is_empty();
            // SAFETY: `self` proves the features, and a token among the arguments an optional one.
            unsafe { entry::<HAS_SHORT_COPY>(self, $($argument),*) }
        }
    };
}

/// `$work`, compiled once for each direction.
macro_rules! both_ways {
    ($direction:ident, $work:expr) => {
        match $direction {
            Encrypt => {
                let $direction = Encrypt;
                $work
            }
            Decrypt => {
                let $direction = Decrypt;
                $work
            }
        }
    };
}

pub(super) use {both_ways, entries, hardware_engine};
