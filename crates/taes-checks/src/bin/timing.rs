//! A timing test after dudect (Reparaz, Balasch and Verbauwhede), for backends that valgrind
//! cannot run: does one fixed secret take as long as random ones?
//!
//! It can show a leak. It cannot show that there is none.

use std::hint::black_box;
use std::time::{Duration, Instant};

use taes::{Aes, Backend, CtrDrbg, Error};
use taes_checks::{OPERATIONS, Operation};

const KEY: usize = 16;
/// Past one batch of the widest backend, with a partial block.
const DATA: usize = 1029;
const BATCH: usize = 256;
/// dudect's threshold for a definite leak.
const THRESHOLD: f64 = 10.0;

/// Nanoseconds for each call: first under the fixed secret, then under random ones.
fn sample(backend: Backend, operation: Operation, time: Duration) -> Result<[Vec<f64>; 2], Error> {
    let mut random = CtrDrbg::from_seed(b"timing");
    let mut samples = [Vec::new(), Vec::new()];
    let (mut classes, mut inputs) = ([0; BATCH], vec![[0; KEY + DATA]; BATCH]);
    let start = Instant::now();
    while start.elapsed() < time {
        // Inputs are made beforehand, by the same code for both classes, so that making them cannot
        // bias the times.
        random.fill(&mut classes);
        random.fill(inputs.as_flattened_mut());
        for (input, class) in inputs.iter_mut().zip(classes) {
            let mask = black_box((class & 1).wrapping_neg());
            input.iter_mut().for_each(|byte| *byte &= mask);
        }
        let mut times = [Duration::ZERO; BATCH];
        for (input, time) in inputs.iter_mut().zip(&mut times) {
            let (key, data) = input.split_at_mut(KEY);
            let aes = Aes::with_backend(key, backend)?;
            let start = Instant::now();
            black_box(operation)(&aes, data)?;
            *time = start.elapsed();
        }
        for (time, class) in times.iter().zip(classes) {
            samples[usize::from(class & 1)].push(time.as_nanos() as f64);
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

/// Welch's |t|. Interrupts add a long tail, so the times are cut off at several percentiles, and the
/// largest result counts.
fn largest_t(samples: &[Vec<f64>; 2]) -> f64 {
    let mut all = samples.concat();
    all.sort_by(f64::total_cmp);
    let t = |percent| {
        let cut = all[all.len() * percent / 100];
        let [(a, a_error), (b, b_error)] = samples.each_ref().map(|times| estimate(times, cut));
        (a - b).abs() / (a_error + b_error).sqrt()
    };
    [50, 75, 90, 99].map(t).into_iter().fold(0.0, f64::max)
}

/// A comparison that stops at the first difference. The test must see this one.
fn control(aes: &Aes, data: &mut [u8]) -> Result<(), Error> {
    let equal = data[..16].iter().take_while(|&&byte| black_box(byte) == 0);
    black_box(equal.count());
    aes.encrypt_block(&mut [0; 16]);
    Ok(())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1);
    let backend = Backend::by_name(arguments.next().as_deref().unwrap_or("auto"))?;
    let seconds = arguments.next().map_or(Ok(1.0), |text| text.parse())?;
    let time = Duration::try_from_secs_f64(f64::max(seconds, 0.01))?;

    println!("{:20} {:>9} {:>7}", backend.name(), "calls", "|t|");
    for &(name, operation) in OPERATIONS.iter().chain(&[("leaky control", control as _)]) {
        let samples = sample(backend, operation, time)?;
        let (calls, t) = (samples[0].len() + samples[1].len(), largest_t(&samples));
        let remark = if t > THRESHOLD { "  differs" } else { "" };
        println!("{name:20} {calls:9} {t:7.1}{remark}");
    }
    Ok(())
}
