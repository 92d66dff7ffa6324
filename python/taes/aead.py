"""Authenticated encryption, called as in `cryptography.hazmat.primitives.ciphers.aead`."""

from ._errors import InvalidTag
from ._native import AESCCM, AESGCM, AESGCMSIV, AESOCB3, AESSIV

__all__ = ["AESCCM", "AESGCM", "AESGCMSIV", "AESOCB3", "AESSIV", "InvalidTag"]
