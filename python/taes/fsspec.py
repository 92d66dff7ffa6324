"""Sealed files on any fsspec file system: `taes::file://...`, `taes::s3://...`.

A read fetches the header, the last chunk and the chunks of its range; reads in a row fetch up to
4 MiB ahead. In a listing, the size of a file that does not open is `None`, where `info`, `size`
and `open` raise. A write is published by `close` or, with `autocommit=False`, by `commit`.

`fsspec.generic.rsync` takes `taes://` URLs, with the secret in `fsspec.config.conf["taes"]`. Over
an async store such as S3, give it a running loop of its own: `inst_kwargs={"loop": loop}`.
"""

from __future__ import annotations

import contextlib
import functools
import io
import os
import re
import sys
from collections.abc import Callable, Iterator
from typing import Any

import fsspec
from fsspec.callbacks import DEFAULT_CALLBACK, Callback
from fsspec.compression import compr
from fsspec.core import get_compression
from fsspec.implementations.local import LocalFileSystem

from . import _native
from ._errors import Error
from ._open import as_text
from ._secret import Secret, resolve
from ._stored_files import (
    SharedReader,
    StoredCompressingWriter,
    StoredReader,
    StoredWriter,
    decompressing,
)
from ._stores import Destinations, protocols
from ._targets import at_path

# Not an `ImportError`, which fsspec would replace with one of its own.
if tuple(map(int, fsspec.__version__.split(".")[:2])) < (2025, 12):
    raise RuntimeError(
        f"taes needs fsspec 2025.12 or later, and this is {fsspec.__version__}; "
        "run: pip install --upgrade fsspec"
    )

from fsspec.implementations.chained import ChainedFileSystem

__all__ = ["SealedFileSystem"]

_Info = dict[str, Any]
_SECRET_OPTIONS = ("password", "key", "key_file", "bare")


class _HidingSecrets(type(ChainedFileSystem)):  # type: ignore[misc]
    """Turns a password or key into a `Secret`, since fsspec stores and hashes the arguments."""

    def __call__(cls, *args: Any, **options: Any) -> Any:
        options = fsspec.config.apply_config(cls, options)
        if options.keys() & {"recipients", "identities"}:
            raise TypeError("give public keys as secret=taes.Secret(recipients=…, identities=…)")
        if "context" in options:
            raise TypeError("the file system binds no context; pass context= to taes.open")
        password, key, key_file, bare = (options.pop(name, None) for name in _SECRET_OPTIONS)
        if key_file is not None and options.get("secret") is None and password is None:
            # Read once, since it may be a pipe.
            options["secret"] = Secret(key=key, key_file=key_file, bare=bool(bare))
        else:
            resolve(password, key, bool(bare), options.get("secret"), key_file)
            options["secret"] = options.get("secret") or Secret(
                password=password, key=key, bare=bool(bare)
            )
        # `None` keeps fsspec from filling these in again from its configuration.
        fs = super().__call__(*args, **options, **dict.fromkeys(_SECRET_OPTIONS))
        if key_file is not None:
            fs._for_json |= {"key_file": os.path.abspath(os.fsdecode(key_file)), "bare": bool(bare)}
        return fs


def _forwarded(name: str) -> Callable[..., Any]:
    """A method that needs no secret, and goes to the store as it is."""

    def method(self: SealedFileSystem, *args: Any, **options: Any) -> Any:
        paths = {key: _without_prefix(it) for key, it in options.items() if "path" in key}
        return getattr(self._store, name)(*map(_without_prefix, args), **options | paths)

    method.__name__ = name
    return method


def _without_prefix(path: Any) -> Any:
    if isinstance(path, list | tuple):
        return [_without_prefix(item) for item in path]
    return re.sub("^taes(://::|://|::)", "", path) if isinstance(path, str) else path


def _without_secrets(store: _Info) -> _Info:
    """A cache or an archive holds the options of the next file system, which may be one of ours."""
    store = {name: _without_secrets(it) if type(it) is dict else it for name, it in store.items()}
    if store.get("target_protocol") == "taes":
        for name in ("password", "key"):
            (store.get("target_options") or {}).pop(name, None)
    return store


