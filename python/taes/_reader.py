"""A sealed file open for reading.

It has no `name` and no `fileno()`: pandas and NumPy would use them to go around the encryption.
"""

from __future__ import annotations

import errno
import io
import operator
import os
import threading
from collections.abc import Callable
from typing import Any, TypeVar

from . import _native
from ._errors import Error
from ._types import Buffer

_CHUNK = 16384
_T = TypeVar("_T")


def _seekable(file: Any) -> bool:
    return bool(file.seekable()) if hasattr(file, "seekable") else hasattr(file, "seek")


class _OwnPosition:
    """A file on disk, read without the position that a fork would make two processes share."""

    def __init__(self, file: Any) -> None:
        self._file = file
        self._position: int = file.tell()

    def read(self, size: int) -> bytes:
        data = os.pread(self._file.fileno(), size, self._position)
        self._position += len(data)
        return data

    def tell(self) -> int:
        return self._position

    def seek(self, offset: int, whence: int) -> None:
        end = self._file.seek(0, os.SEEK_END) if whence == os.SEEK_END else 0
        self._position = (0, self._position, end)[whence] + offset

    def close(self) -> None:
        self._file.close()


def _unshared(file: Any) -> Any:
    """Make a file that we opened fit to be read on both sides of a fork, if it is on disk."""
    on_disk = isinstance(getattr(file, "raw", file), io.FileIO) and file.seekable()
    return _OwnPosition(file) if on_disk and hasattr(os, "pread") else file


class _RawReader(io.RawIOBase):
    mode = "rb"

    def __init__(
        self, file: Any, secret: _native.Secret, path: str | None, context: Buffer
    ) -> None:
        self._file, self._path = file, path
        # The buffer above has a lock too, but does not take it for `tell`.
        self._lock = threading.RLock()
        try:
            self._file = file if path is None else _unshared(file)
            self._reader = self._call(
                _native.Reader, self._file, secret, _seekable(self._file), context
            )
        except BaseException:
            self.close()
            raise

    def _call(self, method: Callable[..., _T], *args: object) -> _T:
        """Run one thread at a time, and name the file in any error."""
        try:
            with self._lock:
                return method(*args)
        except Error as error:
            if self._path is not None:
                error.args = (f"{self._path!r}: {error}",)
            raise

    def size(self) -> int:
        return self._call(self._reader.size)

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return _seekable(self._file)

    def readinto(self, buffer: Buffer, /) -> int:
        return self._call(self._reader.readinto, buffer)

    def readall(self) -> bytes:
        # The inherited method asks for 8 KiB at a time.
        whole, piece = io.BytesIO(), memoryview(bytearray(_CHUNK))
        while count := self.readinto(piece):
            whole.write(piece[:count])
            if count == len(piece) < 1 << 20:
                piece = memoryview(bytearray(4 * count))
        return whole.getvalue()

    def tell(self) -> int:
        return self._call(self._reader.tell)

    def seek(self, offset: int, whence: int = os.SEEK_SET, /) -> int:
        origins: dict[int, Callable[[], int]] = {0: lambda: 0, 1: self.tell, 2: self.size}
        if whence not in origins or (position := origins[whence]() + operator.index(offset)) < 0:
            raise OSError(errno.EINVAL, "invalid whence, or a position before the start")
        return self._call(self._reader.seek, position)

    def close(self) -> None:
        if self._path is not None:
            self._file.close()
        super().close()


class Reader(io.BufferedReader):
    """A sealed file open for reading. With the `path` that `file` was opened by, it owns `file`."""

    def __init__(
        self, file: Any, secret: _native.Secret, path: str | None, context: Buffer = b""
    ) -> None:
        self._plain = _RawReader(file, secret, path, context)
        super().__init__(self._plain, _CHUNK)

    @property
    def size(self) -> int:
        """The size of the plaintext, proved by the last chunk."""
        if not self.seekable():
            raise io.UnsupportedOperation("only a seekable file knows its size")
        return self._plain.size()
