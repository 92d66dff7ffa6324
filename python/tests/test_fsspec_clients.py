"""The file system where programs expect it to act as its store does."""

import _thread
import contextlib
import ftplib
import gc
import io
import json
import os
import pickle
import queue
import random
import signal
from concurrent.futures import ThreadPoolExecutor

import duckdb
import fsspec
import fsspec.generic
import pyarrow as pa
import pyarrow.dataset
import pyarrow.fs
import pyarrow.parquet as pq
import pytest
from cobblestone import CHUNK, KEY, KEY_HEADER, message, their_seal, their_unseal
from fsspec.implementations.memory import MemoryFileSystem
from process import alone
from pyftpdlib.handlers import FTPHandler
from stores import Store, ftp

import taes

TABLE = pa.table({"n": range(200_000)})


def sealed_parquet(table, key=KEY):
    pq.write_table(table, sink := pa.BufferOutputStream(), row_group_size=20_000)
    return their_seal(sink.getvalue().to_pybytes(), KEY_HEADER, key)


def duck(fs):
    offline = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
    db = duckdb.connect(config=offline | {"threads": 4})
    db.register_filesystem(fs)
    return db


@pytest.mark.parametrize("made_by", ["url", "name"])
def test_duckdb(store, made_by):
    fs = store.fs if made_by == "url" else fsspec.filesystem("taes", key=KEY, fs=store.raw)
    for name in "ab":
        store.raw.pipe_file(f"{store.path}/{name}.parquet", sealed_parquet(TABLE))
    with duck(fs) as db:
        total = sum(range(200_000))
        for folder in (f"taes://{store.path}", store.url):
            for name, files in (("a.parquet", 1), ("*.parquet", 2)):
                query = f"SELECT count(*), sum(n) FROM read_parquet('{folder}/{name}')"
                assert db.sql(query).fetchall() == [(files * 200_000, files * total)]
        db.sql(f"COPY (SELECT * FROM range(3) t(n)) TO 'taes://{store.path}/out.csv'")
        assert store.plain("out.csv") == b"n\n0\n1\n2\n"
        assert db.sql(f"SELECT sum(n) FROM 'taes://{store.path}/out.csv'").fetchall() == [(3,)]


@pytest.mark.parametrize("wrapper", ["simplecache", "dir"])
def test_duckdb_over_a_wrapper(tmp_path, wrapper):
    (tmp_path / "a.parquet").write_bytes(sealed_parquet(TABLE[:5]))
    if wrapper == "dir":
        store = fsspec.filesystem("dir", path=str(tmp_path), target_protocol="file")
        fs, folder = fsspec.filesystem("taes", key=KEY, fs=store), ""
    else:
        fs, folder = fsspec.url_to_fs(f"taes::simplecache::file://{tmp_path}", key=KEY)
        folder += "/"
    with duck(fs) as db:
        assert db.sql(f"SELECT sum(n) FROM 'taes://{folder}*.parquet'").fetchall() == [(10,)]


def test_the_first_protocol_is_taes(store):
    assert store.fs.protocol[0] == "taes"
    assert type(fsspec.filesystem(store.fs.protocol[0], key=KEY)) is type(store.fs)


@contextlib.contextmanager
def native_thread():
    """Runs calls in a thread that `threading` has not started, as DuckDB's are."""
    calls, results = queue.SimpleQueue(), queue.SimpleQueue()

    def serve():
        for call, argument in iter(calls.get, None):
            results.put(call(argument))

    _thread.start_new_thread(serve, ())
    yield lambda *call: calls.put(call) or results.get(timeout=60)
    calls.put(None)


def test_native_threads_each_read_where_they_sought(store):
    """DuckDB's threads share a file, and do not hold a lock from `seek` to `read`."""
    store.fs.pipe_file(path := f"{store.path}/f", plain := message(3 * CHUNK))
    with store.fs.open(path) as file, native_thread() as there:
        file.seek(CHUNK)
        file.readinto(bytearray(2))
        there(file.seek, 7)
        assert file.read(3) + file.read(3) == plain[CHUNK + 2 :][:6]
        assert there(file.read, 3) == plain[7:10]

        # A thread that has not sought goes on from the last one, as in any file.
        file.seek(5)
        assert there(file.read, 3) + file.read(3) == plain[5:11]


def test_pythons_threads_take_turns_with_one_position(store):
    """So they do under `asyncio.to_thread`, and in every async wrapper of a file."""
    store.fs.pipe_file(path := f"{store.path}/f", plain := message(3 * CHUNK))
    rng, model = random.Random(0), io.BytesIO(plain)
    with store.fs.open(path) as file, ThreadPoolExecutor(1) as one, ThreadPoolExecutor(1) as other:
        for _ in range(200):
            name, pool = rng.choice(["seek", "read", "readline"]), rng.choice([one, other])
            number = rng.randrange(len(plain) if name == "seek" else 99)
            assert pool.submit(getattr(file, name), number).result() == getattr(model, name)(number)


