"""Appending, which seals a file anew, and must lose neither its data nor its readers."""

import contextlib
import gzip
import os
import subprocess
import sys
import threading

import fsspec
import pytest
from cobblestone import CHUNK, KEY, KEY_HEADER, message, their_seal, their_unseal
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ed25519, x25519
from fsspec.implementations.memory import MemoryFileSystem
from stores import Store
from test_public_keys import CHEAP, IDENTITY, RECIPIENT, bech32

import taes
from taes._targets import Replacement


def append(fs, path, data):
    with fs.open(str(path), "ab") as file:
        file.write(data)


def test_appending_adds_a_member_to_a_compressed_file(store):
    for text in "ab":
        with store.fs.open(f"{store.path}/f", "at", compression="gzip") as file:
            file.write(text)
    assert gzip.decompress(store.plain("f")) == b"ab"


def test_an_append_loses_nothing(store):
    fs, path = store.fs, f"{store.path}/f"
    for old in (b"", b"other"):
        with pytest.raises(taes.Error, match="another writer"), fs.open(path, "ab") as file:
            assert file.tell() == len(old)
            with fs.open(path, "ab") as rival:
                rival.write(b"other")
    with pytest.raises(KeyError), fs.open(path, "ab") as file:
        file.write(b"half")
        raise KeyError
    with pytest.raises(OSError, match="transaction"), fs.transaction:
        fs.open(path, "ab")
    assert store.plain("f") == b"otherother"

    both = taes.Secret(key=KEY, password="a recovery password", argon2_memory_kib=64)
    for stored, error in (
        (taes.seal(b"x", secret=both), taes.ParameterError),
        (their_seal(b"x", KEY_HEADER, bytes(32)), taes.WrongSecretError),
        (their_seal(message(3 * CHUNK), KEY_HEADER)[:-1], taes.DamagedError),
    ):
        store.raw.pipe_file(path, stored)
        with pytest.raises(error):
            fs.open(path, "ab")
        assert store.raw.cat(store.raw.find(store.path)) == {path: stored}


def test_an_empty_file_is_appended_to(store):
    store.raw.pipe_file(f"{store.path}/f", b"")
    append(store.fs, f"{store.path}/f", b"first")
    assert store.plain("f") == b"first"


def test_a_file_of_unknown_size_is_not_taken_for_an_empty_one():
    class Unsized(MemoryFileSystem):
        def info(self, path, **options):
            return super().info(path) | {"size": None}

    fs = fsspec.filesystem("taes", key=KEY, fs=Unsized())
    for data in (b"a", b"b"):
        append(fs, "/unsized", data)
    assert fs.cat_file("/unsized") == b"ab"
    fs.rm_file("/unsized")


def test_a_rival_is_seen_behind_a_long_shared_header(tmp_path):
    secret = taes.Secret(recipients=RECIPIENT, identities=IDENTITY)
    fs, path = fsspec.filesystem("taes", secret=secret), f"{tmp_path}/f"
    append(fs, path, b"old")
    with pytest.raises(taes.Error, match="another writer"), fs.open(path, "ab"):
        append(fs, path, b" rival")
    assert fs.cat_file(path) == b"old rival"


@pytest.mark.parametrize("old", [None, b"old "])
@pytest.mark.parametrize("rival", ["thread", "process"])
def test_of_two_appends_that_end_at_once_one_is_refused(tmp_path, monkeypatch, old, rival):
    fs, path, kept = fsspec.filesystem("taes", key=KEY), tmp_path / "f", []
    if old:
        append(fs, path, old)

    def attempt(data):
        with contextlib.suppress(taes.Error, FileExistsError):
            append(fs, path, data)
            kept.append(data)

    def commit_after_the_rival(target):
        monkeypatch.undo()
        if rival == "thread":
            (thread := threading.Thread(target=attempt, args=[b"rival"])).start()
            thread.join()
        else:
            code = "import fsspec, sys\n"
            code += f"with fsspec.open('taes://{path}', 'ab', key={KEY}) as f: f.write(b'rival')"
            if not subprocess.run([sys.executable, "-c", code], capture_output=True).returncode:
                kept.append(b"rival")
        target.commit()

    monkeypatch.setattr(Replacement, "commit", commit_after_the_rival)
    attempt(b"ours")
    assert len(kept) == 1
    assert their_unseal(path.read_bytes(), KEY_HEADER) == (old or b"") + kept[0]
    assert os.listdir(tmp_path) == ["f"]


@pytest.mark.parametrize("cache", ["simplecache", "filecache"])
def test_an_append_does_not_start_from_a_caches_old_copy(s3, tmp_path, cache):
    direct = Store("s3://bucket", s3=s3.options)
    options = {"key": KEY, "s3": s3.options, cache: {"cache_storage": str(tmp_path)}}
    cached, path = fsspec.url_to_fs(f"taes::{cache}::s3://bucket/f", **options)
    append(direct.fs, path, b"a")
    assert cached.cat_file(path) == b"a"
    append(direct.fs, path, b"b")
    append(cached, path, b"c")
    assert direct.plain("f") == cached.cat_file(path) == b"abc"


