"""Appending to a sealed file, which means sealing all of it anew."""

from __future__ import annotations

import io
from typing import Any

from . import _native
from ._errors import Error, ParameterError
from ._stores import beneath

# So much of a file's start holds random bytes, and so tells it from any other.
_START = 1024


def _readers(start: bytes) -> bytes:
    """The version, the kind or the number of its secrets, and the cost of a lone password."""
    return start[: 20 if start[6:8] == b"\1\1" else 8]


class Appending:
    """Refuses an append that would lose another writer's data, or one of the file's readers."""

    def __init__(self, store: Any, path: str) -> None:
        if beneath(store)[0]._intrans:
            raise io.UnsupportedOperation(
                "a sealed file cannot be appended to within a transaction, where a second append "
                "would not see the first; append before or after it"
            )
        self._store, self._path = store, path
        self._start = self._read_start()

    def _read_start(self) -> bytes | None:
        self._store.invalidate_cache(self._store._parent(self._path))
        try:
            with self._store.open(self._path, "rb", cache_type="none") as file:
                start: bytes = file.read(_START)
        except FileNotFoundError:
            return None
        return start

    @property
    def exists(self) -> bool:
        return self._start is not None

    def check_secret(self, secret: _native.Secret) -> None:
        if secret.bare or self._start is None:
            return
        if _readers(self._start) != _readers(_native.seal(b"", secret, b"")):
            raise ParameterError(
                f"{self._path!r} is armored, or sealed for other secrets or at another cost, and "
                "appending would seal it for this secret alone; give all of its secrets, or read "
                "it and write it anew"
            )

    def check_unchanged(self) -> None:
        if self._read_start() != self._start:
            raise Error(
                f"another writer changed {self._path!r} during this append, which was discarded; "
                "append again, one writer at a time"
            )
