"""Sealed files: against `cryptography`'s Cobblestone, and as Python files."""

import contextlib
import errno
import gc
import gzip
import io
import os
import random
import struct
import subprocess
import sys
import tempfile
import threading

import pandas as pd
import pytest
from cobblestone import CHUNK, KEY, KEY_HEADER, LENGTHS, message, their_seal, their_unseal
from cryptography.hazmat.primitives.kdf.argon2 import Argon2id

import taes


@pytest.mark.parametrize("header", [KEY_HEADER, b""], ids=["sealed", "bare"])
def test_both_directions_against_cryptography(header):
    for length in LENGTHS:
        plain = message(length)
        assert their_unseal(taes.seal(plain, key=KEY, bare=not header), header) == plain
        assert taes.unseal(their_seal(plain, header), key=KEY, bare=not header) == plain


def master_key(header, password="caf\xe9"):
    memory, passes, lanes = struct.unpack(">III", header[8:20])
    costs = {"memory_cost": memory, "iterations": passes, "lanes": lanes}
    return Argon2id(salt=header[20:], length=32, **costs).derive(password.encode())


@pytest.mark.parametrize(
    ("password", "finding"),
    [
        ("horse\n", "a line end"),
        ("horse\r", "a line end"),
        (" horse", "starts with a space"),
        ("\ufeffhorse", "invisible"),
        ('"horse"', "a quote"),
        ("horse\ufffd", "lost"),
    ],
)
def test_a_password_that_the_command_would_refuse_only_opens(tmp_path, password, finding):
    header = b"TAES\r\n\1\1" + struct.pack(">III", 100, 2, 3) + bytes(range(16))
    old = their_seal(b"old", header, master_key(header, password))
    secrets = taes.Secret(password=password), taes.Secret(password=password, key=KEY)
    for options in [{"password": password}, *({"secret": secret} for secret in secrets)]:
        assert taes.unseal(old, **options) == b"old"
        with pytest.raises(taes.ParameterError, match=finding) as caught:
            taes.seal(b"", **options)
        assert "horse" not in str(caught.value)
        with pytest.raises(taes.ParameterError, match=finding):
            taes.open(tmp_path / "new", "wb", **options)
    assert not list(tmp_path.iterdir())


def test_passwords_against_cryptography():
    ours = taes.seal(b"ours", password="cafe\u0301")
    assert ours[:20] == b"TAES\r\n\1\1" + struct.pack(">III", 65536, 3, 4)
    assert their_unseal(ours, ours[:36], master_key(ours[:36])) == b"ours"
    header = b"TAES\r\n\1\1" + struct.pack(">III", 100, 2, 3) + bytes(range(16))
    theirs = their_seal(b"theirs", header, master_key(header))
    assert taes.unseal(theirs, password="cafe\u0301") == b"theirs"


def test_each_failure_has_its_exception():
    good = taes.seal(message(CHUNK + 9), key=KEY)
    for data, secret, error, text in [
        (b"plain text", {"key": KEY}, taes.FormatError, "not a sealed file"),
        (b"TAES\r\n\3", {"key": KEY}, taes.FormatError, "newer taes"),
        (good, {"password": "pw"}, taes.WrongSecretError, "needs a key"),
        (good, {"key": bytes(32)}, taes.WrongSecretError, "wrong secret"),
        (good[:-25], {"key": KEY}, taes.DamagedError, "^cut short:"),
        (good[:-1], {"key": KEY}, taes.DamagedError, "cut short or damaged from byte 16464"),
        (good, {"key": KEY[:16]}, taes.ParameterError, "32 bytes"),
        (good, {}, TypeError, "exactly one"),
        (good, {"key": KEY, "password": "pw"}, TypeError, "exactly one"),
        (good, {"password": "pw", "bare": True}, TypeError, "bare"),
    ]:
        with pytest.raises(error, match=text):
            taes.unseal(data, **secret)


def test_unseal_refuses_as_a_file_does():
    def refusal(read, data):
        with pytest.raises(taes.Error) as caught:
            read(data)
        return type(caught.value), str(caught.value)

    rng, good = random.Random(0), their_seal(message(2 * CHUNK + 40), KEY_HEADER)
    ends = [64 + chunk * (CHUNK + 16) + past for chunk in range(3) for past in range(-18, 19)]
    flips = [*range(64), *rng.sample(range(len(good)), 50)]
    for bad in [
        *(good[:end] for end in [*range(46), *ends]),
        *(good[:at] + bytes([good[at] ^ 1]) + good[at + 1 :] for at in flips),
        good + b"\0",
    ]:
        whole = refusal(lambda data: taes.unseal(data, key=KEY), bad)
        assert whole == refusal(lambda data: taes.open(io.BytesIO(data), key=KEY).read(), bad)


