"""The modes that detect no change."""

from __future__ import annotations

import hmac
import numbers
import os
from collections.abc import Mapping
from typing import Any

from .. import _native
from .._errors import LengthError, ParameterError
from .._types import Buffer
from ._base import MessageTooLongError, Streaming, check, check_threads, copy, nonce_or_random, size

_LONGEST_SECTOR = 16 << 20


def _iv_or_random(iv: Buffer | None, alias: Buffer | None) -> bytes:
    if iv is not None and alias is not None:
        raise TypeError("give iv= or IV=, not both")
    given = alias if iv is None else iv
    return os.urandom(16) if given is None else copy(given)


class EcbMode(Streaming):
    _after_encrypt = _after_decrypt = Streaming._next

    def __init__(self, key: Buffer) -> None:
        self._message = _native.Message.ecb(key)


class CbcMode(Streaming):
    def __init__(self, key: Buffer, *, iv: Buffer | None = None, IV: Buffer | None = None) -> None:
        self.iv = self.IV = _iv_or_random(iv, IV)
        self._message = _native.Message.cbc(key, self.iv)


class CfbMode(Streaming):
    def __init__(
        self,
        key: Buffer,
        *,
        iv: Buffer | None = None,
        IV: Buffer | None = None,
        segment_size: int = 8,
    ) -> None:
        self.iv = self.IV = _iv_or_random(iv, IV)
        check("segment_size", segment_size, range(8, 129, 8), "8 to 128 bits, in steps of 8")
        self._message = _native.Message.cfb(key, self.iv, segment_size // 8)


class OfbMode(Streaming):
    def __init__(self, key: Buffer, *, iv: Buffer | None = None, IV: Buffer | None = None) -> None:
        self.iv = self.IV = _iv_or_random(iv, IV)
        self._message = _native.Message.ofb(key, self.iv)


def _counter_bytes(value: int | Buffer, width: int, little_endian: bool = False) -> bytes:
    if isinstance(value, numbers.Integral):
        # NumPy's integers are buffers too.
        value = int(value)
    if not isinstance(value, int):
        check("the initial value's length", size(value), (width,), f"{width} bytes")
        return copy(value)
    if not 0 <= value < 1 << 8 * width:
        raise ParameterError(f"the initial value does not fit a counter of {width} bytes")
    return value.to_bytes(width, "little" if little_endian else "big")


class CtrMode(Streaming):
    """The counter wraps within its own bytes, and the message ends before any would repeat."""

    def __init__(
        self,
        key: Buffer,
        *,
        nonce: Buffer | None = None,
        initial_value: int | Buffer | None = None,
        counter: Mapping[str, Any] | None = None,
        threads: int = 1,
    ) -> None:
        check_threads(threads)
        if counter is None:
            prefix = nonce_or_random(nonce, 8, range(16))
            value = 0 if initial_value is None else initial_value
            suffix, width, little_endian = b"", 16 - len(prefix), False
        elif nonce is not None or initial_value is not None:
            raise TypeError("give counter=, or nonce= and initial_value=, not both")
        else:
            try:
                prefix, suffix = copy(counter["prefix"]), copy(counter["suffix"])
                value, width = counter["initial_value"], counter["counter_len"]
                little_endian = bool(counter["little_endian"])
            except (KeyError, TypeError):
                raise TypeError("counter= takes what Counter.new returns") from None
        first = prefix + _counter_bytes(value, width, little_endian) + suffix
        check("a counter with its prefix and suffix", len(first), (16,), "16 bytes")
        self._message = _native.Message.ctr(key, first, len(prefix), width, little_endian)
        self._nonce = None if suffix else prefix
        self._left = 16 << 8 * width

    @property
    def nonce(self) -> bytes:
        if self._nonce is None:
            raise AttributeError("a counter with a suffix has no nonce; keep what Counter.new took")
        return self._nonce

    def _apply(self, decrypt: bool, data: Buffer, output: Buffer | None) -> bytes | None:
        if (left := self._left - size(data)) < 0:
            raise MessageTooLongError(
                "the counter would wrap around and repeat its keystream; use a shorter nonce"
            )
        result = self._message.apply(decrypt, data, output)
        self._left = left
        return result


class OpenPgpMode:
    """OpenPGP's CFB. To decrypt, give as the IV the first 18 bytes that `encrypt` returned."""

    block_size = 16

    def __init__(self, key: Buffer, *, iv: Buffer | None = None, IV: Buffer | None = None) -> None:
        iv = _iv_or_random(iv, IV)
        check("the IV's length", len(iv), (16, 18), "16 bytes to encrypt, or 18 to decrypt")
        start = CfbMode(key, iv=bytes(16), segment_size=128)
        # What the ciphertext begins with, until `encrypt` has returned it.
        self._start = start.encrypt(iv + iv[-2:]) if len(iv) == 16 else iv
        self.iv = self.IV = iv if len(iv) == 16 else start.decrypt(iv)[:16]
        self._rest = CfbMode(key, iv=self._start[2:], segment_size=128)

    def encrypt(self, plaintext: Buffer) -> bytes:
        result = self._start + self._rest.encrypt(plaintext)
        self._start = b""
        return result

    def decrypt(self, ciphertext: Buffer) -> bytes:
        return self._rest.decrypt(ciphertext)


class XtsMode(Streaming):
    """One data unit. A piece that is not whole blocks ends it."""

    def __init__(self, key: Buffer, *, tweak: Buffer) -> None:
        key = copy(key)
        half = check("the key's length", len(key), (32, 64), "32 or 64 bytes in XTS") // 2
        if hmac.compare_digest(key[:half], key[half:]):
            raise ParameterError("the halves of an XTS key must be different")
        self.tweak = copy(tweak)
        self._message = _native.Message.xts(key[:half], key[half:], self.tweak)
        self._done = 0

    def _apply(self, decrypt: bool, data: Buffer, output: Buffer | None) -> bytes | None:
        length = size(data)
        if length and self._done % 16:
            raise TypeError(
                "the data unit has ended, with a piece that was no multiple of 16 bytes"
            )
        if 0 < length < 16:
            raise LengthError(f"a piece must have at least 16 bytes in XTS, and this has {length}")
        if self._done + length > _LONGEST_SECTOR:
            raise MessageTooLongError("an XTS data unit has at most 16 MiB; use smaller sectors")
        result = self._message.apply(decrypt, data, output)
        self._done += length
        return result
