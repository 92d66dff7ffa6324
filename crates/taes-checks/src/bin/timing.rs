//! A timing test after dudect (Reparaz, Balasch and Verbauwhede), for backends that valgrind
//! cannot run: does a fixed secret take as long as random ones?
//!
//! It reports Welch's |t| for zeros against random secrets. It also compares two fixed secrets,
//! varies the key or the data alone, and tries four places of the stack.
//!
//! It can show a leak. It cannot show that there is none. The controls tell a leak in our code from
//! what the CPU does to any code: they are the padding's operation without the check, the check
//! alone, two that run none of our code, and one that leaks. AMD's cores fail on any code in some
//! orders of linking. To see that, try other seeds in
//! `cargo rustc --release -p taes-checks --bin timing -- -C 'link-arg=-Wl,--shuffle-sections=.text*=15'`.
//!
//! Usage: `timing [BACKEND [SECONDS [PART OF A NAME]...]]`

use std::hint::black_box;
use std::mem::MaybeUninit;
use std::time::{Duration, Instant};

use taes::mode::{Ecb, Stream, unpad};
use taes::{Aes, Backend, Block, CtrDrbg, Direction, Error};
use taes_checks::{OPERATIONS, Operation};

use self::Bytes::{Fixed, Random, Zero};

const KEY: usize = 16;
/// Past one batch of the widest backend, with a partial block.
const DATA: usize = 1029;
const BATCH: usize = 256;
/// dudect's threshold for a definite leak.
const THRESHOLD: f64 = 10.0;

