"""Opens a stored file for reading, in as few requests as its store allows."""

from __future__ import annotations

import contextlib
import io
import os
import shutil
import tempfile
import weakref
from collections.abc import Iterator
from typing import Any, NamedTuple

from fsspec.implementations.cached import CachingFileSystem
from fsspec.spec import AbstractBufferedFile

from . import _native
from ._errors import Error, FormatError
from ._stored_files import StoredReader
from ._stores import beneath, protocols
from ._targets import MOST_IN_MEMORY

Info = dict[str, Any]

# A buffered read asks for its last two chunks separately, so a fetch takes those along.
_SLACK = 2 * (16384 + 16)


class Prefetch(NamedTuple):
    """How much to fetch unasked, where a request costs more than its bytes."""

    # A file up to this size is fetched whole.
    whole: int
    # Of a longer one, the last chunk brings this many bytes. Readers of Parquet start at the end.
    tail: int


FOR_A_RANGE = Prefetch(whole=64 << 10, tail=0)
FOR_OPEN = Prefetch(whole=4 << 20, tail=96 << 10)


def version(path: str, info: Info) -> tuple[object, ...] | None:
    """A key that changes whenever the file does, on a store that has ETags."""
    tag = info.get("ETag") or info.get("etag")
    return (path, tag, info.get("size")) if tag else None


class _Ends(dict[int, bytes]):
    """What was fetched of a file's start and end, by position."""


class _Ranged:
    """A remote file that fetches neither of its ends twice."""

    def __init__(self, file: Any, ends: _Ends, prefetch: Prefetch) -> None:
        self._file, self._ends, self._prefetch = file, ends, prefetch
        self._position = 0
        self._latest = 0, b""

    def read(self, count: int) -> bytes:
        start, end = self._position, min(self._position + count, self._file.size)
        if start >= end:
            return b""
        for at, piece in (*self._ends.copy().items(), self._latest):
            if at <= start and end <= at + len(piece):
                break
        else:
            at, piece = self._latest = self._fetch(start, end)
        data = piece[start - at : end - at]
        self._position += len(data)
        return data

    def _fetch(self, start: int, end: int) -> tuple[int, bytes]:
        size = self._file.size
        if size <= self._prefetch.whole:
            start, end = 0, size
        elif end == size:
            start = min(start, size - self._prefetch.tail)
        elif start > 0:
            end = min(end + _SLACK, size)
        self._file.seek(start)
        piece: bytes = self._file.read(end - start)
        if (start == 0 or end == size) and len(self._ends) < 2:
            self._ends[start] = piece
        return start, piece

    def tell(self) -> int:
        return self._position

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> None:
        self._position = (0, self._position, self._file.size)[whence] + offset

    def close(self) -> None:
        self._ends, self._latest = _Ends(), (0, b"")
        self._file.close()


def _for_ciphertext(store: Any, options: Info) -> Info:
    """Drop the options that count in plaintext: `size`, and the ranges of a "parts" cache."""
    options = {name: it for name, it in options.items() if it is not None and name != "size"}
    if options.get("cache_type") == "parts":
        del options["cache_type"]
        options.pop("cache_options", None)
    has_cache = isinstance(beneath(store)[0], CachingFileSystem)
    if not has_cache and not options.keys() & {"block_size", "cache_type", "cache_options"}:
        # The reader knows which chunks it needs; the store's cache would fetch far more.
        options["cache_type"] = "none"
    return options


@contextlib.contextmanager
def explaining_strays(store: Any, path: str) -> Iterator[None]:
    """Say what to do about a stored file that was never sealed."""
    try:
        yield
    except FormatError as error:
        if "not a sealed file:" in str(error):
            remedy = "if it is plaintext, read it without taes:: and write it again with it"
            with contextlib.suppress(OSError):
                if store.size(path) == 0:
                    error.args = (f"{path!r}: not a sealed file: it is empty",)
                    remedy = "if it should hold data, write it again"
            error.args = (f"{error}; {remedy}, or else move it away from the sealed files",)
        raise


def _proved(file: Any, secret: _native.Secret, path: str) -> StoredReader:
    with contextlib.ExitStack() as on_error:
        reader = on_error.enter_context(StoredReader(file, secret, path))
        if reader.seekable():
            _ = reader.size
        on_error.pop_all()
    return reader


def _downloaded(stream: Any) -> Any:
    with stream, contextlib.ExitStack() as on_error:
        copy = on_error.enter_context(tempfile.SpooledTemporaryFile(MOST_IN_MEMORY))
        shutil.copyfileobj(stream, copy, 1 << 20)
        copy.seek(0)
        on_error.pop_all()
    return copy


class Sources:
    """Makes the readers on one store."""

    def __init__(self, store: Any) -> None:
        self._store = store
        # Readers of one version share its ends while any is open. DuckDB opens each file twice.
        self._ends: weakref.WeakValueDictionary[object, _Ends] = weakref.WeakValueDictionary()

    def open(
        self, secret: _native.Secret, path: str, options: Info, prefetch: Prefetch
    ) -> tuple[StoredReader, Info]:
        """A reader whose size is proved, and the store's details of the file if it gave them."""
        with explaining_strays(self._store, path):
            return self._open(secret, path, _for_ciphertext(self._store, options), prefetch)

    def _open(
        self, secret: _native.Secret, path: str, options: Info, prefetch: Prefetch
    ) -> tuple[StoredReader, Info]:
        file = self._store.open(path, "rb", **options)
        if isinstance(file, io.BytesIO):
            # `memory://` gives all its readers one object, and so one position.
            return _proved(io.BytesIO(file.getvalue()), secret, path), {}
        if not isinstance(file, AbstractBufferedFile):
            return _proved(file, secret, path), {}
        if file.size is None:
            return _proved(_downloaded(file), secret, path), {}
        info = file._details or {}
        name = version(path, info)
        ends = self._ends.setdefault(name, _Ends()) if name else _Ends()
        try:
            return _proved(_Ranged(file, ends, prefetch), secret, path), info
        except ValueError as error:
            # It is how fsspec reports a web server that has ignored a range.
            if isinstance(error, Error) or "http" not in protocols(file.fs):
                raise
        stream = self._store.open(path, "rb", **options | {"block_size": 0})
        return _proved(_downloaded(stream), secret, path), info
