"""Open sealed files with what fsspec's own have: `fs`, `path`, pickling and `commit`."""

from __future__ import annotations

import os
import threading
from typing import Any

from . import _native
from ._codecs import Compressor
from ._destinations import Held
from ._reader import Reader
from ._writer import Writer


class _Located:
    fs: Any
    path: str

    @property
    def full_name(self) -> str:
        """The URL, which opens it again."""
        return str(self.fs.unstrip_protocol(self.path))


def _caller() -> int:
    """The calling thread's number if a native library started it, and 0 if Python did."""
    is_native = isinstance(threading.current_thread(), threading._DummyThread)
    return threading.get_ident() if is_native else 0


class StoredReader(_Located, Reader):
    """Its pickle holds its file system, and so the secret.

    DuckDB's threads share a file, and hold no lock from a `seek` to its `read`. So that read starts
    where its thread sought, even if another has moved in between. Python's own threads count as
    one, since a pool of them, as under `asyncio.to_thread`, takes turns with one position.
    """

    # The store's options that it was opened with, such as a version. Its pickle opens it with them.
    options: dict[str, Any]

    def __init__(self, file: Any, secret: _native.Secret, path: str) -> None:
        self._seek_lock = threading.RLock()
        self._sought: dict[int, int] = {}
        self._last_seeker = 0
        super().__init__(file, secret, path)

    @property
    def name(self) -> str:
        return self.path

    def __reduce_ex__(self, protocol: object) -> tuple[Any, ...]:
        return _reopen, (self.fs, self.path, self.tell(), self.options)

    def _take_over(self, thread: int) -> None:
        """Note where the last thread to seek now stands: it may have read lines since."""
        if self._last_seeker in self._sought:
            self._sought[self._last_seeker] = self.tell()
        self._last_seeker = thread

    def seek(self, offset: int, whence: int = os.SEEK_SET, /) -> int:
        with self._seek_lock:
            self._take_over(thread := _caller())
            self._sought[thread] = position = super().seek(offset, whence)
            return position

    def read(self, size: int | None = -1, /) -> bytes:
        with self._seek_lock:
            thread = _caller()
            position = self._sought.pop(thread, None)
            if position is None:
                # It goes on from another thread's position, which is then used up.
                self._sought.pop(self._last_seeker, None)
            elif self._last_seeker != thread:
                self._take_over(thread)
                super().seek(position)
            return super().read(size)


def _reopen(fs: Any, path: str, position: int, options: dict[str, Any]) -> Any:
    file = fs.open(path, "rb", **options)
    file.seek(position)
    return file


class StoredWriter(_Located, Writer):
    """It has no `name`, to which a library could write the plaintext itself."""

    _compressor: Compressor | None = None

    def __reduce_ex__(self, protocol: object) -> tuple[Any, ...]:
        raise TypeError("a file that is open for writing cannot be pickled; pass its URL")

    def compress(self, codec: str) -> None:
        """Put all that is written from here on through one of fsspec's codecs."""
        self._sealer = self._compressor = Compressor(self._sealer, codec)

    def _discard(self) -> None:
        if self._compressor:
            self._compressor.abandon()
        super()._discard()

    def commit(self) -> None:
        """Close the file and keep it. One that was opened with `autocommit=False` is published."""
        if isinstance(self._target, Held):
            self._end(keep=True)
            self._target.publish()
        else:
            super().commit()

    def discard(self) -> None:
        """Throw the file away, unless it has been published."""
        self.abort()
        if isinstance(self._target, Held):
            self._target.drop()
