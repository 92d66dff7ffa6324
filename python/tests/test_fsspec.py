"""The `taes::` file system, under fsspec, pandas and PyArrow."""

import contextlib
import gc
import gzip
import io
import logging
import os
import pickle

import fsspec
import pandas as pd
import pyarrow as pa
import pyarrow.dataset
import pyarrow.parquet as pq
import pytest
from cobblestone import CHUNK, KEY, KEY_HEADER, message, their_seal, their_unseal
from process import alone, in_child
from stores import Store

import taes

FRAME = pd.DataFrame({"n": range(5000), "word": [f"word{n % 7}" for n in range(5000)]})


def discarded_aloud():
    return pytest.warns(RuntimeWarning, match="so it was discarded")


def test_pandas(store):
    options = {"storage_options": store.options}
    FRAME.to_parquet(f"{store.url}/t.parquet", **options)
    assert pq.read_table(pa.BufferReader(store.plain("t.parquet"))).to_pandas().equals(FRAME)
    assert pd.read_parquet(f"{store.url}/t.parquet", **options).equals(FRAME)
    for name, codec, unpack in (("t.csv", None, bytes), ("t.csv.gz", "gzip", gzip.decompress)):
        # pandas infers no compression from a chained URL.
        options["compression"] = codec
        FRAME.to_csv(f"{store.url}/{name}", index=False, **options)
        assert unpack(store.plain(name)).decode() == FRAME.to_csv(index=False)
        assert pd.read_csv(f"{store.url}/{name}", **options).equals(FRAME)


def test_pyarrow_datasets(store):
    table = pa.Table.from_pandas(FRAME)
    pq.write_to_dataset(table, f"{store.path}/set", partition_cols=["word"], filesystem=store.fs)
    names = [name.removeprefix(store.path + "/") for name in store.fs.find(f"{store.url}/set")]
    assert [store.plain(name)[:4] for name in names] == [b"PAR1"] * 7
    store.raw.pipe_file(f"{store.path}/set/_SUCCESS", b"")
    dataset = pyarrow.dataset.dataset(f"{store.path}/set", filesystem=store.fs, partitioning="hive")
    assert dataset.to_table().sort_by("n").to_pydict() == table.to_pydict()


def test_sizes_are_authenticated_plaintext_sizes(store):
    fs, whole, cut = store.fs, f"{store.path}/whole", f"{store.path}/cut"
    sealed = their_seal(message(3 * CHUNK), KEY_HEADER)
    store.raw.pipe({whole: sealed, cut: sealed[: 64 + 2 * (CHUNK + 16) + 16]})
    assert fs.size(whole) == fs.du(whole) == 3 * CHUNK
    for listing in (
        fs.ls(store.url, detail=True, verify_sizes=True),
        fs.find(store.url, detail=True, verify_sizes=True).values(),
        fs.glob(f"{store.url}/*", detail=True, verify_sizes=True).values(),
    ):
        assert {it["name"]: it["size"] for it in listing} == {whole: 3 * CHUNK, cut: None}
    assert fs.isfile(cut)
    for call in (fs.size, fs.info, fs.open, lambda path: fs.cat_file(path, 0, 1)):
        with pytest.raises(taes.DamagedError):
            call(cut)
    assert fs.cat_file(whole, -100, -10) == message(3 * CHUNK)[-100:-10]


def test_a_failed_write_keeps_the_old_file(store):
    store.fs.pipe_file(f"{store.url}/f", b"the only copy")
    for mode, data in (("wb", b"x"), ("wt", "x")):
        for name in ("f", "new.gz"):
            opener = fsspec.open(f"{store.url}/{name}", mode, compression="infer", **store.options)
            with discarded_aloud(), pytest.raises(ZeroDivisionError), opener as file:
                file.write(data * 50000)
                raise ZeroDivisionError
    assert store.raw.find(store.path) == [f"{store.path}/f"]
    assert store.plain("f") == b"the only copy"


def test_a_failed_write_leaves_its_transaction(store):
    store.fs.pipe_file(f"{store.path}/f", b"the only copy")
    with store.fs.transaction:
        with contextlib.suppress(ZeroDivisionError), store.fs.open(f"{store.path}/f", "wb"):
            raise ZeroDivisionError
        store.fs.pipe_file(f"{store.path}/g", b"whole")
    assert (store.plain("f"), store.plain("g")) == (b"the only copy", b"whole")


