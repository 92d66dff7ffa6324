"""The authenticated modes that take their text in pieces."""

from __future__ import annotations

import binascii
import hmac
import sys
from typing import Self, overload

from .. import _native
from .._errors import AuthenticationError, LengthError
from .._types import Buffer, as_view
from ._base import (
    MessageTooLongError,
    Ordered,
    Streaming,
    check,
    check_threads,
    copy,
    nonce_or_random,
    size,
)

ANY_LENGTH = range(1, sys.maxsize)
_LONGEST_GCM = (1 << 36) - 32


def wrong_tag() -> AuthenticationError:
    # Programs match PyCryptodome's three words.
    return AuthenticationError("MAC check failed")


def blank(output: Buffer | None) -> None:
    """Leave no plaintext in an output whose tag was wrong."""
    if output is not None and (view := as_view(output)).nbytes:
        view.cast("B")[:] = bytes(view.nbytes)


class Tagged(Ordered):
    """A mode with associated data before its text, and a tag after it."""

    _next: tuple[str, ...] = ("update", "encrypt", "decrypt", "digest", "verify")
    _mac_len = 16
    _tag: bytes | None = None

    def _associate(self, data: Buffer) -> None:
        raise NotImplementedError

    def _make_tag(self) -> bytes:
        raise NotImplementedError

    def _right_tag(self) -> bytes:
        if self._tag is None:
            self._tag = self._make_tag()[: self._mac_len]
        return self._tag

    def update(self, assoc_data: Buffer) -> Self:
        """Add data that the tag covers, and that is not encrypted."""
        self._step("update", self._next)
        self._associate(assoc_data)
        return self

    def digest(self) -> bytes:
        """End the message, and return its tag."""
        self._step("digest", ("digest",))
        return self._right_tag()

    def hexdigest(self) -> str:
        return self.digest().hex()

    def verify(self, received_mac_tag: Buffer) -> None:
        """End the message, and raise `ValueError` unless this is its tag."""
        self._step("verify", ("verify",))
        if not hmac.compare_digest(self._right_tag(), copy(received_mac_tag)):
            raise wrong_tag()

    def hexverify(self, hex_mac_tag: str | bytes) -> None:
        self.verify(binascii.unhexlify(hex_mac_tag))


class WithOutput(Tagged):
    """A mode whose calls for a whole message can write to the caller's buffer."""

    def _seal(self, plaintext: Buffer, output: Buffer | None) -> tuple[bytes | None, bytes]:
        raise NotImplementedError

    def _open(self, ciphertext: Buffer, tag: Buffer, output: Buffer | None) -> bytes | None:
        raise NotImplementedError

    @overload
    def encrypt_and_digest(self, plaintext: Buffer, output: None = None) -> tuple[bytes, bytes]: ...
    @overload
    def encrypt_and_digest(self, plaintext: Buffer, output: Buffer) -> tuple[None, bytes]: ...
    def encrypt_and_digest(
        self, plaintext: Buffer, output: Buffer | None = None
    ) -> tuple[bytes | None, bytes]:
        return self._seal(plaintext, output)

    @overload
    def decrypt_and_verify(
        self, ciphertext: Buffer, received_mac_tag: Buffer, output: None = None
    ) -> bytes: ...
    @overload
    def decrypt_and_verify(
        self, ciphertext: Buffer, received_mac_tag: Buffer, output: Buffer
    ) -> None: ...
    def decrypt_and_verify(
        self, ciphertext: Buffer, received_mac_tag: Buffer, output: Buffer | None = None
    ) -> bytes | None:
        """If the tag is wrong, this raises `ValueError`, and leaves zeros in `output`."""
        return self._open(ciphertext, received_mac_tag, output)