def test_listing_costs_what_the_stores_does(s3):
    sizes = {f"d/{n % 2}/{n}": n * 997 for n in range(100)}
    s3.objects |= {name: their_seal(bytes(size), KEY_HEADER) for name, size in sizes.items()}
    store = Store("s3://bucket/d", s3=s3.options)
    trusting = fsspec.filesystem("taes", key=KEY, fs=store.raw, verify_sizes=False)

    def cost(call, fs):
        fs.invalidate_cache()
        before = s3.requests
        return call(fs), s3.requests - before

    for call in (
        lambda fs: list(fs.walk("bucket/d")),
        lambda fs: list(fs.walk("bucket/d", 1, topdown=False)),
        lambda fs: fs.find("bucket/d"),
        lambda fs: fs.glob("bucket/d/*/1*"),
        lambda fs: fs.ls("bucket/d/0", detail=False),
        lambda fs: fs.tree("bucket/d"),
        lambda fs: fs.expand_path("bucket/d", recursive=True),
        lambda fs: list(fs.get_mapper("bucket/d")),
    ):
        assert cost(call, store.fs) == cost(call, store.raw)
    for call in (
        lambda fs: [it for _, _, its in fs.walk("bucket/d", detail=True) for it in its.values()],
        lambda fs: list(fs.find("bucket/d", detail=True).values()),
        lambda fs: list(fs.glob("bucket/d/*/*", detail=True).values()),
        lambda fs: fs.ls("bucket/d/0", detail=True) + fs.ls("bucket/d/1", detail=True),
    ):
        listing, requests = cost(call, trusting)
        assert {it["name"].removeprefix("bucket/"): it["size"] for it in listing} == sizes
        assert requests == cost(call, store.raw)[1]
    assert cost(lambda fs: fs.du("bucket/d"), trusting) == (sum(sizes.values()), 1)


@pytest.mark.parametrize("verify", [True, False])
@pytest.mark.parametrize(
    "secret",
    [
        {"key": KEY, "bare": True},
        {"password": "pw", "argon2_memory_kib": 64},
        {"key": KEY, "password": "pw", "argon2_memory_kib": 64},
    ],
    ids=["bare", "password", "both"],
)
def test_listed_sizes_under_each_secret(tmp_path, secret, verify):
    fs = fsspec.filesystem("taes", secret=taes.Secret(**secret), verify_sizes=verify)
    sizes = {str(size): size for size in (0, 1, CHUNK - 1, CHUNK, 3 * CHUNK + 5)}
    fs.pipe({f"{tmp_path}/{name}": bytes(size) for name, size in sizes.items()})
    (tmp_path / "_SUCCESS").touch()
    ((_, _, files),) = fs.walk(tmp_path, detail=True)
    assert {name: info["size"] for name, info in files.items()} == sizes | {"_SUCCESS": None}


def test_a_walk_can_be_pruned(tmp_path):
    (tmp_path / "a/b").mkdir(parents=True)
    seen = []
    for folder, folders, _ in fsspec.filesystem("taes", key=KEY).walk(f"taes://{tmp_path}"):
        seen.append(folder)
        folders.clear()
    assert seen == [str(tmp_path)]


def test_what_is_no_file_is_listed_and_not_opened(tmp_path):
    def program():
        signal.alarm(60)
        os.mkfifo("fifo")
        with open("file", "wb") as file:
            file.write(their_seal(b"12345", KEY_HEADER))
        for target in ("fifo", "file", "nowhere", "to-to-", ".", "/dev/zero"):
            os.symlink(target, "to-" + os.path.basename(target).removeprefix("to-"))
        ours, theirs = fsspec.filesystem("taes", key=KEY), fsspec.filesystem("file")
        for call in (
            lambda fs: fs.ls(".", detail=True),
            lambda fs: list(fs.find(".", detail=True).values()),
            lambda fs: [fs.info(name) for name in ("fifo", "to-fifo", "file", "to-file")],
        ):
            pairs = zip(call(ours), call(theirs), strict=True)
            print(sorted((os.path.basename(a["name"]), a["size"]) for a, b in pairs if a != b))

    assert alone(program, tmp_path) == "[('file', 5), ('to-file', 5)]\n" * 3


