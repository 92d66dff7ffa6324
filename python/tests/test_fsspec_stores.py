"""What the twins' test cannot show: options, versions, requests, odd servers and failed writes."""

import asyncio
import contextlib
import errno
import gc
import io
import os
import pickle
import runpy
import threading
from pathlib import Path

import fsspec
import fsspec.generic
import pandas as pd
import pyarrow.fs
import pytest
import servers
from cobblestone import CHUNK, KEY, KEY_HEADER, message, their_seal, their_unseal
from fsspec.callbacks import Callback
from fsspec.implementations.arrow import ArrowFSWrapper
from fsspec.implementations.memory import MemoryFileSystem
from fsspec.spec import AbstractBufferedFile
from s3_mock import S3, etag
from stores import Store, ftp

import taes

SECRET = taes.Secret(key=KEY)


def sealed(plain):
    return their_seal(plain, KEY_HEADER)


def opened(stored):
    return their_unseal(stored, KEY_HEADER)


@pytest.fixture
def default_server(monkeypatch):
    """Where data goes if its `endpoint_url` is dropped."""
    with S3() as server:
        monkeypatch.setenv("AWS_ENDPOINT_URL", server.options["endpoint_url"])
        yield server
        server.shutdown()


def test_other_options_reach_the_store(s3, default_server):
    options = {name: it for name, it in s3.options.items() if name not in ("key", "secret")}
    with fsspec.open("taes::s3://bucket/a", "wb", secret=SECRET, **options) as file:
        file.write(b"a")
    for name, more in (("b", options), ("c", {"s3": s3.options})):
        fs = fsspec.filesystem("taes", secret=SECRET, target_protocol="s3", **more)
        pickle.loads(pickle.dumps(fs)).pipe_file(f"bucket/{name}", name.encode())
    assert {name: opened(it).decode() for name, it in s3.objects.items()} == {n: n for n in "abc"}
    assert default_server.requests == 0

    cached, fresh = (
        fsspec.filesystem("taes", key=KEY, skip_instance_cache=it) for it in (False, True)
    )
    assert cached._store is fsspec.filesystem("file") is not fresh._store


@pytest.mark.parametrize(
    ("url", "options", "text"),
    [
        ("taes://f", {"fs": MemoryFileSystem(), "anon": True}, "cannot take anon"),
        ("taes://f", {"fs": MemoryFileSystem(), "target_protocol": "s3"}, "take target_protocol"),
        ("taes::simplecache::memory://f", {"token": "hunter2"}, "unclear which store.*memory="),
        ("taes::memory://f", {"token": "hunter2", "memory": {"token": "x"}}, "two values"),
        ("taes::http://127.0.0.1/f", {"asynchronous": True}, "blocking"),
    ],
)
def test_an_option_that_cannot_be_passed_on_is_refused(url, options, text):
    with pytest.raises(TypeError, match=text) as caught:
        fsspec.url_to_fs(url, key=KEY, **options)
    assert "hunter2" not in str(caught.value)


def test_versions(s3, tmp_path):
    fs = Store("s3://bucket", s3=s3.options | {"version_aware": True}).fs
    fs.pipe_file("bucket/f", old := message(9 * CHUNK))
    first = {"version_id": etag(s3.objects["f"]).strip('"')}
    fs.pipe_file("bucket/f", b"new")
    assert (fs.cat_file("bucket/f"), fs.size("bucket/f")) == (b"new", 3)
    assert fs.cat_file("bucket/f", **first) == old
    assert fs.cat_file("bucket/f", 5, 9, **first) == old[5:9]
    assert fs.info("bucket/f", **first)["size"] == len(old)
    assert fs.cat_file("bucket/f?versionId={version_id}".format(**first), 0, 5) == old[:5]
    with fs.open("bucket/f", **first) as file, fs.open("bucket/f") as newest:
        assert (pickle.loads(pickle.dumps(file)).read(), newest.read()) == (old, b"new")
    fs.get_file("bucket/f", tmp_path / "f", **first)
    fs.get("bucket/f", f"{tmp_path}/g", **first)
    assert (tmp_path / "f").read_bytes() == (tmp_path / "g").read_bytes() == old


