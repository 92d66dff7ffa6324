# It has passed actionlint, and has not yet run on GitHub. All the work is in make targets.
name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

env:
  CARGO_INCREMENTAL: 0

jobs:
  linux:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v5
      - uses: dtolnay/rust-toolchain@stable
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: make test

  web:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - uses: dtolnay/rust-toolchain@stable
        with:
          targets: wasm32-unknown-unknown
          components: clippy, rustfmt
      - uses: actions/setup-node@v5
        with:
          node-version: 20
      - run: make lint-web test-web CHROMIUM=/usr/bin/google-chrome

  macos:
    runs-on: macos-15
    steps:
      - uses: actions/checkout@v5
      - uses: dtolnay/rust-toolchain@stable
      - run: make test-on-macos

  windows:
    runs-on: windows-2025
    defaults:
      run:
        shell: msys2 {0}
    steps:
      - uses: actions/checkout@v5
      - uses: dtolnay/rust-toolchain@stable
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: msys2/setup-msys2@v2
        with:
          install: make
          path-type: inherit
      - run: make test-on-windows PYTHON=python

  dist:
    if: github.ref_type == 'tag'
    runs-on: ubuntu-24.04
    container: python:3.11-bookworm
    steps:
      - uses: actions/checkout@v5
      - uses: mamba-org/setup-micromamba@v2
      - uses: actions/setup-node@v5
        with:
          node-version: 20
      - run: make dist-tools
      - run: make test-dist TAG="$GITHUB_REF_NAME"
      - uses: actions/upload-artifact@v4
        with:
          name: release
          path: dist/release
          if-no-files-found: error

  # Only this job may write, and it runs none of the project's code.
  release:
    needs: [linux, web, macos, windows, dist]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: release
          path: release
      - uses: softprops/action-gh-release@v2
        with:
          files: release/*
          fail_on_unmatched_files: true