class _TaggedStream(WithOutput, Streaming):
    _after_encrypt: tuple[str, ...] = ("encrypt", "digest")
    _after_decrypt: tuple[str, ...] = ("decrypt", "verify")

    def _make_tag(self) -> bytes:
        return self._message.tag()

    def _seal(self, plaintext: Buffer, output: Buffer | None) -> tuple[bytes | None, bytes]:
        return self.encrypt(plaintext, output), self.digest()

    def _open(self, ciphertext: Buffer, tag: Buffer, output: Buffer | None) -> bytes | None:
        plaintext = self.decrypt(ciphertext, output)
        try:
            self.verify(tag)
        except BaseException:
            blank(output)
            raise
        return plaintext


class GcmMode(_TaggedStream):
    def __init__(
        self,
        key: Buffer,
        *,
        nonce: Buffer | None = None,
        mac_len: int = 16,
        threads: int = 1,
        use_clmul: bool = True,
    ) -> None:
        check_threads(threads)
        self.nonce = nonce_or_random(nonce, 16, ANY_LENGTH)
        self._mac_len = check("mac_len", mac_len, range(4, 17), "4 to 16")
        self._message = _native.Message.gcm(key, self.nonce)
        self._done = 0

    def _associate(self, data: Buffer) -> None:
        self._message.associate(data)

    def _apply(self, decrypt: bool, data: Buffer, output: Buffer | None) -> bytes | None:
        if (done := self._done + size(data)) > _LONGEST_GCM:
            raise MessageTooLongError("a GCM message has less than 64 GiB; split it")
        result = self._message.apply(decrypt, data, output)
        self._done = done
        return result


class CcmMode(_TaggedStream):
    """Without `msg_len`, the text must come in one piece."""

    def __init__(
        self,
        key: Buffer,
        *,
        nonce: Buffer | None = None,
        mac_len: int = 16,
        msg_len: int | None = None,
        assoc_len: int | None = None,
    ) -> None:
        self.nonce = nonce_or_random(nonce, 11, range(7, 14))
        self._mac_len = check("mac_len", mac_len, range(4, 17, 2), "even, and 4 to 16")
        self._aes, self._aad = _native.AES(key), bytearray()
        self._assoc_len, self._left = assoc_len, msg_len
        self._has_begun = False
        if msg_len is None:
            self._after_encrypt, self._after_decrypt = ("digest",), ("verify",)
        else:
            self._check_fits(check("msg_len", msg_len, range(max(0, msg_len + 1)), "0 or more"))

    def _check_fits(self, length: int) -> None:
        if length >> (bits := 8 * (15 - len(self.nonce))):
            raise MessageTooLongError(
                f"with this nonce a message has fewer than 2**{bits} bytes; use a shorter nonce"
            )

    def _associate(self, data: Buffer) -> None:
        if self._assoc_len is not None and len(self._aad) + size(data) > self._assoc_len:
            raise MessageTooLongError("there is more associated data than assoc_len declared")
        self._aad += copy(data)

    def _begin(self, length: int) -> int:
        """Return the bytes of text that are to come: `length`, unless `msg_len` was given."""
        left = length if self._left is None else self._left
        if not self._has_begun:
            if len(self._aad) < (self._assoc_len or 0):
                raise LengthError("there is less associated data than assoc_len declared")
            self._check_fits(left)
            self._message = _native.Message.ccm(
                self._aes, self.nonce, self._mac_len, self._aad, left
            )
            self._left, self._has_begun = left, True
        return left

    def _apply(self, decrypt: bool, data: Buffer, output: Buffer | None) -> bytes | None:
        length = size(data)
        if (left := self._begin(length) - length) < 0:
            raise MessageTooLongError("the message is longer than msg_len declared")
        result = self._message.apply(decrypt, data, output)
        self._left = left
        return result

    def _make_tag(self) -> bytes:
        if self._begin(0):
            raise LengthError("the message is shorter than msg_len declared")
        return self._message.tag()