def test_a_callers_sizes_and_ranges_are_not_taken_for_the_stored_ones(s3):
    store = Store("s3://bucket", s3=s3.options)
    s3.objects["f"] = sealed(plain := message(3 * CHUNK))
    parts = {"cache_type": "parts", "cache_options": {"data": {(0, 9): plain[:9]}}}
    for options in ({"size": len(plain)}, parts, {"cache_type": "all"}, {"block_size": 1 << 20}):
        with store.fs.open("bucket/f", **options) as file:
            assert file.read() == plain


@pytest.mark.parametrize("kind", ["ranges", "no ranges", "no lengths"])
@pytest.mark.parametrize("size", [5, 9 * CHUNK, 9 << 20])
def test_any_web_server_is_read(tmp_path, kind, size):
    (tmp_path / "f").write_bytes(stored := sealed(plain := message(size)))
    (tmp_path / "cut").write_bytes(stored[:-1])
    with servers.web(tmp_path, kind) as (url, options):
        fs = fsspec.filesystem("taes", key=KEY, target_protocol="http", **options)
        for more in ({}, {"block_size": 0}):
            with fs.open(f"{url}/f", **more) as file:
                assert (file.read(), file.seek(3), file.read(2)) == (plain, 3, plain[3:5])
        assert (fs.size(f"{url}/f"), fs.cat_file(f"{url}/f", -2)) == (size, plain[-2:])
        for call in (fs.open, fs.cat_file):
            with pytest.raises(taes.DamagedError, match="/cut"):
                call(f"{url}/cut")


def test_a_web_page_is_not_downloaded_as_a_folder(tmp_path):
    (tmp_path / "login.html").write_text('<a href="elsewhere">' * 9)
    with servers.web(tmp_path) as (url, options), pytest.raises(taes.FormatError):
        fs = fsspec.filesystem("taes", key=KEY, target_protocol="http", **options)
        fs.get_file(f"{url}/login.html", tmp_path / "out")
    assert os.listdir(tmp_path) == ["login.html"]


def test_bulk_calls_take_no_more_requests_than_s3fs_and_run_side_by_side(tmp_path):
    bench = runpy.run_path(Path(__file__).parents[2] / "benches/python_stores.py")
    names = list(bench["SMALL"])
    jobs = bench["JOBS"] | {
        "cat_ranges": lambda fs: fs.cat_ranges(names, 5, 9),
        "get": lambda fs: fs.get("bucket/small", f"{tmp_path}/", recursive=True) and None,
        "put": lambda fs: fs.put(f"{tmp_path}/small", "bucket/up", recursive=True) and None,
    }
    short, long, seen = bench["parquet"](8_000), bench["parquet"](500_000), {}
    for is_sealed in (False, True):
        with S3(delay=0.01) as s3:
            store = Store("s3://bucket", s3=s3.options)
            fs = store.fs if is_sealed else store.raw
            fs.pipe({f"bucket/short/{n}.parquet": short for n in range(40)})
            fs.pipe({f"bucket/long/{n}.parquet": long for n in range(3)})
            for name, job in jobs.items():
                fs.invalidate_cache()
                s3.requests = s3.most_at_once = 0
                result, requests = job(fs), s3.requests
                expected, theirs = seen.setdefault(name, (result, requests))
                # A range needs the file's size, which takes a request of its own.
                most = 2 if name == "cat_ranges" else 1.5
                assert result == expected and requests <= most * theirs, (name, requests, theirs)
                assert s3.most_at_once > 1 or name == "ls" or "DuckDB" in name, name
            s3.shutdown()


def test_a_remote_listing_fetches_nothing_and_gives_no_wrong_size(s3):
    several = taes.Secret(key=KEY, password="pw", argon2_memory_kib=64)
    s3.objects |= {"one": sealed(b"1"), "two": taes.seal(b"22", secret=several), "plain": bytes(99)}
    fs = Store("s3://bucket", s3=s3.options).fs

    def sizes(**options):
        return [(it["size"], it["Size"]) for it in fs.ls("bucket", detail=True, **options)]

    assert (sizes(), s3.requests) == ([(None, None)] * 3, 1)
    assert sizes(verify_sizes=True) == [(1, 1), (None, None), (2, 2)]
    s3.requests = 0
    assert (fs.sizes(["bucket/one", "bucket/two"]), s3.requests) == ([1, 2], 0)
    fs.pipe_file("bucket/one", b"333")
    assert fs.size("bucket/one") == 3


