"""Key wrap (RFC 3394 and 5649), called as in `cryptography.hazmat.primitives.keywrap`."""

from ._errors import InvalidUnwrap
from ._native import (
    aes_key_unwrap,
    aes_key_unwrap_with_padding,
    aes_key_wrap,
    aes_key_wrap_with_padding,
)

__all__ = [
    "InvalidUnwrap",
    "aes_key_unwrap",
    "aes_key_unwrap_with_padding",
    "aes_key_wrap",
    "aes_key_wrap_with_padding",
]
