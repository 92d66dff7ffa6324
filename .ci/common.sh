# shellcheck shell=bash
# What .ci/run and .ci/full share. They install Debian packages (as root), and conda-forge environments under $TOOLS.

export TAES_NO_SKIPS=1 CARGO_INCREMENTAL=0
export TOOLS="${TOOLS:-$HOME/.cache/taes-tools}"
export PATH="$TOOLS/age/bin:$PATH"
lacking=()

# The public vectors are no part of a clone. Without them, tests may skip, and each one that does says so.
if [ -n "${TAES_VECTORS:-}" ] || [ -d ../shared/vectors/nist ]; then
    export TAES_VECTORS="${TAES_VECTORS:-$PWD/../shared/vectors/nist}"
else
    unset TAES_VECTORS TAES_NO_SKIPS
    lacking+=("the public vectors")
    cat >&2 <<'END'
==> These public test vectors are absent, so the tests that read them will be skipped:
      ECB, CBC, CFB8, CFB128, OFB, XTS, GCM, CMAC, CTR_DRBG
           from NIST's Cryptographic Algorithm Validation Program (CAVP)
      CTR  from the IETF's RFC 3686, as the OpenSSL project's test data has it
      CTS  from the OpenSSL project's test data
      HCTR2, XCTR, POLYVAL
           from HCTR2's designers, in the repository google/hctr2
    To run them, set TAES_VECTORS to a folder laid out as crates/taes/tests/conformance/main.rs describes.
END
fi

install_packages() {
    if [ "$(dpkg-query -W -f '${db:Status-Status}\n' "$@" 2>&1 | sort -u)" != installed ]; then
        apt-get update -qq
        DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"
    fi
}

# install_environment NAME [OPTION...] PACKAGE...
install_environment() {
    local prefix="$TOOLS/$1"
    shift
    if [ "$(cat "$prefix/.requested" 2>/dev/null)" != "$*" ]; then
        rm -rf "$prefix"
        micromamba create -y -q -p "$prefix" -c conda-forge "$@"
        echo "$*" > "$prefix/.requested"
    fi
}

# The oldest Rust that we support, with the libraries of other targets.
install_cross_rust() {
    install_environment cross rust=1.94.0 rust-std-aarch64-unknown-linux-gnu=1.94.0 rust-src=1.94.0 \
        rust-std-x86_64-pc-windows-msvc=1.94.0 rust-std-aarch64-apple-darwin=1.94.0 rust-std-wasm32-unknown-unknown=1.94.0
}

# What `make test-windows` and `make test-dist` need.
install_dist_tools() {
    install_packages gcc-mingw-w64-x86-64-win32 wine wine64 qemu-user binutils util-linux
    install_cross_rust
    install_environment old-glibc gcc_impl_linux-64=15 sysroot_linux-64=2.17 gcc_impl_linux-aarch64=15 sysroot_linux-aarch64=2.17
    # These compilers would make every program look for its libraries in their own folder.
    sed -i 's/-rpath [^ }]*//' "$TOOLS"/old-glibc/lib/gcc/*/*/specs
    install_environment python-aarch64 --platform linux-aarch64 python=3.11
}

# Many containers forbid FUSE. This finds out without the tests' own code, so that a fault there cannot pass for a ban.
fuse_can_mount() {
    local folder status=0
    if [ "$(id -u)" != 0 ]; then
        [ -w /dev/fuse ] && [ -u "$(command -v fusermount3)" ] && grep -q 'NoNewPrivs:.0' /proc/self/status
        return
    fi
    folder=$(mktemp -d)
    { mount -ic -t fuse -o fd=3,rootmode=40000,user_id=0,group_id=0 probe "$folder" 3<>/dev/fuse &&
        umount -icl "$folder"; } 2>/dev/null || status=1
    rmdir "$folder"
    return $status
}

probe_fuse() {
    if fuse_can_mount; then export TAES_FUSE_WORKS=1; else lacking+=("FUSE"); fi
}

check() {
    for target in "$@"; do
        echo "==> make $target (at $SECONDS s)"
        make "$target"
    done
}

# together "TARGET..." "TARGET...": many checks keep only one core busy, so two lists run at once. They must share no
# build folder. The output of the second comes afterwards.
together() {
    local first_list second_list log second first_status=0 second_status=0
    read -ra first_list <<<"${1//$'\n'/ }"
    read -ra second_list <<<"${2//$'\n'/ }"
    log=$(mktemp)
    check "${second_list[@]}" >"$log" 2>&1 </dev/null &
    second=$!
    check "${first_list[@]}" <&0 &
    wait $! || first_status=$?
    wait "$second" || second_status=$?
    # After a failure of the first, that is what the output ends with.
    if [ "$first_status" = 0 ]; then cat "$log"; fi
    rm "$log"
    return $((first_status ? first_status : second_status))
}

report() {
    echo "==> all checks passed in $SECONDS s"
    for thing in "${lacking[@]}"; do echo "    but for those marked SKIPPED, which need $thing"; done
}