def test_an_open_reader_knows_its_place_and_pickles(store):
    path, plain = f"{store.path}/f", message(3 * CHUNK)
    store.fs.pipe_file(path, plain)
    with store.fs.open(f"{store.url}/f") as file:
        assert (file.path, file.name, file.fs, file.size) == (path, path, store.fs, len(plain))
        assert file.read(CHUNK + 5) == plain[: CHUNK + 5]
        with pickle.loads(pickle.dumps(file)) as again:
            assert again.read() == file.read() == plain[CHUNK + 5 :]
    with fsspec.open(
        f"{store.url}/f", "rt", encoding="latin-1", newline="", **store.options
    ) as text:
        assert pickle.loads(pickle.dumps(text)).read() == plain.decode("latin-1")
    with store.fs.open(path, "wb") as file:
        assert (file.path, file.fs, hasattr(file, "name")) == (path, store.fs, False)
        with pytest.raises(TypeError):
            pickle.dumps(file)


def test_a_files_url_opens_it_again(store):
    store.fs.pipe_file(path := f"{store.path}/f", b"plain")
    assert store.fs.unstrip_protocol(path) == f"{store.url}/f"
    for fs in (store.fs, fsspec.filesystem("taes", key=KEY, fs=store.raw)):
        with fs.open(path) as file, fsspec.open(file.full_name, **store.options) as again:
            assert again.read() == fs.cat_file(file.full_name) == b"plain"


def test_readers_in_memory_have_their_own_positions(tmp_path):
    fs, plain = fsspec.filesystem("taes", key=KEY, target_protocol="memory"), message(9 * CHUNK)
    fs.pipe_file(path := str(tmp_path), plain)
    with fs.open(path) as file:
        start = file.read(CHUNK)
        assert fs.size(path) == len(plain)
        assert start + file.read() == plain


def test_json_holds_all_but_the_secret(store, tmp_path, monkeypatch):
    store.fs.pipe_file(path := f"{store.path}/f", b"plain")
    (key_file := tmp_path / "k").write_text(KEY.hex())
    inner = {"target_protocol": "taes", "target_options": {"password": "hunter2"}}
    for options in (
        {"password": "hunter2"},
        {"key": b"hunter2!" * 4},
        {"key": KEY, **inner},
        {"key": KEY, "target_protocol": "dir", "target_options": inner | {"path": "/"}},
    ):
        text = fsspec.filesystem("taes", **options).to_json()
        assert "hunter2" not in text and "104" not in text and "Secret" not in text
        with pytest.raises(TypeError, match="give exactly one"):
            fsspec.AbstractFileSystem.from_json(text)

    assert inner["target_options"] == {"password": "hunter2"}

    text = store.fs.to_json()
    copies = [store.fs.from_dict(json.loads(text) | {"secret": taes.Secret(key=KEY)})]
    by_file = fsspec.filesystem("taes", key_file=key_file, fs=store.raw).to_json()
    assert KEY.hex() not in by_file
    copies.append(store.fs.from_json(by_file))
    monkeypatch.setitem(fsspec.config.conf, "taes", {"key_file": str(key_file)})
    copies.append(store.fs.from_json(text))
    assert [fs.cat_file(path) for fs in copies] == [b"plain"] * 3


def test_an_exclusive_file_loses_a_race(store):
    fs, path = store.fs, f"{store.path}/f"
    with pytest.raises(FileExistsError), fs.open(path, "xb") as file:
        file.write(b"second")
        with fs.open(path, "xt") as rival:
            rival.write("first")
    with pytest.raises(FileExistsError):
        fs.pipe_file(path, b"third", mode="create")
    assert store.plain("f") == b"first"


@pytest.mark.parametrize("codec", [None, "gzip"])
def test_a_file_that_waits_for_its_commit(store, codec):
    fs, path = store.fs, f"{store.path}/f"

    def written(data):
        with fs.open(path, "wb", autocommit=False, compression=codec) as file:
            file.write(data)
        return file

    kept, dropped = written(b"kept"), written(b"dropped")
    with pytest.warns(RuntimeWarning, match="never committed"):
        written(b"forgotten")
        gc.collect()
    assert not fs.exists(path)
    kept.commit()
    dropped.discard()
    kept.discard()
    with pytest.raises(ZeroDivisionError), fs.open(path, "wb", autocommit=False) as failed:
        raise ZeroDivisionError
    for file in (kept, dropped, failed):
        with pytest.raises(taes.Error, match="committed or discarded"):
            file.commit()
    assert store.raw.find(store.path) == [path]
    with fs.open(path, compression=codec) as file:
        assert file.read() == b"kept"


def test_touch_keeps_the_contents(tmp_path):
    fs = fsspec.filesystem("taes", key=KEY)
    fs.pipe_file(path := f"{tmp_path}/f", b"plain")
    os.utime(path, (0, 0))
    fs.touch(path, truncate=False)
    assert (fs.cat_file(path), os.path.getmtime(path) > 0) == (b"plain", True)


