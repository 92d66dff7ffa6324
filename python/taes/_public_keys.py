"""Recipients and identities as callers give them, and the way to their owner."""

from __future__ import annotations

import json
import logging
import os
from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeAlias

from ._errors import ParameterError

_One: TypeAlias = str | bytes | os.PathLike[str]
Keys: TypeAlias = _One | Iterable[_One]

# More than the public keys that fill a header take.
_LONGEST_FILE = 2 << 20


def _contents(source: _One) -> bytes:
    if isinstance(source, bytes):
        return source
    if isinstance(source, str) and not os.path.isfile(source):
        return source.encode(errors="replace")
    with open(os.fspath(source), "rb") as file:
        contents = file.read(_LONGEST_FILE + 1)
    if len(contents) > _LONGEST_FILE:
        raise ParameterError("a file of keys has at most 2 MiB; check the name")
    return contents


def identity_files(keys: Keys) -> tuple[bytes, ...]:
    """Files are read now, since another process may not have them."""
    return tuple(map(_contents, [keys] if isinstance(keys, str | bytes | os.PathLike) else keys))


def recipient_texts(keys: Keys) -> tuple[str, ...]:
    return tuple(
        data.decode(json.detect_encoding(data), "replace") for data in identity_files(keys)
    )


def _printable(text: str) -> str:
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


class Person(NamedTuple):
    """What a plugin or a locked identity talks to."""

    prompt: Callable[[str], str] | None

    def tell(self, message: str) -> None:
        logging.getLogger("taes").warning("%s", _printable(message))

    def ask(self, question: str) -> str | None:
        return self.prompt(_printable(question).rstrip(": ") + ": ") if self.prompt else None
