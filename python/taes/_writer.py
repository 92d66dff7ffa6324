"""A sealed file open for writing.

It has no `name` and no `fileno()`: pandas and NumPy would use them to go around the encryption.
"""

from __future__ import annotations

import io
import os
import sys
import threading
import weakref
from types import TracebackType
from typing import TYPE_CHECKING, Any, BinaryIO

from . import _native
from ._errors import Error, warn
from ._targets import Target
from ._types import Buffer
from ._unwinding import Watch

_open_writers: weakref.WeakSet[Writer | TextWriter] = weakref.WeakSet()

if TYPE_CHECKING:

    class _Binary(io.BufferedIOBase, BinaryIO):
        def write(self, data: Buffer, /) -> int: ...

else:

    class _Binary(io.BufferedIOBase):
        # Native from the look-up on, so that Ctrl-C cannot come between a wrapper and the sealer.
        write = _native.Write()


class Writer(_Binary):
    """A sealed file open for writing.

    It is kept by the normal end of its `with`, by `commit`, or by a `close` when nothing has gone
    wrong. Otherwise it is discarded, and its path stays as it was.

    `abort`, or an error or Ctrl-C that leaves its `with`, discards it silently. These discard it
    with a `RuntimeWarning`:

    - `sys.exit`, a cancelled task or a closed generator that leaves its `with`.
    - A `close` while an exception that is newer than the file is being handled: in a `finally:` or
      `except:`, or by a wrapper such as `io.TextIOWrapper`, pandas or `fsspec.open`. To keep what
      you have written, call `commit` in the handler.
    - Never being closed, which is so even when an `io` wrapper around it is collected. At exit,
      where the files of daemon threads are discarded too, the warning may not show.

    The exceptions that count are those of the thread that closes the file, and of the asyncio task
    that opened it. Code that hands the `close` to another thread in any other way must call `abort`
    first.

    After a `write` has failed, the file cannot be kept: `close` discards it, and raises `OSError`.

    If you catch Ctrl-C and go on, every line whose `write` had returned is in the file. Ctrl-C can
    break off only a write of more than 8 MiB, or one to a file object, a pipe, a codec or a remote
    store, and that counts as a failed write.
    """

    mode = "wb"
    # `None` once the file is closed. `_native.Write` uses these two, `_lock` and `_position`.
    _sealer: Any = None
    _has_failed = False
    _is_kept = False
    # The last questions of a new `io.TextIOWrapper`, and the position then: see `seekable`.
    _asked: tuple[object, ...] = ()

    def __init__(
        self, target: Target, secret: _native.Secret, path: str | None, context: Buffer = b""
    ) -> None:
        self._target = target
        self._label = "a sealed file" if path is None else f"the sealed file {path!r}"
        self._position = 0
        self._lock = threading.RLock()
        self._wrapper_collected = False
        self._inherited = False
        try:
            self._watch: Watch | None = Watch()
            self._sealer = _native.Writer(target.sink(), secret, context)
        except BaseException:
            self._discard()
            raise
        _open_writers.add(self)

    def _discard(self) -> None:
        self._target.discard()

    def _leave_to_parent(self) -> None:
        """Close a forked child's copy, so that no finaliser flushes or removes anything."""
        if not self.closed:
            _native.leak(dict(vars(self)))
            self._sealer, self._inherited = None, True

    def _check_open(self) -> None:
        if self._inherited:
            raise Error(
                f"{self._label} was opened before a fork, and only the parent can write or close "
                "it; open another in the child, or send the data to the parent"
            )
        if self._sealer is None:
            raise ValueError("I/O operation on closed file")
        if sys.is_finalizing():
            # No other thread will ever run again, so it is no use waiting for one.
            if not self._lock.acquire(blocking=False):
                raise Error(
                    f"{self._label} is discarded, as a daemon thread was writing it at exit; "
                    "join the thread first"
                )
            self._lock.release()

    @property
    def closed(self) -> bool:
        return self._sealer is None

    def readable(self) -> bool:
        self._asked = ("readable", self._position)
        return False

    def writable(self) -> bool:
        self._asked = (
            ("both", self._position) if self._asked == ("readable", self._position) else ()
        )
        return True

    def seekable(self) -> bool:
        """False, except to a new `io.TextIOWrapper`, which asks after `readable` and `writable`.

        Only on a file that can seek does it put a byte-order mark at the start and nowhere else.
        """
        asked, self._asked = self._asked, ()
        return asked == ("both", self._position)

    def tell(self) -> int:
        return self._position

    def flush(self) -> None:
        """Flush the full chunks. The rest waits for `close`, as a short chunk ends the file."""
        self._check_open()
        self._target.flush()

    def abort(self) -> None:
        """Close the file and discard it. After `close`, this does nothing."""
        self._end(keep=False)

    def commit(self) -> None:
        """Close the file and keep it, even while an exception is being handled."""
        self._end(keep=True)
        if not self._is_kept:
            raise Error(f"{self._label} has been discarded, and cannot be committed")

    def close(self) -> None:
        """Make the file valid, unless an exception that is newer than it is being handled."""
        watch = self._watch
        if self._wrapper_collected:
            self._wrapper_collected = False
        elif self._inherited:
            # A child that is on its way out, as by `sys.exit`, does not mean to keep anything.
            self._end(keep=sys.exception() is None)
        elif watch and watch.sees_failure():
            self._abort_and_warn(
                "was closed while an exception was being handled",
                "call commit() to keep it all the same, or abort() to discard it quietly",
            )
        else:
            self._end(keep=True)

    def _dealloc_warn(self, wrapper: object, /) -> None:
        """`io`'s wrappers call this when they are collected, before an automatic `close`."""
        self._wrapper_collected = True

    def _abort_and_warn(self, cause: str, remedy: str) -> None:
        if not self.closed:
            self.abort()
            warn(f"{self._label} {cause}, so it was discarded; {remedy}")

    def _end(self, *, keep: bool) -> None:
        if self.closed and not (keep and self._inherited):
            return
        if self._inherited or sys.is_finalizing():
            self._check_open()
        with self._lock:
            sealer, self._sealer, self._watch = self._sealer, None, None
        if sealer is None:
            return
        if not keep:
            self._discard()
            return
        try:
            if self._has_failed:
                raise OSError(
                    f"{self._label} was discarded, as an earlier error or an interruption in "
                    "write() may have lost some of its data; write it again"
                )
            sealer.finish()
            self._target.commit()
            self._is_kept = True
        except BaseException:
            self._discard()
            raise

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        trace: TracebackType | None,
    ) -> None:
        if kind is not None and not issubclass(kind, Exception | KeyboardInterrupt):
            # `SystemExit`, `GeneratorExit` and a cancellation end without a traceback.
            cause = f"was still open when {kind.__name__} left its `with` block"
            self._abort_and_warn(cause, "call close() or abort() first")
        self._end(keep=kind is None)

    def __del__(self) -> None:
        self._abort_and_warn("was never closed", "use a `with` block")


