"""The paths that the file system is given: our prefix on them, and URLs that were mistyped."""

from __future__ import annotations

import os
import re
from typing import Any

_REMOTE = re.compile(r"(s3a?|gc?s|az|abfss?|adl|hdfs|https?|s?ftp|ssh|smb|taes)(:|//)", re.I)


def without_prefix(path: Any) -> Any:
    if isinstance(path, list | tuple):
        return [without_prefix(item) for item in path]
    return re.sub("^taes(://::|://|::)", "", path) if isinstance(path, str) else path


def check_local(store: Any, path: Any) -> None:
    """Refuse a path on the local disk that was surely meant for another store."""
    if isinstance(path, list):
        for item in path:
            check_local(store, item)
    elif isinstance(path, str):
        path = store._strip_protocol(path)
        # fsspec has put the working folder before what it took for a relative path.
        if _REMOTE.search(path):
            path = path.removeprefix(os.getcwd().replace(os.sep, "/").rstrip("/") + "/")
        if "://" in path or _REMOTE.match(path):
            # Such a URL may hold a password, so it is not shown.
            raise ValueError(
                "this path is on the local disk, but looks like a mistyped URL; write that as in "
                "taes::s3://bucket/file, with two colons after taes, and :// after the store"
            )
