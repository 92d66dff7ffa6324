# What a stranger would do with a release. docs/testing.md explains these checks.

.PHONY: test-readme test-package check-platforms test-interfaces record-interfaces

PUBLISHED := taes taes-reference taes-file taes-terminal taes-lab taes-cli

test-readme:
	python3 tests/readme.py

# In a build folder that it has used before, cargo would verify each crate against the packages of that earlier run.
test-package:
	build=$$(mktemp -d) && trap 'rm -rf "$$build"' EXIT && \
	    CARGO_PROFILE_DEV_DEBUG=false cargo package --locked --allow-dirty --target-dir "$$build" $(PUBLISHED:%=-p %)
	tests/cargo-install.sh

# Nothing is linked or run: this only shows that the code for these systems type-checks.
check-platforms:
	for target in x86_64-pc-windows-msvc aarch64-apple-darwin; do \
	    PATH="$(TOOLS)/cross/bin:$$PATH" cargo check --locked -p taes-cli -p taes-ffi -p taes-provider \
	        --target $$target --target-dir target/cross || exit; \
	done

# rustdoc's JSON changes between versions of Rust, so this takes the one toolchain that is pinned.
test-interfaces record-interfaces: PINNED = PATH="$(TOOLS)/cross/bin:$$PATH"

test-interfaces: all $(VENV)/installed
	$(PINNED) $(VENV)/bin/python tests/interfaces/listing.py $(PUBLISHED)
	$(PINNED) $(VENV)/bin/pytest --quiet tests/interfaces

record-interfaces: all $(VENV)/installed
	$(PINNED) $(VENV)/bin/python tests/interfaces/listing.py --record $(PUBLISHED)
