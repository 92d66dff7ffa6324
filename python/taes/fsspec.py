"""Sealed files on any fsspec file system: `taes::file://...`, `taes::s3://...`.

`SealedFileSystem` says how such a file system differs from its store.

`fsspec.generic.rsync` takes `taes://` URLs, with the secret in `fsspec.config.conf["taes"]`. Over
an async store such as S3, give it a running loop of its own: `inst_kwargs={"loop": loop}`. It
raises if a file fails, whatever its `on_error`, and from one `taes://` URL to another it puts no
plaintext on the disk. For that, importing this module wraps `fsspec.generic.copy_file_op`.
"""

from __future__ import annotations

import contextlib
import functools
import io
import os
import shutil
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import fsspec
from fsspec.callbacks import DEFAULT_CALLBACK, Callback
from fsspec.core import get_compression
from fsspec.implementations.local import LocalFileSystem

from . import _callers, _generic, _native
from ._appending import Appending
from ._bulk import Transfer, attempt, each
from ._codecs import decompressing
from ._destinations import Destinations
from ._errors import Error
from ._fetching import FOR_A_RANGE, FOR_OPEN, Info, Prefetch, Sources, explaining_strays
from ._open import as_text
from ._options import HidingSecrets, open_store, without_secrets
from ._paths import check_local, without_prefix
from ._secret import Secret
from ._sizes import Sizes
from ._stored_files import StoredReader, StoredWriter
from ._stores import beneath, is_async, protocols, takes_whole, uncached
from ._targets import at_path, committing

# Not an `ImportError`, which fsspec would replace with one of its own.
if tuple(map(int, fsspec.__version__.split(".")[:2])) < (2025, 12):
    raise RuntimeError(
        f"taes needs fsspec 2025.12 or later, and this is {fsspec.__version__}; "
        "run: pip install --upgrade fsspec"
    )

from fsspec.implementations.chained import ChainedFileSystem

__all__ = ["SealedFileSystem"]

# Methods that only some stores have, and that touch no file's contents.
_OPTIONAL = {"chmod", "link", "symlink", "islink", "metadata", "getxattr", "setxattr"}


def _forwarded(name: str) -> Callable[..., Any]:
    """A method that needs no secret, and goes to the store as it is."""

    def method(self: SealedFileSystem, *args: Any, **options: Any) -> Any:
        return self._forward(name, *args, **options)

    method.__name__ = name
    return method


class _WithSizes:
    """Stands in for the file system in fsspec's `tree`, which can show no unknown size."""

    tree = ChainedFileSystem.tree

    def __init__(self, fs: SealedFileSystem) -> None:
        self._fs = fs

    def ls(self, path: str, detail: bool) -> list[Info]:
        return self._fs._sized(self._fs.ls(path, detail=True))