#[derive(Clone, Copy)]
enum Bytes {
    Zero,
    /// Always the same ones, which look random and come from this seed.
    Fixed(&'static [u8]),
    Random,
}

/// A key and its data.
type Secret = [Bytes; 2];

const A: Bytes = Fixed(b"A");
const B: Bytes = Fixed(b"B");

/// The first pair is dudect's. Every pair runs the same instructions at the same addresses.
const PAIRS: [(&str, [Secret; 2]); 5] = [
    ("zero:random", [[Zero, Zero], [Random, Random]]),
    ("A:B", [[A, A], [B, B]]),
    // What is encrypted and decrypted again, as the padding is, comes back the same under both.
    ("key alone", [[Zero, A], [Random, A]]),
    ("data alone", [[A, Zero], [A, Random]]),
    // These cannot differ, so they check the test itself.
    ("random:random", [[Random, Random], [Random, Random]]),
];

const CONTROLS: &[(&str, Operation)] = &[
    ("control: no check", without_the_check),
    ("control: check alone", the_check_alone),
    ("control: a copy", a_copy),
    ("control: a sum", a_sum),
    ("control: leaky", leaky),
];

/// A secret is random bytes ANDed with the first of these, and then ORed with the second.
fn recipe(secret: Secret) -> [[u8; KEY + DATA]; 2] {
    let [mut mask, mut fixed] = [[0; KEY + DATA]; 2];
    for (bytes, part) in secret.into_iter().zip([0..KEY, KEY..KEY + DATA]) {
        match bytes {
            Zero => {}
            Fixed(seed) => CtrDrbg::from_seed(seed).fill(&mut fixed[part]),
            Random => mask[part].fill(0xff),
        }
    }
    [mask, fixed]
}

/// Calls `operation` with the stack `SHIFT` bytes lower. Where the stack lies within a cache line
/// decides whether some differences show, and would otherwise change from process to process.
#[inline(never)]
fn timed<const SHIFT: usize>(operation: Operation, aes: &Aes, data: &mut [u8]) -> Timed {
    let room = MaybeUninit::<[u8; SHIFT]>::uninit();
    black_box(&room);
    let start = Instant::now();
    black_box(operation)(aes, data)?;
    Ok(start.elapsed())
}

type Timed = Result<Duration, Error>;
type Timer = fn(Operation, &Aes, &mut [u8]) -> Timed;

const TIMERS: [Timer; 4] = [timed::<16>, timed::<32>, timed::<48>, timed::<64>];

/// Nanoseconds for each call, under each of the two secrets.
fn sample(
    backend: Backend,
    operation: Operation,
    secrets: [Secret; 2],
    timer: Timer,
    time: Duration,
) -> Result<[Vec<f64>; 2], Error> {
    let (mut random, recipes) = (CtrDrbg::from_seed(b"timing"), secrets.map(recipe));
    let mut samples = [Vec::new(), Vec::new()];
    let (mut classes, mut inputs) = ([0; BATCH], vec![[0; KEY + DATA]; BATCH]);
    let start = Instant::now();
    while start.elapsed() < time {
        // Inputs are made beforehand, by the same code for both classes, so that making them cannot
        // bias the times.
        random.fill(&mut classes);
        random.fill(inputs.as_flattened_mut());
        let classes = classes.map(|class| usize::from(class & 1));
        for (input, class) in inputs.iter_mut().zip(classes) {
            let [mask, fixed] = &recipes[class];
            for (byte, (mask, fixed)) in input.iter_mut().zip(mask.iter().zip(fixed)) {
                *byte = *byte & mask | fixed;
            }
        }
        let mut times = [Duration::ZERO; BATCH];
        for (input, time) in inputs.iter_mut().zip(&mut times) {
            let (key, data) = input.split_at_mut(KEY);
            let aes = Aes::with_backend(key, backend)?;
            *time = timer(operation, &aes, data)?;
        }
        for (time, class) in times.iter().zip(classes) {
            samples[class].push(time.as_nanos() as f64);
        }
    }
    Ok(samples)
}

/// The mean, and its squared standard error, of the times up to `cut`.
fn estimate(times: &[f64], cut: f64) -> (f64, f64) {
    let kept = || times.iter().filter(|&&time| time <= cut);
    let n = kept().count() as f64;
    let mean = kept().sum::<f64>() / n;
    let variance = kept().map(|time| (time - mean).powi(2)).sum::<f64>() / (n - 1.0);
    (mean, variance / n)
}

/// Welch's t, and the difference in nanoseconds. Interrupts add a long tail, so the times are cut off
/// at several percentiles, and the largest |t| counts.
fn largest_t(samples: &[Vec<f64>; 2]) -> (f64, f64) {
    let mut all = samples.concat();
    all.sort_by(f64::total_cmp);
    let results = [50, 75, 90, 99].map(|percent| {
        let cut = all[all.len() * percent / 100];
        let [(a, a_error), (b, b_error)] = samples.each_ref().map(|times| estimate(times, cut));
        ((a - b) / (a_error + b_error).sqrt(), a - b)
    });
    results.into_iter().fold((0.0, 0.0), larger)
}

fn larger(a: (f64, f64), b: (f64, f64)) -> (f64, f64) {
    if b.0.abs() > a.0.abs() { b } else { a }
}

/// The blocks that the operation "padding" checks: one with the right padding, and one without.
fn padded_blocks(data: &[u8]) -> [Block; 2] {
    [[3, 3, 3], [2, 3, 3]].map(|last| {
        let mut block = *data.first_chunk().expect("there are 64 bytes");
        block[13..].copy_from_slice(&last);
        block
    })
}

/// The operation "padding", but for its check.
fn without_the_check(aes: &Aes, data: &mut [u8]) -> Result<(), Error> {
    for mut block in padded_blocks(data) {
        aes.encrypt_block(&mut block);
        let mut stream = Stream::new(Ecb::new(aes), Direction::Decrypt);
        stream.update(&block, data)?;
        stream.finish(data)?;
    }
    Ok(())
}

fn the_check_alone(_: &Aes, data: &mut [u8]) -> Result<(), Error> {
    let verdicts = black_box(padded_blocks(data)).map(|block| unpad(&block));
    assert_eq!(verdicts, [Ok(13), Err(Error::Padding)]);
    Ok(())
}

/// None of our code: the data is only moved.
fn a_copy(_: &Aes, data: &mut [u8]) -> Result<(), Error> {
    let mut copy = [0; DATA];
    for _ in 0..4 {
        black_box(&mut copy).copy_from_slice(data);
        black_box(&mut *data).copy_from_slice(&copy);
    }
    Ok(())
}

/// None of our code: bytes go through the stack, and are added up.
fn a_sum(_: &Aes, data: &mut [u8]) -> Result<(), Error> {
    let add = |sum: u8, byte: &u8| black_box(sum.wrapping_add(*byte));
    data[0] = data[..64].iter().fold(0, add);
    Ok(())
}

/// A comparison that stops at the first difference. The test must see this one.
fn leaky(aes: &Aes, data: &mut [u8]) -> Result<(), Error> {
    let equal = data[..16].iter().take_while(|&&byte| black_box(byte) == 0);
    black_box(equal.count());
    aes.encrypt_block(&mut [0; 16]);
    Ok(())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1);
    let backend = Backend::by_name(arguments.next().as_deref().unwrap_or("auto"))?;
    let seconds = arguments.next().map_or(Ok(0.25), |text| text.parse())?;
    let time = Duration::try_from_secs_f64(f64::max(seconds, 0.01))?;
    let wanted: Vec<_> = arguments.collect();

    println!("Welch's t, and the difference in ns. A * marks |t| > {THRESHOLD}.");
    print!("{:20}", backend.name());
    PAIRS.iter().for_each(|(name, ..)| print!("{name:>16} "));
    for &(name, operation) in OPERATIONS.iter().chain(CONTROLS) {
        if !wanted.is_empty() && !wanted.iter().any(|part| name.contains(part)) {
            continue;
        }
        print!("\n{name:20}");
        for (_, secrets) in PAIRS {
            let (mut t, mut ns) = (0.0, 0.0);
            for timer in TIMERS {
                let samples = sample(backend, operation, secrets, timer, time)?;
                (t, ns) = larger((t, ns), largest_t(&samples));
            }
            let mark = if t.abs() > THRESHOLD { '*' } else { ' ' };
            print!("{t:9.1} {ns:6.2}{mark}");
        }
    }
    println!();
    Ok(())
}
