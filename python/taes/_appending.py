"""Appending to a sealed file, which means sealing all of it anew."""

from __future__ import annotations

import contextlib
import io
import os
import sys
from collections.abc import Iterator
from typing import Any

from fsspec.implementations.local import LocalFileSystem

from . import _native
from ._conditions import S3Object, tells_of_change
from ._destinations import Destinations
from ._errors import Error, ParameterError
from ._stores import beneath, drop_cached, uncached
from ._targets import Target

if sys.platform != "win32":
    import fcntl

# Files can share a header, of up to 1 MiB. The salt after it tells one from any other.
_START = (1 << 20) + 24

# The appends that are between their last check and their end, by process, kind of store and path.
_publishing: dict[tuple[object, ...], Appending] = {}


class Appending:
    """Refuses an append that would lose another writer's data, or one of the file's readers."""

    def __init__(self, store: Any, path: str) -> None:
        if beneath(store)[0]._intrans:
            raise io.UnsupportedOperation(
                "a sealed file cannot be appended to within a transaction, where a second append "
                "would not see the first; append before or after it"
            )
        # A cache may hold an old copy, from which an append would undo all that came after it.
        self.store, self.path = uncached(store, path)
        self._is_local = isinstance(self.store, LocalFileSystem)
        self._given = store, path
        # First, so that its condition also covers a change while the old contents are read.
        self._object = S3Object(self.store, self.path) if hasattr(self.store, "call_s3") else None
        self._start = self._read_start()

    def _read_start(self) -> bytes | None:
        self.store.invalidate_cache(self.store._parent(self.path))
        try:
            size = self.store.size(self.path)
            end = _START if size is None else min(size, _START)
            return self.store.cat_file(self.path, start=0, end=end) if end else b""
        except FileNotFoundError:
            return None

    @property
    def has_contents(self) -> bool:
        return bool(self._start)

    @property
    def _is_exclusive(self) -> bool:
        """A new local file has nothing to lock, so it must not replace one that appears."""
        return self._start is None and self._is_local and not os.path.islink(self.path)

    def destination(self, usual: Destinations, path: str, options: dict[str, Any]) -> Target:
        """The new file. On S3 it goes past any cache, whose upload would take no condition."""
        if self._object:
            usual, path = Destinations(self.store), self.path
            options = self._object.headers() | options
        return usual.open(path, self._is_exclusive, options, self._publish)

    def check_secret(self, secret: _native.Secret) -> None:
        if not secret.bare and not _native.has_readers_of(secret, self._start or b""):
            raise ParameterError(
                f"{self.path!r} is armored, or sealed for other secrets or at another cost, and "
                "appending would seal it for this secret alone; give all of its secrets and "
                "public keys, or read it and write it anew"
            )

    def _lock_file(self, held: contextlib.ExitStack) -> bool:
        """Keep other processes from publishing an append, unless one is doing so already."""
        if self._is_local and sys.platform != "win32":
            try:
                file = held.enter_context(open(self.path, "rb"))  # noqa: SIM115
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except OSError as error:
                # The file is new, or its disk has no such locks.
                return not isinstance(error, BlockingIOError)
        return True

    def _changed(self) -> Error:
        return Error(
            f"another writer changed or locked {self.path!r} during this append, which was "
            "discarded; append again, one writer at a time"
        )

    @contextlib.contextmanager
    def noticing_changes(self) -> Iterator[None]:
        """Turn the store's own word of another writer into ours."""
        try:
            yield
        except OSError as error:
            if tells_of_change(error):
                raise self._changed() from error
            raise

    def _publish(self, target: Target) -> None:
        """Commit unless the file has changed, and keep other appends out meanwhile."""
        name = (os.getpid(), type(self.store), self.path)
        with contextlib.ExitStack() as held, self.noticing_changes():
            if is_first := _publishing.setdefault(name, self) is self:
                held.callback(_publishing.pop, name)
            if not (is_first and self._lock_file(held) and self._read_start() == self._start):
                raise self._changed()
            if self._object:
                self._object.replace(target)
                drop_cached(*self._given)
            else:
                target.commit()