@pytest.mark.parametrize("codec", [None, "gzip"])
def test_forgotten_text_keeps_the_old_file(tmp_path, codec):
    (tmp_path / "f").write_bytes(b"the only copy")
    fs, path = fsspec.filesystem("taes", key=KEY), f"{tmp_path}/f"
    for opener in (fs.open, lambda *args, **more: fsspec.core.OpenFile(fs, *args, **more).open()):
        with pytest.warns(RuntimeWarning, match="never closed"):
            opener(path, "wt", compression=codec).write("half")
            gc.collect()
        assert (tmp_path / "f").read_bytes() == b"the only copy"


def test_a_cache_beneath_sees_only_whole_sealed_files(tmp_path):
    url = f"taes::simplecache::file://{tmp_path}/f"
    options = {"key": KEY, "simplecache": {"cache_storage": f"{tmp_path}/cache"}}
    with fsspec.open_files([url], "wb", **options) as (file,):
        file.write(b"private")
    with fsspec.open_files([url], "rb", **options) as (file,):
        assert file.read() == b"private"
    with discarded_aloud(), pytest.raises(ZeroDivisionError), fsspec.open(url, "wb", **options):
        raise ZeroDivisionError
    assert their_unseal((tmp_path / "f").read_bytes(), KEY_HEADER) == b"private"


def test_writes_reach_a_store_that_wraps_another(tmp_path):
    class OnlyOpen(fsspec.AbstractFileSystem):
        def open(self, path, mode, **options):
            return (tmp_path / path).open(mode)

    folder = fsspec.filesystem("dir", path=str(tmp_path), target_protocol="file")
    for name, store in (("a", folder), ("b", OnlyOpen())):
        fsspec.filesystem("taes", key=KEY, fs=store).pipe_file(name, b"kept")
        assert their_unseal((tmp_path / name).read_bytes(), KEY_HEADER) == b"kept"


def test_modes_codecs_and_transactions(store):
    fs, path = store.fs, f"{store.path}/f"
    for codec in ("gzip", "bz2", "xz", "zip"):
        with fs.open(path, "wt", compression=codec) as file:
            file.write(codec)
        with fs.open(path, "rt", compression=codec) as file:
            assert file.read() == codec
    with pytest.raises(FileExistsError):
        fs.open(path, "xb")
    for mode in ("a+b", "r+b"):
        with pytest.raises(OSError, match="never changed"):
            fs.open(path, mode)
    with fs.transaction:
        fs.pipe_file(f"{path}2", b"later")
        assert not fs.exists(f"{path}2")
    assert store.plain("f2") == b"later"


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("codec", [None, "gzip", "bz2", "xz", "zip"])
def test_abort_and_utf_16_with_any_codec(store, codec):
    fs, path, options = store.fs, f"{store.path}/f", {"compression": codec, "encoding": "utf-16"}
    with fs.open(path, "wt", **options) as file:
        file.write("the only copy")
    for mode, data in (("wb", message(9 * CHUNK)), ("wt", "half")):
        with fs.open(path, mode, compression=codec) as file:
            file.write(data)
            file.abort()
    with fs.open(path, "rt", **options) as file:
        assert file.read() == "the only copy"
    unpack = fsspec.compression.compr[codec]
    assert unpack(io.BytesIO(store.plain("f")), mode="r").read() == "the only copy".encode("utf-16")


def test_a_forked_child_leaves_the_parents_files_alone(tmp_path):
    def program():
        plain = message(40 * CHUNK)
        for url in ("taes::file://f", "taes::simplecache::file://f", "taes::memory://f"):
            cache = {"simplecache": {"cache_storage": "cache"}} if "cache" in url else {}
            fs, path = fsspec.url_to_fs(url, key=KEY, **cache)
            for codec in (None, "gzip"):
                with fs.open(path, "wb", compression=codec) as file:
                    file.write(plain[:5])
                    in_child(lambda: None)
                    file.write(plain[5:])
                with fs.open(path, compression=codec) as file:
                    in_child(file.read)
                    print(file.read() == plain, flush=True)

    assert alone(program, tmp_path) == "True\n" * 6


