"""Sealed datasets on a `dask.distributed` cluster of two worker processes."""

import os
import pickle

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from cobblestone import KEY, KEY_HEADER, their_seal, their_unseal
from distributed import Client
from test_public_keys import IDENTITY, RECIPIENT

import taes

PASSWORD = "a password for the cluster"
ROWS = 120_000
FRAME = pd.DataFrame(
    {"group": np.arange(ROWS) % 11, "value": np.random.default_rng(0).integers(10**9, size=ROWS)}
)


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": None, "memory_limit": 0}
    options["scheduler_kwargs"] = {"dashboard_address": "127.0.0.1:0", "dashboard": False}
    with Client(n_workers=2, threads_per_worker=1, processes=True, **options) as client:
        assert len({*client.run(os.getpid).values(), os.getpid()}) == 3
        yield client


def totals(frame):
    return frame.groupby("group").value.agg(["sum", "count", "max"])


def write_parquet(frame, url, **options):
    frame.to_parquet(url, row_group_size=10_000, write_index=False, **options)


def read_parquet(url, **options):
    return dd.read_parquet(url, split_row_groups=True, **options)


def write_csv(frame, url, **options):
    frame.to_csv(f"{url}/*.csv", index=False, **options)


def read_csv(url, **options):
    return dd.read_csv(f"{url}/*.csv", blocksize=100_000, **options)


FORMATS = pytest.mark.parametrize(
    ("write", "read"),
    [(write_parquet, read_parquet), (write_csv, read_csv)],
    ids=["parquet", "csv"],
)


@FORMATS
def test_write_read_and_damage(client, tmp_path, write, read):
    secret = {"secret": taes.Secret(password=PASSWORD)}
    url = f"taes::file://{tmp_path}/set"
    write(dd.from_pandas(FRAME, npartitions=4), url, storage_options=secret)
    files = sorted((tmp_path / "set").iterdir())
    assert [path.read_bytes()[:8] for path in files] == [b"TAES\r\n\1\1"] * 4
    assert len({path.read_bytes()[20:36] for path in files}) <= 2, "one salt for each process"

    frame = read(url, storage_options=secret)
    assert frame.npartitions >= 12
    assert totals(frame).compute().sort_index().equals(totals(FRAME))

    sealed = bytearray(files[2].read_bytes())
    sealed[len(sealed) // 2] ^= 1
    files[2].write_bytes(sealed)
    with pytest.raises(taes.DamagedError, match="damaged from byte"):
        totals(read(url, storage_options=secret)).compute()

    shown = [list(frame.dask), client.get_worker_logs(), client.get_scheduler_logs()]
    shown += [frame, frame.expr, frame.expr.operands, dict(frame.dask)]
    assert PASSWORD not in repr(shown)


def test_task_names_do_not_follow_the_secret():
    first, second = (taes.Secret(password=PASSWORD) for _ in range(2))
    assert dask.base.tokenize(first) == dask.base.tokenize(pickle.loads(pickle.dumps(first)))
    assert dask.base.tokenize(first) != dask.base.tokenize(second)


@FORMATS
def test_s3(client, s3, write, read):
    options = {"secret": taes.Secret(key=KEY), "s3": s3.options}
    write(dd.from_pandas(FRAME, npartitions=2), "taes::s3://bucket/set", storage_options=options)
    assert [data[:8] for data in s3.objects.values()] == [KEY_HEADER] * 2
    frame = read("taes::s3://bucket/set", storage_options=options)
    assert totals(frame).compute().sort_index().equals(totals(FRAME))


@pytest.mark.parametrize("name", ["t.csv", "t.parquet"])
def test_a_worker_fetches_only_its_range(client, s3, name):
    big = pd.DataFrame({"value": np.random.default_rng(0).integers(10**9, size=800_000)})
    options = {"storage_options": {"secret": taes.Secret(key=KEY), "s3": s3.options}}
    if name == "t.csv":
        s3.objects[name] = their_seal(big.to_csv(index=False).encode(), KEY_HEADER)
        frame = dd.read_csv(f"taes::s3://bucket/{name}", blocksize=500_000, **options)
    else:
        s3.objects[name] = their_seal(big.to_parquet(row_group_size=50_000), KEY_HEADER)
        frame = read_parquet(f"taes::s3://bucket/{name}", **options)
    s3.served.clear()
    part = frame.partitions[7].compute()
    assert big.value.to_numpy().tobytes().find(part.value.to_numpy().tobytes()) > 0
    assert 0 < sum(s3.served) < 3 * len(s3.objects[name]) / frame.npartitions


def test_one_csv_file(client, tmp_path):
    """Dask closes the file after the first partition, and appends each of the others."""
    frame, url = dd.from_pandas(FRAME[:100], npartitions=4), f"taes::file://{tmp_path}/t.csv"
    frame.to_csv(url, single_file=True, storage_options={"secret": taes.Secret(key=KEY)})
    stored = (tmp_path / "t.csv").read_bytes()
    assert their_unseal(stored, KEY_HEADER).decode() == FRAME[:100].to_csv()

    with taes.open(tmp_path / "t.csv", "wt", key=KEY, newline="") as file:
        for number, part in enumerate(frame.partitions):
            part.compute().to_csv(file, header=number == 0)
    assert pd.read_csv(url, index_col=0, storage_options={"key": KEY}).equals(FRAME[:100])


def test_workers_write_for_a_public_key_and_read_with_its_identity(client, tmp_path):
    url = f"taes::file://{tmp_path}"
    options = {"secret": taes.Secret(recipients=RECIPIENT)}
    write_csv(dd.from_pandas(FRAME, npartitions=3), url, storage_options=options)
    assert all(file.read_bytes().startswith(b"TAES\r\n\2") for file in tmp_path.iterdir())
    frame = read_csv(url, storage_options={"secret": taes.Secret(identities=IDENTITY)})
    pd.testing.assert_frame_equal(totals(frame).compute().sort_index(), totals(FRAME))
