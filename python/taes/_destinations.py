"""How a sealed file is kept or thrown away on each kind of fsspec file system."""

from __future__ import annotations

import contextlib
import functools
import os
from collections.abc import Callable
from typing import Any

import fsspec
from fsspec.implementations.local import LocalFileSystem
from fsspec.spec import AbstractBufferedFile

from ._errors import Error, warn
from ._renaming import Server
from ._stores import beneath, is_whole_or_nothing, protocols
from ._targets import Device, Relayed, Spooled, Target, already_exists, at_path

# With `autocommit=False`, these stores write to the server's /tmp, which may not exist.
_NEED_TMP = {"ftp", "sftp"}

_Guard = Callable[[Target], None]


class _Upload(Target):
    """A file that the store publishes when it is closed, or else when it is then committed."""

    def __init__(self, file: Any) -> None:
        super().__init__(file)
        if isinstance(file, AbstractBufferedFile):
            # Its finaliser may run before ours, and some stores publish at any `close`.
            vars(file)["close"] = lambda: None

    def flush(self) -> None:
        """Nothing is visible before `commit`, so the store may pick its own part sizes."""

    def _close(self) -> None:
        if isinstance(self.file, AbstractBufferedFile):
            vars(self.file).pop("close", None)
        self.file.close()

    def commit(self) -> None:
        self._close()
        if hasattr(self.file, "commit") and not getattr(self.file, "autocommit", False):
            self.file.commit()

    def discard(self) -> None:
        # The error that led here matters more than a failure to tidy up.
        with contextlib.suppress(Exception):
            if isinstance(self.file, AbstractBufferedFile):
                self.file.closed = True
            else:
                # A cache ignores this option when it opens a file, and would publish on `close`.
                self.file.autocommit = False
                self.file.close()
        with contextlib.suppress(Exception):
            self.file.discard()


class _Deferred(_Upload):
    """A file that joins the store's transaction once it is whole.

    The transaction's end would publish an open file too, cut short before its last chunk.
    """

    def __init__(self, store: Any, transaction: Any, path: str, options: dict[str, Any]) -> None:
        self._store, self._transaction, self._path = store, transaction, path
        self._check_in_time()
        super().__init__(store.open(path, "wb", **options))
        self._is_listed = self.file in self._transaction.files
        if self._is_listed:
            self._transaction.files.remove(self.file)

    def _check_in_time(self) -> None:
        if not self._store._intrans or self._store.transaction is not self._transaction:
            raise Error(
                f"the sealed file {self._path!r} was still open at the end of its transaction, so "
                "it was discarded; close it within the transaction"
            )

    def commit(self) -> None:
        self._check_in_time()
        self._close()
        if self._is_listed:
            self._transaction.files.append(self.file)


class _Guarded(Relayed):
    """A file that `guard` commits, or refuses to."""

    def __init__(self, target: Target, guard: _Guard) -> None:
        super().__init__(target)
        self._guard = guard

    def commit(self) -> None:
        self._guard(self._target)


class Held(Relayed):
    """A file that, once closed, waits for its own `publish`."""

    def __init__(self, target: Target, path: str) -> None:
        super().__init__(target)
        self._path, self._process = path, os.getpid()
        self._is_whole = False

    def commit(self) -> None:
        self._is_whole = True

    def _is_waiting(self) -> bool:
        return self._is_whole and self._process == os.getpid()

    def publish(self) -> None:
        if not self._is_waiting():
            raise Error("this file is committed or discarded already, or is another process's")
        self._is_whole = False
        try:
            self._target.commit()
        except BaseException:
            self._target.discard()
            raise

    def discard(self) -> None:
        self._is_whole = False
        self._target.discard()

    def drop(self) -> None:
        """Discard it if it is still waiting."""
        if self._is_waiting():
            self.discard()

    def __del__(self) -> None:
        if self._is_waiting():
            self.discard()
            warn(
                f"the sealed file {self._path!r} was opened with autocommit=False and never "
                "committed, so it was discarded; call commit() or discard()"
            )


class Destinations:
    """Makes the targets on one store."""

    def __init__(self, store: Any) -> None:
        self._store = store
        self._server = Server(beneath(store)[0])

    def open(
        self,
        path: str,
        exclusive: bool,
        options: dict[str, Any],
        guard: _Guard | None = None,
    ) -> Target:
        """With a `guard`, that commits the file, or refuses to."""
        store, path = beneath(self._store, path)
        if exclusive and store.exists(path):
            raise already_exists(path)
        at_close = options.pop("autocommit", not store._intrans)
        if store._intrans and not at_close:
            deferred = functools.partial(_Deferred, store, store.transaction, path, options)
            # Not every store heeds its own transaction.
            is_safe = isinstance(store, LocalFileSystem) or is_whole_or_nothing(store)
            return deferred() if is_safe else Spooled(deferred)
        target = self._at_once(store, path, exclusive, options)
        target = _Guarded(target, guard) if guard else target
        return target if at_close else Held(target, path)

    def _at_once(self, store: Any, path: str, exclusive: bool, options: dict[str, Any]) -> Target:
        if isinstance(store, LocalFileSystem):
            path = store._strip_protocol(path)
            if store.auto_mkdir:
                store.makedirs(store._parent(path), exist_ok=True)
            return at_path(path, exclusive=exclusive)
        if _NEED_TMP.intersection(protocols(store)):
            return self._server.open(path, exclusive, options)
        if is_whole_or_nothing(store):
            if exclusive:
                # It may be able to refuse at the moment of publishing.
                with contextlib.suppress(NotImplementedError, ValueError):
                    return _Upload(store._open(path, "xb", **options, autocommit=True))
            return _Upload(store._open(path, "wb", **options, autocommit=True))

        # Any other store may empty the old file on opening it, or show each part as it comes.
        def upload() -> Target:
            if exclusive and store.exists(path):
                raise already_exists(path)
            if type(store)._open is fsspec.AbstractFileSystem._open:
                # A wrapper that has only `open`. The inherited `_open` would drop what is written.
                return Device(store.open(path, "wb", **options))
            return _Upload(store._open(path, "wb", **options, autocommit=False))

        return Spooled(upload)
