# The C library, and `make install`. docs/c.md is the manual.

.PHONY: c-library header install install-library install-command uninstall test-c

PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib

FFI = crates/taes-ffi
C_VERSION = $(shell sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
INSTALL_LIB = $(DESTDIR)$(LIBDIR)
INSTALL_ROOT = $(DESTDIR)$(PREFIX)
MAN_PAGE = share/man/man1/taes.1
BASH_COMPLETIONS = share/bash-completion/completions/taes
ZSH_COMPLETIONS = share/zsh/site-functions/_taes
FISH_COMPLETIONS = share/fish/vendor_completions.d/taes.fish

# Installs what `taes $(1)` prints as $(2).
install-output = text=$$(target/release/taes $(1)) && \
	printf '%s\n' "$$text" | install -Dm644 /dev/stdin "$(INSTALL_ROOT)/$(2)"

# root seldom has cargo, so `sudo make install` takes what `make all c-library` built.
BUILD_FOR_INSTALL = ! command -v cargo >/dev/null || cargo build --locked --release

c-library:
	cargo build --locked --release -p taes-ffi

header:
	TAES_WRITE_HEADER=1 cargo test --locked -p taes-ffi --test header

install: install-command install-library

install-library:
	$(BUILD_FOR_INSTALL) -p taes-ffi
	install -Dm644 $(FFI)/include/taes.h "$(INSTALL_ROOT)/include/taes.h"
	install -Dm644 target/release/libtaes_ffi.a "$(INSTALL_LIB)/libtaes.a"
	install -Dm755 target/release/libtaes_ffi.so "$(INSTALL_LIB)/libtaes.so.0"
	ln -sf libtaes.so.0 "$(INSTALL_LIB)/libtaes.so"
	sed -e 's|@PREFIX@|$(PREFIX)|' -e 's|@LIBDIR@|$(LIBDIR)|' -e 's|@VERSION@|$(C_VERSION)|' \
		$(FFI)/taes.pc.in | install -Dm644 /dev/stdin "$(INSTALL_LIB)/pkgconfig/taes.pc"

install-command:
	$(BUILD_FOR_INSTALL) -p taes-cli --bin taes
	install -Dm755 target/release/taes "$(INSTALL_ROOT)/bin/taes"
	$(call install-output,man,$(MAN_PAGE))
	$(call install-output,completions bash,$(BASH_COMPLETIONS))
	$(call install-output,completions zsh,$(ZSH_COMPLETIONS))
	$(call install-output,completions fish,$(FISH_COMPLETIONS))

uninstall:
	for file in bin/taes include/taes.h $(MAN_PAGE) $(BASH_COMPLETIONS) $(ZSH_COMPLETIONS) \
		$(FISH_COMPLETIONS); do rm -f "$(INSTALL_ROOT)/$$file"; done
	for file in libtaes.a libtaes.so libtaes.so.0 pkgconfig/taes.pc; do \
		rm -f "$(INSTALL_LIB)/$$file"; done

C_TEST = $(CURDIR)/target/test-c

# Needs pkg-config, valgrind and a C++ compiler.
test-c:
	rm -rf "$(C_TEST)"
	$(MAKE) install PREFIX="$(C_TEST)/prefix"
	$(FFI)/tests/installed.sh "$(C_TEST)/prefix"
	$(MAKE) install PREFIX=/usr DESTDIR="$(C_TEST)/stage"
	grep -qx prefix=/usr "$(C_TEST)/stage/usr/lib/pkgconfig/taes.pc"
	$(MAKE) uninstall PREFIX=/usr DESTDIR="$(C_TEST)/stage"
	test -z "$$(find "$(C_TEST)/stage" ! -type d)"