class EaxMode(_TaggedStream):
    """CTR, and three CMACs: of the nonce, the associated data and the ciphertext."""

    def __init__(self, key: Buffer, *, nonce: Buffer | None = None, mac_len: int = 16) -> None:
        self.nonce = nonce_or_random(nonce, 16, ANY_LENGTH)
        self._mac_len = check("mac_len", mac_len, range(2, 17), "2 to 16")
        aes = _native.AES(key)
        self._first = _native.CMAC(aes, (0).to_bytes(16) + self.nonce).digest()
        self._of_aad = _native.CMAC(aes, (1).to_bytes(16))
        self._of_text = _native.CMAC(aes, (2).to_bytes(16))
        self._message = _native.Message.ctr(aes, self._first, 0, 16, False)

    def _associate(self, data: Buffer) -> None:
        self._of_aad.update(data)

    def _apply(self, decrypt: bool, data: Buffer, output: Buffer | None) -> bytes | None:
        if decrypt:
            # In place, the ciphertext is about to go. A call that will be refused must not count.
            if output is not None and (as_view(output).readonly or size(output) != size(data)):
                return self._message.apply(decrypt, data, output)
            self._of_text.update(data)
            return self._message.apply(decrypt, data, output)
        if output is None:
            self._of_text.update(result := self._message.apply(decrypt, data, None))
            return result
        self._message.apply(decrypt, data, output)
        self._of_text.update(output)
        return None

    def _make_tag(self) -> bytes:
        return _native.xor(self._first, _native.xor(self._of_aad.digest(), self._of_text.digest()))


def _whole_blocks(held: bytes, data: Buffer) -> tuple[Buffer, bytes]:
    """The whole blocks in `held` and then `data`, and the bytes after those."""
    view = as_view(data)
    view = memoryview(held + view.tobytes()) if held or not view.c_contiguous else view
    if not (end := view.nbytes & ~15):
        return b"", view.tobytes()
    view = view.cast("B")
    return view[:end], view[end:].tobytes()


class OcbMode(Tagged):
    """`encrypt` and `decrypt` give whole blocks. A last call with no argument gives the rest."""

    def __init__(
        self, key: Buffer, *, nonce: Buffer | None = None, mac_len: int = 16, threads: int = 1
    ) -> None:
        check_threads(threads)
        self.nonce = nonce_or_random(nonce, 15, range(1, 16))
        self._mac_len = check("mac_len", mac_len, range(8, 17), "8 to 16")
        self._message = _native.Message.ocb(key, self.nonce, mac_len)
        self._held_aad = self._held_text = b""

    def _associate(self, data: Buffer) -> None:
        blocks, self._held_aad = _whole_blocks(self._held_aad, data)
        self._message.associate(blocks)

    def _make_tag(self) -> bytes:
        self._message.associate(self._held_aad)
        return self._message.tag()

    def _piece(self, decrypt: bool, data: Buffer) -> bytes:
        blocks, held = _whole_blocks(self._held_text, data)
        result = self._message.apply(decrypt, blocks, None)
        self._held_text = held
        return result

    def _last_piece(self, decrypt: bool, data: Buffer) -> bytes:
        data = self._held_text + copy(data) if self._held_text else data
        return self._message.apply(decrypt, data, None)

    def encrypt(self, plaintext: Buffer | None = None) -> bytes:
        self._step("encrypt", ("digest",) if plaintext is None else ("encrypt",))
        return self._last_piece(False, b"") if plaintext is None else self._piece(False, plaintext)

    def decrypt(self, ciphertext: Buffer | None = None) -> bytes:
        self._step("decrypt", ("verify",) if ciphertext is None else ("decrypt",))
        return self._last_piece(True, b"") if ciphertext is None else self._piece(True, ciphertext)

    def encrypt_and_digest(self, plaintext: Buffer) -> tuple[bytes, bytes]:
        self._step("encrypt", ("digest",))
        return self._last_piece(False, plaintext), self.digest()

    def decrypt_and_verify(self, ciphertext: Buffer, received_mac_tag: Buffer) -> bytes:
        self._step("decrypt", ("verify",))
        plaintext = self._last_piece(True, ciphertext)
        self.verify(received_mac_tag)
        return plaintext
