"""Keys and passwords for sealed files."""

from __future__ import annotations

import functools
import os
import sys
import threading

from . import _native
from ._errors import ParameterError
from ._types import Buffer, as_view


class Secret:
    """A key or a password for many files, safe to log and to hand to Dask.

    Its password is hashed once per process and salt, so the process keeps the password and its
    hashes. Its repr and its Dask token say nothing about its value, but its pickle holds it.
    """

    __slots__ = ("_bare", "_key", "_password", "_token")

    def __init__(
        self, *, password: str | None = None, key: Buffer | None = None, bare: bool = False
    ) -> None:
        self._password = password
        self._key = None if key is None else as_view(key).tobytes()
        self._bare = bare
        # Random: Dask would otherwise put a fast, unsalted hash of the value in task names.
        self._token = os.urandom(16).hex()
        self._shared()

    def _shared(self) -> _native.Secret:
        with _cache_lock:
            return _cached(self._password, self._key, self._bare)

    def __repr__(self) -> str:
        return f"<taes.Secret {self._token}>"

    def __dask_tokenize__(self) -> str:
        return repr(self)


def resolve(
    password: str | None, key: Buffer | None, bare: bool, secret: Secret | None = None
) -> _native.Secret:
    """The one secret among a call's arguments."""
    match password, key, secret:
        case None, None, Secret() if not bare:
            return secret._shared()
        case None, _, None if key is not None:
            return _native.Secret.key(key, bare)
        case str(), None, None if not bare:
            try:
                return _native.Secret.password(password)
            except UnicodeEncodeError:
                pass  # Its repr holds the password, so it must not become the context.
            raise ParameterError("the password is not valid Unicode: it has a lone surrogate")
    raise TypeError(
        "give exactly one of password= (a str), key= (32 bytes, which bare=True needs) "
        "and secret= (a taes.Secret)"
    )


_cached = functools.lru_cache(maxsize=64)(resolve)
# `lru_cache` alone lets two threads each make a secret, and so each hash the password.
_cache_lock = threading.Lock()


def _start_afresh() -> None:
    """A thread that the child lacks may hold this lock, or that of a password it was hashing."""
    global _cache_lock
    _cache_lock = threading.Lock()
    _cached.cache_clear()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_start_afresh)
