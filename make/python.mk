# The Python package: its environment, tests, lint and benchmark.

PYTHON ?= python3
VENV ?= .venv

PYTHON_SOURCES := pyproject.toml Cargo.toml Cargo.lock $(shell find python/taes \
	$(wildcard crates/taes crates/taes-file crates/taes-terminal crates/taes-lab crates/taes-cli crates/taes-python crates/reference) \
	-name '*.rs' -o -name '*.py' -o -name '*.pyi' -o -name Cargo.toml)
# Tests need no annotations, so mypy gets all other Python.
PYTHON_TYPED = python/taes $(shell git ls-files '*.py' | grep -Ev '^python/|(^|/)(tests/|tb/|test_|conftest)')

.PHONY: wheel test-python test-python-versions test-oldest-fsspec lint-python test-wheel bench-python

$(VENV)/requirements: python/requirements-dev.txt
	$(PYTHON) -m venv $(VENV)
	$(VENV)/bin/pip install --quiet -r $<
	touch $@

$(VENV)/installed: $(VENV)/requirements $(PYTHON_SOURCES)
	rm -f dist/taes-*.whl
	$(VENV)/bin/maturin build --release --interpreter $(VENV)/bin/python --out dist
	$(VENV)/bin/pip install --quiet --force-reinstall --no-deps dist/taes-*.whl
	touch $@

wheel: $(VENV)/requirements
	$(VENV)/bin/maturin build --release --interpreter $(VENV)/bin/python --out dist

test-python: $(VENV)/installed
	$(VENV)/bin/pytest

# The tests that depend on the interpreter's bytecode or on how it exits, with the same wheel.
test-python-versions: $(VENV)/installed
	for python in python3.13 python3.15; do \
	    $(TOOLS)/$$python/bin/python -m venv target/$$python && \
	    target/$$python/bin/pip install --quiet --force-reinstall dist/taes-*.whl \
	        $$(grep -E '^(pytest|cryptography)==' python/requirements-dev.txt) && \
	    target/$$python/bin/pytest --quiet $(patsubst %,python/tests/test_%.py,closing exit fork memory) || exit; \
	done

# The oldest fsspec that pyproject.toml admits must work, and the one before it must be refused.
target/fsspec-%: | $(VENV)/requirements
	$(VENV)/bin/pip install --quiet --no-deps --target $@ fsspec==$* s3fs==$*

test-oldest-fsspec: $(VENV)/installed target/fsspec-2025.12.0 target/fsspec-2025.10.0
	PYTHONPATH=$(CURDIR)/target/fsspec-2025.12.0 $(VENV)/bin/pytest --quiet -k 'not (forked or codec)' \
	    python/tests/test_fsspec.py python/tests/test_fsspec_clients.py
	PYTHONPATH=$(CURDIR)/target/fsspec-2025.10.0 $(VENV)/bin/python -c \
	    'import fsspec; fsspec.open("taes::memory://f", key=bytes(32))' 2>&1 | \
	    tail -n 1 | grep 'RuntimeError: taes needs fsspec 2025.12 or later, and this is 2025.10.0'

lint-python: $(VENV)/installed
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/mypy --strict $(PYTHON_TYPED)

test-wheel: wheel
	PYTHON=$(PYTHON) sh python/tests/install.sh dist/taes-*.whl

bench-python: $(VENV)/installed
	$(VENV)/bin/python benches/python_package.py
