"""Makes `fsspec.generic`'s copies, and so its `rsync`, fit for sealed files.

It copies each file through a temporary one and drops any error, so a damaged file would pass for
copied. It gives a file system no say in either, so its function is wrapped.
"""

from __future__ import annotations

import asyncio
import functools
import shutil
from typing import Any

import fsspec.generic


def _reseal(source: Any, paths: list[str], target: Any, new_paths: list[str]) -> None:
    for path, new_path in zip(paths, new_paths, strict=True):
        with source.open(path, "rb") as old, target.open(new_path, "wb") as new:
            shutil.copyfileobj(old, new, source.blocksize)


def wrap_copying(sealed: type) -> None:
    """Change the copies from or to a file system of the class `sealed`, and no others."""
    theirs = fsspec.generic.copy_file_op

    @functools.wraps(theirs)
    async def copy(fs1: Any, url1: Any, fs2: Any, url2: Any, *args: Any, **options: Any) -> Any:
        if isinstance(fs1, sealed) and isinstance(fs2, sealed):
            return await asyncio.to_thread(_reseal, fs1, url1, fs2, url2)
        if isinstance(fs1, sealed) or isinstance(fs2, sealed):
            options["on_error"] = "raise"
        return await theirs(fs1, url1, fs2, url2, *args, **options)

    fsspec.generic.copy_file_op = copy
