"""The sizes of stored files' plaintexts, which only opening a file can prove."""

from __future__ import annotations

import contextlib
import functools
import math
from collections.abc import Callable, Iterable
from typing import Any

from fsspec.implementations.local import LocalFileSystem
from fsspec.implementations.memory import MemoryFileSystem

from . import _native
from ._bulk import each
from ._errors import Error
from ._fetching import Info, version
from ._stores import beneath

# A "link" has the size of the link itself.
_NO_FILE = ("directory", "other", "link", None)
_MOST_REMEMBERED = 1 << 16


def _with_size(info: Info, size: float | None) -> Info:
    # s3fs has it under both names.
    return info | {"size": size} | ({"Size": size} if "Size" in info else {})


class _ProvedByCopy(Info):
    """Details from `find` whose size is unknown, but is proved in a `copy` of them.

    `fsspec.generic.rsync` copies each entry, and has no other way to ask. It would take two sizes
    of `None` for equal, and so leave out a file that has changed. For the same reason, the size of
    a file that does not open is NaN there.
    """

    def __init__(self, info: Info, sizes: Callable[[], dict[str, int | None]]) -> None:
        super().__init__(info)
        self._name, self._sizes = info["name"], sizes

    def copy(self) -> Info:
        size = self._sizes()[self._name]
        return _with_size(dict(self), math.nan if size is None else size)

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)


class Sizes:
    """Turns the store's details of a file into ours. `prove` opens a file, and gives its size."""

    def __init__(self, store: Any, front: int | None, verify: bool | None) -> None:
        self._store, self._front = store, front
        is_at_hand = isinstance(beneath(store)[0], LocalFileSystem | MemoryFileSystem)
        self._verify = True if verify is None and is_at_hand else verify
        self._proved: dict[tuple[object, ...] | None, int] = {}

    def remember(self, path: str, info: Info, size: int) -> None:
        if len(self._proved) >= _MOST_REMEMBERED:
            self._proved.clear()
        if name := version(path, info):
            self._proved[name] = size

    def _has_contents(self, info: Info) -> bool:
        """Opening a FIFO or a device could wait for ever, or use up what it holds."""
        if info.get("type") == "other" and info.get("islink"):
            with contextlib.suppress(OSError):
                info = self._store.info(info["name"])
        return info.get("type") not in _NO_FILE

    def proved(self, path: str, info: Info, prove: Callable[[str], int]) -> Info:
        if not self._has_contents(info):
            return info
        size = self._proved.get(version(path, info))
        return _with_size(info, prove(path) if size is None else size)

    def listed(
        self, infos: Iterable[Info], verify: bool | None, prove: Callable[[str], int]
    ) -> list[Info]:
        """One stray file must not hide a folder, so here a size that cannot be told is `None`."""
        verify = self._verify if verify is None else verify

        def opened(info: Info) -> Info:
            try:
                return self.proved(info.get("name", ""), info, prove)
            except (Error, FileNotFoundError, IsADirectoryError, PermissionError):
                return _with_size(info, None)

        def unopened(info: Info) -> Info:
            stored = info.get("size")
            if info.get("type") in _NO_FILE:
                return _with_size(info, None) if self._has_contents(info) else info
            if verify is None or stored is None:
                return _with_size(info, None)
            if self._front is not None:
                return _with_size(info, _native.plaintext_size(stored, self._front))
            # A header for several secrets, or for public keys, has no fixed length.
            if (size := (info := opened(info))["size"]) is not None:
                self._front = max(0, stored - _native.chunks_size(size))
            return info

        return each(self._store, opened, infos) if verify else [unopened(it) for it in infos]

    def for_copies(self, found: dict[str, Info], prove: Callable[[str], int]) -> dict[str, Info]:
        """The result of a `find`. The first copy of an entry proves all the unknown sizes."""
        unknown = {name: it for name, it in found.items() if it.get("size", 0) is None}

        @functools.cache
        def sizes() -> dict[str, int | None]:
            return {it["name"]: it["size"] for it in self.listed(unknown.values(), True, prove)}

        return found | {name: _ProvedByCopy(info, sizes) for name, info in unknown.items()}
