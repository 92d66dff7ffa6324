# The Python package: its environments, tests and benchmark.

PYTHON ?= python3

PYTHON_SOURCES := pyproject.toml $(shell find python/taes -name '*.py' -o -name '*.pyi')
DEBUG_WHEEL = target/debug-wheel
# It has the release wheel, and sees the other packages of $(VENV).
RELEASE_VENV = target/release-venv
SITE_PACKAGES = -c 'import sysconfig; print(sysconfig.get_path("purelib"))'

.PHONY: wheel $(RELEASE_VENV) test-python test-python-versions test-free-threaded test-oldest-fsspec test-wheel bench-python

$(VENV)/requirements: python/requirements-dev.txt
	$(PYTHON) -m venv $(VENV)
	$(VENV)/bin/pip install --quiet -r $<
	touch $@

$(DEBUG)/libtaes_native.so: test-build ;

# The tests install the module that was built with the Rust tests. `maturin build` would ask cargo for one package
# alone, and compile its dependencies again, so maturin writes only the wheel's metadata.
$(VENV)/installed: $(VENV)/requirements $(DEBUG)/libtaes_native.so $(PYTHON_SOURCES)
	rm -rf $(DEBUG_WHEEL)
	mkdir -p $(DEBUG_WHEEL)/files
	cp -R python/taes $(DEBUG_WHEEL)/files
	cp $(DEBUG)/libtaes_native.so $(DEBUG_WHEEL)/files/taes/_native.abi3.so
	$(VENV)/bin/maturin pep517 write-dist-info --interpreter $(VENV)/bin/python --metadata-directory $(DEBUG_WHEEL)/files
	$(VENV)/bin/wheel pack --dest-dir $(DEBUG_WHEEL) $(DEBUG_WHEEL)/files
	$(VENV)/bin/pip install --quiet --force-reinstall --no-deps $(DEBUG_WHEEL)/*.whl
	touch $@

wheel: $(VENV)/requirements
	rm -f dist/taes-*.whl
	$(VENV)/bin/maturin build --release --interpreter $(VENV)/bin/python --out dist

$(RELEASE_VENV): wheel
	$(VENV)/bin/python -m venv --clear $@
	$@/bin/pip install --quiet --no-deps dist/taes-*.whl
	$(VENV)/bin/python $(SITE_PACKAGES) > "$$($@/bin/python $(SITE_PACKAGES))/others.pth"

test-python: $(VENV)/installed
	$(VENV)/bin/pytest

# The tests that depend on how the interpreter handles exceptions or exits.
BY_INTERPRETER = closing exit fork interpreters

test-python-versions: wheel
	for python in python3.13 python3.15; do \
	    $(TOOLS)/$$python/bin/python -m venv target/$$python && \
	    target/$$python/bin/pip install --quiet --force-reinstall dist/taes-*.whl \
	        $$(grep -E '^(pytest|cryptography)==' python/requirements-dev.txt) && \
	    target/$$python/bin/pytest --quiet $(patsubst %,python/tests/test_%.py,$(BY_INTERPRETER) memory) || exit; \
	done

# No abi3 wheel fits a free-threaded CPython, so it gets one of its own. Its allocator reserves memory ahead, so the
# tests under a cap cannot run out.
FREE_THREADED = target/python3.14t

test-free-threaded: $(VENV)/requirements
	$(TOOLS)/python3.14t/bin/python -m venv --clear $(FREE_THREADED)
	$(VENV)/bin/maturin build --release --interpreter $(FREE_THREADED)/bin/python --out $(FREE_THREADED)/dist
	$(FREE_THREADED)/bin/pip install --quiet $(FREE_THREADED)/dist/taes-*.whl \
	    $$(grep -E '^(pytest|cryptography|numpy|pyaes)==' python/requirements-dev.txt)
	$(FREE_THREADED)/bin/pytest --quiet -k 'not telethon' \
	    $(patsubst %,python/tests/test_%.py,$(BY_INTERPRETER) aead modes pyaes threads)

# The oldest fsspec that pyproject.toml admits must work, and the one before it must be refused.
target/fsspec-%: | $(VENV)/requirements
	$(VENV)/bin/pip install --quiet --no-deps --target $@ fsspec==$* s3fs==$*

test-oldest-fsspec: $(VENV)/installed target/fsspec-2025.12.0 target/fsspec-2025.10.0
	PYTHONPATH=$(CURDIR)/target/fsspec-2025.12.0 $(VENV)/bin/pytest --quiet -k 'not (forked or codec)' \
	    python/tests/test_fsspec.py python/tests/test_fsspec_clients.py python/tests/test_fsspec_stores.py
	PYTHONPATH=$(CURDIR)/target/fsspec-2025.10.0 $(VENV)/bin/python -c \
	    'import fsspec; fsspec.open("taes::memory://f", key=bytes(32))' 2>&1 | \
	    tail -n 1 | grep 'RuntimeError: taes needs fsspec 2025.12 or later, and this is 2025.10.0'

# The tests on the release wheel, and `pip install`.
test-wheel: $(RELEASE_VENV)
	TAES_SEEDS=8 $(RELEASE_VENV)/bin/python -m pytest --quiet
	PYTHON=$(PYTHON) sh python/tests/install.sh dist/taes-*.whl

bench-python: $(RELEASE_VENV)
	$(RELEASE_VENV)/bin/python benches/python_package.py
	$(RELEASE_VENV)/bin/python benches/python_cryptodome.py
	$(RELEASE_VENV)/bin/python benches/python_stores.py
