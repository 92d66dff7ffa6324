//! The committed header is the one that the source generates.

use std::path::Path;
use std::{env, fs};

#[test]
fn the_header_is_current() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut config = cbindgen::Config::from_file(root.join("cbindgen.toml")).unwrap();
    config.after_includes = Some(format!(
        "\n// The version of this header. taes_version() gives the library's.\n\
         #define TAES_VERSION \"{}\"\n\
         #define TAES_VERSION_MAJOR {}\n\
         #define TAES_VERSION_MINOR {}\n\
         #define TAES_VERSION_PATCH {}",
        env!("CARGO_PKG_VERSION"),
        env!("CARGO_PKG_VERSION_MAJOR"),
        env!("CARGO_PKG_VERSION_MINOR"),
        env!("CARGO_PKG_VERSION_PATCH"),
    ));
    let mut generated = Vec::new();
    cbindgen::Builder::new()
        .with_config(config)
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
