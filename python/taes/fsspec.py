"""Sealed files on any fsspec file system: `taes::file://...`, `taes::s3://...`."""

from __future__ import annotations

import contextlib
import functools
import io
import os
from collections.abc import Callable
from typing import Any

import fsspec
from fsspec.compression import compr
from fsspec.core import get_compression
from fsspec.implementations.chained import ChainedFileSystem
from fsspec.implementations.dirfs import DirFileSystem
from fsspec.implementations.local import LocalFileSystem

from ._errors import Error
from ._open import as_text
from ._reader import Reader
from ._secret import Secret, resolve
from ._targets import Device, Target, at_path
from ._writer import CompressingWriter, Writer

__all__ = ["SealedFileSystem"]

_Info = dict[str, Any]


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


def _target(store: Any, path: str, options: _Info) -> Target:
    while isinstance(store, DirFileSystem):
        store, path = store.fs, store._join(path)
    if store._intrans:
        return _Deferred(store.open(path, "wb", **options), store.transaction)
    if isinstance(store, LocalFileSystem):
        path = store._strip_protocol(path)
        if store.auto_mkdir:
            store.makedirs(store._parent(path), exist_ok=True)
        return at_path(path)
    if type(store)._open is fsspec.AbstractFileSystem._open:
        # A wrapper that has only `open`. The inherited `_open` would drop all that is written.
        return Device(store.open(path, "wb", **options))
    return _Upload(store._open(path, "wb", **options | {"autocommit": False}))


class _HidingSecrets(type(ChainedFileSystem)):  # type: ignore[misc]
    """fsspec keeps a file system's arguments and hashes them into names, so it gets a `Secret`."""

    def __call__(cls, *args: Any, **options: Any) -> Any:
        options = fsspec.config.apply_config(cls, options)
        if options.keys() & {"recipients", "identities"}:
            raise TypeError("give public keys as secret=taes.Secret(recipients=…, identities=…)")
        given = {name: options.pop(name, None) for name in ("password", "key")}
        bare = options.pop("bare", False)
        resolve(given["password"], given["key"], bare, options.get("secret"))
        options["secret"] = options.get("secret") or Secret(**given, bare=bare)
        # `None` keeps fsspec from filling these in again from its configuration.
        return super().__call__(*args, **options, password=None, key=None, bare=None)


def _forwarded(name: str) -> Callable[..., Any]:
    """A method that needs no secret, and goes to the store as it is."""

    def method(self: SealedFileSystem, *args: Any, **options: Any) -> Any:
        args = tuple(map(_without_prefix, args))
        return getattr(self._store, name)(*args, **options)

    method.__name__ = name
    return method


def _without_prefix(path: Any) -> Any:
    if isinstance(path, list):
        return [_without_prefix(item) for item in path]
    return path.removeprefix("taes::").removeprefix("taes://") if isinstance(path, str) else path


