# The linters and type checkers. Those of the firmware, the hardware and the fuzz targets are with their topics.

.PHONY: lint lint-layers lint-rust lint-python lint-shell lint-c

# Tests need no annotations, so mypy gets all other Python.
PYTHON_TYPED = python/taes $(shell git ls-files '*.py' | grep -Ev '^python/|(^|/)(tests/|tb/|test_|conftest)')

lint: lint-layers lint-rust lint-python lint-shell lint-c

lint-layers: $(VENV)/requirements
	$(VENV)/bin/pytest --quiet tests/test_layers.py
	$(VENV)/bin/python tests/layers.py

lint-rust:
	cargo fmt --all --check
	cargo clippy $(WORKSPACE) --all-targets -- -D warnings
	cargo clippy --locked -p taes -- -D warnings
	cargo fmt --check --manifest-path crates/taes-checks/avx512/Cargo.toml
	cargo fmt --check --manifest-path crates/taes-checks/wasm/Cargo.toml
	RUSTDOCFLAGS="-D warnings" cargo doc --locked --no-deps --all-features -p taes -p taes-file -p taes-vault

lint-python: $(VENV)/requirements
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/mypy --strict $(PYTHON_TYPED)

lint-shell:
	shellcheck --external-sources --severity=warning .ci/* $$(git ls-files '*.sh')

lint-c:
	cppcheck --quiet --error-exitcode=1 --enable=warning,portability --inline-suppr $$(git ls-files '*.c' '*.cpp')
