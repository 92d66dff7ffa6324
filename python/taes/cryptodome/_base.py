"""What the modes share: the order of their calls, and the checks of their parameters."""

from __future__ import annotations

import os
from collections.abc import Container
from typing import overload

from .. import _native
from .._errors import LengthError, ParameterError
from .._types import Buffer, as_view


class MessageTooLongError(LengthError, OverflowError):
    """There is more data than the mode, its counter or a declared length allows."""

    __module__ = "taes.cryptodome"


def copy(buffer: Buffer) -> bytes:
    return buffer if type(buffer) is bytes else as_view(buffer).tobytes()


def size(buffer: Buffer) -> int:
    return len(buffer) if type(buffer) is bytes else as_view(buffer).nbytes


def check(name: str, value: int, allowed: Container[int], rule: str) -> int:
    if value not in allowed:
        raise ParameterError(f"{name} must be {rule}, not {value}")
    return value


def nonce_or_random(nonce: Buffer | None, usual: int, lengths: range) -> bytes:
    nonce = os.urandom(usual) if nonce is None else copy(nonce)
    if len(nonce) not in lengths:
        most = f"at most {lengths[-1]}" if lengths[-1] < 16 else "any number"
        raise ParameterError(
            f"the nonce has {len(nonce)} bytes; this mode takes at least {lengths[0]}, and {most}"
        )
    return nonce


def check_threads(threads: int) -> None:
    if type(threads) is not int:
        raise TypeError(f"threads must be an int, not {type(threads).__name__}")
    if threads < 0:
        raise ParameterError(f"threads must be 0 or more, not {threads}")


class Ordered:
    """An object whose methods may come only in some orders."""

    block_size = 16
    _next: tuple[str, ...] = ("encrypt", "decrypt")

    def _step(self, now: str, then: tuple[str, ...]) -> None:
        if now not in self._next:
            allowed = " or ".join(f"{name}()" for name in self._next) or "nothing"
            raise TypeError(
                f"{now}() cannot be called now, only {allowed}; an object is for one message "
                "in one direction, so make another with AES.new"
            )
        self._next = then


class Streaming(Ordered):
    """A mode whose calls continue one stream, and give as many bytes as they take."""

    _message: _native.Message
    _after_encrypt: tuple[str, ...] = ("encrypt",)
    _after_decrypt: tuple[str, ...] = ("decrypt",)

    @overload
    def encrypt(self, plaintext: Buffer, output: None = None) -> bytes: ...
    @overload
    def encrypt(self, plaintext: Buffer, output: Buffer) -> None: ...
    def encrypt(self, plaintext: Buffer, output: Buffer | None = None) -> bytes | None:
        """Return the next piece of ciphertext, or write it to an `output` of the same length."""
        self._step("encrypt", self._after_encrypt)
        return self._apply(False, plaintext, output)

    @overload
    def decrypt(self, ciphertext: Buffer, output: None = None) -> bytes: ...
    @overload
    def decrypt(self, ciphertext: Buffer, output: Buffer) -> None: ...
    def decrypt(self, ciphertext: Buffer, output: Buffer | None = None) -> bytes | None:
        """Return the next piece of plaintext, or write it to an `output` of the same length."""
        self._step("decrypt", self._after_decrypt)
        return self._apply(True, ciphertext, output)

    def _apply(self, decrypt: bool, data: Buffer, output: Buffer | None) -> bytes | None:
        return self._message.apply(decrypt, data, output)
