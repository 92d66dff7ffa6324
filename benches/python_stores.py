"""`taes::s3://` beside s3fs, against a mock on loopback that waits before each answer.

`make bench-python` runs it. Each job starts with empty listing caches, and its best time counts.
"""

import os
import runpy
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import duckdb
import fsspec
import pyarrow as pa
import pyarrow.parquet as pq

DELAY = 0.03
RUNS = 3
SMALL = {f"bucket/small/{number}": os.urandom(1000) for number in range(100)}


def parquet(rows: int) -> bytes:
    table = pa.table({"n": range(rows), "square": [n * n for n in range(rows)]})
    pq.write_table(table, sink := pa.BufferOutputStream())
    return bytes(sink.getvalue())


def query(fs: Any, folder: str) -> object:
    offline = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
    with duckdb.connect(config={**offline}) as db:
        db.register_filesystem(fs)
        files = f"{fs.protocol[0]}://bucket/{folder}/*.parquet"
        return db.sql(f"SELECT sum(n) FROM read_parquet('{files}')").fetchall()


JOBS: dict[str, Callable[[Any], object]] = {
    "pipe 100 small files": lambda fs: fs.pipe(SMALL) and None,
    "cat them": lambda fs: fs.cat(list(SMALL)),
    "ls": lambda fs: [info["name"] for info in fs.ls("bucket/small", detail=True)],
    "DuckDB, 40 files of 100 kB": lambda fs: query(fs, "short"),
    "DuckDB, 10 files of 8 MB": lambda fs: query(fs, "long"),
}


def main() -> None:
    os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
    mock = runpy.run_path(str(Path(__file__).parents[1] / "python/tests/s3_mock.py"))["S3"]
    servers = mock(DELAY), mock(DELAY)
    bare, beneath = (fsspec.filesystem("s3", **server.options) for server in servers)
    short, long = parquet(8_000), parquet(800_000)
    best: dict[str, list[tuple[int, float]]] = {name: [] for name in JOBS}
    results: dict[str, object] = {}
    for server, sealed in zip(servers, (False, True), strict=True):
        key = os.urandom(32)
        for name, job in JOBS.items():
            runs = []
            for _ in range(RUNS):
                fs = fsspec.filesystem("taes", key=key, fs=beneath) if sealed else bare
                if not server.objects:
                    fs.pipe({f"bucket/short/{n}.parquet": short for n in range(40)})
                    fs.pipe({f"bucket/long/{n}.parquet": long for n in range(10)})
                fs.invalidate_cache()
                before, start = server.requests, time.perf_counter()
                result = job(fs)
                runs.append((server.requests - before, time.perf_counter() - start))
                assert results.setdefault(name, result) == result, f"{name}: the two disagree"
            best[name].append(min(runs, key=lambda run: run[1]))
    print(f"{'requests, seconds':28}{'s3fs':>14}{'taes::':>14}")
    for name, pair in best.items():
        print(f"{name:28}", *(f"{requests:6} {seconds:6.2f}" for requests, seconds in pair))


if __name__ == "__main__":
    main()
