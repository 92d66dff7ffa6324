# The C library, and `make install`. docs/c.md is the manual.

.PHONY: c-library header install install-library install-command uninstall test-c

PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib

FFI = crates/taes-ffi
INSTALL_LIB = $(DESTDIR)$(LIBDIR)
INSTALL_ROOT = $(DESTDIR)$(PREFIX)
MAN_PAGE = share/man/man1/taes.1
BASH_COMPLETIONS = share/bash-completion/completions/taes
ZSH_COMPLETIONS = share/zsh/site-functions/_taes
FISH_COMPLETIONS = share/fish/vendor_completions.d/taes.fish

# Installs what `taes $(1)` prints as $(2). A command for another CPU needs an EMULATOR.
install-output = text=$$($(EMULATOR) "$(RELEASE)/taes" $(1)) && \
	printf '%s\n' "$$text" | install -Dm644 /dev/stdin "$(INSTALL_ROOT)/$(2)"

# Fills in $(1).in, and installs it in LIBDIR/$(2).
install-template = sed -e 's|@PREFIX@|$(PREFIX)|' -e 's|@LIBDIR@|$(LIBDIR)|' -e 's|@VERSION@|$(VERSION)|' \
	-e "s|@LIBDIR_TO_PREFIX@|$$(realpath -m --relative-to="$(INSTALL_LIB)" "$(INSTALL_ROOT)")|" \
	$(FFI)/$(1).in | install -Dm644 /dev/stdin "$(INSTALL_LIB)/$(2)/$(1)"

# root seldom has cargo, so `sudo make install` takes what `make all c-library` built.
BUILD_FOR_INSTALL = ! command -v cargo >/dev/null || cargo build --locked --release

c-library:
	cargo build --locked --release -p taes-ffi

header:
	TAES_WRITE_HEADER=1 cargo test $(WORKSPACE) --tests the_header_is_current

install: install-command install-library

install-library:
	$(BUILD_FOR_INSTALL) -p taes-ffi
	install -Dm644 $(FFI)/include/taes.h "$(INSTALL_ROOT)/include/taes.h"
	install -Dm644 "$(RELEASE)/libtaes_ffi.a" "$(INSTALL_LIB)/libtaes.a"
	install -Dm755 "$(RELEASE)/libtaes_ffi.so" "$(INSTALL_LIB)/libtaes.so.0"
	ln -sf libtaes.so.0 "$(INSTALL_LIB)/libtaes.so"
	$(call install-template,taes.pc,pkgconfig)
	$(call install-template,taes-config.cmake,cmake/taes)
	$(call install-template,taes-config-version.cmake,cmake/taes)

install-command:
	$(BUILD_FOR_INSTALL) -p taes-cli --bin taes
	install -Dm755 "$(RELEASE)/taes" "$(INSTALL_ROOT)/bin/taes"
	$(call install-output,man,$(MAN_PAGE))
	$(call install-output,completions bash,$(BASH_COMPLETIONS))
	$(call install-output,completions zsh,$(ZSH_COMPLETIONS))
	$(call install-output,completions fish,$(FISH_COMPLETIONS))

uninstall:
	for file in bin/taes include/taes.h $(MAN_PAGE) $(BASH_COMPLETIONS) $(ZSH_COMPLETIONS) \
		$(FISH_COMPLETIONS); do rm -f "$(INSTALL_ROOT)/$$file"; done
	for file in libtaes.a libtaes.so libtaes.so.0 pkgconfig/taes.pc cmake/taes/taes-config.cmake \
		cmake/taes/taes-config-version.cmake; do rm -f "$(INSTALL_LIB)/$$file"; done

C_TEST = $(CURDIR)/target/test-c
STAGED = PREFIX=/usr LIBDIR=/usr/lib/taes DESTDIR="$(C_TEST)/stage"

# The installed library, under AddressSanitizer and valgrind. Needs pkg-config, CMake, valgrind and a C++ compiler.
test-c:
	rm -rf "$(C_TEST)"
	$(MAKE) install PREFIX="$(C_TEST)/prefix"
	$(FFI)/tests/installed.sh "$(C_TEST)/prefix"
	$(MAKE) install $(STAGED)
	grep -qx prefix=/usr "$(C_TEST)/stage/usr/lib/taes/pkgconfig/taes.pc"
	$(FFI)/tests/cmake.sh -DCMAKE_PREFIX_PATH="$(C_TEST)/prefix"
	$(FFI)/tests/cmake.sh -Dtaes_DIR="$(C_TEST)/stage/usr/lib/taes/cmake/taes"
	$(MAKE) uninstall $(STAGED)
	test -z "$$(find "$(C_TEST)/stage" ! -type d)"
	$(FFI)/tests/target-dir.sh "$(C_TEST)/built elsewhere"