@pytest.mark.parametrize("method", ["default", "generic", "options", "chained"])
def test_rsync(tmp_path, monkeypatch, method):
    if method in ("options", "chained") and fsspec.__version__.startswith("2025."):
        pytest.xfail("this fsspec's rsync does not pass options on, for any file system")
    options, sealed = {"default_method": method}, f"taes://{tmp_path}/sealed"
    if method == "default":
        monkeypatch.setitem(fsspec.config.conf, "taes", {"key": KEY})
    elif method == "generic":
        fsspec.generic.set_generic_fs("taes", key=KEY)
        fsspec.generic.set_generic_fs("file")
    else:
        sealed = sealed if method == "options" else f"taes::file://{tmp_path}/sealed"
        by_protocol = {sealed.partition("://")[0]: {"key": KEY}}
        options = {"default_method": "options", "storage_options": by_protocol}

    def rsync(source, destination):
        options["skip_instance_cache"] = True
        return fsspec.generic.rsync(source, destination, delete_missing=True, inst_kwargs=options)

    (tmp_path / "in/sub").mkdir(parents=True)
    for name in ("a", "sub/b"):
        (tmp_path / "in" / name).write_text(name)
    assert len(rsync(f"file://{tmp_path}/in", sealed)) == 2
    assert their_unseal((tmp_path / "sealed/sub/b").read_bytes(), KEY_HEADER) == b"sub/b"
    (tmp_path / "in/a").unlink()
    assert rsync(f"file://{tmp_path}/in", sealed) == {}
    rsync(sealed, f"file://{tmp_path}/out")
    assert [it.read_text() for it in (tmp_path / "out").rglob("?") if it.is_file()] == ["sub/b"]


def never_over_a_file(self, path):
    if os.path.exists(path):
        self._rnfr = None
        return self.respond("550 It exists.")
    return FTPHandler.ftp_RNTO(self, path)


@pytest.mark.parametrize("server", [{}, {"ftp_RNTO": never_over_a_file}], ids=["usual", "strict"])
def test_ftp_writes_whole_or_not_at_all(tmp_path, server):
    with ftp(tmp_path, **server) as store:
        fs, plain = store.fs, message(9 << 20)
        fs.pipe_file("/f", b"old")
        with pytest.raises(ZeroDivisionError), fs.open("/f", "wb") as file:
            file.write(plain)
            raise ZeroDivisionError
        with pytest.raises(FileExistsError), fs.open("/g", "xb"):
            fs.pipe_file("/g", b"first")
        assert (fs.cat_file("/f"), fs.cat_file("/g")) == (b"old", b"first")
        fs.pipe_file("/f", plain)
        assert fs.cat_file("/f", -5) == plain[-5:]
        assert "ftp-password" not in fs.to_json(include_password=False)
    assert their_unseal((tmp_path / "f").read_bytes(), KEY_HEADER) == plain
    assert sorted(os.listdir(tmp_path)) == ["f", "g"]


@pytest.mark.parametrize("path", ["f", "/f", "d/f"])
def test_sftp_writes_beside_the_file(path):
    """On SFTP, a path with no "/" before it starts at the user's home."""
    made = []

    class Server(MemoryFileSystem):
        protocol, root_marker, store, pseudo_dirs, cachable = "sftp", "", {}, [""], False

        @classmethod
        def _strip_protocol(cls, path):
            return path

        def _open(self, path, mode="rb", **options):
            made.append(path)
            return super()._open(path, mode, **options)

    fsspec.filesystem("taes", key=KEY, fs=Server()).pipe_file(path, b"plain")
    assert made and all(name.startswith(path[:-1] + ".taes-") for name in made)
    assert list(Server.store) == [path]
    assert their_unseal(Server.store[path].getvalue(), KEY_HEADER) == b"plain"


def test_ftp_into_a_folder_that_is_missing_at_first(tmp_path):
    with ftp(tmp_path) as store:
        with pytest.raises(ftplib.error_perm):
            store.fs.pipe_file("/d/f", b"plain")
        store.fs.mkdir("/d")
        with pytest.raises(ZeroDivisionError), store.fs.open("/d/f", "wb"):
            raise ZeroDivisionError
    assert os.listdir(tmp_path / "d") == []


def test_ftp_without_the_right_to_rename(tmp_path):
    with ftp(tmp_path, "elrdw") as store:
        store.fs.pipe_file("/f", b"plain")
    assert [their_unseal(it.read_bytes(), KEY_HEADER) for it in tmp_path.iterdir()] == [b"plain"]


def test_an_error_in_a_dataset_names_the_file(store):
    store.raw.pipe_file(f"{store.path}/a.parquet", sealed_parquet(TABLE[:5]))
    store.raw.pipe_file(f"{store.path}/b.parquet", sealed_parquet(TABLE[:5], bytes(32)))
    with pytest.raises(taes.WrongSecretError, match=f"{store.path}/b.parquet"):
        pyarrow.dataset.dataset(store.path, filesystem=store.fs).to_table()
