//! Sets `cfg(simd = "x86")` or `cfg(simd = "arm")`, and plain `cfg(simd)`, where the backends may
//! use vector registers. Targets for kernels and firmware may not, though their CPUs have them.
//! Sets `cfg(small)` for 32-bit targets without vectors, which most often are microcontrollers.

fn main() {
    let cfg = |name| std::env::var(format!("CARGO_CFG_TARGET_{name}")).unwrap_or_default();
    let has = |feature| cfg("FEATURE").split(',').any(|each| each == feature);
    println!("cargo::rerun-if-changed=build.rs");
    println!(r#"cargo::rustc-check-cfg=cfg(simd, values(none(), "x86", "arm"))"#);
    println!("cargo::rustc-check-cfg=cfg(small)");
    if cfg("POINTER_WIDTH") != "64" && !matches!(&*cfg("ARCH"), "x86_64" | "aarch64") {
        return println!("cargo::rustc-cfg=small");
    }
    let family = match cfg("ARCH").as_str() {
        "x86_64" if has("sse2") => "x86",
        "aarch64" if has("neon") && cfg("ENDIAN") == "little" => "arm",
        _ => return,
    };
    println!("cargo::rustc-cfg=simd");
    println!(r#"cargo::rustc-cfg=simd="{family}""#);
}
