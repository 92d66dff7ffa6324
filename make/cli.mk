# The `taes` command, the classic programs, and their slower checks.

CLASSIC := encrypt decrypt encrypt_aesni decrypt_aesni

.PHONY: taes target/release/taes $(CLASSIC) $(CLASSIC:%=bin/%) classic-examples test-dispatch bench-files

# Cargo knows what is stale, so it is always asked.
taes: target/release/taes
target/release/taes:
	cargo build --release -p taes-cli --bin taes

classic-examples:
	cargo build --release -p taes-cli --examples

$(CLASSIC): %: bin/%
$(CLASSIC:%=bin/%): bin/%: classic-examples
	@mkdir -p bin
	install target/release/examples/$* $@

# The choice of backend under QEMU's CPU models. Needs qemu-x86_64.
test-dispatch:
	cargo test -p taes-cli --test dispatch -- --ignored

# Whole processes beside cat, cp, age and openssl: see docs/file-speed.md.
bench-files: taes
	python3 benches/files.py
