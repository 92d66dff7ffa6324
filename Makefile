# `make` builds the command and the classic programs; `make test` tests them.
# The other targets are in make/, a file to a topic.

# Where .ci/run puts the tools that the slower checks need.
TOOLS ?= $(HOME)/.cache/taes-tools
VENV ?= .venv
# Where cargo puts a release build.
RELEASE = $(or $(CARGO_TARGET_DIR),target)/release

.DELETE_ON_ERROR:
.PHONY: all test test-rust test-arm lint lint-rust clean

all:

include make/*.mk

test: test-rust test-python

test-rust:
	cargo test --locked --workspace --all-features

# The library's tests for AArch64, under QEMU. The toolchain is also the oldest that we support.
test-arm:
	PATH="$(TOOLS)/cross/bin:$$PATH" \
	CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc \
	CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER="qemu-aarch64 -L /usr/aarch64-linux-gnu" \
	TAES_EXPECT_BACKEND=armv8 \
	cargo test --locked -p taes --all-features --lib --tests \
	    --target aarch64-unknown-linux-gnu --target-dir target/cross

lint: lint-rust lint-python

lint-rust:
	cargo fmt --all --check
	cargo clippy --locked --workspace --all-features --all-targets -- -D warnings
	cargo clippy --locked -p taes -- -D warnings
	cargo fmt --check --manifest-path crates/taes-checks/avx512/Cargo.toml
	RUSTDOCFLAGS="-D warnings" cargo doc --locked --no-deps --all-features -p taes -p taes-file

clean:
	rm -rf bin