def test_rsync_within_a_remote_store_copies_just_what_has_changed(s3, monkeypatch):
    options = {"key": KEY, "target_protocol": "s3", "target_options": s3.options}
    monkeypatch.setitem(fsspec.config.conf, "taes", options)
    s3.objects |= {
        f"{side}/{name}": sealed(b"old") for side in "ab" for name in ("same", "changed")
    }
    s3.objects["a/changed"] = sealed(b"longer")
    found = fsspec.filesystem("taes").find("bucket/a", detail=True)
    assert [it["size"] for it in pickle.loads(pickle.dumps(found)).values()] == [None, None]
    assert not s3.served

    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    copied = fsspec.generic.rsync("taes://bucket/a", "taes://bucket/b", inst_kwargs={"loop": loop})
    loop.call_soon_threadsafe(loop.stop)
    assert (len(copied), opened(s3.objects["b/changed"])) == (1, b"longer")


def test_progress_counts_files(s3, tmp_path):
    fs = Store("s3://bucket", s3=s3.options).fs
    fs.pipe({f"bucket/{n}": b"x" for n in range(5)})
    fs.get("bucket/*", f"{tmp_path}/", callback=(progress := Callback()), batch_size=2)
    assert (progress.size, progress.value, len(os.listdir(tmp_path))) == (5, 5, 5)


class AtClose(MemoryFileSystem):
    """As adlfs does, it publishes at any `close`, its finaliser's too, whatever `autocommit` is."""

    protocol, store, pseudo_dirs, async_impl = ("az", "abfs"), {}, [""], True

    class File(AbstractBufferedFile):
        staged = b""

        def _upload_chunk(self, final=False):
            self.staged += self.buffer.getvalue()
            if final:
                MemoryFileSystem._open(self.fs, self.path, "wb", data=self.staged).commit()

    def _open(self, path, mode="rb", **options):
        return super()._open(path) if mode == "rb" else self.File(self, path, mode, **options)

    def pipe_file(self, path, value, **options):
        with self.open(path, "wb") as file:
            file.write(value)


class Unknown(AtClose):
    protocol = "unknown"


class ByArrow(ArrowFSWrapper):
    """PyArrow's own S3 has this name, and like its disk it keeps all that it holds at `close`."""

    protocol = "s3"

    def __init__(self):
        super().__init__(pyarrow.fs.LocalFileSystem())


@pytest.mark.parametrize("kind", [MemoryFileSystem, AtClose, Unknown, ByArrow])
@pytest.mark.parametrize("size", [1, 9 << 20])
def test_a_failed_write_keeps_the_old_file_on_any_store(tmp_path, kind, size):
    fs, path = fsspec.filesystem("taes", key=KEY, fs=(store := kind())), f"{tmp_path}/f"
    fs.pipe_file(path, b"the only copy")
    with pytest.raises(ZeroDivisionError), fs.open(path, "wb") as file:
        file.write(bytes(size))
        raise ZeroDivisionError
    with pytest.raises(ZeroDivisionError), fs.transaction, fs.open(path, "wb") as file:
        raise ZeroDivisionError
    with fs.transaction:
        late = fs.open(path, "wb")
    with pytest.raises(taes.Error, match="end of its transaction"):
        late.close()
    with pytest.warns(RuntimeWarning, match="never closed"):
        (file := fs.open(path, "wb")).cycle = file
        del file
        gc.collect()
    assert opened(store.cat_file(path)) == b"the only copy"
    with fs.open(path, "wb") as file:
        file.write(bytes(size))
    assert opened(store.cat_file(path)) == bytes(size)
    # PyArrow's files cannot end a transaction, sealed or not.
    with fs.transaction if kind is not ByArrow else contextlib.nullcontext():
        fs.pipe_file(path, b"the last")
    assert opened(store.cat_file(path)) == b"the last"
    store.rm_file(path)


@pytest.mark.parametrize("codec", [None, "gzip"])
def test_a_file_that_outlasts_its_transaction_keeps_the_old_one(store, codec):
    store.fs.pipe_file(path := f"{store.path}/f", b"the only copy")
    with store.fs.transaction:
        (file := store.fs.open(path, "wb", compression=codec)).write(message(9 * CHUNK))
    assert store.plain("f") == b"the only copy"
    with pytest.raises(taes.Error, match="end of its transaction"), store.fs.transaction:
        file.close()
    assert (store.raw.find(store.path), store.plain("f")) == ([path], b"the only copy")


