"""A user's slips, and other libraries' habits, that would lose or expose data."""

import errno
import gc
import os
import re
import tempfile
from pathlib import Path

import dask
import dask.dataframe as dd
import fsspec
import fsspec.generic
import pandas as pd
import pyarrow.parquet as pq
import pytest
from cobblestone import CHUNK, KEY, KEY_HEADER, message, their_seal, their_unseal
from fsspec.implementations.memory import MemoryFileSystem
from fsspec.spec import AbstractBufferedFile
from pyarrow.fs import FSSpecHandler, PyFileSystem

import taes

SECRET = taes.Secret(key=KEY)
FRAME = pd.DataFrame({"t": pd.to_datetime(["2020-01-01 00:00:00.000001"])})


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.filterwarnings("ignore:the sealed file")
@pytest.mark.parametrize("slip", [{"compression": "nope"}, {"coerce_timestamps": "ms"}])
def test_a_failing_to_parquet_removes_nothing(store, slip):
    url, options = f"{store.url}/x", {"storage_options": store.options}
    (local := Path(store.path, "x")).parent.mkdir(parents=True, exist_ok=True)
    local.write_bytes(b"unrelated")
    FRAME.to_parquet(url, **options)
    before = local.read_bytes()
    with pytest.raises(Exception, match=r"nope|lose data"):
        FRAME.to_parquet(url, **options, **slip)
    gc.collect()
    assert local.read_bytes() == before
    assert pd.read_parquet(url, **options).equals(FRAME)

    # The user's own removal works, and so does PyArrow's of a file that it wrote itself.
    os.remove(local)
    with pytest.raises(ValueError, match="lose data"):
        FRAME.to_parquet(local, filesystem=fsspec.filesystem("file"), coerce_timestamps="ms")
    assert not local.exists()


@pytest.mark.parametrize("wrap", [lambda it: it, lambda it: PyFileSystem(FSSpecHandler(it))])
def test_a_write_table_that_fails_before_it_opens_removes_nothing(tmp_path, wrap):
    (path := tmp_path / "x").write_bytes(b"old")
    sealed = wrap(fsspec.filesystem("taes", key=bytes(32)))
    with pytest.raises(AttributeError, match="schema"):
        pq.write_table(FRAME, str(path), filesystem=sealed)
    assert path.read_bytes() == b"old"


@pytest.mark.parametrize(
    ("url", "options", "text"),
    [
        ("taes://bkt/t", {"s3": {"anon": True}}, "options for s3.*local disk.*taes::s3://"),
        ("taes::bkt/t", {"s3": {"anon": True}}, "options for s3"),
        ("taes::memory://bkt/t", {"s3": {"anon": True}}, "URL is for memory"),
        ("taes://bkt/t", {"profile": "research"}, "local disk, which takes no profile"),
        ("taes://s3://bkt/t", {}, "mistyped URL"),
        ("taes::s3:/bkt/t", {}, "mistyped URL"),
        ("taes::s3//bkt/t", {}, "mistyped URL"),
        ("taes::simplecache::s3:/bkt/t", {}, "mistyped URL"),
    ],
)
def test_a_mistyped_url_writes_no_local_file(url, options, text):
    frame = dd.from_pandas(FRAME, npartitions=1)
    for write in [frame.to_csv, frame.to_parquet, *[FRAME.to_csv] * ("://" in url)]:
        with pytest.raises((TypeError, ValueError), match=text):
            write(url, storage_options={"secret": SECRET, **options})
    assert os.listdir() == []


@pytest.mark.parametrize("path", ["s3/f", "data//f", "mnt/s3//f", "12:00/f"])
def test_an_odd_local_path_is_no_mistyped_url(path):
    with fsspec.open(f"taes://{path}", "wb", key=KEY, auto_mkdir=True) as file:
        file.write(b"x")
    assert their_unseal(Path(path).read_bytes(), KEY_HEADER) == b"x"


@pytest.mark.parametrize("cache", ["simplecache", "filecache", "blockcache"])
def test_a_cache_before_the_prefix_is_refused(cache):
    (fs := fsspec.filesystem("taes", key=KEY)).pipe_file("f", b"plain")
    options = {"cache_storage": "cache", "skip_instance_cache": True}
    with pytest.raises(ValueError, match="taes::simplecache::s3://"):
        fsspec.open(f"{cache}::taes::file://f", taes={"key": KEY}, **{cache: options})
    for mode in ("rb", "wb"):
        with pytest.raises(ValueError, match="taes::simplecache::s3://"):
            fsspec.filesystem(cache, fs=fs, **options).open("f", mode)
    assert os.listdir("cache") == []


