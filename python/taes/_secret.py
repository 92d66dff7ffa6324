"""Keys and passwords for sealed files."""

from __future__ import annotations

import contextlib
import functools
import itertools
import os
import re
import sys
import threading
from collections.abc import Callable
from typing import NamedTuple

from . import _native
from ._errors import ParameterError
from ._public_keys import Keys, Person, read_keys, recipient_texts
from ._types import Buffer, Path, as_view


class _More(NamedTuple):
    """The options that only a `Secret` takes. Pickles hold this class's name and its fields."""

    recipients: tuple[str, ...]
    identities: tuple[bytes, ...]
    cost: tuple[int | None, int | None, int | None]
    person: Person
    identity_paths: tuple[str | None, ...] = ()


_NO_MORE = _More((), (), (None, None, None), Person(None))
_HEX = re.compile(rb"[\s0-9A-Fa-f]+")


class Secret:
    """A key, a password or public keys for many files, safe to log and to hand to Dask.

    It seals for all of `password`, `key` and `recipients`, and opens with any of `password`, `key`
    and `identities`. Recipients and identities are age's or SSH's: the text, the path of a file,
    or a list of those. `prompt`, such as `getpass.getpass`, is asked for a passphrase or a PIN.
    In place of `key`, `key_file` names a file from `taes keygen`. Files are read at once.
    A password with white space or quotes at its ends, or with U+FFFD, only opens.

    Its password is hashed once per process and salt, so the process keeps the password and its
    hashes. Its repr and its Dask token say nothing about its value, but its pickle holds it.
    The process keeps the latest 64 secrets. The `argon2_` settings are the cost of the hash in new
    files, and messages about public keys go to the logger "taes".
    """

    __slots__ = ("_bare", "_is_ambiguous", "_key", "_more", "_password", "_token")

    def __init__(
        self,
        *,
        password: str | None = None,
        key: Buffer | None = None,
        key_file: Path | None = None,
        bare: bool = False,
        recipients: Keys = (),
        identities: Keys = (),
        prompt: Callable[[str], str] | None = None,
        argon2_memory_kib: int | None = None,
        argon2_passes: int | None = None,
        argon2_lanes: int | None = None,
    ) -> None:
        _check_password(password)
        self._password = password
        key, self._is_ambiguous = _one_key(key, key_file)
        self._key = None if key is None else as_view(key).tobytes()
        self._bare = bare
        cost = (argon2_memory_kib, argon2_passes, argon2_lanes)
        texts, files = recipient_texts(recipients), read_keys(identities)
        contents, paths = tuple(file for file, _ in files), tuple(path for _, path in files)
        more = _More(texts, contents, cost, Person(prompt), paths)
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
        # A plain key or password has no `_more`, and a stored pickle may lack `_is_ambiguous`.
        more, is_ambiguous = getattr(self, "_more", None), getattr(self, "_is_ambiguous", False)
        with _cache_lock:
            return _cached(self._password, self._key, self._bare, more, is_ambiguous)

    def __repr__(self) -> str:
        return f"<taes.Secret {self._token}>"

    def __dask_tokenize__(self) -> str:
        return repr(self)


def _check_password(password: object) -> None:
    if not isinstance(password, str | None):
        remedy = "decode it first"
        if isinstance(password, list | tuple | set):
            remedy = "a file has one password, so give other readers a key= or recipients="
        raise TypeError(f"password= takes a str, not {type(password).__name__}; {remedy}")


def _one_key(key: Buffer | None, key_file: Path | None) -> tuple[Buffer | None, bool]:
    """The key, and whether its file has a lone hex digit, so that it may only open files."""
    if isinstance(key, bytes):
        if len(key) >= 64 and _HEX.fullmatch(key):
            raise ParameterError(
                f"the key has {len(key)} bytes, and needs 32. It looks like hex: "
                "pass its file as key_file=PATH, or key=bytes.fromhex(TEXT)"
            )
    elif isinstance(key, str | os.PathLike):
        raise TypeError(
            "key= takes 32 bytes; for the file that `taes keygen` writes, pass key_file=PATH; "
            "for its hex, key=bytes.fromhex(TEXT); for any other text, password="
        )
    if key_file is None:
        return key, False
    if key is not None:
        raise TypeError("give key= or key_file=, not both")
    return _native.read_key_file(os.fsdecode(key_file))


def resolve(
    password: str | None,
    key: Buffer | None,
    bare: bool,
    secret: Secret | None = None,
    key_file: Path | None = None,
) -> _native.Secret:
    """The one secret among a call's arguments."""
    if type(key) is bytes and len(key) == 32 and (password, secret, key_file) == (None,) * 3:
        # A short record is sealed in microseconds, so the usual case goes first.
        return _native.Secret.key(key, bare)
    match password, _one_key(key, key_file), secret:
        case None, (None, _), Secret() if not bare:
            return secret._shared()
        case None, (one, is_ambiguous), None if one is not None:
            return _native.Secret.key(one, bare, is_ambiguous)
        case _, (None, _), None if password is not None and not bare:
            return _several(password, None, _NO_MORE)
    if not isinstance(secret, Secret | None):
        raise TypeError(
            f"secret= takes a taes.Secret, not {type(secret).__name__}; for a password, give "
            "secret=taes.Secret(password=…)"
        )
    named = {"password=": password, "key=": key, "key_file=": key_file, "secret=": secret}
    given = [name for name, it in named.items() if it is not None]
    if len(given) == 1:
        raise TypeError(f"bare=True goes with key= or key_file=, and not with {given[0]}")
    raise TypeError(
        f"{' and '.join(given) + ' were' if given else 'no secret was'} given; give exactly one of "
        "password= (a str), key= (32 bytes), key_file= (a path) and secret= (a taes.Secret)"
    )


def _several(
    password: str | None, key: bytes | None, more: _More, is_ambiguous: bool = False
) -> _native.Secret:
    _check_password(password)
    if not all(setting is None or 0 <= setting < 1 << 32 for setting in more.cost):
        raise ParameterError("Argon2id takes up to 2097152 KiB, 32 passes and 64 lanes")
    identities = list(itertools.zip_longest(more.identities, more.identity_paths))
    # A `UnicodeEncodeError`'s repr holds the password, so it must not become the context of ours.
    with contextlib.suppress(UnicodeEncodeError):
        return _native.Secret.several(
            password, key, list(more.recipients), identities, more.cost, more.person, is_ambiguous
        )
    raise ParameterError("the password is not valid Unicode: it has a lone surrogate")


@functools.lru_cache(maxsize=64)
def _cached(
    password: str | None, key: bytes | None, bare: bool, more: _More | None, is_ambiguous: bool
) -> _native.Secret:
    if more is not None:
        return _several(password, key, more, is_ambiguous)
    if key is not None:
        return _native.Secret.key(key, bare, is_ambiguous)
    return resolve(password, None, bare)


# `lru_cache` alone lets two threads each make a secret, and so each hash the password.
_cache_lock = threading.Lock()


def _start_afresh() -> None:
    """After a fork, a thread of the parent may still hold this lock, or that of a cached hash."""
    global _cache_lock
    _cache_lock = threading.Lock()
    _cached.cache_clear()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_start_afresh)
