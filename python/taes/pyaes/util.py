"""Padding, and text as bytes."""

from collections.abc import Iterable

PADDING_NONE = "none"
PADDING_DEFAULT = "default"


def to_bufferable(binary: bytes | Iterable[str]) -> bytes:
    """Bytes as they are, and text as Latin-1."""
    if isinstance(binary, bytes):
        return binary
    return bytes(map(ord, binary))


def append_PKCS7_padding(data: bytes) -> bytes:
    count = 16 - len(data) % 16
    return data + bytes([count]) * count


def strip_PKCS7_padding(data: bytes) -> bytes:
    """Like pyaes, this looks at the last byte alone, so it also strips ANSI X9.23 padding."""
    if len(data) % 16:
        raise ValueError("invalid length")
    if not 1 <= data[-1] <= 16:
        raise ValueError("invalid padding byte")
    return data[: -data[-1]]