@pytest.mark.parametrize("options", [{"password": "hunter2"}, {"key": KEY}])
def test_dask_is_given_no_secret_that_it_would_print(options):
    frame = dd.from_pandas(FRAME, npartitions=1)
    for call in (dd.read_parquet, dd.read_csv, frame.to_parquet, frame.to_csv):
        with pytest.raises(TypeError, match=r"secret=taes\.Secret") as caught:
            call("taes::file://set", storage_options=options)
        assert "hunter2" not in str(caught.value)


def test_dask_may_run_code_that_has_a_key(monkeypatch):
    task = dask.delayed(lambda: FRAME.to_csv("taes::file://f", storage_options={"key": KEY}))
    task().compute(scheduler="sync")
    monkeypatch.setitem(fsspec.config.conf, "taes", {"key": KEY})
    assert len(dd.read_csv("taes::file://f")) == 1


@pytest.mark.parametrize("target", ["taes", "file"])
def test_rsync_raises_for_a_damaged_file(tmp_path, monkeypatch, target):
    monkeypatch.setitem(fsspec.config.conf, "taes", {"key": KEY})
    stored = bytearray(their_seal(message(3 * CHUNK), KEY_HEADER))
    stored[CHUNK] ^= 1
    os.mkdir("in")
    Path("in/f").write_bytes(stored)
    with pytest.raises(taes.DamagedError, match="in/f"):
        fsspec.generic.rsync(f"taes://{tmp_path}/in", f"{target}://{tmp_path}/out")
    assert os.listdir("out") == []


def test_rsync_between_sealed_folders_needs_no_temporary_file(tmp_path, monkeypatch):
    monkeypatch.setitem(fsspec.config.conf, "taes", {"key": KEY})
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "missing"))
    os.mkdir("in")
    Path("in/f").write_bytes(their_seal(b"plain", KEY_HEADER))
    urls = f"taes://{tmp_path}/in", f"taes://{tmp_path}/out"
    fsspec.generic.rsync(*urls)
    assert their_unseal(Path("out/f").read_bytes(), KEY_HEADER) == b"plain"

    # Two files that do not open are not taken for equal.
    monkeypatch.setitem(fsspec.config.conf, "taes", {"key": bytes(32)})
    with pytest.raises(taes.WrongSecretError):
        fsspec.generic.rsync(*urls)


@pytest.mark.parametrize("error", [OSError(errno.EPIPE, "broken"), EOFError("broken")])
def test_a_sealed_file_is_kept_if_its_last_copy_breaks(tmp_path, monkeypatch, error):
    class Broken(AbstractBufferedFile):
        def _upload_chunk(self, final=False):
            raise error

    class Flaky(MemoryFileSystem):
        def _open(self, path, mode, **options):
            if "locked" in path:
                raise PermissionError(path)
            return Broken(self, path, mode)

    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    fs = fsspec.filesystem("taes", key=KEY, fs=Flaky())
    with pytest.raises(PermissionError):
        fs.pipe_file("/locked", b"unwanted")
    with pytest.raises(type(error), match="broken") as caught:
        fs.pipe_file("/f", b"the only copy")
    [kept] = tmp_path.iterdir()
    assert repr(str(kept)) in str(caught.value)
    assert their_unseal(kept.read_bytes(), KEY_HEADER) == b"the only copy"


@pytest.mark.parametrize(
    ("options", "text"),
    [
        ({}, "no secret was given; give exactly one of password="),
        ({"pasword": "hunter2"}, "is the option pasword meant as password?"),
        ({"secret": "hunter2"}, "secret=taes.Secret(password=…)"),
        ({"key": "AKIA", "secret": "hunter2"}, '"s3": {"key": …, "secret": …}'),
        ({"key": "AKIA", "secret": "hunter2", "password": "pw"}, '"s3": {"key": …, "secret": …}'),
        ({"password": "hunter2", "secret": SECRET}, "password= and secret= were given"),
        ({"password": ["hunter2", "b"]}, "a file has one password"),
    ],
)
def test_a_slip_in_the_secret_is_named(options, text):
    with pytest.raises(TypeError, match=re.escape(text)) as caught:
        fsspec.url_to_fs("taes::memory://f", **options)
    assert not re.search("hunter2|bare", str(caught.value))


def test_a_slip_in_the_secret_is_named_without_fsspec():
    with pytest.raises(TypeError, match="not list; a file has one password"):
        taes.Secret(password=["a", "b"])
    with pytest.raises(TypeError, match=r"secret= takes a taes\.Secret, not str"):
        taes.seal(b"", secret="hunter2")


@pytest.mark.parametrize(
    ("stored", "text"), [(b"a,b\n1,2\n" * 9, "read it without taes::"), (b"", "is empty")]
)
def test_a_stray_among_sealed_files_has_a_remedy(store, stored, text):
    store.raw.pipe_file(path := f"{store.path}/stray", stored)
    for call in (store.fs.open, store.fs.cat_file, store.fs.size):
        with pytest.raises(taes.FormatError, match=f"stray.*{text}.*move it away"):
            call(path)
