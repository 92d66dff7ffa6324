# Windows and macOS: what can be built and checked on Linux, and what the GitHub workflow runs on those systems.

.PHONY: windows test-windows check-platforms lint-workflow test-on-macos test-on-windows

WINDOWS = x86_64-pc-windows-gnu
WINDOWS_BUILD = target/windows
WINDOWS_PROGRAMS = $(WINDOWS_BUILD)/bin

# The toolchain has no library for this target, so that is built from its source.
windows:
	$(SHIPPED) RUSTC_BOOTSTRAP=1 CARGO_TARGET_X86_64_PC_WINDOWS_GNU_LINKER=x86_64-w64-mingw32-gcc \
	    cargo build --locked --release -Zbuild-std=std,panic_unwind --target $(WINDOWS) --target-dir $(WINDOWS_BUILD) \
	    -p taes-cli -p taes-classic --bins --examples
	mkdir -p $(WINDOWS_PROGRAMS)
	cp $(patsubst %,$(WINDOWS_BUILD)/$(WINDOWS)/release/%.exe,taes $(CLASSIC:%=examples/%)) $(WINDOWS_PROGRAMS)

# The release programs under Wine: pipes, the console, replacing files, backups, and files exchanged with Linux.
test-windows: windows taes $(VENV)/requirements
	TAES_WINDOWS="$(abspath $(WINDOWS_PROGRAMS))" TAES_LINUX="$(abspath $(RELEASE))/taes" \
	    tests/windows/wine.sh $(VENV)/bin/pytest tests/windows

# Nothing is linked or run: this only shows that the code for these systems passes the compiler and clippy. So no C
# compiler for them is needed: BLAKE3 takes its code in Rust, and Zstandard's build is passed over.
check-platform = PATH="$(TOOLS)/cross/bin:$$PATH" CARGO_FEATURE_PURE=1 cargo clippy --locked --target $(1) \
    --config "target.$(1).zstd.root='unused'" --target-dir target/cross $(PORTABLE) -p taes-ffi -p taes-provider --all-features

check-platforms:
	$(call check-platform,x86_64-pc-windows-msvc) -- -D warnings
	$(call check-platform,aarch64-apple-darwin) --lib --tests --examples -- -D warnings

lint-workflow:
	PATH="$(TOOLS)/actionlint/bin:$$PATH" actionlint

# The Rust crates that need nothing of Linux.
PORTABLE = $(patsubst %,-p taes%,-file -tree -vault -terminal -lab -cli -classic) -p taes

test-on-macos:
	cargo test --locked --all-features $(PORTABLE)

# On Windows itself, the tests that need Wine or the build for Linux are skipped.
test-on-windows:
	cargo test --locked --all-features -p taes
	cargo build --locked -p taes-cli -p taes-classic --bins --examples
	cp $(CLASSIC:%=$(DEBUG)/examples/%.exe) $(DEBUG)
	$(PYTHON) -m pip install --quiet $$(grep '^pytest==' python/requirements-dev.txt)
	TAES_WINDOWS="$(abspath $(DEBUG))" $(PYTHON) -m pytest tests/windows