@pytest.mark.parametrize("cache", ["simplecache", "filecache", "blockcache"])
def test_a_cache_over_an_async_store_gets_one_call_at_a_time(s3, tmp_path, cache):
    s3.delay, s3.objects["f"] = 0.01, sealed(plain := message(99 * CHUNK))
    options = {"key": KEY, "s3": s3.options, cache: {"cache_storage": str(tmp_path)}}
    fs, path = fsspec.url_to_fs(f"taes::{cache}::s3://bucket/f", **options)
    starts = range(0, len(plain), 9 * CHUNK)
    got = fs.cat_ranges([path] * len(starts), [*starts], [it + 5 for it in starts])
    assert (got, s3.most_at_once) == ([plain[it : it + 5] for it in starts], 1)
    assert fs.cat_file(path) == plain


def test_a_failed_upload_in_parts_is_given_up(s3):
    store = Store("s3://bucket", s3=s3.options)
    store.fs.pipe_file("bucket/f", b"the only copy")
    with pytest.raises(KeyError), store.fs.open("bucket/f", "wb", block_size=5 << 20) as file:
        file.write(bytes(6 << 20))
        assert s3.uploads
        raise KeyError
    assert (s3.uploads, store.plain("f")) == ({}, b"the only copy")
    with store.fs.open("bucket/f", "wb", block_size=5 << 20) as file:
        file.write(plain := message(11 << 20))
    assert (s3.uploads, store.plain("f")) == ({}, plain)


def test_a_bad_cell_in_a_spreadsheet_keeps_the_old_file(store):
    class Bad:
        def __str__(self):
            raise ZeroDivisionError

    url, options = f"{store.url}/t.xlsx", {"storage_options": store.options}
    pd.DataFrame({"n": [1, 2]}).to_excel(url, index=False, **options)
    with pytest.warns(RuntimeWarning, match="discarded"), pytest.raises(ZeroDivisionError):
        pd.DataFrame({"n": [3, Bad()]}).to_excel(url, index=False, **options)
    assert pd.read_excel(io.BytesIO(store.plain("t.xlsx"))).n.tolist() == [1, 2]


@pytest.mark.parametrize("refused", [(), ("rename",)])
def test_a_failed_write_keeps_the_old_file_on_sftp(tmp_path, refused):
    (tmp_path / "f").write_bytes(b"the only copy")
    with servers.sftp(tmp_path, refused) as (url, options):
        fs = fsspec.url_to_fs(f"taes::{url}", key=KEY, skip_instance_cache=True, **options)[0]
        with pytest.raises(ZeroDivisionError), fs.open("/f", "wb") as file:
            file.write(bytes(9 * CHUNK))
            raise ZeroDivisionError
        assert [it.read_bytes() for it in tmp_path.iterdir()] == [b"the only copy"]
        fs.pipe_file("/f", b"new")
    assert [opened(it.read_bytes()) for it in tmp_path.iterdir()] == [b"new"]


def test_permissions_that_sftp_cannot_keep_are_a_refusal(tmp_path):
    (tmp_path / "f").touch(0o600)
    with servers.sftp(tmp_path, ("chattr",)) as (url, options):
        fs = fsspec.url_to_fs(f"taes::{url}", key=KEY, skip_instance_cache=True, **options)[0]
        with pytest.raises(PermissionError, match="remove it first") as caught:
            fs.pipe_file("/f", b"new")
    assert caught.value.errno == errno.EPERM
    assert [it.read_bytes() for it in tmp_path.iterdir()] == [b""]


def test_ftp_keeps_permissions_or_refuses(tmp_path):
    (path := tmp_path / "f").touch(0o600)
    with ftp(tmp_path, "elrdfmwM") as store:
        store.fs.pipe_file("/f", b"new")
    with ftp(tmp_path) as store, pytest.raises(PermissionError, match="remove it first"):
        store.fs.pipe_file("/f", b"newer")
    assert (opened(path.read_bytes()), path.stat().st_mode) == (b"new", 0o100600)
    with ftp(tmp_path, "edfw") as store:
        store.fs.pipe_file("/g", b"into a folder that cannot be listed")
    assert sorted(os.listdir(tmp_path)) == ["f", "g"]


@pytest.mark.parametrize("encoding", ["utf-16", "utf-32", "utf-8-sig"])
def test_text_has_one_byte_order_mark_however_it_is_written(store, encoding):
    for mode, text in (("wt", "日本"), ("at", "語")):
        with fsspec.open(f"{store.url}/f", mode, encoding=encoding, **store.options) as file:
            file.write(text)
    assert store.plain("f") == "日本語".encode(encoding)
