"""`open`, `seal` and `unseal`."""

from __future__ import annotations

import builtins
import io
import os
from typing import Any, Literal, TypedDict, Unpack, overload

from . import _native
from ._errors import ParameterError
from ._reader import Reader
from ._secret import Secret, resolve
from ._targets import Target, at_path
from ._types import Buffer, Path, Readable, Writable
from ._writer import TextWriter, Writer

_MODES = {action + form for action in "rwx" for form in ("", "b", "t")}


class _Options(TypedDict, total=False):
    password: str | None
    key: Buffer | None
    key_file: Path | None
    secret: Secret | None
    bare: bool
    context: Buffer


class _TextOptions(_Options, total=False):
    encoding: str | None
    errors: str | None
    newline: str | None


@overload
def open(
    file: Path | Readable,
    mode: Literal["r", "rb"] = "rb",
    **options: Unpack[_Options],
) -> Reader: ...
@overload
def open(
    file: Path | Writable,
    mode: Literal["w", "wb", "x", "xb"],
    **options: Unpack[_Options],
) -> Writer: ...
@overload
def open(
    file: Path | Writable,
    mode: Literal["wt", "xt"],
    **options: Unpack[_TextOptions],
) -> TextWriter: ...
@overload
def open(
    file: Path | Readable | Writable,
    mode: Literal["rt", "wt", "xt"],
    **options: Unpack[_TextOptions],
) -> io.TextIOWrapper: ...
def open(
    file: Path | Readable | Writable,
    mode: str = "rb",
    *,
    password: str | None = None,
    key: Buffer | None = None,
    key_file: Path | None = None,
    secret: Secret | None = None,
    bare: bool = False,
    context: Buffer = b"",
    encoding: str | None = None,
    errors: str | None = None,
    newline: str | None = None,
) -> io.IOBase:
    """Open a sealed file, by its path or over a binary file object, which is left open.

    Give one of `password`, a 32-byte `key`, `key_file` and `secret`. The modes are `gzip.open`'s,
    but for appending: binary unless they have a "t". Text is UTF-8 unless `encoding` is given.
    A file opens only with the `context` that it was sealed with. With `bare`, the file is a
    Cobblestone-256 stream without our header.

    A reader seeks if its file can, and holds an armored file in memory. A file that has several
    secrets or public keys raises `DamagedError` if its context is left out.

    A writer cannot seek. Its file becomes valid, and a path is replaced, only when it is kept:
    `Writer` has the rule. If an old file's owner, group or permissions cannot be kept, this raises
    `PermissionError`; remove that file first.
    """
    if mode not in _MODES:
        raise ParameterError(
            "the mode must be 'r', 'w' or 'x', with 'b' or 't' or neither; "
            "a sealed file is never changed or appended to"
        )
    if "t" not in mode and (encoding, errors, newline) != (None, None, None):
        raise ParameterError("a binary mode takes no encoding, errors or newline; add a 't' to it")
    native = resolve(password, key, bare, secret, key_file)
    path = os.fsdecode(file) if isinstance(file, str | bytes | os.PathLike) else None
    if path is None and (
        isinstance(file, io.TextIOBase) or not hasattr(file, "read" if "r" in mode else "write")
    ):
        raise TypeError(f"expected a path or a binary file, not {type(file).__name__}")

    binary: Reader | Writer
    if "r" not in mode:
        target = Target(file) if path is None else at_path(path, exclusive="x" in mode)
        binary = Writer(target, native, path, context)
    else:
        source = file if path is None else builtins.open(path, "rb", buffering=0)  # noqa: SIM115
        binary = Reader(source, native, path, context)
    return as_text(binary, encoding, errors, newline) if "t" in mode else binary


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
    key_file: Path | None = None,
    secret: Secret | None = None,
    bare: bool = False,
    context: Buffer = b"",
) -> bytes:
    """Return `data` as the bytes of a sealed file, which opens only with the same `context`."""
    return _native.seal(data, resolve(password, key, bare, secret, key_file), context)


def unseal(
    data: Buffer,
    *,
    password: str | None = None,
    key: Buffer | None = None,
    key_file: Path | None = None,
    secret: Secret | None = None,
    bare: bool = False,
    context: Buffer = b"",
) -> bytes:
    """Return the contents of the sealed file whose bytes are `data`."""
    return _native.unseal(data, resolve(password, key, bare, secret, key_file), context)
