"""Calls on many files, side by side where the store can take that."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from fsspec.callbacks import Callback

from ._stores import beneath, is_async

# As many as fsspec starts at once under Linux's usual limit on open files.
_AT_ONCE = 128
_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


def each(
    store: Any,
    call: Callable[[_Item], _Result],
    items: Iterable[_Item],
    batch_size: int | None = None,
) -> list[_Result]:
    """The results in order. After an exception or Ctrl-C, only the calls that have begun go on."""
    items, (store, _) = list(items), beneath(store)
    # Only an async store is known to be safe for threads. A transaction keeps its files in order.
    if len(items) < 2 or not is_async(store) or store._intrans:
        return [call(item) for item in items]
    threads = batch_size or getattr(store, "batch_size", None) or _AT_ONCE
    with ThreadPoolExecutor(threads if threads > 0 else _AT_ONCE, "taes") as pool:
        try:
            return list(pool.map(call, items))
        finally:
            pool.shutdown(cancel_futures=True)


def attempt(call: Callable[..., bytes], on_error: str, *args: Any, **options: Any) -> Any:
    """The result or, unless `on_error` is "raise", the exception."""
    try:
        return call(*args, **options)
    except Exception as error:
        if on_error == "raise":
            raise
        return error


class Transfer:
    """Stands in for a file system in fsspec's `get` or `put`, which would move one file at a time.

    It lets them work out the pairs of paths, and then moves those side by side.
    """

    def __init__(self, fs: Any) -> None:
        self._fs = fs
        self._calls: list[tuple[Any, Any, dict[str, Any]]] = []

    def __getattr__(self, name: str) -> Any:
        return getattr(self._fs, name)

    def expand_path(self, path: Any, recursive: bool, maxdepth: int | None, **_: Any) -> Any:
        """The other options are for each file, and an async store refuses them here."""
        return self._fs.expand_path(path, recursive=recursive, maxdepth=maxdepth)

    def get_file(self, source: Any, target: Any, callback: Callback, **options: Any) -> None:
        self._calls.append((source, target, options))

    put_file = get_file

    def run(
        self, store: Any, move: Callable[..., None], callback: Callback, batch_size: int | None
    ) -> None:
        def one(call: tuple[Any, Any, dict[str, Any]]) -> None:
            source, target, options = call
            with callback.branched(source, target) as child:
                move(source, target, callback=child, **options)
            callback.relative_update(1)

        callback.set_size(len(self._calls))
        each(store, one, self._calls, batch_size)