def test_random_reads_and_seeks_match_a_plain_file(tmp_path):
    rng, plain = random.Random(0), message(40 * CHUNK + 123)
    (tmp_path / "f").write_bytes(their_seal(plain, KEY_HEADER))
    model = io.BytesIO(plain)
    with taes.open(tmp_path / "f", key=KEY) as ours:
        assert isinstance(ours, io.BufferedReader)
        assert (ours.readable(), ours.seekable(), ours.writable()) == (True, True, False)
        for _ in range(1000):
            name, *args = rng.choice(
                [
                    ("seek", rng.randrange(len(plain) + CHUNK)),
                    ("seek", -rng.randrange(len(plain)), os.SEEK_END),
                    ("seek", rng.randrange(-min(model.tell(), CHUNK), CHUNK), os.SEEK_CUR),
                    ("read", rng.choice([-1, 0, 1, CHUNK, rng.randrange(9 * CHUNK)])),
                    ("readline",),
                    ("tell",),
                ]
            )
            assert getattr(ours, name)(*args) == getattr(model, name)(*args)
        ours.seek(7)
        out = bytearray(3 * CHUNK)
        assert (ours.readinto(out), out) == (len(out), plain[7 : 7 + len(out)])
        with pytest.raises(OSError, match="before the start"):
            ours.seek(-len(plain) - 1, os.SEEK_END)
    with pytest.raises(ValueError, match="closed"):
        ours.read()


def test_a_seek_proves_the_end_first():
    cut = taes.seal(message(3 * CHUNK), key=KEY)[: 64 + 2 * (CHUNK + 16) + 16]
    with taes.open(io.BytesIO(cut), key=KEY) as file, pytest.raises(taes.DamagedError):
        file.seek(5)


def test_text(tmp_path):
    with taes.open(tmp_path / "f", "wt", key=KEY, newline="\r\n") as file:
        print("naïve", "✓", sep="\n", file=file)
    assert their_unseal((tmp_path / "f").read_bytes(), KEY_HEADER) == "naïve\r\n✓\r\n".encode()
    with taes.open(tmp_path / "f", "rt", secret=taes.Secret(key=KEY)) as file:
        assert list(file) == ["naïve\n", "✓\n"]


def test_a_fifo_is_written_to_and_read_without_seeking(tmp_path):
    os.mkfifo(fifo := tmp_path / "fifo")

    def write():
        with taes.open(fifo, "wb", key=KEY) as file:
            file.write(message(20 * CHUNK))

    threading.Thread(target=write, daemon=True).start()
    with taes.open(fifo, key=KEY) as file:
        assert not file.seekable()
        assert file.read() == message(20 * CHUNK)
    assert fifo.is_fifo()


def test_raw_files_may_take_part_of_a_write_or_fail():
    class Narrow(io.RawIOBase):
        taken = b""

        def write(self, data):
            if len(self.taken) > 2 * CHUNK:
                raise OSError("disk full")
            self.taken += data[:1000]
            return len(data[:1000])

    with taes.open(raw := Narrow(), "wb", key=KEY) as file:
        file.write(message(CHUNK + 1))
    assert their_unseal(raw.taken, KEY_HEADER) == message(CHUNK + 1)
    assert not raw.closed

    file = taes.open(Narrow(), "wb", key=KEY)
    with pytest.raises(OSError, match="disk full"):
        file.write(message(3 * CHUNK))
    with pytest.raises(OSError, match="earlier error"):
        file.close()


@pytest.mark.parametrize(("count", "text"), [(None, "blocking file"), (0, "none of the bytes")])
def test_a_raw_file_that_takes_nothing_is_an_error(count, text):
    class Stuck(io.RawIOBase):
        def write(self, data):
            return count

    with pytest.raises(OSError, match=text):
        taes.open(Stuck(), "wb", key=KEY)


@contextlib.contextmanager
def closed_finally(file):
    try:
        yield file
    finally:
        file.close()


