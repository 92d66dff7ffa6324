# Checks of the compiled kernels, and the timing benchmark.

.PHONY: arm-listing test-arm-loops bench-arm
.PHONY: test-inlined test-constant-time bench-constant-time test-avx512 wasm-module test-wasm bench-wasm

ARM = aarch64-unknown-linux-gnu

# No kernel may call an intrinsic out of line.
test-inlined: c-library
	PATH="$(TOOLS)/cross/bin:$$PATH" cargo build --locked --release -p taes --features limit \
	    --target $(ARM) --target-dir target/cross
	tests/inlined.sh target/release/libtaes_ffi.so target/cross/$(ARM)/release/libtaes.rlib

# Only an unstable option keeps LLVM's comments in a listing.
ARM_LISTING = target/arm-listing
COMMENTED = PATH="$(TOOLS)/cross/bin:$$PATH" RUSTC_BOOTSTRAP=1
LLVM_MCA = llvm-mca-19

arm-listing:
	$(COMMENTED) cargo rustc --locked --release -p taes --features internals --target $(ARM) \
	    --target-dir $(ARM_LISTING) -- -Zverbose-asm --emit asm=$(ARM_LISTING)/taes.s

# On ARM each `aese` must stand next to its `aesmc`, and no inner loop may spill a vector.
# The control's three faults must be found, or the check would prove nothing.
test-arm-loops: arm-listing
	$(COMMENTED) rustc --edition 2024 --crate-type lib -O --target $(ARM) tests/arm_control.rs \
	    -Zverbose-asm --emit asm=$(ARM_LISTING)/control.s
	test "$$(python3 tests/arm_loops.py $(ARM_LISTING)/control.s 2>&1 | grep -c 'parted.*fuse\|crowded.*spills')" = 3
	python3 tests/arm_loops.py $(ARM_LISTING)/taes.s

bench-arm: arm-listing
	python3 tests/arm_loops.py $(ARM_LISTING)/taes.s $(LLVM_MCA)

MEMCHECK = valgrind --quiet --error-limit=no --suppressions=crates/taes-checks/verdict.supp

# The table backends must be caught, or the check would prove nothing. Naming the provider makes this a check of the
# very build of `taes` that it and the C library have.
test-constant-time:
	cargo build --locked --release -p taes-checks -p taes-provider --bin memcheck
	$(MEMCHECK) target/release/memcheck bitsliced
	$(MEMCHECK) target/release/memcheck pair
	$(MEMCHECK) target/release/memcheck aesni
	$(MEMCHECK) --log-file=target/memcheck-table.log target/release/memcheck table --must-leak
	$(MEMCHECK) --log-file=target/memcheck-compact.log target/release/memcheck compact --must-leak

bench-constant-time:
	cargo run --locked --release -p taes-checks --bin timing

AVX512 = target/avx512
AVX512_SOURCE = $(CURDIR)/crates/taes-checks/avx512

# `vaes512` against the reference on the Bochs emulator, in every mode, at each length up to 100 blocks.
# Debian's Bochs starts in its debugger, which `c` leaves. Its exit status is never zero, so the
# image's own last word decides.
test-avx512:
	cargo build --locked --release --manifest-path $(AVX512_SOURCE)/Cargo.toml --target-dir $(AVX512)
	objcopy -O binary $(AVX512)/release/taes-avx512 $(AVX512)/rom.bin
	rm -f $(AVX512)/serial.txt
	cd $(AVX512) && echo c | TERM=vt100 timeout 900 bochs -q -f $(AVX512_SOURCE)/bochsrc >screen.txt 2>&1 || true
	@cat $(AVX512)/serial.txt || tail -n 40 $(AVX512)/screen.txt $(AVX512)/bochs.log
	@grep -q '^PASSED: vaes512' $(AVX512)/serial.txt

WASM_SOURCE = crates/taes-checks/wasm
WASM_CARGO = PATH="$(TOOLS)/cross/bin:$$PATH" RUSTC_BOOTSTRAP=1 RUSTFLAGS="-C target-feature=+simd128" cargo
WASM_FLAGS = --locked --release -Zbuild-std=core --target wasm32-unknown-unknown \
    --manifest-path $(WASM_SOURCE)/Cargo.toml --target-dir target/wasm-check
WASM_CHECK = node $(WASM_SOURCE)/check.mjs target/wasm-check/wasm32-unknown-unknown/release/taes_wasm_check.wasm

wasm-module:
	$(WASM_CARGO) build $(WASM_FLAGS)

# `bitsliced` on WebAssembly's SIMD, against Node's OpenSSL, the T-AES answers and the public vectors.
test-wasm: wasm-module
	$(WASM_CHECK)

bench-wasm: wasm-module
	$(WASM_CHECK) --speed
