# What a stranger would do with a release.

.PHONY: test-manual test-manual-slow test-package

PUBLISHED := taes taes-reference taes-file taes-tree taes-vault taes-terminal taes-study taes-lab taes-cli

# The examples of README.md and docs/. The second target also runs those that are marked as slow.
test-manual test-manual-slow: all $(VENV)/installed
	TOOLS="$(TOOLS)" $(VENV)/bin/pytest tests/manual $(if $(filter %-slow,$@),--slow)

# The packaged crates, and `cargo install`.
# In a build folder that it has used before, cargo would verify each crate against the packages of that earlier run.
test-package:
	build=$$(mktemp -d) && trap 'rm -rf "$$build"' EXIT && \
	    CARGO_PROFILE_DEV_DEBUG=false cargo package --locked --allow-dirty --target-dir "$$build" $(PUBLISHED:%=-p %)
	tests/cargo-install.sh