@pytest.mark.filterwarnings("ignore:.* was closed while an exception")
@pytest.mark.parametrize(
    ("mode", "wrap", "data"),
    [
        ("wb", lambda file: file, b"x"),
        ("wt", lambda file: file, "x"),
        ("wb", io.TextIOWrapper, "x"),
        ("wb", contextlib.closing, b"x"),
        ("wt", closed_finally, "x"),
    ],
)
def test_an_exception_leaves_no_valid_shorter_file(tmp_path, mode, wrap, data):
    (tmp_path / "old").write_bytes(b"the only copy")
    for target in (tmp_path / "new", tmp_path / "old", memory := io.BytesIO()):
        with pytest.raises(KeyboardInterrupt), wrap(taes.open(target, mode, key=KEY)) as file:
            file.write(data * 50000)
            raise KeyboardInterrupt
    assert os.listdir(tmp_path) == ["old"]
    assert (tmp_path / "old").read_bytes() == b"the only copy"
    with pytest.raises(taes.DamagedError, match="cut short"):
        taes.unseal(memory.getvalue(), key=KEY)


def test_a_deliberate_end_counts_while_handling_an_exception():
    first, second = io.BytesIO(), io.BytesIO()
    file = taes.open(first, "wb", key=KEY)
    try:
        raise StopIteration
    except StopIteration:
        file.write(b"done")
        file.commit()

    def log_the_crash():
        with taes.open(second, "wt", key=KEY) as log:
            log.write("done")

    with pytest.raises(ZeroDivisionError), contextlib.ExitStack() as stack:
        stack.callback(log_the_crash)
        raise ZeroDivisionError
    assert [taes.unseal(it.getvalue(), key=KEY) for it in (first, second)] == [b"done"] * 2


@pytest.mark.parametrize(("mode", "data"), [("wb", b"x"), ("wt", "x")])
def test_a_forgotten_file_is_discarded_aloud(tmp_path, mode, data):
    with pytest.warns(RuntimeWarning, match="never closed"):
        taes.open(tmp_path / "f", mode, key=KEY).write(data)
        gc.collect()
    assert os.listdir(tmp_path) == []


@pytest.mark.parametrize(("wrap", "data"), [(io.TextIOWrapper, "x"), (io.BufferedWriter, b"x")])
def test_a_collected_wrapper_does_not_close_the_file(tmp_path, wrap, data):
    with taes.open(tmp_path / "f", "wb", key=KEY) as file:
        wrap(file).write(data)
        file.write(b"y")
    with pytest.warns(RuntimeWarning, match="never closed"):
        wrap(taes.open(tmp_path / "f", "wb", key=KEY)).write(data)
        gc.collect()
    assert their_unseal((tmp_path / "f").read_bytes(), KEY_HEADER) == b"xy"


def test_an_interrupted_last_flush_of_text_seals_nothing(tmp_path):
    def interrupt(data):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), taes.open(tmp_path / "f", "wt", key=KEY) as file:
        file.write("still in the wrapper")
        file.buffer.write = interrupt
    assert os.listdir(tmp_path) == []


def test_a_refused_call_leaves_nothing(tmp_path):
    for path, mode, options, error in [
        ("f", "wb", {"password": ""}, taes.ParameterError),
        ("f", "ab", {"key": KEY}, taes.ParameterError),
        ("f", "wb", {"key": KEY, "encoding": "ascii"}, taes.ParameterError),
        ("f", "wt", {"key": KEY, "encoding": "runes"}, LookupError),
        ("no/f", "wb", {"key": KEY}, FileNotFoundError),
        (".", "wb", {"key": KEY}, IsADirectoryError),
    ]:
        with pytest.raises(error):
            taes.open(tmp_path / path, mode, **options)
    assert os.listdir(tmp_path) == []


def test_replacing_keeps_permissions_and_links(tmp_path):
    (real := tmp_path / "real").touch(0o600)
    (link := tmp_path / "link").symlink_to(real)
    with taes.open(link, "wb", key=KEY) as file:
        file.write(b"new")
        assert real.read_bytes() == b""
    assert (link.is_symlink(), real.stat().st_mode & 0o777) == (True, 0o600)
    assert their_unseal(real.read_bytes(), KEY_HEADER) == b"new"


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give files away")
def test_replacing_keeps_the_owner_or_is_refused(monkeypatch):
    def owner_after_writing(owner):
        os.chown("f", owner, 65534)
        os.chmod("f", 0o660)
        os.setegid(65534)
        os.seteuid(0 if owner else 65534)
        try:
            taes.open("f", "wb", key=KEY).close()
        finally:
            os.seteuid(0)
            os.setegid(0)
        return os.stat("f").st_uid, os.stat("f").st_gid, os.stat("f").st_mode & 0o777

    # Unlike pytest's folders, this one can be reached by another user.
    with tempfile.TemporaryDirectory() as folder:
        monkeypatch.chdir(folder)
        os.chmod(".", 0o777)
        open("f", "x").close()
        assert owner_after_writing(65534) == (65534, 65534, 0o660)
        before = os.stat("f").st_ino
        with pytest.raises(PermissionError, match=r"owner.*remove it first: 'f'"):
            owner_after_writing(0)
        assert (os.listdir(), os.stat("f").st_ino, os.stat("f").st_uid) == (["f"], before, 0)


