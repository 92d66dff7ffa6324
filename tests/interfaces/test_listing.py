"""Negative controls: in each kind of interface, a removal is named and an addition passes."""

import pytest
from listing import (
    PROJECT,
    c_header,
    classic,
    command,
    python_module,
    require,
    rust_crates,
)

import taes


def control(released, changed, gone):
    if gone is None:
        assert set(changed) > set(released)
        require(released, changed)
    else:
        with pytest.raises(SystemExit) as failure:
            require(released, changed)
        assert gone in [line.strip() for line in failure.value.code.splitlines()]


@pytest.mark.parametrize(
    ("lister", "program", "edit", "gone"),
    [
        (command, "target/release/taes", "/^  keygen /d", "taes keygen"),
        (command, "target/release/taes", "s/-f, --force/    --force/", "taes encrypt -f"),
        (command, "target/release/taes", "s/--plot /--draw /", "taes stat avalanche --plot _"),
        (command, "target/release/taes", "s/--json /--json <F> /", "taes backends --json"),
        (command, "target/release/taes", "s/ cfb8,//", "taes decrypt --mode cfb8"),
        (command, "target/release/taes", "s/ cfb8,/ cfb8, ige,/; $a\\      --new  New", None),
        (classic, "bin/encrypt", r"s/\[--fixed-tweak\]//", "encrypt --fixed-tweak"),
        (classic, "bin/encrypt", "s/|192//", "encrypt 192"),
        (classic, "bin/encrypt", "s/cs2/cs2|cs3/", None),
    ],
)
def test_programs(tmp_path, lister, program, edit, gone):
    real = PROJECT / program
    edited = tmp_path / real.name
    edited.write_text(f"#!/bin/sh\n'{real}' \"$@\" | sed '{edit}'\n")
    edited.chmod(0o700)
    control(list(lister(real)), list(lister(edited)), gone)


@pytest.mark.parametrize(
    ("old", "new", "gone"),
    [
        ("void taes_key_free(taes_key *key);", "", "void taes_key_free(taes_key *);"),
        ("message(int status)", "message(long status)", "const char *taes_status_message(int);"),
        ("TAES_ERROR_TAG = 16", "TAES_ERROR_TAG = 61", "TAES_ERROR_TAG = 16"),
        ("#define TAES_PKCS7 16", "", "TAES_PKCS7 = 16"),
        ("#define TAES_VERSION_PATCH ", "#define TAES_NEW 1\n#define TAES_VERSION_PATCH 1", None),
        ("typedef struct taes_gcm taes_gcm;", "", "type taes_gcm"),
        ("free(taes_key *key);", "free(taes_key *renamed);\nint taes_new(void);", None),
    ],
)
def test_c(old, new, gone):
    header = (PROJECT / "crates/taes-ffi/include/taes.h").read_text()
    control(list(c_header(header)), list(c_header(header.replace(old, new))), gone)


@pytest.mark.parametrize(
    ("owner", "name", "value", "gone"),
    [
        (taes, "__all__", sorted(set(taes.__all__) - {"CMAC"}), "taes.CMAC.verify(tag)"),
        (taes.Mode, "encrypt", lambda self, text: None, "taes.GCM.encrypt(data)"),
        (taes.Mode, "encrypt", lambda self, data, *, iv: None, "taes.GCM.encrypt(data)"),
        (taes.GCM, "__init__", lambda self, key, iv: None, "taes.GCM takes aad=b''"),
        (taes, "DamagedError", taes.FormatError, "taes.DamagedError is a AuthenticationError"),
        (taes.Mode, "encrypt", lambda self, data=b"", more=0, *, iv=None: None, None),
    ],
)
def test_python(monkeypatch, owner, name, value, gone):
    released = list(python_module("taes"))
    monkeypatch.setattr(owner, name, value)
    control(released, list(python_module("taes")), gone)


MANIFEST = '[package]\nname = "toy"\nedition = "2024"\n[lib]\npath = "lib.rs"\n'
CRATE = """
mod private { pub struct Key(u8); impl Key { pub fn bits(&self, key: u8) -> usize { 0 } } }
pub use private::Key;
#[doc(hidden)] pub fn inside() {}
"""


@pytest.mark.parametrize(
    ("edits", "gone"),
    [
        (
            {"pub fn bits": "#[doc(hidden)] pub fn bits"},
            "pub fn toy::Key::bits(&self, u8) -> usize",
        ),
        ({"-> usize": "-> u32"}, "pub fn toy::Key::bits(&self, u8) -> usize"),
        ({"Key(u8)": "Key(*const u8)"}, "impl core::Send for toy::Key"),
        ({"pub struct": "#[repr(C)] pub struct"}, None),
        (
            {"pub fn bits": "fn bits", "pub struct": "#[repr(C)] pub struct"},
            "pub fn toy::Key::bits(&self, u8) -> usize",
        ),
        ({"private": "moved", "inside": "other", "key:": "k:", "pub fn b": "pub const fn b"}, None),
    ],
)
def test_rust(tmp_path, edits, gone):
    def listed(source):
        (tmp_path / "lib.rs").write_text(source)
        return list(rust_crates(tmp_path, ["toy"], tmp_path / "target"))

    (tmp_path / "Cargo.toml").write_text(f"{MANIFEST}[workspace]\n")
    changed = CRATE
    for old, new in edits.items():
        changed = changed.replace(old, new)
    control(listed(CRATE), listed(changed), gone)


@pytest.mark.parametrize(
    ("moved", "gone"),
    [(CRATE, None), (CRATE.replace("bits", "size"), "pub fn toy::Key::bits(&self, u8) -> usize")],
)
def test_a_rust_type_that_moves_to_another_crate(tmp_path, moved, gone):
    def listed(toy, other):
        (tmp_path / "lib.rs").write_text(toy)
        (tmp_path / "other/lib.rs").write_text(other)
        return list(rust_crates(tmp_path, ["toy", "other"], tmp_path / "target"))

    (tmp_path / "other").mkdir()
    (tmp_path / "other/Cargo.toml").write_text(MANIFEST.replace("toy", "other"))
    dependency = '[dependencies]\nother.path = "other"\n'
    (tmp_path / "Cargo.toml").write_text(f"{MANIFEST}[workspace]\n{dependency}")
    control(listed(CRATE, ""), listed("pub use other::Key;", moved), gone)
