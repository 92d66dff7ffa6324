"""The modes that take their text in one piece."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NoReturn

from .. import _native
from .._errors import AuthenticationError, Error, LengthError
from .._types import Buffer, as_view
from ._authenticated import ANY_LENGTH, WithOutput, blank, wrong_tag
from ._base import MessageTooLongError, check, check_threads, copy, nonce_or_random, size

# With the nonce and the text, as RFC 5297 has it.
_MOST_COMPONENTS = 127
_LONGEST_GCM_SIV = 1 << 36


def _check_output(data: Buffer, output: Buffer | None) -> None:
    length = size(data)
    if output is None:
        return
    if (view := as_view(output)).readonly or not view.c_contiguous:
        raise TypeError("the output must be a writable, contiguous buffer, such as a bytearray")
    if view.nbytes != length:
        raise LengthError(f"the output has {view.nbytes} bytes, and must have {length}")


def _deliver(result: bytes | memoryview, output: Buffer | None) -> bytes | None:
    if output is None:
        return bytes(result)
    if len(result):
        as_view(output).cast("B")[:] = result
    return None


class _Synthetic(WithOutput):
    """A mode whose tag is its IV, and so must be known first."""

    def _encrypt(self, plaintext: Buffer, output: Buffer | None) -> tuple[bytes | None, bytes]:
        raise NotImplementedError

    def _decrypt(self, ciphertext: Buffer, tag: bytes, output: Buffer | None) -> bytes | None:
        raise NotImplementedError

    def encrypt(self, plaintext: Buffer) -> NoReturn:
        raise TypeError("this mode takes a whole message; call encrypt_and_digest()")

    def decrypt(self, ciphertext: Buffer) -> NoReturn:
        raise TypeError("this mode takes a whole message; call decrypt_and_verify()")

    def _seal(self, plaintext: Buffer, output: Buffer | None) -> tuple[bytes | None, bytes]:
        _check_output(plaintext, output)
        self._step("encrypt", ())
        ciphertext, tag = self._encrypt(plaintext, output)
        self._tag, self._next = tag, ("digest",)
        return ciphertext, tag

    def _open(self, ciphertext: Buffer, tag: Buffer, output: Buffer | None) -> bytes | None:
        _check_output(ciphertext, output)
        tag = copy(tag)
        self._step("decrypt", ())
        if len(tag) != 16:
            raise wrong_tag()
        try:
            plaintext = self._decrypt(ciphertext, tag, output)
        except AuthenticationError:
            blank(output)
            raise wrong_tag() from None
        self._tag, self._next = tag, ("verify",)
        return plaintext


class SivMode(_Synthetic):
    """Each `update` is a component of its own. Without a nonce, equal inputs give equal outputs."""

    def __init__(self, key: Buffer, *, nonce: Buffer | None = None) -> None:
        self._siv = _native.AESSIV(key)
        self._of_nothing = _native.CMAC(copy(key)[: size(key) // 2], bytes(16))
        self._components: list[bytes] = []
        if nonce is not None:
            self.nonce = nonce_or_random(nonce, 0, ANY_LENGTH)

    def _check_count(self, count: int) -> None:
        if count > _MOST_COMPONENTS:
            raise TypeError(f"SIV takes {_MOST_COMPONENTS} components, with its nonce and text")

    def _associate(self, data: Buffer) -> None:
        self._check_count(len(self._components) + 1)
        self._components.append(copy(data))

    def _headers(self) -> list[bytes]:
        headers = [*self._components, self.nonce] if hasattr(self, "nonce") else self._components
        self._check_count(len(headers) + 1)
        return headers

    def _make_tag(self) -> bytes:
        """With no text, PyCryptodome leaves the nonce out, and the last component stands in."""
        if not self._components:
            return self._of_nothing.digest()
        return self._siv.encrypt(self._components[-1], self._components[:-1])

    def _encrypt(self, plaintext: Buffer, output: Buffer | None) -> tuple[bytes | None, bytes]:
        sealed = self._siv.encrypt(plaintext, self._headers())
        return _deliver(memoryview(sealed)[16:], output), sealed[:16]

    def _decrypt(self, ciphertext: Buffer, tag: bytes, output: Buffer | None) -> bytes | None:
        return _deliver(self._siv.decrypt(tag + copy(ciphertext), self._headers()), output)

    def decrypt_and_verify(
        self, ciphertext: Buffer, mac_tag: Buffer, output: Buffer | None = None
    ) -> Any:
        """PyCryptodome has another name for the tag in this mode."""
        return super().decrypt_and_verify(ciphertext, mac_tag, output)


class GcmSivMode(_Synthetic):
    def __init__(
        self, key: Buffer, *, nonce: Buffer | None = None, threads: int = 1, use_clmul: bool = True
    ) -> None:
        check_threads(threads)
        check("the key's length", size(key), (16, 32), "16 or 32 bytes in GCM-SIV")
        self.nonce = nonce_or_random(nonce, 12, range(12, 13))
        self._key, self._aad = copy(key), bytearray()

    def _associate(self, data: Buffer) -> None:
        self._aad += copy(data)

    def _make_tag(self) -> bytes:
        return self._encrypt(b"", None)[1]

    def _encrypt(self, plaintext: Buffer, output: Buffer | None) -> tuple[bytes | None, bytes]:
        if max(size(plaintext), len(self._aad)) > _LONGEST_GCM_SIV:
            raise MessageTooLongError("a GCM-SIV message has at most 64 GiB; split it")
        return _native.gcm_siv(self._key, self.nonce, bytes(self._aad), plaintext, None, output)

    def _decrypt(self, ciphertext: Buffer, tag: bytes, output: Buffer | None) -> bytes | None:
        return _native.gcm_siv(self._key, self.nonce, bytes(self._aad), ciphertext, tag, output)[0]


class KWMode:
    """Key wrap (RFC 3394). An object serves one call."""

    block_size = 16

    def __init__(self, key: Buffer) -> None:
        self._key = copy(key)
        check("the key's length", len(self._key), (16, 24, 32), "16, 24 or 32 bytes")
        self._is_spent = False

    def _once(self, call: Callable[[Buffer, Buffer], bytes], data: Buffer) -> bytes:
        if self._is_spent:
            raise Error("this object has been used; make another with AES.new")
        result = call(self._key, data)
        self._is_spent = True
        return result

    def seal(self, plaintext: Buffer) -> bytes:
        return self._once(_native.aes_key_wrap, plaintext)

    def unseal(self, ciphertext: Buffer) -> bytes:
        return self._once(_native.aes_key_unwrap, ciphertext)


class KWPMode(KWMode):
    """Key wrap with padding (RFC 5649). An object serves any number of calls."""

    def seal(self, plaintext: Buffer) -> bytes:
        return _native.aes_key_wrap_with_padding(self._key, plaintext)

    def unseal(self, ciphertext: Buffer) -> bytes:
        return _native.aes_key_unwrap_with_padding(self._key, ciphertext)