def test_the_umask_rules_only_a_new_file(tmp_path):
    (tmp_path / "old").touch()
    (tmp_path / "old").chmod(0o664)
    umask = os.umask(0o027)
    try:
        for name, mode in (("old", 0o664), ("new", 0o640)):
            taes.open(tmp_path / name, "wb", key=KEY).close()
            assert (tmp_path / name).stat().st_mode & 0o777 == mode
    finally:
        os.umask(umask)


def test_a_failed_write_has_its_errno_and_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(FileNotFoundError) as caught:
        taes.open("no/f", "wb", key=KEY)
    assert str(caught.value) == "[Errno 2] No such file or directory: 'no/f'"

    file = taes.open("f", "wb", key=KEY)
    os.mkdir("f")
    with pytest.raises(IsADirectoryError) as caught:
        file.close()
    assert (caught.value.errno, caught.value.filename) == (errno.EISDIR, str(tmp_path / "f"))
    assert os.listdir() == ["f"]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has files without a name")
def test_a_killed_writer_leaves_nothing(tmp_path):
    code = "import os, taes; file = taes.open('f', 'wb', key=bytes(32)); "
    code += "file.write(bytes(99999)); os.kill(os.getpid(), 9)"
    assert subprocess.run([sys.executable, "-c", code], cwd=tmp_path).returncode == -9
    assert os.listdir(tmp_path) == []


def test_other_libraries_cannot_go_around_the_encryption(tmp_path):
    frame = pd.DataFrame({"n": range(1000)})
    with taes.open(tmp_path / "f", "wb", key=KEY) as file:
        frame.to_parquet(file)
    assert their_unseal((tmp_path / "f").read_bytes(), KEY_HEADER).startswith(b"PAR1")
    with pytest.raises(NotImplementedError), taes.open(tmp_path / "f", "wb", key=KEY) as file:
        pd.DataFrame({"unfit": [{}]}).to_parquet(file)
    with taes.open(tmp_path / "f", key=KEY) as file:
        assert pd.read_parquet(file).equals(frame)
        with pytest.raises(io.UnsupportedOperation):
            file.fileno()
    with taes.open(tmp_path / "f", "wb", key=KEY) as file, gzip.open(file, "wt") as text:
        text.write("packed")
    assert gzip.decompress(their_unseal((tmp_path / "f").read_bytes(), KEY_HEADER)) == b"packed"


def test_the_file_beneath_may_use_the_callers_buffer():
    """Each write clears the buffer's start, which has been sealed by then; each read, its end."""
    plain = message(20 * CHUNK + 7)
    buffer = bytearray(plain)

    class Meddler(io.BytesIO):
        def write(self, data):
            if self.tell():
                buffer[:CHUNK] = bytes(CHUNK)
            return super().write(data)

        def read(self, size):
            buffer[-7:] = bytes(7)
            return super().read(min(size, CHUNK))

    with taes.open(beneath := Meddler(), "wb", key=KEY) as file:
        assert file.write(buffer) == len(plain)
    assert their_unseal(beneath.getvalue(), KEY_HEADER) == plain
    with taes.open(Meddler(beneath.getvalue()), key=KEY) as file:
        assert (file.raw.readinto(buffer), buffer) == (len(plain), plain)


def test_buffers_of_any_length_are_written_whole():
    rng, plain, start = random.Random(1), message(60 * CHUNK), 0
    with taes.open(beneath := io.BytesIO(), "wb", key=KEY) as file:
        while start < len(plain):
            length = rng.randrange(1 << rng.randrange(20))
            start += file.write(memoryview(plain)[start : start + length])
    assert their_unseal(beneath.getvalue(), KEY_HEADER) == plain
