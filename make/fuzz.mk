# The fuzz targets in fuzz/. Each run is a target of its own (fuzz-modes, say), so -j works.

FUZZ_SECONDS ?= 300
FUZZ_RUNS = $(patsubst fuzz/fuzz_targets/%.rs,fuzz-%,$(wildcard fuzz/fuzz_targets/*.rs))
# Without a sanitizer, cargo-fuzz needs no nightly compiler.
FUZZ_FLAGS ?= --sanitizer none

.PHONY: fuzz-build fuzz fuzz-binaries $(FUZZ_RUNS)

# Checks that the targets still compile, without cargo-fuzz and without building libFuzzer.
fuzz-build:
	cargo fmt --manifest-path fuzz/Cargo.toml --check
	cargo clippy --locked --manifest-path fuzz/Cargo.toml --no-default-features -- -D warnings

fuzz: $(FUZZ_RUNS)

fuzz-binaries:
	cargo fuzz build $(FUZZ_FLAGS)

$(FUZZ_RUNS): fuzz-%: fuzz-binaries
	cargo fuzz run $(FUZZ_FLAGS) $* -- -dict=fuzz/words.dict -max_len=1024 -len_control=0 \
	    -max_total_time=$(FUZZ_SECONDS) -verbosity=0 -print_final_stats=1
