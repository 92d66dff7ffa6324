# taes beside the fastest AES libraries: see docs/performance.md.

.PHONY: bench-peers test-peers peers-library

# A prefix with OpenSSL 4 and libgcrypt, headers included.
PEERS_PREFIX ?= $(TOOLS)/peers
# A prefix with a newer intel-ipsec-mb than Debian's 1.3, which has no VAES code for AVX2. Build it as a static library:
# on its own it passes over that code unless the CPU has GFNI, so benches/peers/c/ipsec.c asks for it by name.
IPSEC_PREFIX ?=
PEERS_BUILD = $(CURDIR)/target/peers
PEERS_CARGO = TAES_PREFIX="$(PEERS_BUILD)/prefix" PEERS_PREFIX="$(PEERS_PREFIX)" IPSEC_PREFIX="$(IPSEC_PREFIX)" cargo
PEERS_CRATE = --locked --manifest-path benches/peers/Cargo.toml --target-dir "$(PEERS_BUILD)"
PEERS_FLAGS ?= --csv "$(PEERS_BUILD)/times.csv" --chart docs/pictures/peers.svg

peers-library:
	$(MAKE) install-library PREFIX="$(PEERS_BUILD)/prefix"

bench-peers: peers-library
	$(PEERS_CARGO) run --release $(PEERS_CRATE) -- $(PEERS_FLAGS)

# Times nothing: it checks that the benchmark builds, and that every library gives our bytes.
test-peers: peers-library
	cargo fmt --check --manifest-path benches/peers/Cargo.toml
	$(PEERS_CARGO) run $(PEERS_CRATE) -- --seconds 0
	$(PEERS_CARGO) clippy $(PEERS_CRATE) -- -D warnings
