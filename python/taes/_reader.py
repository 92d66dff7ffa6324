"""Sealed files as Python file objects.

None has a `name` or a `fileno()`: pandas and NumPy would use them to go around the encryption.
"""

from __future__ import annotations

import dis
import errno
import io
import operator
import os
import sys
import threading
import traceback
import warnings
from collections.abc import Callable
from types import TracebackType
from typing import Any

from . import _native
from ._targets import Target
from ._types import Buffer

_CHUNK = 16384


def _seekable(file: Any) -> bool:
    return bool(file.seekable()) if hasattr(file, "seekable") else hasattr(file, "seek")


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


def _with_blocks_failing() -> int:
    """Count this thread's `with` statements that are calling `__exit__` for an exception."""
    if sys.exception() is None:
        return 0
    call_exit = dis.opmap["WITH_EXCEPT_START"]
    frames = traceback.walk_stack(sys._getframe())
    return sum(frame.f_code.co_code[frame.f_lasti] == call_exit for frame, _ in frames)


class Writer(io.BufferedIOBase):
    """A sealed file open for writing. Only a deliberate `close` makes it valid."""

    mode = "wb"

    def __init__(self, target: Target, secret: _native.Secret) -> None:
        self._target = target
        self._position = 0
        self._lock = threading.RLock()
        self._failing_at_open = _with_blocks_failing()
        self._wrapper_collected = False
        self._writer: _native.Writer | None = None
        try:
            self._writer = _native.Writer(target.file, secret)
        except BaseException:
            target.discard()
            raise

    def _open_writer(self) -> _native.Writer:
        if self._writer is None:
            raise ValueError("I/O operation on closed file")
        return self._writer

    @property
    def closed(self) -> bool:
        return self._writer is None

    def writable(self) -> bool:
        return True

    def write(self, data: Buffer, /) -> int:
        with self._lock:
            count = self._open_writer().write(data)
            self._position += count
            return count

    def tell(self) -> int:
        return self._position

    def flush(self) -> None:
        """Flush the full chunks. The rest waits for `close`, as a short chunk ends the file."""
        self._open_writer()
        self._target.flush()

    def _dealloc_warn(self, wrapper: object, /) -> None:
        """`io`'s wrappers call this when they are collected, and then `close`, by no one's wish."""
        self._wrapper_collected = True

    def close(self) -> None:
        if self._wrapper_collected:
            self._wrapper_collected = False
            return
        # gzip, csv wrappers, pandas and fsspec all answer an exception in their own `with` block
        # by a plain `close()` of this file, which must not seal half of the data as the whole.
        self._end(keep=_with_blocks_failing() <= self._failing_at_open)

    def _end(self, *, keep: bool) -> None:
        with self._lock:
            writer, self._writer = self._writer, None
        if writer is None:
            return
        if not keep:
            self._target.discard()
            return
        try:
            writer.finish()
            self._target.commit()
        except BaseException:
            self._target.discard()
            raise

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        trace: TracebackType | None,
    ) -> None:
        self._end(keep=kind is None)

    def __del__(self) -> None:
        if not self.closed:
            self._end(keep=False)
            message = "a sealed file was never closed, so it was discarded; use a `with` block"
            warnings.warn(message, RuntimeWarning, stacklevel=2)


class TextWriter(io.TextIOWrapper):
    """Text on a `Writer`, which the base class would close, and so seal, whatever happened."""

    def __init__(self, writer: Writer, **options: Any) -> None:
        super().__init__(writer, **options)  # type: ignore[arg-type]
        self._sealed = writer

    def close(self) -> None:
        # Text that a failed flush has dropped would be missing from a valid file.
        try:
            if not self.closed:
                self.flush()
        except BaseException:
            self._sealed._end(keep=False)
            raise
        self._sealed.close()

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        trace: TracebackType | None,
    ) -> None:
        if kind is not None:
            self._sealed._end(keep=False)
        self.close()

    def __del__(self) -> None:
        """Leave the `Writer` to its own finaliser."""
