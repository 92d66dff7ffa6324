"""Open sealed files with what fsspec's own have: `fs`, `path`, pickling and `commit`."""

from __future__ import annotations

import os
import sys
import threading
from typing import Any

from fsspec.compression import compr

from . import _native
from ._reader import Reader
from ._stores import Held
from ._writer import CompressingWriter, Writer


class _Located:
    fs: Any
    path: str

    @property
    def full_name(self) -> str:
        """The URL, which opens it again."""
        return str(self.fs.unstrip_protocol(self.path))


class StoredReader(_Located, Reader):
    """Its pickle holds its file system, and so the secret."""

    @property
    def name(self) -> str:
        return self.path

    def __reduce_ex__(self, protocol: object) -> tuple[Any, ...]:
        return _reopen, (self.fs, self.path, self.tell())


class SharedReader(StoredReader):
    """For DuckDB, whose threads share a file and hold no lock from a `seek` to its `read`.

    Once a native thread has called `seek`, each `read` starts at its own thread's last `seek`.
    """

    def __init__(self, file: Any, secret: _native.Secret, path: str) -> None:
        self._seek_lock = threading.RLock()
        self._sought: dict[int, int] = {}
        self._last_seeker = 0
        self._has_native_users = False
        super().__init__(file, secret, path)

    def seek(self, offset: int, whence: int = os.SEEK_SET, /) -> int:
        with self._seek_lock:
            self._has_native_users |= sys._getframe().f_back is None
            self._last_seeker = thread = threading.get_ident()
            self._sought[thread] = position = super().seek(offset, whence)
            return position

    def read(self, size: int | None = -1, /) -> bytes:
        with self._seek_lock:
            thread = threading.get_ident()
            position = self._sought.pop(thread, None)
            if position is None:
                # It goes on from another thread's position, which is then used up.
                self._sought.pop(self._last_seeker, None)
            elif self._has_native_users and self._last_seeker != thread:
                self._last_seeker = thread
                super().seek(position)
            return super().read(size)


def _reopen(fs: Any, path: str, position: int) -> Any:
    file = fs.open(path, "rb")
    file.seek(position)
    return file


class StoredWriter(_Located, Writer):
    """It has no `name`, to which a library could write the plaintext itself."""

    def __reduce_ex__(self, protocol: object) -> tuple[Any, ...]:
        raise TypeError("a file that is open for writing cannot be pickled; pass its URL")

    def _held(self) -> Held:
        if not isinstance(self._target, Held):
            raise RuntimeError(
                "only a file opened with autocommit=False, outside a transaction, waits for this; "
                "use close() or abort()"
            )
        return self._target

    def commit(self) -> None:
        """Close the file, if it is open, and publish it."""
        held = self._held()
        self.close()
        held.publish()

    def discard(self) -> None:
        """Throw the file away, unless it has been committed."""
        held = self._held()
        self.abort()
        held.drop()


class StoredCompressingWriter(StoredWriter, CompressingWriter):
    pass


def decompressing(file: Reader, codec: str) -> Any:
    """Wrap `file` in a codec that closes it too, which most codecs would not."""
    wrapper = compr[codec](file, mode="r")
    close_codec = wrapper.close

    def close() -> None:
        with file:
            close_codec()

    wrapper.close = close
    return wrapper
