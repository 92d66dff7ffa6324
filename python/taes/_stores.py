"""How a sealed file is kept or thrown away on each kind of fsspec file system."""

from __future__ import annotations

import contextlib
import os
import posixpath
from typing import Any

import fsspec
from fsspec.asyn import AsyncFileSystem
from fsspec.implementations.dirfs import DirFileSystem
from fsspec.implementations.local import LocalFileSystem

from ._errors import Error, warn
from ._targets import Device, Target, already_exists, at_path
from ._types import Writable

# With `autocommit=False`, these stores write to the server's /tmp, which may not exist.
_NEED_TMP = {"ftp", "sftp"}


def protocols(store: Any) -> tuple[str, ...]:
    return (store.protocol,) if isinstance(store.protocol, str) else tuple(store.protocol)


class _Upload(Target):
    """A file that the store publishes only on `commit`, if it can defer that."""

    def flush(self) -> None:
        """Nothing is visible before `commit`, so the store may pick its own part sizes."""

    def commit(self) -> None:
        self.file.close()
        if hasattr(self.file, "commit"):
            self.file.commit()

    def discard(self) -> None:
        # The error that led here matters more than a failure to tidy up.
        with contextlib.suppress(Exception):
            # A cache ignores this option when it opens a file, and would publish on `close`.
            self.file.autocommit = False
        with contextlib.suppress(Exception):
            self.file.close()
        with contextlib.suppress(Exception):
            self.file.discard()


class _Deferred(_Upload):
    """A file that waits for the store's transaction, and leaves it when it is discarded."""

    def __init__(self, file: Any, transaction: Any) -> None:
        super().__init__(file)
        self._transaction = transaction

    def commit(self) -> None:
        self.file.close()

    def discard(self) -> None:
        with contextlib.suppress(ValueError):
            self._transaction.files.remove(self.file)
        super().discard()


def _hidden_beside(path: str) -> str:
    # Not the store's `_parent`, which on SFTP is the same for "/name" and "name".
    return posixpath.join(posixpath.dirname(path), f".taes-{os.urandom(8).hex()}.tmp")


class _Renamed(Device):
    """A file that is written under a hidden name beside its own."""

    def __init__(self, store: Any, path: str, exclusive: bool, options: dict[str, Any]) -> None:
        self._store, self._path, self._exclusive = store, path, exclusive
        self._hidden = _hidden_beside(path)
        super().__init__(store.open(self._hidden, "wb", **options))

    def commit(self) -> None:
        self.file.close()
        store, path = self._store, self._path
        if self._exclusive and store.exists(path):
            raise already_exists(path)
        try:
            store.mv(self._hidden, path)
        except Exception:
            if not store.isfile(path):
                raise
            # Some servers rename nothing over a file.
            store.mv(path, aside := _hidden_beside(path))
            try:
                store.mv(self._hidden, path)
            except BaseException:
                store.mv(aside, path)
                raise
            store.rm_file(aside)

    def discard(self) -> None:
        # The error that led here matters more than a failure to tidy up.
        with contextlib.suppress(Exception):
            self.file.close()
        with contextlib.suppress(Exception):
            self._store.rm_file(self._hidden)


def _can_rename(store: Any, path: str) -> bool:
    """Try it on an empty file. Each server refuses with an exception of its own."""
    store.touch(name := _hidden_beside(path))
    try:
        store.mv(name, other := _hidden_beside(path))
        name = other
    except Exception:
        return False
    finally:
        with contextlib.suppress(Exception):
            store.rm_file(name)
    return True


class Held(Target):
    """A file that, once closed, waits for its own `publish`."""

    def __init__(self, target: Target, path: str) -> None:
        self._target, self._path, self._process = target, path, os.getpid()
        self._is_whole = False

    def sink(self) -> Writable:
        return self._target.sink()

    def flush(self) -> None:
        self._target.flush()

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
        self._renames: dict[str, bool] = {}

    def open(self, path: str, exclusive: bool, options: dict[str, Any]) -> Target:
        store = self._store
        while isinstance(store, DirFileSystem):
            store, path = store.fs, store._join(path)
        if exclusive and store.exists(path):
            raise already_exists(path)
        if options.pop("autocommit", not store._intrans):
            return self._at_once(store, path, exclusive, options)
        if store._intrans:
            return _Deferred(store.open(path, "wb", **options), store.transaction)
        return Held(self._at_once(store, path, exclusive, options), path)

    def _at_once(self, store: Any, path: str, exclusive: bool, options: dict[str, Any]) -> Target:
        if isinstance(store, LocalFileSystem):
            path = store._strip_protocol(path)
            if store.auto_mkdir:
                store.makedirs(store._parent(path), exist_ok=True)
            return at_path(path, exclusive=exclusive)
        if _NEED_TMP.intersection(protocols(store)):
            folder = posixpath.dirname(path)
            if folder not in self._renames:
                # If no file can be made there, the attempt below says why.
                with contextlib.suppress(Exception):
                    self._renames[folder] = _can_rename(store, path)
            if self._renames.get(folder):
                return _Renamed(store, path, exclusive, options)
            return Device(store.open(path, "wb", **options))
        if type(store)._open is fsspec.AbstractFileSystem._open:
            # A wrapper that has only `open`. The inherited `_open` would drop all that is written.
            return Device(store.open(path, "wb", **options))
        if exclusive and isinstance(store, AsyncFileSystem):
            # An object store may be able to refuse at the moment of publishing.
            with contextlib.suppress(NotImplementedError, ValueError):
                return _Upload(store._open(path, "xb", **options, autocommit=False))
        return _Upload(store._open(path, "wb", **options, autocommit=False))