class SealedFileSystem(ChainedFileSystem, metaclass=_HidingSecrets):  # type: ignore[misc]
    """Seals each file that is written to another file system, and opens each that is read.

    Give one of `secret`, `password` and `key`; and either `fs` or, as a chained URL does,
    `target_protocol` and `target_options`. Names and folders pass through unchanged.
    """

    protocol = "taes"
    cachable = False

    def __init__(
        self,
        *,
        secret: Secret,
        fs: fsspec.AbstractFileSystem | None = None,
        target_protocol: str = "file",
        target_options: dict[str, Any] | None = None,
        **options: Any,
    ) -> None:
        super().__init__(**options)
        self._secret = secret
        # Not `fs`: `fsspec.open_files` follows that name to a cache and writes plaintext to it.
        self._store = fs or fsspec.filesystem(target_protocol, **(target_options or {}))
        self.sep, self.root_marker = self._store.sep, self._store.root_marker
        # fsspec calls these on the class to parse a URL, and on the instance for paths.
        self._strip_protocol = _forwarded("_strip_protocol").__get__(self)
        self._parent = _forwarded("_parent").__get__(self)

    def __repr__(self) -> str:
        return f"<SealedFileSystem over {type(self._store).__name__}>"

    def unstrip_protocol(self, name: str) -> str:
        return f"taes::{self._store.unstrip_protocol(_without_prefix(name))}"

    def open(
        self,
        path: str,
        mode: str = "rb",
        block_size: int | None = None,
        cache_options: _Info | None = None,
        compression: str | None = None,
        **options: Any,
    ) -> Any:
        text = [options.pop(name, None) for name in ("encoding", "errors", "newline")]
        codec = get_compression(path, compression)
        file = self._open(path, mode, block_size=block_size, codec=codec, **options)
        return file if "b" in mode else as_text(file, *text)

    def _open(self, path: str, mode: str = "rb", codec: str | None = None, **options: Any) -> Any:
        path, secret = self._strip_protocol(path), self._secret._shared()
        match mode.replace("b", "").replace("t", ""):
            case "r":
                # The reader knows which chunks it needs; the store's cache would fetch far more.
                file = self._store.open(path, "rb", cache_type="none")
                reader = Reader(file, secret, owned=True)
                with contextlib.ExitStack() as on_error:
                    on_error.enter_context(reader)
                    _ = reader.size
                    on_error.pop_all()
                return _decompressing(reader, codec) if codec else reader
            case "x" if self._store.exists(path):
                raise FileExistsError(path)
            case "w" | "x":
                target = _target(self._store, path, options)
                if codec:
                    compress = functools.partial(compr[codec], mode="w")
                    return CompressingWriter(target, secret, path, compress)
                return Writer(target, secret, path)
        raise io.UnsupportedOperation(
            "a sealed file can be read or written whole, never changed or appended to; "
            "write it through one open file, or as a file for each part"
        )

    def get_file(self, rpath: str, lpath: Any = None, *args: Any, **options: Any) -> None:
        """Download whole or not at all, since damage may show only after much has been written."""
        outfile = args[1] if args[1:] else options.get("outfile")
        if not isinstance(lpath, str | os.PathLike) or outfile or self.isdir(rpath):
            super().get_file(rpath, lpath, *args, **options)
            return
        os.makedirs(os.path.dirname(os.path.abspath(lpath)), exist_ok=True)
        target = at_path(os.fspath(lpath), plaintext=True)
        try:
            super().get_file(rpath, lpath, *args[:1], **options | {"outfile": target.file})
            target.commit()
        except BaseException:
            target.discard()
            raise

    def _size(self, path: str) -> int:
        with self._open(path) as reader:
            assert isinstance(reader, Reader)
            return reader.size

    def info(self, path: str, **options: Any) -> _Info:
        """The store's details, with the authenticated size of the plaintext."""
        info: _Info = self._store.info(self._strip_protocol(path), **options)
        return info if info["type"] == "directory" else info | {"size": self._size(path)}

    def _listed(self, info: _Info) -> _Info:
        """One stray file must not hide a folder, so here a size that cannot be proved is `None`."""
        if info["type"] == "directory":
            return info
        try:
            return info | {"size": self._size(info["name"])}
        except (Error, FileNotFoundError, IsADirectoryError, PermissionError):
            return info | {"size": None}

    def ls(self, path: str, detail: bool = True, **options: Any) -> list[Any]:
        entries = self._store.ls(self._strip_protocol(path), detail=detail, **options)
        return [self._listed(entry) if detail else entry for entry in entries]

    def _found(self, found: Any) -> Any:
        if isinstance(found, dict):
            return {name: self._listed(info) for name, info in found.items()}
        return found

    def find(self, path: str, *args: Any, **options: Any) -> Any:
        return self._found(self._store.find(_without_prefix(path), *args, **options))

    def glob(self, path: str, *args: Any, **options: Any) -> Any:
        return self._found(self._store.glob(_without_prefix(path), *args, **options))

    @property
    def transaction(self) -> Any:
        return self._store.transaction

    checksum = _forwarded("checksum")
    cp_file = _forwarded("cp_file")
    created = _forwarded("created")
    end_transaction = _forwarded("end_transaction")
    exists = _forwarded("exists")
    invalidate_cache = _forwarded("invalidate_cache")
    isdir = _forwarded("isdir")
    isfile = _forwarded("isfile")
    lexists = _forwarded("lexists")
    makedirs = _forwarded("makedirs")
    mkdir = _forwarded("mkdir")
    modified = _forwarded("modified")
    mv = _forwarded("mv")
    rm = _forwarded("rm")
    rm_file = _forwarded("rm_file")
    rmdir = _forwarded("rmdir")
    start_transaction = _forwarded("start_transaction")
    ukey = _forwarded("ukey")


def _decompressing(file: Reader, codec: str) -> Any:
    """Most codecs leave their file open."""
    wrapper = compr[codec](file, mode="r")
    close_codec = wrapper.close

    def close() -> None:
        with file:
            close_codec()

    wrapper.close = close
    return wrapper