def test_copying_moving_and_removing(tmp_path):
    fs = fsspec.filesystem("taes", key=KEY, target_protocol="memory")
    (tmp_path / "in").write_bytes(b"contents")
    root = f"/{tmp_path.name}"
    fs.put(str(tmp_path / "in"), f"{root}/a")
    fs.copy(f"{root}/a", f"{root}/b")
    fs.mv(f"{root}/b", f"{root}/c")
    fs.rm(f"taes::memory://{root}/a")
    assert fs.ls(root, detail=False) == [f"{root}/c"]
    assert their_unseal(fsspec.filesystem("memory").cat(f"{root}/c"), KEY_HEADER) == b"contents"
    fs.get(root, str(tmp_path / "out"), recursive=True)
    assert (tmp_path / "out/c").read_bytes() == b"contents"


def test_paths_in_every_form(store, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (local := tmp_path / "local").mkdir()
    (local / "up").write_bytes(b"plain")
    fs, names = store.fs, (f"{store.path}/a", f"{store.path}/b")
    fs.put_file(local / "up", names[0])
    fs.put_file(f"file://{local}/up", names[1], callback=None)
    assert fs.cat(names) == dict.fromkeys(names, b"plain")
    fs.get(names[0], local / "a")
    fs.get_file(names[1], f"file://{local}/b", callback=None)
    assert [(local / name).read_bytes() for name in "ab"] == [b"plain"] * 2


def test_a_damaged_download_leaves_nothing(tmp_path):
    sealed = bytearray(their_seal(bytes(6 << 20), KEY_HEADER))
    sealed[5 << 20] ^= 1
    (tmp_path / "in").write_bytes(sealed)
    with pytest.raises(taes.DamagedError):
        fsspec.filesystem("taes", key=KEY).get(str(tmp_path / "in"), str(tmp_path / "out"))
    assert os.listdir(tmp_path) == ["in"]


def test_a_download_is_for_its_owner_alone(tmp_path):
    (tmp_path / "in").write_bytes(their_seal(b"plain", KEY_HEADER))
    (tmp_path / "old").touch()
    (tmp_path / "old").chmod(0o644)
    for out in (tmp_path / "new", tmp_path / "old"):
        fsspec.filesystem("taes", key=KEY).get_file(str(tmp_path / "in"), out)
        assert (out.read_bytes(), out.stat().st_mode & 0o777) == (b"plain", 0o600)


def test_a_range_fetches_little_more_than_itself(s3):
    plain, store = message(400 * CHUNK + 5), Store("s3://bucket", s3=s3.options)
    s3.objects["f"] = their_seal(plain, KEY_HEADER)
    start, end = 100 * CHUNK + 1, 120 * CHUNK
    assert store.fs.cat_file("bucket/f", start, end) == plain[start:end]
    assert sum(s3.served) < 23 * CHUNK
    assert len(s3.served) <= 5, "the header, the last chunk, the range, and its two ragged ends"

    s3.served.clear()
    with store.fs.open("bucket/f") as file:
        assert b"".join(file) == plain
    assert len(s3.served) < 20, "small reads in a row must not each become a request"


def test_the_secret_stays_out_of_reprs_logs_and_tokens(tmp_path, caplog):
    caplog.set_level(logging.DEBUG)
    opener = fsspec.open(f"taes::file://{tmp_path}/f", "wb", password="hunter2")
    with opener as file:
        file.write(b"x")
    fs, twin = opener.fs, fsspec.filesystem("taes", password="hunter2")
    assert "hunter2" not in f"{opener} {file} {fs} {vars(fs)} {fs.storage_options} {caplog.text}"
    assert fs._fs_token != twin._fs_token, "a token that follows the password lets one guess it"
    assert pickle.loads(pickle.dumps(fs)).cat(f"{tmp_path}/f") == b"x"
    with pytest.raises(taes.WrongSecretError):
        fsspec.filesystem("taes", password="hunter3").cat(f"{tmp_path}/f")
    with pytest.raises(TypeError, match="exactly one"):
        fsspec.filesystem("taes")


def test_one_process_hashes_a_password_once(tmp_path):
    """Equal salts show one native secret at work, and that hashes once for each salt."""
    fs = fsspec.filesystem("taes", password="shared")
    for name, each in enumerate(
        [fs, pickle.loads(pickle.dumps(fs)), fsspec.filesystem("taes", password="shared")]
    ):
        each.pipe_file(f"{tmp_path}/{name}", b"x")
    assert len(os.listdir(tmp_path)) == 3
    assert len({path.read_bytes()[20:36] for path in tmp_path.iterdir()}) == 1
