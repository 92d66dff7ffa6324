//! The committed header is the one that the source generates.

use std::path::Path;
use std::{env, fs};

#[test]
fn the_header_is_current() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut generated = Vec::new();
    cbindgen::Builder::new()
        .with_config(cbindgen::Config::from_file(root.join("cbindgen.toml")).unwrap())
        .with_src(root.join("src/lib.rs"))
        .generate()
        .unwrap()
        .write(&mut generated);

    let header = root.join("include/taes.h");
    if env::var_os("TAES_WRITE_HEADER").is_some() {
        fs::write(&header, &generated).unwrap();
    }
    let current = fs::read(header).unwrap() == generated;
    assert!(current, "include/taes.h is out of date: run `make header`");
}
