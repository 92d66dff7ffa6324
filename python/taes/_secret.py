"""Keys and passwords for sealed files."""

from __future__ import annotations

import functools
import os
import sys
import threading
from collections.abc import Callable
from typing import NamedTuple

from . import _native
from ._errors import ParameterError
from ._public_keys import Keys, Person, identity_files, recipient_texts
from ._types import Buffer, as_view


class _More(NamedTuple):
    """What only a `Secret` takes."""

    recipients: tuple[str, ...]
    identities: tuple[bytes, ...]
    cost: tuple[int | None, int | None, int | None]
    person: Person


class Secret:
    """A key, a password or public keys for many files, safe to log and to hand to Dask.

    It seals for all of `password`, `key` and `recipients`, and opens with any of `password`, `key`
    and `identities`. Recipients and identities are age's or SSH's: the text, the path of a file,
    or a list of those. `prompt`, such as `getpass.getpass`, is asked for a passphrase or a PIN.

    Its password is hashed once per process and salt, so the process keeps the password and its
    hashes. Its repr and its Dask token say nothing about its value, but its pickle holds it.
    """

    __slots__ = ("_bare", "_key", "_more", "_password", "_token")

    def __init__(
        self,
        *,
        password: str | None = None,
        key: Buffer | None = None,
        bare: bool = False,
        recipients: Keys = (),
        identities: Keys = (),
        prompt: Callable[[str], str] | None = None,
        argon2_memory_kib: int | None = None,
        argon2_passes: int | None = None,
        argon2_lanes: int | None = None,
    ) -> None:
        self._password = password
        self._key = None if key is None else as_view(key).tobytes()
        self._bare = bare
        cost = (argon2_memory_kib, argon2_passes, argon2_lanes)
        more = _More(recipient_texts(recipients), identity_files(identities), cost, Person(prompt))
        sets_cost = any(setting is not None for setting in cost)
        if sets_cost and password is None:
            raise TypeError("only a password is hashed; give one, or drop the argon2 settings")
        if more.recipients or more.identities or sets_cost or None not in (password, self._key):
            if bare:
                raise TypeError("a bare stream has no header, so it takes key= and nothing else")
            self._more = more
        # Random: Dask would otherwise put a fast, unsalted hash of the value in task names.
        self._token = os.urandom(16).hex()
        self._shared()

    def _shared(self) -> _native.Secret:
        with _cache_lock:
            return _cached(self._password, self._key, self._bare, getattr(self, "_more", None))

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


@functools.lru_cache(maxsize=64)
def _cached(
    password: str | None, key: bytes | None, bare: bool, more: _More | None
) -> _native.Secret:
    if more is None:
        return resolve(password, key, bare)
    if password is not None:
        resolve(password, None, False)  # For its errors, which do not hold the password.
    if not all(setting is None or 0 <= setting < 1 << 32 for setting in more.cost):
        raise ParameterError("Argon2id takes up to 2097152 KiB, 32 passes and 64 lanes")
    recipients, identities = list(more.recipients), list(more.identities)
    return _native.Secret.several(password, key, recipients, identities, more.cost, more.person)


# `lru_cache` alone lets two threads each make a secret, and so each hash the password.
_cache_lock = threading.Lock()


def _start_afresh() -> None:
    """A thread that the child lacks may hold this lock, or that of a password it was hashing."""
    global _cache_lock
    _cache_lock = threading.Lock()
    _cached.cache_clear()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_start_afresh)
