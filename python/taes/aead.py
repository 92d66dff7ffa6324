"""Authenticated encryption, called as in `cryptography.hazmat.primitives.ciphers.aead`."""

from ._errors import InvalidTag
from ._native import AESGCM

__all__ = ["AESGCM", "InvalidTag"]
