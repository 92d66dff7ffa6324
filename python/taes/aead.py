"""Authenticated encryption, called as in `cryptography.hazmat.primitives.ciphers.aead`.

    Class       Key, bytes   Nonce, bytes
    AESGCM      16, 24, 32   8 to 128
    AESGCMSIV   16, 24, 32   12; RFC 8452 has no 24-byte keys
    AESCCM      16, 24, 32   7 to 13, for less than 256 ** (15 - that) bytes of data
    AESOCB3     16, 24, 32   12 to 15
    AESSIV      32, 48, 64   none; the tag comes first

Threads can share an object. `buf` must not overlap `data`. `decrypt_into` writes before it checks
the tag, so where another thread or process could read `buf` meanwhile, use `taes.GCM`.

Calls, bytes and refusals are those of `cryptography` 51, except:

- `InvalidTag`, like `taes.keywrap.InvalidUnwrap`, is also a `ValueError`.
- An input that is strided, or not of unsigned bytes, is read as its bytes.
- A strided `buf` raises `TypeError`, not `BufferError`.
- An input of 2 GiB or more is taken: below 64 GiB in GCM, and 32 GiB in GCM-SIV.
- CCM data of exactly the first length that is too long raises `LengthError`.
- More than 126 items of associated data in SIV, which RFC 5297 forbids, raise `ParameterError`.
"""

from ._errors import InvalidTag
from ._native import AESCCM, AESGCM, AESGCMSIV, AESOCB3, AESSIV

__all__ = ["AESCCM", "AESGCM", "AESGCMSIV", "AESOCB3", "AESSIV", "InvalidTag"]
