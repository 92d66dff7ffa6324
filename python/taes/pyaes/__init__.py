"""A replacement for pyaes 1.6.1: `from taes import pyaes`."""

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