class TextWriter(io.TextIOWrapper):
    """Text on a `Writer`. The base class alone would close and keep the file after an error."""

    def __init__(self, writer: Writer, **options: Any) -> None:
        self._sealed = writer
        super().__init__(writer, **options)
        _open_writers.add(self)

    def _leave_to_parent(self) -> None:
        """Make `write` say why it fails. An overriding method would slow the parent's calls."""
        vars(self)["write"] = lambda text: self._sealed._check_open()

    def abort(self) -> None:
        """Close the file and discard it. After `close`, this does nothing."""
        self._sealed.abort()

    def _flush_or_abort(self) -> None:
        """Text that a failed flush has dropped would be missing from a valid file."""
        try:
            if not self.closed:
                self.flush()
        except BaseException:
            self.abort()
            raise

    def seekable(self) -> bool:
        return False

    def commit(self) -> None:
        """Close the file and keep it, even while an exception is being handled."""
        self._flush_or_abort()
        self._sealed.commit()

    def close(self) -> None:
        self._flush_or_abort()
        self._sealed.close()

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        trace: TracebackType | None,
    ) -> None:
        if kind is None:
            self._flush_or_abort()
        self._sealed.__exit__(kind, error, trace)

    def __del__(self) -> None:
        """Leave the `Writer` to its own finaliser."""


def _leave_all_to_parent() -> None:
    for writer in list(_open_writers):
        writer._leave_to_parent()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_leave_all_to_parent)
