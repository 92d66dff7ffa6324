"""What kind of fsspec file system a store is, and what lies behind its wrappers."""

from __future__ import annotations

import contextlib
import os
from typing import Any

from fsspec.implementations.cached import CachingFileSystem
from fsspec.implementations.dirfs import DirFileSystem

# These show nothing of an upload until its end, and then all of it.
_WHOLE_OR_NOTHING = {"s3", "gcs", "abfs", "http"}


def protocols(store: Any) -> tuple[str, ...]:
    return (store.protocol,) if isinstance(store.protocol, str) else tuple(store.protocol)


def beneath(store: Any, path: str = "") -> tuple[Any, str]:
    """The store and the path that a `dir` file system stands for."""
    while isinstance(store, DirFileSystem):
        store, path = store.fs, store._join(path)
    return store, path


def uncached(store: Any, path: str) -> tuple[Any, str]:
    """As `beneath`, and behind any caches too."""
    store, path = beneath(store, path)
    return uncached(store.fs, path) if isinstance(store, CachingFileSystem) else (store, path)


def drop_cached(store: Any, path: str) -> None:
    """Remove any cache's copy of a file. `pop_from_cache` misses that of `simplecache`."""
    store, path = beneath(store, path)
    if isinstance(store, CachingFileSystem):
        with contextlib.suppress(FileNotFoundError):
            os.remove(os.path.join(store.storage[-1], store._mapper(store._strip_protocol(path))))
        drop_cached(store.fs, path)


def is_async(store: Any) -> bool:
    """Its class is asked, since a cache passes the question on, and is not safe for threads."""
    return bool(type(beneath(store)[0]).async_impl)


def is_whole_or_nothing(store: Any) -> bool:
    # PyArrow's stores go by the same names, and publish whatever they hold at any `close`.
    return is_async(store) and bool(_WHOLE_OR_NOTHING.intersection(protocols(store)))


def takes_whole(store: Any) -> bool:
    """Whether its `pipe_file` stores all of a file or none of it, in the fewest requests."""
    store, _ = beneath(store)
    return not store._intrans and is_whole_or_nothing(store)
