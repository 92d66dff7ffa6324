"""The guards that must know who is calling.

Three libraries lose or expose data around a sealed file, and pass it nothing that would show it.
The stack is the only sign, so all that reads it is here.
"""

from __future__ import annotations

import functools
import sys
from collections.abc import Iterator
from types import FrameType


def _calling_modules() -> Iterator[str]:
    """The name of the module of each call under way, from the latest."""
    frame: FrameType | None = sys._getframe(1)
    while frame:
        yield str(frame.f_globals.get("__name__"))
        frame = frame.f_back


def refuse_cache() -> None:
    """A cache stores what the file system beneath it gives, which from ours is plaintext."""
    if "fsspec.implementations.cached" in _calling_modules():
        raise ValueError(
            "a cache before taes:: would keep plaintext on the disk; put it after, as in "
            "taes::simplecache::s3://bucket/file"
        )


def refuse_dask() -> None:
    """Dask shows its `storage_options`. A task's own call is not Dask's, though Dask runs it."""
    packages = (module.partition(".")[0] for module in _calling_modules())
    if next((it for it in packages if it not in ("taes", "fsspec")), None) == "dask":
        raise TypeError(
            "Dask would print password= or key= in its expressions; give it "
            "secret=taes.Secret(password=…) or secret=taes.Secret(key=…)"
        )


def keep_pyarrow_from_removing(ours: type) -> None:
    """Let a failing `write_table` of PyArrow remove nothing, if its file system is one of `ours`.

    It would call `os.remove` on its path, whatever its file system: so on the old sealed file, or
    on a local file that only shares a remote one's name. It may do so before it has called us.
    """
    if "pyarrow" in sys.modules:
        _add_hook(ours)


@functools.cache
def _add_hook(ours: type) -> None:
    """An audit hook stays for good, so only a process that may need it gets it."""

    def hook(event: str, args: tuple[object, ...]) -> None:
        caller = sys._getframe().f_back if event == "os.remove" else None
        if not caller or caller.f_code.co_name != "write_table":
            return
        system = caller.f_locals.get("filesystem")
        while system is not None:
            if isinstance(system, ours):
                # PyArrow drops this, and raises the error that made it fail.
                raise PermissionError("a failed write of a sealed file removes nothing")
            system = _wrapped_by(system)

    sys.addaudithook(hook)


def _wrapped_by(system: object) -> object:
    """The file system within one of PyArrow's or fsspec's wrappers, or None."""
    inner = (getattr(system, name, None) for name in ("base_fs", "handler", "fs"))
    return next((it for it in inner if it is not None), None)
