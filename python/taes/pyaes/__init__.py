"""A replacement for pyaes 1.6.1: `from taes import pyaes`.

Objects pickle and deep-copy, and subclasses and custom counters see every block. It differs from
pyaes in these cases:

- A last padding byte of 0 raises `ValueError`, where pyaes drops a block.
- So does a CFB `segment_size` above 16 or below 0, where pyaes loses data.
- So does a block value outside 0 to 255, or such a character in ECB or CBC.
- A CFB IV that is `None` or a `str` works as in CBC, where pyaes raises `TypeError`.
- The lookup tables (`AES.S`, `AES.T1` and so on), `_Ke` and `_Kd` are absent.
- Neither reads the other's pickles.

Bytes that are passed as Python integers, as to `AES.encrypt`, are not handled in constant time.
"""

import sys

from . import aes, blockfeeder, util
from .aes import (
    AES,
    AESModeOfOperationCBC,
    AESModeOfOperationCFB,
    AESModeOfOperationCTR,
    AESModeOfOperationECB,
    AESModeOfOperationOFB,
    AESModesOfOperation,
    Counter,
)
from .blockfeeder import Decrypter, Encrypter, decrypt_stream, encrypt_stream
from .util import PADDING_DEFAULT, PADDING_NONE

# What pyaes 1.6.1 reports, and its users check.
VERSION = [1, 3, 0]

__all__ = [
    "AES",
    "PADDING_DEFAULT",
    "PADDING_NONE",
    "VERSION",
    "AESModeOfOperationCBC",
    "AESModeOfOperationCFB",
    "AESModeOfOperationCTR",
    "AESModeOfOperationECB",
    "AESModeOfOperationOFB",
    "AESModesOfOperation",
    "Counter",
    "Decrypter",
    "Encrypter",
    "aes",
    "blockfeeder",
    "decrypt_stream",
    "encrypt_stream",
    "util",
]


def install() -> None:
    """Make `import pyaes` give this package. Modules that have imported it already keep theirs."""
    for suffix in ("", ".aes", ".blockfeeder", ".util"):
        sys.modules["pyaes" + suffix] = sys.modules[__name__ + suffix]
