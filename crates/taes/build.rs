//! Tells the backends what the target offers:
//!
//! - `cfg(vectors)`: vector registers. Targets for kernels and firmware may not use them, though
//!   their CPUs have them.
//! - `cfg(simd = "x86")` or `cfg(simd = "arm")`, and plain `cfg(simd)`: vectors on which the CPU
//!   may also have AES instructions.
//! - `cfg(small)`: 32 bits and no vectors, which most often is a microcontroller.
//! - `cfg(thumb2)`: a Cortex-M that has all of Thumb-2, which excludes the M0 and the M23.

fn main() {
    let cfg = |name| std::env::var(format!("CARGO_CFG_TARGET_{name}")).unwrap_or_default();
    let has = |feature| cfg("FEATURE").split(',').any(|each| each == feature);
    println!("cargo::rerun-if-changed=build.rs");
    println!(r#"cargo::rustc-check-cfg=cfg(simd, values(none(), "x86", "arm"))"#);
    println!("cargo::rustc-check-cfg=cfg(small, thumb2, vectors)");
    // Stable compilers do not list ARM's features, so the name of the target must tell.
    let target = std::env::var("TARGET").unwrap_or_default();
    if let Some(("thumbv7m" | "thumbv7em" | "thumbv8m.main", _)) = target.split_once('-') {
        println!("cargo::rustc-cfg=thumb2");
    }
    let family = match cfg("ARCH").as_str() {
        "x86_64" if has("sse2") => "x86",
        "aarch64" if has("neon") && cfg("ENDIAN") == "little" => "arm",
        "wasm32" if has("simd128") => return println!("cargo::rustc-cfg=vectors"),
        "x86_64" | "aarch64" => return,
        _ if cfg("POINTER_WIDTH") == "64" => return,
        _ => return println!("cargo::rustc-cfg=small"),
    };
    println!("cargo::rustc-cfg=vectors");
    println!("cargo::rustc-cfg=simd");
    println!(r#"cargo::rustc-cfg=simd="{family}""#);
}
