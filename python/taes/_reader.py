"""A sealed file open for reading.

It has no `name` and no `fileno()`: pandas and NumPy would use them to go around the encryption.
"""

from __future__ import annotations

import errno
import io
import operator
import os
from collections.abc import Callable
from typing import Any

from . import _native
from ._types import Buffer

_CHUNK = 16384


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

    def __init__(self, file: Any, reader: _native.Reader, owned: bool) -> None:
        self._file = file
        self._reader = reader
        self._owned = owned

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return _seekable(self._file)

    def readinto(self, buffer: Buffer, /) -> int:
        return self._reader.readinto(buffer)

    def readall(self) -> bytes:
        # The inherited method asks for 8 KiB at a time.
        whole, piece = io.BytesIO(), memoryview(bytearray(_CHUNK))
        while count := self.readinto(piece):
            whole.write(piece[:count])
            if count == len(piece) < 1 << 20:
                piece = memoryview(bytearray(4 * count))
        return whole.getvalue()

    def tell(self) -> int:
        return self._reader.tell()

    def seek(self, offset: int, whence: int = os.SEEK_SET, /) -> int:
        origins: dict[int, Callable[[], int]] = {0: lambda: 0, 1: self.tell, 2: self._reader.size}
        if whence not in origins or (position := origins[whence]() + operator.index(offset)) < 0:
            raise OSError(errno.EINVAL, "invalid whence, or a position before the start")
        return self._reader.seek(position)

    def close(self) -> None:
        if self._owned:
            self._file.close()
        super().close()


class Reader(io.BufferedReader):
    """A sealed file open for reading."""

    def __init__(self, file: Any, secret: _native.Secret, *, owned: bool) -> None:
        try:
            file = _unshared(file) if owned else file
            self._reader = _native.Reader(file, secret, _seekable(file))
        except BaseException:
            if owned:
                file.close()
            raise
        super().__init__(_RawReader(file, self._reader, owned), _CHUNK)

    @property
    def size(self) -> int:
        """The size of the plaintext, proved by the last chunk."""
        if not self.seekable():
            raise io.UnsupportedOperation("only a seekable file knows its size")
        return self._reader.size()
