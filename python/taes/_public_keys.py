"""Recipients and identities as callers give them, and the questions that their owner is asked."""

from __future__ import annotations

import logging
import os
from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeAlias

from . import _native
from ._errors import ParameterError

_One: TypeAlias = str | bytes | os.PathLike[str]
Keys: TypeAlias = _One | Iterable[_One]

# More than the public keys that fill a header take.
_LONGEST_FILE = 2 << 20


def _read(source: _One) -> tuple[bytes, str | None]:
    if isinstance(source, bytes):
        return source, None
    if isinstance(source, str) and not os.path.isfile(source):
        return source.encode(errors="replace"), None
    with open(os.fspath(source), "rb") as file:
        contents = file.read(_LONGEST_FILE + 1)
    if len(contents) > _LONGEST_FILE:
        raise ParameterError("a file of keys has at most 2 MiB; check the name")
    return contents, _printable(os.fsdecode(source))


def read_keys(keys: Keys) -> list[tuple[bytes, str | None]]:
    """Each one's contents, and its path if it has one. A pickle's reader may not have the files."""
    return list(map(_read, [keys] if isinstance(keys, str | bytes | os.PathLike) else keys))


def recipient_texts(keys: Keys) -> tuple[str, ...]:
    return tuple(_native.decode_text(contents) for contents, _ in read_keys(keys))


def _printable(text: str) -> str:
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


class Person(NamedTuple):
    """The user, as a plugin or a locked identity reaches them. Pickles hold this class's name."""

    prompt: Callable[[str], str] | None

    def tell(self, message: str) -> None:
        logging.getLogger("taes").warning("%s", _printable(message))

    def ask(self, question: str) -> str | None:
        return self.prompt(_printable(question).rstrip(": ") + ": ") if self.prompt else None
