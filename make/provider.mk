# The OpenSSL provider. docs/provider.md is the manual.

.PHONY: provider install-provider uninstall-provider test-provider bench-provider

# Where the `openssl` on the PATH looks for modules.
MODULESDIR ?= $(shell openssl version -m | sed -n 's/^MODULESDIR: "\(.*\)"$$/\1/p')
MODULE = $(DESTDIR)$(or $(MODULESDIR),$(error no OpenSSL 3 or later is on the PATH; set MODULESDIR))/taes.so
PROVIDER_TEST = $(CURDIR)/target/test-provider

provider:
	cargo build --locked --release -p taes-provider

install-provider:
	$(BUILD_FOR_INSTALL) -p taes-provider
	install -Dm755 "$(RELEASE)/libtaes_provider.so" "$(MODULE)"

uninstall-provider:
	rm -f "$(MODULE)"

NGINX ?= $(TOOLS)/nginx/bin/nginx

# The provider beside the default one: seeded calls with their errors, TLS and DTLS, CBC's records under valgrind,
# and real programs with and without it.
# Needs the system's OpenSSL 3 with its headers, the peers' OpenSSL 4, valgrind, nginx, curl, Node, Debian's
# python3-cryptography, and on x86-64 qemu-x86_64.
test-provider: taes c-library
	rm -rf "$(PROVIDER_TEST)"
	$(MAKE) install-provider DESTDIR="$(PROVIDER_TEST)"
	for prefix in /usr "$(PEERS_PREFIX)"; do \
	    crates/taes-provider/tests/openssl.sh "$$prefix" "$(PROVIDER_TEST)$(MODULESDIR)" "$(RELEASE)" || exit; \
	done
	crates/taes-provider/tests/programs.sh "$(NGINX)" "$(PROVIDER_TEST)$(MODULESDIR)"
	$(MAKE) uninstall-provider DESTDIR="$(PROVIDER_TEST)"
	test -z "$$(find "$(PROVIDER_TEST)" ! -type d)"

PROVIDER_BENCH = $(CURDIR)/target/bench-provider

bench-provider: c-library
	$(MAKE) install-provider MODULESDIR="$(PROVIDER_BENCH)"
	$(CC) -O2 -I$(FFI)/include benches/provider/direct.c "$(RELEASE)/libtaes_ffi.a" -lm -o "$(PROVIDER_BENCH)/direct"
	python3 benches/provider/compare.py "$(PROVIDER_BENCH)" "$(PEERS_PREFIX)/bin/openssl" $(PROVIDER_FLAGS)
