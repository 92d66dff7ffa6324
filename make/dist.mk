# What installs without Rust, for a release. It is built on x86-64 Linux: see docs/installing.md.

.PHONY: dist dist-tools dist-windows dist-source dist-web test-dist

DIST = dist/release
DIST_BUILD = target/dist
ARCHITECTURES = x86_64 aarch64
# That of the C library in $(TOOLS)/old-glibc, which the programs are linked with.
GLIBC = 2.17
MAINTAINER ?= $(shell git -c safe.directory="$(CURDIR)" log -1 --format='%an <%ae>')

# What is shipped is built by the oldest Rust that we support, and names no folder of the user who built it. That Rust
# brings a C compiler of the same name for a newer glibc, so it comes second.
SHIPPED = PATH="$(TOOLS)/old-glibc/bin:$(TOOLS)/cross/bin:$$PATH" CARGO_PROFILE_RELEASE_STRIP=symbols \
    CARGO_ENCODED_RUSTFLAGS="--remap-path-prefix=$(HOME)=~"
# All builds for Linux have the same settings, and so share what they can.
SHIPPED_LINUX = $(SHIPPED) CARGO_TARGET_DIR=$(DIST_BUILD) \
    CARGO_TARGET_X86_64_UNKNOWN_LINUX_GNU_LINKER=x86_64-conda-linux-gnu-gcc \
    CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-conda-linux-gnu-gcc \
    $(foreach cpu,$(ARCHITECTURES),CC_$(cpu)_unknown_linux_gnu=$(cpu)-conda-linux-gnu-gcc)

# In the rules below, $* is an architecture.
LINUX = $*-unknown-linux-gnu
SYSROOT = $(TOOLS)/old-glibc/$*-conda-linux-gnu/sysroot
STAGE = $(DIST_BUILD)/stage/$@
ARCHIVE = taes-$(VERSION)-$*-linux
DEBIAN = $(if $(filter x86_64,$*),amd64,arm64)
ZIP = taes-$(VERSION)-x86_64-windows

FRESH_STAGE = rm -rf $(STAGE) && mkdir -p $(STAGE) $(DIST)
# Puts the command, its manual page and its completions under the folder $(1).
stage-command = $(MAKE) install-command BUILD_FOR_INSTALL=: RELEASE=$(DIST_BUILD)/$(LINUX)/release DESTDIR=$(1) PREFIX= \
    EMULATOR="qemu-$* -L $(SYSROOT) -E LD_LIBRARY_PATH=$(SYSROOT)/lib64:$(wildcard $(TOOLS)/old-glibc/lib/gcc/$*-*/*)"
# Puts the manual, and the licences for the target $(2), into the folder $(1).
stage-manual = mkdir -p $(1) && cp -R README.md CHANGELOG.md CONTRIBUTING.md LICENSE-* docs $(1) && \
    $(SHIPPED) $(PYTHON) packaging/licences.py taes-cli $(2) $(1)

dist:
	$(if $(filter-out v$(VERSION),$(TAG)),$(error the tag is $(TAG), and the version $(VERSION); make them agree))
	rm -rf $(DIST)
	umask 022 && $(MAKE) --jobs=1 $(foreach kind,archive deb wheel,$(ARCHITECTURES:%=dist-$(kind)-%)) dist-windows dist-source dist-web
	cd $(DIST) && sha256sum taes* >SHA256SUMS

dist-tools:
	bash -ec '. .ci/common.sh && install_dist_tools'

# Naming the Python module gives each dependency the features that it has in the wheel, so that it is compiled once.
dist-command-%:
	$(SHIPPED_LINUX) cargo build --locked --release --target $(LINUX) -p taes-cli -p taes-python --bin taes

dist-archive-%: dist-command-%
	$(FRESH_STAGE)
	$(call stage-command,$(STAGE)/$(ARCHIVE))
	$(call stage-manual,$(STAGE)/$(ARCHIVE)/share/doc/taes,$(LINUX))
	tar --create --gzip --sort=name --owner=0 --group=0 --mode=a+rX -f $(DIST)/$(ARCHIVE).tar.gz -C $(STAGE) $(ARCHIVE)

dist-deb-%: dist-command-%
	$(FRESH_STAGE)
	$(call stage-command,$(STAGE)/usr) ZSH_COMPLETIONS=share/zsh/vendor-completions/_taes
	$(call stage-manual,$(STAGE)/usr/share/doc/taes,$(LINUX))
	gzip -9n $(STAGE)/usr/$(MAN_PAGE)
	cat LICENSE-MIT LICENSE-APACHE >$(STAGE)/usr/share/doc/taes/copyright
	mkdir $(STAGE)/DEBIAN
	chmod -R a+rX $(STAGE)
	sed -e 's|@VERSION@|$(VERSION)|; s|@ARCHITECTURE@|$(DEBIAN)|; s|@GLIBC@|$(GLIBC)|' -e "s|@MAINTAINER@|$(MAINTAINER)|" \
	    -e "s|@SIZE@|$$(du -sk $(STAGE) | cut -f1)|" packaging/control.in >$(STAGE)/DEBIAN/control
	dpkg-deb --build --root-owner-group -Zxz $(STAGE) $(DIST)

dist-wheel-%: $(VENV)/requirements
	$(FRESH_STAGE)
	$(SHIPPED_LINUX) $(VENV)/bin/maturin build --locked --release --target $(LINUX) \
	    --compatibility manylinux_$(subst .,_,$(GLIBC)) --auditwheel check --out $(STAGE)
	$(VENV)/bin/wheel unpack --dest $(STAGE) $(STAGE)/*.whl
	$(SHIPPED) $(PYTHON) packaging/licences.py taes-python $(LINUX) $(STAGE)/*/*.dist-info/licenses
	$(VENV)/bin/wheel pack --dest-dir $(DIST) $(STAGE)/taes-$(VERSION)

dist-windows: windows dist-command-x86_64
	$(FRESH_STAGE)
	$(call stage-manual,$(STAGE)/$(ZIP),$(WINDOWS))
	cp $(WINDOWS_PROGRAMS)/taes.exe $(STAGE)/$(ZIP)
	$(DIST_BUILD)/x86_64-unknown-linux-gnu/release/taes completions powershell >$(STAGE)/$(ZIP)/taes-completions.ps1
	$(PYTHON) -m zipfile --create $(DIST)/$(ZIP).zip $(STAGE)/$(ZIP)

dist-source: $(VENV)/requirements
	$(SHIPPED) $(VENV)/bin/maturin sdist --out $(DIST)

dist-web: web
	cp dist/taes.html $(DIST)/taes-$(VERSION).html
	cp dist/taes-$(VERSION).tgz $(DIST)

# Installs each file elsewhere, and runs it with no Rust on the PATH: on the old glibc itself, under QEMU and under Wine.
test-dist: dist
	TOOLS="$(TOOLS)" TAES_DIST="$(abspath $(DIST))" tests/windows/wine.sh $(VENV)/bin/pytest tests/dist
