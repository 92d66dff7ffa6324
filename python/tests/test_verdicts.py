"""One file gets one verdict. `verdicts` in crates/taes-ffi/tests/sealed.c has C's rows."""

import json
from pathlib import Path

import pytest
from cobblestone import KEY, KEY_HEADER, their_unseal
from test_command import run

import taes

CRATES = Path(__file__).parents[2] / "crates"
VERSION_1 = (CRATES / "taes-file/tests/sealed-v1/key.taes").read_bytes()
VERSION_2 = (CRATES / "taes-file/tests/sealed-v2/everyone.taes").read_bytes()
PASSWORD = (CRATES / "taes-file/tests/sealed-v1/password.taes").read_bytes()
SLOT = VERSION_2[12:124]

ROWS = {
    "line ends translated": (VERSION_1.replace(b"\r\n", b"\n"), "damaged"),
    "context left out": (
        taes.seal(b"", secret=taes.Secret(key=KEY, password="pw", argon2_passes=1), context=b"c"),
        "damaged",
    ),
    "cut short": (VERSION_1[:-1], "damaged"),
    "cost past the limit": (PASSWORD[:8] + b"\xff" + PASSWORD[9:], "limit"),
    "too many slots": (VERSION_2[:7] + b"\x11" + VERSION_2[8:], "limit"),
    "a slot alone": (SLOT, "wrong_format"),
    "part of a vault": (VERSION_1[:8] + b"TAESVAULT" + VERSION_1[17:], "wrong_format"),
    "newer version": (VERSION_1[:6] + b"\x63" + VERSION_1[7:], "wrong_format"),
    "another key": (taes.seal(b"", key=bytes(32)), "wrong_secret"),
}
EXCEPTIONS = {
    "damaged": taes.DamagedError,
    "limit": taes.LimitError,
    "wrong_format": taes.FormatError,
    "wrong_secret": taes.WrongSecretError,
}


@pytest.mark.parametrize("row", ROWS)
def test_the_command_and_python_agree(tmp_path, row):
    contents, kind = ROWS[row]
    (file := tmp_path / "file").write_bytes(contents)
    for command in (["verify"], ["decrypt", "-o", tmp_path / "out"]):
        result = run(*command, file, "--key", KEY.hex(), "--json")
        assert result.returncode == 1
        assert f'"kind": "{kind}"' in json.dumps(json.loads(result.stdout))
    with pytest.raises(taes.Error) as in_memory:
        taes.unseal(contents, key=KEY)
    with pytest.raises(taes.Error) as streamed, taes.open(file, key=KEY) as reader:
        reader.read()
    assert in_memory.type is streamed.type is EXCEPTIONS[kind]


def test_a_limit_is_still_a_format_error():
    assert issubclass(taes.LimitError, taes.FormatError)


def test_no_reader_gives_the_master_key_in_a_slot(tmp_path):
    assert len(their_unseal(SLOT, KEY_HEADER)) == 32
    with pytest.raises(taes.FormatError, match="key slot"):
        taes.unseal(SLOT[8:], key=KEY, bare=True, context=KEY_HEADER)
    (tmp_path / "slot").write_bytes(SLOT)
    for options in (["--salvage"], ["--offset", "1"], []):
        out = tmp_path / "out"
        result = run("decrypt", tmp_path / "slot", "--key", KEY.hex(), "-o", out, *options)
        assert (result.returncode, b"key slot" in result.stderr, out.exists()) == (1, True, False)
