# Cortex-M firmware under QEMU: see docs/embedded.md.

TOOLS ?= $(HOME)/.cache/taes-tools
THUMB := thumbv7em-none-eabihf
# `core` is built from source, so that any toolchain with rust-src will do. The figures in the
# docs are those of the one in $(TOOLS)/cross, which comes first if it is there.
THUMB_CARGO = cd embedded && PATH="$(TOOLS)/cross/bin:$$PATH" RUSTC_BOOTSTRAP=1 cargo
THUMB_FLAGS := --locked --release -Zbuild-std=core --target $(THUMB) --target-dir target -p firmware

.PHONY: embedded lint-embedded bench-compact

embedded:
	$(THUMB_CARGO) build $(THUMB_FLAGS)
	python3 embedded/report.py embedded/target/$(THUMB)/release

lint-embedded:
	cd embedded && cargo fmt --check
	cd embedded && cargo clippy --locked -p columns --all-targets -- -D warnings
	$(THUMB_CARGO) clippy $(THUMB_FLAGS) -- -D warnings

# The claim is about 32-bit arithmetic, and the vectoriser makes the control slower.
bench-compact:
	cd embedded && RUSTFLAGS="-C no-vectorize-slp" cargo run --locked --profile speed -p columns --example time
