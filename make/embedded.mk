# Firmware for Cortex-M and RV32: see docs/embedded.md.

TOOLS ?= $(HOME)/.cache/taes-tools
THUMB := thumbv7em-none-eabihf
# `core` is built from source, so that any toolchain with rust-src will do. The figures in the
# docs are those of the one in $(TOOLS)/cross, which comes first if it is there.
THUMB_CARGO = cd embedded && PATH="$(TOOLS)/cross/bin:$$PATH" RUSTC_BOOTSTRAP=1 cargo
BARE_FLAGS := --locked --release -Zbuild-std=core --target-dir target
THUMB_FLAGS := $(BARE_FLAGS) --target $(THUMB) -p firmware

TARGET = $(THUMB)
CIPHER = bitsliced
FIRMWARE = target/firmware/$(TARGET)/$(CIPHER)
FIRMWARE_TARGETS = $(THUMB) riscv32imac-unknown-none-elf

.PHONY: embedded firmware-library test-firmware lint-embedded lint-firmware bench-compact

firmware-library:
	$(if $(filter bitsliced compact,$(CIPHER)),,$(error CIPHER is bitsliced or compact, not '$(CIPHER)'))
	$(if $(filter thumb% riscv32%,$(TARGET)),,$(error TARGET is a Rust target for Cortex-M or RV32, such as $(THUMB)))
	$(THUMB_CARGO) build $(BARE_FLAGS) --target $(TARGET) -p taes-firmware --features '$(filter compact,$(CIPHER))'
	mkdir -p $(FIRMWARE)
	cp embedded/target/$(TARGET)/release/libtaes_firmware.a $(FIRMWARE)/libtaes.a
	cp embedded/library/include/taes_firmware.h $(FIRMWARE)

# Needs arm-none-eabi-gcc, qemu-system-arm, riscv64-unknown-elf-gcc, qemu-riscv32 and Python.
test-firmware:
	mkdir -p target/firmware
	cd embedded && cargo run --locked -q -p cases > ../target/firmware/cases.h
	set -e; for target in $(FIRMWARE_TARGETS); do for cipher in bitsliced compact; do \
	    $(MAKE) -s firmware-library TARGET=$$target CIPHER=$$cipher; \
	    python3 embedded/library/check.py target/firmware/$$target/$$cipher target/firmware; \
	done; done

# Needs qemu-system-arm and the arm-none-eabi binutils.
embedded:
	$(THUMB_CARGO) build $(THUMB_FLAGS)
	python3 embedded/report.py embedded/target/$(THUMB)/release

lint-embedded:
	cd embedded && cargo fmt --check
	cd embedded && cargo clippy --locked -p cases -p columns --all-targets -- -D warnings

lint-firmware:
	$(THUMB_CARGO) clippy $(THUMB_FLAGS) -p taes-firmware -- -D warnings

# The claim is about 32-bit arithmetic, and the vectoriser makes the control slower.
bench-compact:
	cd embedded && RUSTFLAGS="-C no-vectorize-slp" cargo run --locked --profile speed -p columns --example time