class SealedFileSystem(ChainedFileSystem, metaclass=HidingSecrets):  # type: ignore[misc]
    """Seals each file that is written to another file system, and opens each that is read.

    Give one of `secret`, `password`, `key` and `key_file`; and either `fs` or, as a chained URL
    does, `target_protocol` and `target_options`. Names and folders pass through unchanged.
    Any other option goes to the store.

    These are refused: options for a store that is not in the URL, a local path that looks like a
    mistyped URL, a cache before `taes::`, which would keep plaintext, and `password` or `key` in
    Dask's `storage_options`, which it prints.

    A write is published by `close` or, with `autocommit=False`, by `commit`. Where the store is
    async, `cat`, `cat_ranges`, `pipe`, `get`, `put` and `sizes` work on up to 128 files at once, or
    on `batch_size`. It behaves as its store does, except in these things:

    Sizes. Only opening a file proves its size, so `info`, `size` and `du` open files, and raise if
    one does not open. `fsspec.generic.rsync` gets proved sizes too. `verify_sizes`, which a single
    listing also takes, says what a listing does:

    - By default it opens files on the local disk and in memory, and elsewhere gives each size as
      `None`. Dask may need one of the other two when its `filesystem=` is ours wrapped for PyArrow.
    - With `True` it opens each file. The size of one that does not open is `None`.
    - With `False` it works the sizes out from the stored ones, which is right only for whole files
      that are sealed for the same secrets.

    Appending seals the file anew. Each append reads and writes all of it, so Dask's
    `to_csv(single_file=True)` moves n/2 times the data for n partitions, and `trips/*.csv` is
    faster. It is refused in a transaction, if another writer changed the file meanwhile, or if the
    secret would seal it for other readers. A header does not name age keys, so only their number
    and kinds are compared, and the secret's own take their place. Of two appends that end at the
    same moment, one is refused on the local disk, and on an S3 that knows conditional writes.
    Elsewhere the last wins.

    Writing. A file cannot be changed in place, and a writer cannot seek. One that is still open
    when its transaction ends is discarded, and its `close` raises. A downloaded file is for its
    owner alone, and an uploaded one gets no content type from its name. Where a store has no safe
    way to replace a file and the upload breaks, the error names a local copy of the sealed file.

    A failing `pyarrow.parquet.write_table` removes the local file at its path, whatever its file
    system. Where that is ours, an audit hook stops this removal and no other.

    Reading fetches the header, the last chunk and the chunks of its range. Reads in a row fetch up
    to 4 MiB ahead, and opening a remote file of up to that size fetches all of it. From a web
    server without ranges, the sealed file is first downloaded to a temporary file.

    The tests compare its results, errors, permissions and side effects with those of the bare
    store: the local disk, an S3 mock, an SFTP server and a web server. Azure is tested only by a
    stand-in for adlfs, and Google Cloud not at all.
    """

    protocol: str | tuple[str, ...] = "taes"
    cachable = False

    def __init__(
        self,
        *,
        secret: Secret,
        fs: fsspec.AbstractFileSystem | None = None,
        target_protocol: str | None = None,
        target_options: dict[str, Any] | None = None,
        verify_sizes: bool | None = None,
        **options: Any,
    ) -> None:
        super().__init__()
        _callers.keep_pyarrow_from_removing(SealedFileSystem)
        self._secret = secret
        # Not `fs`: `fsspec.open_files` follows that name to a cache and writes plaintext to it.
        self._store = open_store(fs, target_protocol, target_options, options)
        self._is_local = isinstance(uncached(self._store, "")[0], LocalFileSystem)
        self._sources, self._destinations = Sources(self._store), Destinations(self._store)
        self._sizes = Sizes(self._store, secret._shared().front, verify_sizes)
        self._is_chained = "fo" in options
        self._for_json: Info = {"verify_sizes": verify_sizes} | (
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

    def __getattr__(self, name: str) -> Any:
        if name in _OPTIONAL and hasattr(self._store, name):
            return _forwarded(name).__get__(self)
        raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")

    def _forward(self, name: str, /, *args: Any, **options: Any) -> Any:
        """Call the store's method, with our prefix taken off its paths."""
        # A cache that was given this file system as `fs=` asks it to parse each path.
        _callers.refuse_cache()
        paths = {key: without_prefix(it) for key, it in options.items() if "path" in key}
        args = tuple(map(without_prefix, args))
        if self._is_local:
            check_local(self._store, [*args, *paths.values()])
        return getattr(self._store, name)(*args, **options | paths)

    def to_dict(self, *, include_password: bool = True) -> Info:
        """All but the secret, which `from_dict` gets from `key_file`, fsspec's configuration, or
        an added `secret`. `include_password` is about the store's own."""
        kind = type(self)
        store = without_secrets(self._store.to_dict(include_password=include_password))
        names = {"cls": f"{kind.__module__}:{kind.__name__}", "protocol": "taes"}
        return names | {"args": [], "fs": store} | self._for_json

    def unstrip_protocol(self, name: str) -> str:
        """A URL that opens the file again, in the form by which this file system was made."""
        url = self._store.unstrip_protocol(without_prefix(name))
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
        cache_options: Info | None = None,
        compression: str | None = None,
        **options: Any,
    ) -> Any:
        text = [options.pop(name, None) for name in ("encoding", "errors", "newline")]
        codec = get_compression(path, compression)
        given = {"block_size": block_size, "cache_options": cache_options}
        options |= {name: value for name, value in given.items() if value is not None}
        file = self._open(path, mode, codec=codec, **options)
        return file if "b" in mode else as_text(file, *text)

    def _open(self, path: str, mode: str = "rb", codec: str | None = None, **options: Any) -> Any:
        path = self._strip_protocol(path)
        match action := mode.replace("b", "").replace("t", ""):
            case "r":
                options.pop("autocommit", None)
                reader = self._reader(path, options)
                return decompressing(reader, codec) if codec else reader
            case "w" | "x" | "a":
                return self._writer(path, action, codec, options)
        raise io.UnsupportedOperation(
            "a sealed file can be read, written whole or appended to, and never changed in place; "
            "read it, and write it anew"
        )

    def _reader(self, path: str, options: Info, prefetch: Prefetch = FOR_OPEN) -> StoredReader:
        reader, info = self._sources.open(self._secret._shared(), path, options, prefetch)
        reader.fs, reader.path, reader.options = self, path, options
        if info:
            self._sizes.remember(path, info, reader.size)
        return reader

    def _writer(self, path: str, action: str, codec: str | None, options: Info) -> StoredWriter:
        _callers.keep_pyarrow_from_removing(SealedFileSystem)
        secret, old = self._secret._shared(), None
        with contextlib.ExitStack() as closing, contextlib.ExitStack() as on_error:
            if action == "a":
                appending = Appending(self._store, path)
                closing.enter_context(appending.noticing_changes())
                if appending.has_contents:
                    old, _ = Sources(appending.store).open(secret, appending.path, {}, FOR_OPEN)
                    closing.enter_context(old)
                    appending.check_secret(secret)
                target = appending.destination(self._destinations, path, options)
            else:
                target = self._destinations.open(path, action == "x", options)
            writer = on_error.enter_context(StoredWriter(target, secret, path))
            writer.fs, writer.path = self, path
            if old:
                shutil.copyfileobj(old, writer, self.blocksize)
            if codec:
                writer.compress(codec)
            on_error.pop_all()
        return writer

    def cat_file(
        self, path: str, start: int | None = None, end: int | None = None, **options: Any
    ) -> bytes:
        path = self._strip_protocol(path)
        if (start, end) == (None, None) and is_async(self._store):
            sealed = self._store.cat_file(path, **options)
            with explaining_strays(self._store, path):
                try:
                    return _native.unseal(sealed, self._secret._shared(), b"")
                except Error as error:
                    error.args = (f"{path!r}: {error}",)
                    raise
        with self._reader(path, options, FOR_A_RANGE) as file:
            if (start, end) == (None, None):
                return file.read()
            start, end, _ = slice(start, end).indices(file.size)
            file.seek(start)
            return file.read(max(0, end - start))

    def pipe_file(self, path: str, value: Any, mode: str = "overwrite", **options: Any) -> Any:
        if takes_whole(self._store):
            sealed = _native.seal(value, self._secret._shared(), b"")
            return self._store.pipe_file(self._strip_protocol(path), sealed, mode=mode, **options)
        with self.open(path, "xb" if mode == "create" else "wb", **options) as file:
            file.write(value)

    def touch(self, path: str, truncate: bool = True, **options: Any) -> Any:
        if truncate or not self.exists(path):
            return self.pipe_file(path, b"", **options)
        return self._store.touch(self._strip_protocol(path), truncate=False, **options)

    def get_file(
        self,
        rpath: str,
        lpath: Any = None,
        callback: Callback | None = None,
        outfile: Any = None,
        **options: Any,
    ) -> None:
        """Download whole or not at all, since damage may show only after much has been written."""
        callback = callback or DEFAULT_CALLBACK
        if not isinstance(lpath, str | os.PathLike) or outfile:
            super().get_file(rpath, lpath, callback, outfile, **options)
            return
        lpath = LocalFileSystem._strip_protocol(lpath)
        try:
            source = self.open(rpath, "rb", **options)
        except Exception:
            # Asking first would cost a request for each file. A web page can pass for both.
            if not self.isdir(rpath) or (self.isfile(rpath) and not str(rpath).endswith("/")):
                raise
            os.makedirs(lpath, exist_ok=True)
            return
        with source:
            os.makedirs(os.path.dirname(lpath), exist_ok=True)
            with committing(at_path(lpath, plaintext=True)) as target:
                callback.set_size(getattr(source, "size", None))
                while data := source.read(self.blocksize):
                    callback.relative_update(target.file.write(data))

    def put_file(
        self,
        lpath: Any,
        rpath: str,
        callback: Callback | None = None,
        mode: str = "overwrite",
        **options: Any,
    ) -> None:
        store, _ = beneath(self._store)
        lpath, callback = LocalFileSystem._strip_protocol(lpath), callback or DEFAULT_CALLBACK
        if os.path.isdir(lpath):
            if not takes_whole(store):
                self.makedirs(rpath, exist_ok=True)
            return
        with open(lpath, "rb") as source:
            callback.set_size(size := os.fstat(source.fileno()).st_size)
            if "http" in protocols(store):
                sealed = io.BytesIO(_native.seal(source.read(), self._secret._shared(), b""))
                self._store.put_file(sealed, self._strip_protocol(rpath), mode=mode, **options)
                callback.relative_update(size)
            elif takes_whole(store) and size <= self.blocksize:
                self.pipe_file(rpath, source.read(), mode, **options)
                callback.relative_update(size)
            else:
                if not takes_whole(store) and not isinstance(store, LocalFileSystem):
                    self.makedirs(self._parent(rpath), exist_ok=True)
                with self.open(rpath, "xb" if mode == "create" else "wb", **options) as file:
                    while data := source.read(self.blocksize):
                        callback.relative_update(file.write(data))

    def cat(
        self,
        path: Any,
        recursive: bool = False,
        on_error: str = "raise",
        batch_size: int | None = None,
        **options: Any,
    ) -> Any:
        paths = self.expand_path(path, recursive=recursive)
        if isinstance(path, str | os.PathLike) and paths == [self._strip_protocol(path)]:
            return self.cat_file(paths[0], **options)
        one = functools.partial(attempt, self.cat_file, on_error, **options)
        results = zip(paths, each(self._store, one, paths, batch_size), strict=True)
        return {name: it for name, it in results if on_error != "omit" or isinstance(it, bytes)}

    def cat_ranges(
        self,
        paths: list[str],
        starts: Any,
        ends: Any,
        max_gap: None = None,
        on_error: str = "return",
        batch_size: int | None = None,
        **options: Any,
    ) -> list[Any]:
        if max_gap is not None:
            raise NotImplementedError("fsspec has no max_gap yet; leave it out")
        if not isinstance(paths, list):
            raise TypeError("paths must be a list")
        bounds = (it if isinstance(it, Iterable) else [it] * len(paths) for it in (starts, ends))
        on_error = "return" if on_error == "return" else "raise"

        def one(args: tuple[Any, ...]) -> Any:
            return attempt(self.cat_file, on_error, *args, **options)

        return each(self._store, one, zip(paths, *bounds, strict=True), batch_size)

    def pipe(
        self, path: Any, value: Any = None, batch_size: int | None = None, **options: Any
    ) -> None:
        if not isinstance(path, str | dict):
            raise ValueError("path must be a str or a dict")
        files = {path: value} if isinstance(path, str) else path
        each(self._store, lambda it: self.pipe_file(*it, **options), files.items(), batch_size)

    def _transfer(
        self,
        name: str,
        /,
        *args: Any,
        callback: Callback = DEFAULT_CALLBACK,
        batch_size: int | None = None,
        **options: Any,
    ) -> None:
        """fsspec's `get` or `put`, on many files at once."""
        transfer = Transfer(self)
        getattr(ChainedFileSystem, name)(transfer, *args, **options)
        transfer.run(self._store, getattr(self, f"{name}_file"), callback, batch_size)

    def get(self, rpath: Any, lpath: Any, *args: Any, **options: Any) -> None:
        # Async stores take a `Path` here, and the inherited method does not.
        lpath = os.fspath(lpath) if isinstance(lpath, os.PathLike) else lpath
        self._transfer("get", rpath, lpath, *args, **options)

    def put(self, *args: Any, **options: Any) -> None:
        self._transfer("put", *args, **options)

    def _size(self, path: str, **options: Any) -> int:
        with self._reader(path, options, FOR_A_RANGE) as reader:
            return reader.size

    def info(self, path: str, **options: Any) -> Info:
        """The store's details, with the authenticated size of the plaintext."""
        path = self._strip_protocol(path)
        info = self._store.info(path, **options)
        options.pop("refresh", None)
        return self._sizes.proved(path, info, functools.partial(self._size, **options))

    def sizes(self, paths: Iterable[str], batch_size: int | None = None) -> list[int]:
        return each(self._store, self.size, paths, batch_size)

    def _listed(self, found: Any, verify: bool | None) -> Any:
        """A listing of the store's, in any of its forms, with our sizes."""
        if isinstance(found, dict):
            return dict(zip(found, self._listed([*found.values()], verify), strict=True))
        has_details = found and isinstance(found[0], dict)
        return self._sizes.listed(found, verify, self._size) if has_details else found

    def _list(
        self, name: str, /, *args: Any, verify_sizes: bool | None = None, **options: Any
    ) -> Any:
        return self._listed(self._forward(name, *args, **options), verify_sizes)

    def ls(self, *args: Any, **options: Any) -> Any:
        return self._list("ls", *args, **options)

    def glob(self, *args: Any, **options: Any) -> Any:
        return self._list("glob", *args, **options)

    def find(self, *args: Any, **options: Any) -> Any:
        found = self._list("find", *args, **options)
        return self._sizes.for_copies(found, self._size) if isinstance(found, dict) else found

    def walk(
        self, path: str, maxdepth: int | None = None, *args: Any, **options: Any
    ) -> Iterator[tuple[str, Any, Any]]:
        options |= zip(("topdown", "on_error"), args, strict=False)
        verify = options.pop("verify_sizes", None)
        for folder, folders, files in self._store.walk(without_prefix(path), maxdepth, **options):
            yield folder, folders, self._listed(files, verify)

    def tree(self, *args: Any, **options: Any) -> Any:
        if not (args[3] if args[3:] else options.get("display_size")):
            # The inherited method lists with details, whatever it shows.
            return self._forward("tree", *args, **options)
        return _WithSizes(self).tree(*args, **options)

    def _sized(self, infos: list[Info]) -> list[Info]:
        """Details in which no size is unknown. A file that does not open raises."""
        unknown = [info["name"] for info in infos if info.get("size") is None]
        sizes = dict(zip(unknown, self.sizes(unknown), strict=True))
        return [info | {"size": sizes.get(info["name"], info.get("size"))} for info in infos]

    def du(
        self,
        path: str,
        total: bool = True,
        maxdepth: int | None = None,
        withdirs: bool = False,
        **options: Any,
    ) -> Any:
        found = self.find(path, maxdepth=maxdepth, withdirs=withdirs, detail=True, **options)
        # The store's `du` follows links, and its listings do not.
        links = [name for name, it in found.items() if it.get("islink") or it.get("type") == "link"]
        found |= {name: self.info(name) for name in links}
        infos = self._sized([info | {"name": name} for name, info in found.items()])
        sizes = {info["name"]: info["size"] for info in infos}
        return sum(sizes.values()) if total else sizes

    @property
    def transaction(self) -> Any:
        return self._store.transaction

    _isfilestore = _forwarded("_isfilestore")
    checksum = _forwarded("checksum")
    copy = _forwarded("copy")
    cp_file = _forwarded("cp_file")
    created = _forwarded("created")
    end_transaction = _forwarded("end_transaction")
    exists = _forwarded("exists")
    expand_path = _forwarded("expand_path")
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


_generic.wrap_copying(SealedFileSystem)
