"""Type aliases. `Buffer` is as exact as Python 3.11 allows without another dependency."""

import os
from typing import TYPE_CHECKING, Protocol, TypeAlias

if TYPE_CHECKING:
    from typing_extensions import Buffer as _Exporter

    class _Array(Protocol):
        """NumPy's stubs declare the buffer protocol only from Python 3.12 on."""

        @property
        def __array_interface__(self) -> object: ...

    Buffer: TypeAlias = _Exporter | _Array
else:
    Buffer = bytes | bytearray | memoryview

Path: TypeAlias = str | bytes | os.PathLike[str] | os.PathLike[bytes]


class Readable(Protocol):
    def read(self, size: int, /) -> bytes | None: ...


class Writable(Protocol):
    def write(self, data: bytes, /) -> int | None: ...


def as_view(buffer: Buffer) -> memoryview:
    """`memoryview`, for type checkers that do not know NumPy's arrays for buffers."""
    return memoryview(buffer)  # type: ignore[arg-type, unused-ignore]
