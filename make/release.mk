# What a stranger would do with a release. docs/testing.md explains these checks.

.PHONY: test-manual test-manual-slow test-package check-platforms

PUBLISHED := taes taes-reference taes-file taes-tree taes-vault taes-terminal taes-lab taes-cli

# The examples of README.md and docs/. The second target also runs those that are marked as slow.
test-manual test-manual-slow: all $(VENV)/installed
	TOOLS="$(TOOLS)" $(VENV)/bin/pytest tests/manual $(if $(filter %-slow,$@),--slow)

# In a build folder that it has used before, cargo would verify each crate against the packages of that earlier run.
test-package:
	build=$$(mktemp -d) && trap 'rm -rf "$$build"' EXIT && \
	    CARGO_PROFILE_DEV_DEBUG=false cargo package --locked --allow-dirty --target-dir "$$build" $(PUBLISHED:%=-p %)
	tests/cargo-install.sh

# Nothing is linked or run: this only shows that the code for these systems type-checks. So no C compiler for them is
# needed: BLAKE3 takes its code in Rust, and Zstandard's build is passed over.
check-platforms:
	for target in x86_64-pc-windows-msvc aarch64-apple-darwin; do \
	    PATH="$(TOOLS)/cross/bin:$$PATH" CARGO_FEATURE_PURE=1 cargo check --locked -p taes-cli -p taes-ffi -p taes-provider \
	        --config "target.$$target.zstd.root='unused'" \
	        --target $$target --target-dir target/cross || exit; \
	done
