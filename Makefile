# `make` builds the command and the classic programs; `make test` tests them.
# The other targets are in make/, a file to a topic.

# Where CI puts the tools that the slower checks need.
TOOLS ?= $(HOME)/.cache/taes-tools
VENV ?= .venv
VERSION = $(shell sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
# Where cargo puts what it builds.
DEBUG = $(or $(CARGO_TARGET_DIR),target)/debug
RELEASE = $(or $(CARGO_TARGET_DIR),target)/release
# Cargo chooses every dependency's features from the packages that it is asked for. So all tests ask for the same
# ones, and share one build. They choose by name, because `--test cli` would also compile dependencies again.
WORKSPACE = --locked --workspace --all-features

.DELETE_ON_ERROR:
.PHONY: all test test-build test-rust test-arm clean

all:

include make/*.mk

# pytest keeps only one core busy, so the two suites run at once. Each prints its report when it ends.
test: $(VENV)/installed
	$(MAKE) --jobs=2 --output-sync --keep-going --assume-old=test-build test-rust test-python

test-build:
	cargo build $(WORKSPACE) --lib --bins --tests --examples

# Without MAKEFLAGS, cargo does not look for make's job server.
test-rust:
	MAKEFLAGS= cargo test $(WORKSPACE)

# The library's tests for AArch64, under QEMU. The toolchain is also the oldest that we support.
test-arm:
	PATH="$(TOOLS)/cross/bin:$$PATH" \
	CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc \
	CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER="qemu-aarch64 -L /usr/aarch64-linux-gnu" \
	TAES_EXPECT_BACKEND=armv8 \
	cargo test --locked -p taes --all-features --lib --tests \
	    --target aarch64-unknown-linux-gnu --target-dir target/cross

clean:
	rm -rf bin