class SealedFileSystem(ChainedFileSystem, metaclass=_HidingSecrets):  # type: ignore[misc]
    """Seals each file that is written to another file system, and opens each that is read.

    Give one of `secret`, `password`, `key` and `key_file`; and either `fs` or, as a chained URL
    does, `target_protocol` and `target_options`. Names and folders pass through unchanged.

    A listing with details opens each file to prove its size. Without `verify_sizes` it works the
    sizes out from the store's, as if every file were whole and sealed for the same secrets.
    """

    protocol: str | tuple[str, ...] = "taes"
    cachable = False

    def __init__(
        self,
        *,
        secret: Secret,
        fs: fsspec.AbstractFileSystem | None = None,
        target_protocol: str = "file",
        target_options: dict[str, Any] | None = None,
        verify_sizes: bool = True,
        **options: Any,
    ) -> None:
        super().__init__(**options)
        self._secret = secret
        # Not `fs`: `fsspec.open_files` follows that name to a cache and writes plaintext to it.
        self._store = fs or fsspec.filesystem(target_protocol, **(target_options or {}))
        self._destinations = Destinations(self._store)
        self._verify_sizes = verify_sizes
        self._front = secret._shared().front
        self._is_chained = "fo" in options
        self._for_json: _Info = {"verify_sizes": verify_sizes} | (
            {"fo": options["fo"]} if self._is_chained else {}
        )
        # DuckDB passes on only the URLs that start with one of these names and "://". A cache has
        # a name of its own, and yet gives the URLs of the store behind it.
        schemes = {*protocols(self._store), self._store.unstrip_protocol("/").partition("://")[0]}
        self.protocol = (*protocols(self), *sorted(f"taes::{scheme}" for scheme in schemes))
        self.sep, self.root_marker = self._store.sep, self._store.root_marker
        # fsspec calls these on the class to parse a URL, and on the instance for paths.
        self._strip_protocol = _forwarded("_strip_protocol").__get__(self)
        self._parent = _forwarded("_parent").__get__(self)

    def __repr__(self) -> str:
        return f"<SealedFileSystem over {type(self._store).__name__}>"

    def to_dict(self, *, include_password: bool = True) -> _Info:
        """All but the secret, which `from_dict` gets from `key_file`, fsspec's configuration, or
        an added `secret`. `include_password` is about the store's own."""
        kind = type(self)
        store = _without_secrets(self._store.to_dict(include_password=include_password))
        names = {"cls": f"{kind.__module__}:{kind.__name__}", "protocol": "taes"}
        return names | {"args": [], "fs": store} | self._for_json

    def unstrip_protocol(self, name: str) -> str:
        """A URL that opens the file again, in the form by which this file system was made."""
        url = self._store.unstrip_protocol(_without_prefix(name))
        if self._is_chained:
            return f"taes::{url}"
        # `fsspec.generic` looks a file system up by all that precedes "://".
        if type(self._store) is LocalFileSystem:
            return f"taes://{self._store._strip_protocol(url)}"
        return f"taes://::{url}"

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
                reader = self._reader(path)
                return decompressing(reader, codec) if codec else reader
            case "w" | "x":
                target = self._destinations.open(path, "x" in mode, options)
                if codec:
                    compress = functools.partial(compr[codec], mode="w")
                    writer: StoredWriter = StoredCompressingWriter(target, secret, path, compress)
                else:
                    writer = StoredWriter(target, secret, path)
                writer.fs, writer.path = self, path
                return writer
        raise io.UnsupportedOperation(
            "a sealed file can be read or written whole, never changed or appended to; "
            "write it through one open file, or as a file for each part"
        )

    def _reader(self, path: str) -> StoredReader:
        # The reader knows which chunks it needs; the store's cache would fetch far more.
        file = self._store.open(path, "rb", cache_type="none")
        if isinstance(file, io.BytesIO):
            # `memory://` gives all its readers one object, and so one position.
            file = io.BytesIO(file.getvalue())
        kind = SharedReader if "duckdb" in sys.modules else StoredReader
        reader = kind(file, self._secret._shared(), path)
        reader.fs, reader.path = self, path
        with contextlib.ExitStack() as on_error:
            on_error.enter_context(reader)
            _ = reader.size
            on_error.pop_all()
        return reader

    def pipe_file(self, path: str, value: Any, mode: str = "overwrite", **options: Any) -> None:
        with self.open(path, "xb" if mode == "create" else "wb", **options) as file:
            file.write(value)

    def touch(self, path: str, truncate: bool = True, **options: Any) -> None:
        if truncate or not self.exists(path):
            self.pipe_file(path, b"", **options)
        else:
            self._store.touch(self._strip_protocol(path), truncate=False, **options)

    def get_file(
        self,
        rpath: str,
        lpath: Any = None,
        callback: Callback = DEFAULT_CALLBACK,
        outfile: Any = None,
        *args: Any,
        **options: Any,
    ) -> None:
        """Download whole or not at all, since damage may show only after much has been written."""
        if not isinstance(lpath, str | os.PathLike) or outfile or self.isdir(rpath):
            super().get_file(rpath, lpath, callback, outfile, *args, **options)
            return
        os.makedirs(os.path.dirname(os.path.abspath(lpath)), exist_ok=True)
        target = at_path(os.fspath(lpath), plaintext=True)
        try:
            with self.open(rpath, "rb", **options) as source:
                callback.set_size(getattr(source, "size", None))
                while data := source.read(self.blocksize):
                    callback.relative_update(target.file.write(data))
            target.commit()
        except BaseException:
            target.discard()
            raise

    def _size(self, path: str) -> int:
        with self._reader(self._strip_protocol(path)) as reader:
            return reader.size

    def _has_contents(self, info: _Info) -> bool:
        """Opening a FIFO or a device could wait for ever, or use up what it holds."""
        if info.get("type") == "other" and info.get("islink"):
            with contextlib.suppress(OSError):
                info = self._store.info(info["name"])
        return info.get("type") not in ("directory", "other", None)

    def info(self, path: str, **options: Any) -> _Info:
        """The store's details, with the authenticated size of the plaintext."""
        info: _Info = self._store.info(self._strip_protocol(path), **options)
        return info | {"size": self._size(path)} if self._has_contents(info) else info

    def _listed(self, info: _Info) -> _Info:
        """One stray file must not hide a folder, so here a size that cannot be told is `None`."""
        if not self._has_contents(info):
            return info
        stored = info.get("size")
        if not self._verify_sizes and self._front is not None and stored is not None:
            return info | {"size": _native.plaintext_size(stored, self._front)}
        try:
            size = self._size(info["name"])
        except (Error, FileNotFoundError, IsADirectoryError, PermissionError):
            return info | {"size": None}
        if self._front is None and stored is not None:
            # A header for several secrets, or for public keys, has no fixed length.
            self._front = max(0, stored - _native.chunks_size(size))
        return info | {"size": size}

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

    def walk(
        self, path: str, maxdepth: int | None = None, *args: Any, **options: Any
    ) -> Iterator[tuple[str, Any, Any]]:
        options |= zip(("topdown", "on_error"), args, strict=False)
        for folder, folders, files in self._store.walk(_without_prefix(path), maxdepth, **options):
            yield folder, folders, self._found(files)

    def tree(self, *args: Any, **options: Any) -> Any:
        shows_sizes = args[3] if args[3:] else options.get("display_size")
        # The inherited method lists with details, whatever it shows.
        tree = super().tree if shows_sizes else _forwarded("tree").__get__(self)
        return tree(*args, **options)

    def du(
        self,
        path: str,
        total: bool = True,
        maxdepth: int | None = None,
        withdirs: bool = False,
        **options: Any,
    ) -> Any:
        if self._verify_sizes:
            return super().du(path, total, maxdepth, withdirs, **options)
        found = self.find(path, maxdepth=maxdepth, withdirs=withdirs, detail=True, **options)
        sizes = {name: info.get("size") for name, info in found.items()}
        sizes = {name: self.size(name) if size is None else size for name, size in sizes.items()}
        return sum(sizes.values()) if total else sizes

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
