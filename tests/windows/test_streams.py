"""Pipes, redirections and devices, in the command and the classic programs."""

import json
from pathlib import Path

import pytest
from programs import KEY, Program, noise

ANSWERS = json.loads((Path(__file__).parents[2] / "crates/taes/tests/data/t-aes.json").read_text())
# A text mode would change the first two, and end at the third.
DATA = b"\n\r\n\x1a" + noise(700_000)


@pytest.mark.parametrize("data", [b"", b"x", DATA], ids=len)
def test_pipes_exchange_files_with_linux(taes, linux, data):
    assert linux("decrypt", *KEY, input=taes.piped("encrypt", *KEY, input=data)) == data
    assert taes.piped("decrypt", *KEY, input=linux("encrypt", *KEY, input=data)) == data


def test_a_pipe_or_a_file_from_the_host(taes):
    Path("plain").write_bytes(DATA)
    with open("plain", "rb") as plain, open("sealed", "wb") as sealed:
        taes("encrypt", *KEY, stdin=plain, stdout=sealed)
    assert taes("decrypt", *KEY, input=Path("sealed").read_bytes()) == DATA


def test_files_that_the_shell_has_opened(taes):
    Path("plain").write_bytes(DATA)
    taes.in_shell("encrypt", *KEY, "<plain", ">sealed")
    assert taes.in_shell("decrypt", *KEY, "<sealed") == DATA


def test_a_named_pipe_is_opened_once(taes, linux):
    pipe = r"\\.\pipe\taes-test"
    taes.under("serve", pipe)("encrypt", pipe, "-o", "sealed", *KEY, input=DATA)
    assert linux("decrypt", "sealed", *KEY) == DATA


def test_a_secret_comes_through_a_pipe(taes):
    Path("plain").write_bytes(DATA)
    taes.piped("encrypt", "plain", "-o", "sealed", "--key-file", "-", input=b"01" * 32 + b"\r\n")
    assert taes("decrypt", "sealed", *KEY) == DATA
    message = taes.piped.fails("encrypt", "--key-file", "-", input=b"01" * 32, status=2)
    assert "cannot both come from standard input" in message


def test_a_cut_pipe_fails_and_writes_nothing(taes):
    sealed = taes.piped("encrypt", *KEY, input=DATA)
    taes.piped.fails("decrypt", *KEY, "-o", "plain", input=sealed[:-1])
    assert sorted(path.name for path in Path().iterdir()) == ["k", "k2"]


def test_nul_is_a_device(taes):
    taes("encrypt", "NUL", "-o", "sealed", *KEY)
    assert taes("decrypt", "sealed", *KEY) == b""
    taes("decrypt", "sealed", "-o", "NUL", *KEY)
    assert sorted(path.name for path in Path().iterdir()) == ["k", "k2", "sealed"]


@pytest.mark.parametrize("case", ANSWERS["by_password"], ids=lambda case: str(case["bits"]))
@pytest.mark.parametrize(
    ("authors", "flags", "ending"),
    [("costa_dias", [], ""), ("santos_freitas", ["--fixed-tweak", "--stealing", "cs1"], "_aesni")],
)
def test_the_classic_programs_give_the_published_bytes(case, authors, flags, ending):
    args = [*flags, str(case["bits"]), case["password"]]
    args += [case["tweak_password"]] if case["tweak_password"] is not None else []
    plaintext, ciphertext = bytes.fromhex(case["plaintext"]), bytes.fromhex(case[authors])
    assert Program.for_windows("encrypt" + ending).piped(*args, input=plaintext) == ciphertext
    assert Program.for_windows("decrypt" + ending).piped(*args, input=ciphertext) == plaintext


def test_every_backend_gives_the_bytes_of_linux(taes, linux):
    """Windows saves other vector registers across a call."""
    assert taes("backends") == linux("backends")
    names = [each["name"] for each in json.loads(linux("backends", "--json"))]
    assert "bitsliced" in names
    for mode in (["taes", "--tweak", "07" * 16], ["gcm", "--iv", "07" * 12]):
        args = ["encrypt", *KEY, "--mode", *mode]
        expected = linux(*args, input=DATA)
        for name in names:
            assert taes.piped(*args, "--backend", name, input=DATA) == expected


def test_the_experiments_run(linux):
    args = ["--seed", "1", "--keys", "20"]
    assert Program.for_windows("stat")(*args) == linux("stat", *args)
    table = Program.for_windows("speed")("--mode", "taes", "--bits", "128", "--seconds", "1")
    assert b"taes" in table.lower()
