//! Times `taes::compact`'s rows against ordinary columns on the host.

use std::hint::black_box;
use std::time::Instant;

const PASSES: usize = 2000;

type Blocks = [[u8; 16]; 256];

/// Nanoseconds per block for one pass over 4 KiB.
fn time(blocks: &mut Blocks, cipher: impl Fn(&mut [u8; 16])) -> f64 {
    let start = Instant::now();
    for block in &mut *blocks {
        cipher(black_box(block));
    }
    start.elapsed().as_secs_f64() * 1e9 / blocks.len() as f64
}

/// Prints the best pass of each. They take turns, so that other load affects both alike.
fn compare(name: &str, by_rows: impl Fn(&mut [u8; 16]), by_columns: impl Fn(&mut [u8; 16])) {
    let mut ours: Blocks = std::array::from_fn(|i| [i as u8; 16]);
    let mut theirs = ours;
    let (mut rows, mut columns) = (f64::MAX, f64::MAX);
    for _ in 0..PASSES {
        rows = rows.min(time(&mut ours, &by_rows));
        columns = columns.min(time(&mut theirs, &by_columns));
    }
    assert!(ours == theirs, "the two ciphers disagree");
    println!(
        "{name:<16}{rows:>8.1}{columns:>9.1}{:>16.2}",
        rows / columns
    );
}

fn main() {
    let key = black_box([7; 16]);
    let (rows, columns) = (taes::compact::Aes128::new(&key), columns::Aes128::new(&key));
    println!("ns per block        rows  columns  rows / columns");
    compare(
        "encryption",
        |b| rows.encrypt_block(b),
        |b| columns.encrypt_block(b),
    );
    compare(
        "decryption",
        |b| rows.decrypt_block(b),
        |b| columns.decrypt_block(b),
    );
}
