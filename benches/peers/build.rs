//! Compiles the C contenders against the libraries under the prefixes that `make` names.

fn main() {
    let mut build = cc::Build::new();
    for variable in ["TAES_PREFIX", "PEERS_PREFIX"] {
        let prefix = std::env::var(variable).expect("run this through `make bench-peers`");
        build.include(format!("{prefix}/include"));
        println!("cargo::rerun-if-env-changed={variable}");
        println!("cargo::rustc-link-search={prefix}/lib");
        println!("cargo::rustc-link-arg=-Wl,-rpath,{prefix}/lib");
    }
    build
        .files(["c/taes.c", "c/openssl.c", "c/gcrypt.c", "c/ipsec.c"])
        .compile("contenders");
    println!("cargo::rerun-if-changed=c");
    for library in ["taes", "crypto", "gcrypt", "IPSec_MB"] {
        println!("cargo::rustc-link-lib=dylib={library}");
    }
}
