"""Telethon's AES on this package: `import taes.telethon; taes.telethon.install()`."""

import importlib
import types

from . import _native, pyaes

__all__ = ["install"]


def install() -> None:
    """Have Telethon use this package for its messages (IGE) and its obfuscated transports (CTR).

    Call it before a client connects. It imports Telethon, and changes no other package.
    """
    ige = types.SimpleNamespace(encrypt_ige=_native.encrypt_ige, decrypt_ige=_native.decrypt_ige)
    for module, name, ours in [("aes", "cryptg", ige), ("aesctr", "pyaes", pyaes)]:
        theirs = vars(importlib.import_module(f"telethon.crypto.{module}"))
        if name not in theirs:
            raise ImportError(f"this Telethon does not use {name}; taes serves Telethon 1.x")
        theirs[name] = ours