SIZES = pytest.mark.parametrize("size", [3, 6 << 20], ids=["one request", "parts"])


def append_in_parts(fs, data):
    with fs.open("bucket/f", "ab", block_size=5 << 20) as file:
        file.write(data)


@SIZES
@pytest.mark.parametrize("cache", ["", "simplecache::"])
@pytest.mark.parametrize(("old", "rival"), [(None, b"rival"), (b"old", b"rival"), (b"old", None)])
def test_s3_refuses_an_append_after_a_change_at_the_last_moment(s3, size, cache, old, rival):
    fs = Store(f"{cache}s3://bucket", s3=s3.options).fs
    s3.objects |= {"f": their_seal(old, KEY_HEADER)} if old else {}
    theirs = {"f": their_seal(rival, KEY_HEADER)} if rival else {}

    def change(method, query):
        if (method, [*query]) in (("PUT", []), ("POST", ["uploadId"])):
            s3.objects.clear()
            s3.objects |= theirs

    s3.before = change
    with pytest.raises(taes.Error, match="another writer"):
        append_in_parts(fs, bytes(size))
    assert (s3.objects, s3.uploads) == (theirs, {})


def test_a_change_while_the_old_object_is_read_is_another_writers(s3):
    def change(method, query):
        if method == "GET" and s3.served:
            s3.objects["f"] = their_seal(b"rival", KEY_HEADER)

    store, s3.before = Store("s3://bucket", s3=s3.options), change
    s3.objects["f"] = their_seal(b"old", KEY_HEADER)
    with pytest.raises(taes.Error, match="another writer"):
        append(store.fs, "bucket/f", b"ours")
    assert their_unseal(s3.objects["f"], KEY_HEADER) == b"rival"


@SIZES
@pytest.mark.parametrize("conditions", ["heeded", "ignored", "unknown", "never met"])
def test_an_append_works_whatever_s3_makes_of_its_condition(s3, size, conditions):
    fs, s3.conditions = Store("s3://bucket", s3=s3.options).fs, conditions
    append_in_parts(fs, bytes(size))
    append_in_parts(fs, b"end")
    assert fs.cat_file("bucket/f") == bytes(size) + b"end"
    assert not s3.uploads


def test_an_append_keeps_the_headers_on_s3(s3):
    fs = Store("s3://bucket", s3=s3.options).fs
    fs.pipe_file("bucket/f", b"a", Metadata={"by": "me"}, StorageClass="GLACIER_IR")
    with fs.open("bucket/f", "ab", ContentType="text/csv") as file:
        file.write(b"b")
    assert s3.headers["f"] == {
        "x-amz-meta-by": "me",
        "x-amz-storage-class": "GLACIER_IR",
        "content-type": "text/csv",
    }


def age_pair():
    key = x25519.X25519PrivateKey.generate()
    identity = bech32("age-secret-key-", key.private_bytes_raw()).upper()
    return bech32("age", key.public_key().public_bytes_raw()), identity


def ssh_recipient():
    key = ed25519.Ed25519PrivateKey.generate().public_key()
    return key.public_bytes(serialization.Encoding.OpenSSH, serialization.PublicFormat.OpenSSH)


def test_an_append_keeps_every_reader_or_is_refused(tmp_path):
    (me, identity), (you, _), path = age_pair(), age_pair(), tmp_path / "f"
    ssh, other_ssh = ssh_recipient().decode(), ssh_recipient().decode()
    both = {"key": KEY, "password": "recovery", **CHEAP}
    for readers, changed in [
        ({"recipients": [me, you]}, {"recipients": me}),
        ({"recipients": me}, {"recipients": you}),
        ({"recipients": [me, ssh]}, {"recipients": [me, other_ssh]}),
        ({"recipients": [me, RECIPIENT]}, {"recipients": [me, you]}),
        (both, {"password": "mistyped"}),
        (both, {"key": bytes(32)}),
        (both, {"argon2_memory_kib": 64}),
        (both, {"key": None, "recipients": me}),
    ]:
        path.write_bytes(stored := taes.seal(b"old", secret=taes.Secret(**readers)))
        wrong, right = (
            fsspec.filesystem("taes", secret=taes.Secret(identities=identity, **it))
            for it in (readers | changed, readers)
        )
        with pytest.raises(taes.ParameterError, match="other secrets"):
            append(wrong, path, b" new")
        assert path.read_bytes() == stored
        append(right, path, b" new")
        assert right.cat_file(str(path)) == b"old new"
