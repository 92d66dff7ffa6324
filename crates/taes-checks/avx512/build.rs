//! Links the host's code as a program that needs no operating system.

fn main() {
    let script = concat!("-T", env!("CARGO_MANIFEST_DIR"), "/image.ld");
    for argument in ["-nostdlib", "-static", "-no-pie", script] {
        println!("cargo::rustc-link-arg={argument}");
    }
    println!("cargo::rerun-if-changed=image.ld");
}
