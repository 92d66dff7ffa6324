"""pyaes's modes. They keep their state in plain attributes, so they copy and pickle as its do."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Protocol, TypeAlias

from .._native import PyaesAES as AES
from .._native import xor
from .util import (
    PADDING_DEFAULT,
    PADDING_NONE,
    append_PKCS7_padding,
    strip_PKCS7_padding,
    to_bufferable,
)

__all__ = [
    "AES",
    "AESModeOfOperationCBC",
    "AESModeOfOperationCFB",
    "AESModeOfOperationCTR",
    "AESModeOfOperationECB",
    "AESModeOfOperationOFB",
    "AESModesOfOperation",
    "Counter",
]

_Key: TypeAlias = bytes | bytearray | memoryview
_Data: TypeAlias = bytes | str


class _AnyCounter(Protocol):
    @property
    def value(self) -> Sequence[int]: ...
    def increment(self) -> None: ...


class Counter:
    """A 128-bit big-endian counter, as a list of bytes."""

    def __init__(self, initial_value: int = 1) -> None:
        # `__index__` admits NumPy's integers; the shift refuses what is no integer at all.
        self._counter = [*((initial_value >> 0).__index__() % (1 << 128)).to_bytes(16)]

    @property
    def value(self) -> list[int]:
        return self._counter

    def increment(self) -> None:
        digits = self._counter
        for place in reversed(range(len(digits))):
            digits[place] = (digits[place] + 1) % 256
            if digits[place]:
                return


_STOCK_INCREMENT = Counter.increment
_ONE = (1).to_bytes(16)


def _iv(iv: _Data) -> bytes:
    if len(iv) != 16:
        raise ValueError("initialization vector must be 16 bytes")
    return to_bufferable(iv)


def _one_block(data: _Data, name: str) -> bytes:
    if len(data) != 16:
        raise ValueError(f"{name} block must be 16 bytes")
    return to_bufferable(data)


def _check_padding(padding: str, *allowed: str) -> None:
    if padding not in allowed:
        raise Exception("invalid padding option")


def _unpadded(data: bytes, padding: str) -> bytes:
    _check_padding(padding, PADDING_NONE)
    if len(data) != 16:
        raise Exception("invalid data length for final block")
    return data


class AESBlockModeOfOperation:
    """The base of all modes. Its private methods tell a feeder how to cut and end a message."""

    def __init__(self, key: _Key) -> None:
        self._aes = AES(key)

    def encrypt(self, plaintext: _Data) -> bytes:
        raise Exception("not implemented")

    def decrypt(self, ciphertext: _Data) -> bytes:
        raise Exception("not implemented")

    def _can_consume(self, size: int) -> int:
        return 16 if size >= 16 else 0

    def _final_encrypt(self, data: bytes, padding: str = PADDING_DEFAULT) -> bytes:
        if padding != PADDING_DEFAULT:
            return self.encrypt(_unpadded(data, padding))
        padded = append_PKCS7_padding(data)
        return b"".join(self.encrypt(padded[at : at + 16]) for at in range(0, len(padded), 16))

    def _final_decrypt(self, data: bytes, padding: str = PADDING_DEFAULT) -> bytes:
        if padding != PADDING_DEFAULT:
            return self.decrypt(_unpadded(data, padding))
        return strip_PKCS7_padding(self.decrypt(data))


class AESStreamModeOfOperation(AESBlockModeOfOperation):
    """The base of the modes that take any length."""

    def _can_consume(self, size: int) -> int:
        return size

    def _final_encrypt(self, data: bytes, padding: str = PADDING_DEFAULT) -> bytes:
        _check_padding(padding, PADDING_DEFAULT, PADDING_NONE)
        return self.encrypt(data)

    def _final_decrypt(self, data: bytes, padding: str = PADDING_DEFAULT) -> bytes:
        _check_padding(padding, PADDING_DEFAULT, PADDING_NONE)
        return self.decrypt(data)


class AESSegmentModeOfOperation(AESStreamModeOfOperation):
    """The base of the modes that take whole segments."""

    segment_bytes = 16

    def _can_consume(self, size: int) -> int:
        return size - size % self.segment_bytes

    def _filled(self, data: bytes, padding: str) -> bytes:
        _check_padding(padding, PADDING_DEFAULT)
        return data + bytes(self.segment_bytes - len(data) % self.segment_bytes)

    def _final_encrypt(self, data: bytes, padding: str = PADDING_DEFAULT) -> bytes:
        return self.encrypt(self._filled(data, padding))[: len(data)]

    def _final_decrypt(self, data: bytes, padding: str = PADDING_DEFAULT) -> bytes:
        return self.decrypt(self._filled(data, padding))[: len(data)]


class AESModeOfOperationECB(AESBlockModeOfOperation):
    name = "Electronic Codebook (ECB)"

    def encrypt(self, plaintext: _Data) -> bytes:
        return self._blocks(False, _one_block(plaintext, "plaintext"))

    def decrypt(self, ciphertext: _Data) -> bytes:
        return self._blocks(True, _one_block(ciphertext, "ciphertext"))

    def _blocks(self, decrypt: bool, data: bytes) -> bytes:
        return self._aes._ecb(decrypt, data)


class AESModeOfOperationCBC(AESBlockModeOfOperation):
    name = "Cipher-Block Chaining (CBC)"

    def __init__(self, key: _Key, iv: _Data | None = None) -> None:
        self._last_cipherblock = bytes(16) if iv is None else _iv(iv)
        super().__init__(key)

    def encrypt(self, plaintext: _Data) -> bytes:
        return self._blocks(False, _one_block(plaintext, "plaintext"))

    def decrypt(self, ciphertext: _Data) -> bytes:
        return self._blocks(True, _one_block(ciphertext, "ciphertext"))

    def _blocks(self, decrypt: bool, data: bytes) -> bytes:
        output = self._aes._cbc(self._last_cipherblock, decrypt, data)
        self._last_cipherblock = (data if decrypt else output)[-16:]
        return output


class AESModeOfOperationCFB(AESSegmentModeOfOperation):
    name = "Cipher Feedback (CFB)"

    def __init__(self, key: _Key, iv: _Data | None, segment_size: int = 1) -> None:
        self._shift_register = bytes(16) if iv is None else _iv(iv)
        if not 0 <= segment_size <= 16:
            raise ValueError("segment_size must be 1 to 16 bytes")
        self._segment_bytes = segment_size or 1
        super().__init__(key)

    @property
    def segment_bytes(self) -> int:  # type: ignore[override]
        return self._segment_bytes

    def encrypt(self, plaintext: _Data) -> bytes:
        return self._segments(False, plaintext, "plaintext")

    def decrypt(self, ciphertext: _Data) -> bytes:
        return self._segments(True, ciphertext, "ciphertext")

    def _segments(self, decrypt: bool, data: _Data, name: str) -> bytes:
        if len(data) % self._segment_bytes:
            raise ValueError(f"{name} block must be a multiple of segment_size")
        data = to_bufferable(data)
        output = self._aes._cfb(self._shift_register, self._segment_bytes, decrypt, data)
        fed_back = (data if decrypt else output)[-16:]
        self._shift_register = bytes(self._shift_register[len(fed_back) :]) + fed_back
        return output


class AESModeOfOperationOFB(AESStreamModeOfOperation):
    name = "Output Feedback (OFB)"

    def __init__(self, key: _Key, iv: _Data | None = None) -> None:
        self._last_precipherblock = bytes(16) if iv is None else _iv(iv)
        self._spare = b""
        super().__init__(key)

    def encrypt(self, plaintext: _Data) -> bytes:
        data, keystream = to_bufferable(plaintext), self._spare
        if (missing := len(data) - len(keystream)) > 0:
            keystream += self._aes._ofb(self._last_precipherblock, bytes(missing + -missing % 16))
            self._last_precipherblock = keystream[-16:]
        self._spare = keystream[len(data) :]
        return xor(data, keystream)

    def decrypt(self, ciphertext: _Data) -> bytes:
        return self.encrypt(ciphertext)


class AESModeOfOperationCTR(AESStreamModeOfOperation):
    name = "Counter (CTR)"

    def __init__(self, key: _Key, counter: _AnyCounter | None = None) -> None:
        self._aes = AES(key)
        self._visible_counter = counter
        # The next counter block, unless there is a counter object; then the unused keystream.
        self._state = _ONE

    @property
    def _counter(self) -> _AnyCounter:
        """Made only when asked for, as by Telethon: it costs as much as kilobytes of AES."""
        if self._visible_counter is None:
            self._visible_counter = Counter(int.from_bytes(self._state[:16]))
        return self._visible_counter

    @_counter.setter
    def _counter(self, counter: _AnyCounter) -> None:
        self._visible_counter = counter

    def encrypt(self, plaintext: _Data) -> bytes:
        data = plaintext if type(plaintext) is bytes else to_bufferable(plaintext)
        if self._visible_counter is None and Counter.increment is _STOCK_INCREMENT:
            output, self._state = self._aes._ctr(self._state, data)
            return output

        counter = self._counter
        if (
            type(counter) is Counter
            and getattr(counter.increment, "__func__", None) is _STOCK_INCREMENT
            and type(digits := counter.value) is list
            and len(digits) == 16
        ):
            output, self._state = self._aes._ctr(bytes(digits) + self._state[16:], data)
            digits[:] = self._state[:16]
            return output

        keystream = bytearray(self._state[16:])
        try:
            while len(keystream) < len(data):
                keystream.extend(self._aes.encrypt(counter.value))
                counter.increment()
            output = xor(data, bytes(keystream))
            del keystream[: len(data)]
            return output
        finally:
            # If the counter raises, the blocks that it has given stay in line.
            self._state = self._state[:16] + keystream

    def decrypt(self, crypttext: _Data) -> bytes:
        return self.encrypt(crypttext)


AESModesOfOperation: dict[str, type[AESBlockModeOfOperation]] = {
    "ctr": AESModeOfOperationCTR,
    "cbc": AESModeOfOperationCBC,
    "cfb": AESModeOfOperationCFB,
    "ecb": AESModeOfOperationECB,
    "ofb": AESModeOfOperationOFB,
}
