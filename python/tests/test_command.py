"""The `taes` command that the wheel installs."""

import os
import signal
import subprocess
import sysconfig
from pathlib import Path

import pytest
from cobblestone import KEY, KEY_HEADER, LENGTHS, message, their_seal, their_unseal

import taes

TAES = Path(sysconfig.get_path("scripts"), "taes")


def run(*args, data=b""):
    return subprocess.run([TAES, *args], input=data, capture_output=True)


@pytest.mark.parametrize("header", [KEY_HEADER, b""], ids=["sealed", "bare"])
def test_both_directions_against_cryptography(header):
    options = ["--key", KEY.hex(), *([] if header else ["--bare"])]
    # The folder test below has every length; a process for each would be slow.
    for length in (0, 1, 16383, 16384, 16385, 32768, 3_000_000):
        plain = message(length)
        assert their_unseal(run("encrypt", *options, data=plain).stdout, header) == plain
        opened = run("decrypt", *options, data=their_seal(plain, header))
        assert (opened.returncode, opened.stdout) == (0, plain)


def test_every_length_around_a_chunk_against_cryptography(tmp_path):
    plain, theirs = tmp_path / "plain", tmp_path / "theirs"
    plain.mkdir()
    theirs.mkdir()
    for length in LENGTHS:
        (plain / f"{length}").write_bytes(message(length))
        (theirs / f"{length}.taes").write_bytes(their_seal(message(length), KEY_HEADER))
    assert run("encrypt", plain, "-o", tmp_path / "ours", "--key", KEY.hex()).returncode == 0
    assert run("decrypt", theirs, "-o", tmp_path / "back", "--key", KEY.hex()).returncode == 0
    for length in LENGTHS:
        ours = (tmp_path / f"ours/{length}.taes").read_bytes()
        assert their_unseal(ours, KEY_HEADER) == message(length)
        assert (tmp_path / f"back/{length}").read_bytes() == message(length)


def test_exit_codes():
    assert run("--version").stdout.split()[:2] == [b"taes", taes.__version__.encode()]
    assert run("decrypt", "--key", KEY.hex(), data=b"plain text").returncode == 1
    assert run("encrypt", "--no-such-flag").returncode == 2


def test_arguments_that_are_not_utf_8(tmp_path):
    name = os.fsencode(tmp_path) + b"/caf\xe9"
    assert run("encrypt", "-o", name, "--password", "caf\xe9", data=b"x").returncode == 0
    assert os.listdir(os.fsencode(tmp_path)) == [b"caf\xe9"]
    with taes.open(name, password="caf\xe9") as file:
        assert file.read() == b"x"


def test_ctrl_c_stops_it_and_leaves_nothing(tmp_path):
    with subprocess.Popen(
        [TAES, "encrypt", "-o", tmp_path / "out", "--key", KEY.hex()],
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        # A test run in the background inherits an ignored SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        # This is more than a pipe holds, so the command is at work when it returns.
        process.stdin.write(bytes(4 << 20))
        process.send_signal(signal.SIGINT)
        assert process.wait(timeout=60) in (-signal.SIGINT, 128 + signal.SIGINT)
        assert b"Traceback" not in process.stderr.read()
    assert os.listdir(tmp_path) == []
