//! Compiles the C contenders against the libraries under the prefixes that `make` names.

fn main() {
    let mut build = cc::Build::new();
    for variable in ["TAES_PREFIX", "PEERS_PREFIX", "IPSEC_PREFIX"] {
        let prefix = std::env::var(variable).expect("run this through `make bench-peers`");
        println!("cargo::rerun-if-env-changed={variable}");
        if prefix.is_empty() {
            continue;
        }
        if variable == "IPSEC_PREFIX" {
            // One of its assembly files forgets to say that it needs no executable stack.
            println!("cargo::rustc-link-arg=-Wl,-z,execstack");
        }
        build.include(format!("{prefix}/include"));
        println!("cargo::rerun-if-changed={prefix}/include");
        println!("cargo::rustc-link-search={prefix}/lib");
        println!("cargo::rustc-link-arg=-Wl,-rpath,{prefix}/lib");
    }
    build
        .files(["c/taes.c", "c/openssl.c", "c/gcrypt.c", "c/ipsec.c"])
        .file("c/count.c")
        .compile("contenders");
    println!("cargo::rerun-if-changed=c");
    for library in ["taes", "crypto", "gcrypt", "IPSec_MB"] {
        println!("cargo::rustc-link-lib=dylib={library}");
    }
}
