# The web page and the npm package. docs/web.md is the manual.

.PHONY: web web-module test-web lint-web bench-web

WASM = wasm32-unknown-unknown
WEB_BUILD = target/web
BINDGEN = --manifest-path crates/taes-web/bindgen/Cargo.toml
# Without the toolchain in $(TOOLS), the one on the PATH must have the target.
WEB_CARGO = PATH="$(TOOLS)/cross/bin:$$PATH" CARGO_TARGET_DIR=$(WEB_BUILD) \
    CARGO_ENCODED_RUSTFLAGS="$$(printf '%s\037%s' -Ctarget-feature=+simd128 "--remap-path-prefix=$(HOME)=~")" cargo

web/node_modules/.package-lock.json: web/package-lock.json
	cd web && npm ci --ignore-scripts

web-module: web/node_modules/.package-lock.json
	$(WEB_CARGO) build --locked --profile web --target $(WASM) -p taes-web
	cargo run --quiet --locked $(BINDGEN) --target-dir target/bindgen $(WEB_BUILD)/$(WASM)/web/taes_web.wasm web/module

web: web-module
	rm -rf web/build dist/taes.html dist/taes-*.tgz
	mkdir -p web/build dist
	PATH="$(TOOLS)/cross/bin:$$PATH" $(PYTHON) packaging/licences.py taes-web $(WASM) web/build
	cd web && npm run --silent build && npm pack --silent ./build --pack-destination ../dist

# The built page, and the package installed elsewhere. Needs Chromium on the PATH, or its path in CHROMIUM.
test-web: web all
	cd web && TAES="$(abspath $(RELEASE))/taes" npm test

lint-web: web-module
	cargo fmt --check $(BINDGEN)
	$(WEB_CARGO) clippy --locked --profile web --target $(WASM) -p taes-web -- -D warnings
	cd web && npm run --silent lint

bench-web: web
	cd web && npm run --silent bench
