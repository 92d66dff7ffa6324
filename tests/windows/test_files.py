"""Replacing a file, and the guards that must know one file under two names."""

import os
from pathlib import Path

import pytest
from programs import KEY, hidden_files, noise

DATA = noise(300_000)


@pytest.fixture(autouse=True)
def plain(folder):
    Path("f").write_bytes(DATA)
    yield
    assert not hidden_files()


def test_in_place_and_rekey(taes):
    taes("encrypt", "f", "-o", "F", "--force", *KEY)
    assert taes("decrypt", "f", *KEY) == DATA
    os.utime("f", (10**9, 10**9))
    taes("rekey", "f", *KEY, "--new-key-file", "k2")
    assert Path("f").stat().st_mtime == 10**9
    taes.fails("decrypt", "f", "-o", "f", "--force", *KEY)
    taes("decrypt", "f", "-o", r".\f", "--force", "--key-file", "k2")
    assert Path("f").read_bytes() == DATA


def test_an_existing_file_takes_force(taes):
    Path("out").write_bytes(b"old")
    assert "pass --force" in taes.fails("encrypt", "f", "-o", "OUT", *KEY)
    assert Path("out").read_bytes() == b"old"
    taes.piped("encrypt", "-o", "out", "--force", *KEY, input=DATA)
    assert taes("decrypt", "out", *KEY) == DATA


@pytest.mark.parametrize("name", ["k", "K", "k.", r"absent\..\k", "link"])
def test_the_key_is_not_replaced(taes, name):
    os.link("k", "link")
    assert "holds the secret" in taes.fails("encrypt", "f", "-o", name, "-f", *KEY, status=2)
    args = ["encrypt", "f", "-o", name, "-f", "--key-file", "-", "<k"]
    assert "holds the secret" in taes.in_shell.fails(*args, status=2)
    assert Path("k").read_text() == "01" * 32


@pytest.mark.parametrize("name", ["nul.key", "aux"])
def test_a_result_is_not_lost_in_a_device(taes, wine, name):
    for args in (["keygen", "--identity"], ["encrypt", "f", *KEY]):
        assert "for a device" in taes.fails(*args, "-o", name, status=2)
    taes("encrypt", "f", "-o", "NUL", *KEY)


def test_the_input_is_not_appended_to(taes):
    assert "is also the input" in taes.in_shell.fails("encrypt", "f", *KEY, ">>f", status=2)
    assert Path("f").read_bytes() == DATA


def test_a_hard_link_would_keep_the_plaintext(taes):
    os.link("f", "link")
    assert "another hard link" in taes.fails("encrypt", "f", "-o", "f", "--force", *KEY)
    assert Path("f").read_bytes() == DATA


@pytest.mark.parametrize(("use", "why"), [("write", "open for writing"), ("read", "cannot write")])
def test_a_file_that_another_program_holds_stays(taes, wine, use, why):
    assert why in taes.under(use, "f").fails("encrypt", "f", "-o", "f", "--force", *KEY)
    assert Path("f").read_bytes() == DATA


def test_names_and_passwords_beyond_ascii(taes, linux):
    password = ("--password", "grün 🔑 пароль")
    taes("encrypt", "f", "-o", "密 ü🔑.taes", *password)
    assert linux("decrypt", "密 ü🔑.taes", *password) == DATA
    assert "密 ü🔑.taes" in taes.fails("decrypt", "密 ü🔑.taes", *KEY)


def test_a_path_with_a_drive_and_past_260_characters(taes, wine):
    deep = Path(*["d" * 100] * 3).absolute()
    deep.mkdir(parents=True)
    path = "Z:" + str(deep / "f").replace("/", "\\")
    taes("encrypt", "f", "-o", path, *KEY)
    taes("decrypt", path, "-o", path + ".txt", *KEY)
    assert (deep / "f.txt").read_bytes() == DATA


def test_public_keys_are_exchanged_with_linux(taes, linux):
    public = taes("keygen", "--identity", "-o", "me.id").decode().strip()
    assert taes("decrypt", "-i", "me.id", input=linux("encrypt", "f", "-r", public)) == DATA
    assert linux("decrypt", "-i", "me.id", input=taes("encrypt", "f", "-r", public)) == DATA
