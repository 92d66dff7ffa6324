"""The ways in to sealed files."""

from __future__ import annotations

import builtins
import io
import os
from typing import Any, Literal, TypeAlias, overload

from . import _native
from ._errors import ParameterError
from ._reader import Reader
from ._secret import Secret, resolve
from ._targets import Target, at_path
from ._types import Buffer, Readable, Writable
from ._writer import TextWriter, Writer

_Path: TypeAlias = str | bytes | os.PathLike[str] | os.PathLike[bytes]


@overload
def open(
    file: _Path | Readable,
    mode: Literal["rb"] = "rb",
    *,
    password: str | None = None,
    key: Buffer | None = None,
    secret: Secret | None = None,
    bare: bool = False,
) -> io.BufferedReader: ...
@overload
def open(
    file: _Path | Writable,
    mode: Literal["wb"],
    *,
    password: str | None = None,
    key: Buffer | None = None,
    secret: Secret | None = None,
    bare: bool = False,
) -> Writer: ...
@overload
def open(
    file: _Path | Writable,
    mode: Literal["wt"],
    *,
    password: str | None = None,
    key: Buffer | None = None,
    secret: Secret | None = None,
    bare: bool = False,
    encoding: str | None = None,
    errors: str | None = None,
    newline: str | None = None,
) -> TextWriter: ...
@overload
def open(
    file: _Path | Readable | Writable,
    mode: Literal["rt", "wt"],
    *,
    password: str | None = None,
    key: Buffer | None = None,
    secret: Secret | None = None,
    bare: bool = False,
    encoding: str | None = None,
    errors: str | None = None,
    newline: str | None = None,
) -> io.TextIOWrapper: ...
def open(
    file: _Path | Readable | Writable,
    mode: str = "rb",
    *,
    password: str | None = None,
    key: Buffer | None = None,
    secret: Secret | None = None,
    bare: bool = False,
    encoding: str | None = None,
    errors: str | None = None,
    newline: str | None = None,
) -> io.IOBase:
    """Open a sealed file, by its path or over a binary file object, which is left open.

    Give one of `password`, a 32-byte `key` and `secret`. Text is UTF-8 unless `encoding` says
    otherwise. A file being written becomes valid, and a path is replaced, only when it is closed
    without an exception; its `abort()` discards it. With `bare`, the file is a Cobblestone-256
    stream without our header.
    """
    if mode not in ("rb", "wb", "rt", "wt"):
        raise ParameterError("the mode must be 'rb', 'wb', 'rt' or 'wt'")
    if "b" in mode and (encoding, errors, newline) != (None, None, None):
        raise ParameterError("a binary mode takes no encoding, errors or newline")
    native = resolve(password, key, bare, secret)
    path = os.fsdecode(file) if isinstance(file, str | bytes | os.PathLike) else None
    if path is None and (
        isinstance(file, io.TextIOBase) or not hasattr(file, "read" if "r" in mode else "write")
    ):
        raise TypeError(f"expected a path or a binary file, not {type(file).__name__}")

    binary: Reader | Writer
    if "w" in mode:
        binary = Writer(Target(file) if path is None else at_path(path), native, path)
    elif path is None:
        binary = Reader(file, native, owned=False)
    else:
        binary = Reader(builtins.open(path, "rb", buffering=0), native, owned=True)  # noqa: SIM115
    return binary if "b" in mode else as_text(binary, encoding, errors, newline)


def as_text(
    binary: Reader | Writer, encoding: str | None, errors: str | None, newline: str | None
) -> io.TextIOWrapper:
    wrap: Any = TextWriter if isinstance(binary, Writer) else io.TextIOWrapper
    try:
        text: io.TextIOWrapper = wrap(
            binary, encoding=encoding or "utf-8", errors=errors, newline=newline
        )
    except BaseException as error:
        binary.__exit__(type(error), error, None)
        raise
    return text


def seal(
    data: Buffer,
    *,
    password: str | None = None,
    key: Buffer | None = None,
    secret: Secret | None = None,
    bare: bool = False,
) -> bytes:
    """Return `data` as the bytes of a sealed file."""
    return _native.seal(data, resolve(password, key, bare, secret))


def unseal(
    data: Buffer,
    *,
    password: str | None = None,
    key: Buffer | None = None,
    secret: Secret | None = None,
    bare: bool = False,
) -> bytes:
    """Return the contents of the sealed file whose bytes are `data`."""
    return _native.unseal(data, resolve(password, key, bare, secret))
