# taes beside the fastest AES libraries: see docs/performance.md.

.PHONY: bench-peers test-peers peers-library

# A prefix with OpenSSL 4 and libgcrypt, headers included.
PEERS_PREFIX ?= $(TOOLS)/peers
# A prefix with a newer intel-ipsec-mb than the system's, best as a static library: see benches/peers/c/ipsec.c.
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
