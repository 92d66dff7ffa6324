# The `taes` command, the classic programs, and their slower checks.

CLASSIC := encrypt decrypt encrypt_aesni decrypt_aesni speed stat

all: taes $(CLASSIC)

.PHONY: taes target/release/taes classic $(CLASSIC) $(CLASSIC:%=bin/%) test-dispatch test-access test-vaults test-faults test-foreign bench-files bench-vault

# Cargo knows what is stale, so it is always asked.
taes: target/release/taes
target/release/taes:
	cargo build --release -p taes-cli

classic:
	cargo build --release -p taes-classic --examples

$(CLASSIC): %: bin/%
$(CLASSIC:%=bin/%): bin/%: classic
	@mkdir -p bin
	install "$(RELEASE)/examples/$*" $@

# The choice of backend under QEMU's CPU models. Needs qemu-x86_64.
test-dispatch:
	cargo test $(WORKSPACE) --tests -- --ignored dispatch::
	CARGO_TARGET_X86_64_UNKNOWN_LINUX_GNU_RUNNER="qemu-x86_64 -cpu max" \
	    cargo test $(WORKSPACE) --tests -- --ignored an_emulators_faulty_vaes

# Restores thousands of random trees, and asks the kernel who can use them. Needs root.
test-access:
	cargo test $(WORKSPACE) --tests -- --ignored trees::

# The model test of vaults with many more seeds, and failed system calls in the rest of their jobs. Needs strace.
test-vaults:
	cargo test $(WORKSPACE) --tests -- --ignored model::no_reported ::at_length_

# Fails each system call of a run in turn, and interrupts copies of a vault. Needs strace and rclone.
test-faults:
	cargo test $(WORKSPACE) --tests -- --ignored faults:: off_site:: --skip ::at_length_

# Whole processes beside cat, cp, age and openssl: see docs/performance.md.
bench-files: taes
	PATH="$(TOOLS)/age/bin:$$PATH" python3 benches/files.py

# Vaults beside restic and borg, and at scale.
bench-vault: taes
	python3 benches/vault.py

# Files exchanged with OpenSSL 4, Node's WebCrypto, Python's cryptography and cryptsetup.
test-foreign: $(VENV)/requirements
	TAES_OPENSSL="$(TOOLS)/peers/bin/openssl" TAES_PYTHON="$(abspath $(VENV))/bin/python" \
	    cargo test $(WORKSPACE) --tests -- --ignored foreign::
