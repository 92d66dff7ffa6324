"""The modes of operation, as one interface."""

from __future__ import annotations

import operator
from typing import ClassVar, Literal, overload

from . import _native
from ._errors import LengthError, ParameterError
from ._native import AES, Stream
from ._types import Buffer, as_view


class Mode:
    """A mode with its key and parameters.

    Each call handles one message from its start. There is no default IV. An object with an IV
    encrypts only one message, since a second under the same IV would expose both; it decrypts any
    number. To remove padding, `decrypt_into` needs room for the whole input.
    """

    __slots__ = ("_encryptions", "_mode")
    _has_iv: ClassVar[bool] = True

    def __init__(self, mode: _native.Mode) -> None:
        self._mode = mode
        # A list, because `pop` is atomic.
        self._encryptions = [mode]

    def _for_encrypting(self) -> _native.Mode:
        try:
            return self._encryptions.pop() if self._has_iv else self._mode
        except IndexError:
            raise ParameterError(
                "this IV has been used for a message already; make a new object with a new IV, "
                "or use encryptor() for one message in pieces"
            ) from None

    @overload
    def _encrypt(self, data: Buffer, out: None) -> bytes: ...
    @overload
    def _encrypt(self, data: Buffer, out: Buffer) -> int: ...
    def _encrypt(self, data: Buffer, out: Buffer | None) -> bytes | int:
        mode = self._for_encrypting()
        try:
            return mode.apply(False, data, out)
        except (TypeError, LengthError, MemoryError):
            # The call was refused before any output, so the IV is still unused.
            self._encryptions[:] = [mode]
            raise

    def encrypt(self, data: Buffer) -> bytes:
        """Encrypt a whole message."""
        return self._encrypt(data, None)

    def decrypt(self, data: Buffer) -> bytes:
        """Decrypt a whole message."""
        return self._mode.apply(True, data, None)

    def encrypt_into(self, data: Buffer, out: Buffer) -> int:
        """Encrypt a whole message into `out`, which may be `data`, and return the byte count."""
        return self._encrypt(data, _required(out))

    def decrypt_into(self, data: Buffer, out: Buffer) -> int:
        """Decrypt a whole message into `out`, which may be `data`, and return the byte count."""
        return self._mode.apply(True, data, _required(out))

    def encryptor(self) -> Stream:
        """Start encrypting a message in pieces."""
        return self._for_encrypting().stream(False)

    def decryptor(self) -> Stream:
        """Start decrypting a message in pieces."""
        return self._mode.stream(True)


def _required(out: Buffer | None) -> Buffer:
    if out is None:
        raise TypeError("the output must be a writable buffer, not None")
    return out


class TAES(Mode):
    """T-AES, for study: block `i` under `tweak + i`, with ciphertext stealing. Unauthenticated.

    With a 128-bit key it is broken: the ciphertext of repeated data gives the key away.
    For disks, use `HCTR2`.
    """

    __slots__ = ()
    _has_iv = False

    def __init__(
        self,
        key: AES | Buffer,
        tweak: Buffer,
        *,
        stealing: Literal["cs1", "cs2"] = "cs2",
        fixed_tweak: bool = False,
    ) -> None:
        super().__init__(_native.Mode.taes(key, tweak, stealing, fixed_tweak))


class ECB(Mode):
    """Each block alone, with PKCS#7 padding. Equal blocks stay equal."""

    __slots__ = ()
    _has_iv = False

    def __init__(self, key: AES | Buffer, *, padding: bool = True) -> None:
        super().__init__(_native.Mode.ecb(key, padding))


class CBC(Mode):
    """Cipher block chaining, with PKCS#7 padding. The IV must be unpredictable."""

    __slots__ = ()

    def __init__(self, key: AES | Buffer, iv: Buffer, *, padding: bool = True) -> None:
        super().__init__(_native.Mode.cbc(key, iv, padding))


class CFB(Mode):
    """Cipher feedback in segments of 128 bits, for any length. The IV must be unpredictable."""

    __slots__ = ()

    def __init__(self, key: AES | Buffer, iv: Buffer) -> None:
        super().__init__(_native.Mode.cfb(key, iv))


class CFB8(Mode):
    """Cipher feedback in segments of 8 bits, for any length. The IV must be unpredictable."""

    __slots__ = ()

    def __init__(self, key: AES | Buffer, iv: Buffer) -> None:
        super().__init__(_native.Mode.cfb8(key, iv))


class OFB(Mode):
    """Output feedback, for any length. The IV must never repeat under one key."""

    __slots__ = ()

    def __init__(self, key: AES | Buffer, iv: Buffer) -> None:
        super().__init__(_native.Mode.ofb(key, iv))


class CTR(Mode):
    """Counter mode, for any length. The IV is the first value of a 128-bit big-endian counter.

    With `offset`, the data is the part of a message that starts at that byte.
    """

    __slots__ = ()

    def __init__(self, key: AES | Buffer, iv: Buffer, *, offset: int = 0) -> None:
        if not 0 <= operator.index(offset) < 1 << 128:
            raise ParameterError("the offset must be from 0 to 2**128 - 1")
        super().__init__(_native.Mode.ctr(key, iv, offset))


class IGE(Mode):
    """Infinite garble extension, as in Telegram: whole blocks, and unauthenticated.

    The 32-byte IV stands for the block of ciphertext, and then that of plaintext, before the first.
    """

    __slots__ = ()

    def __init__(self, key: AES | Buffer, iv: Buffer) -> None:
        super().__init__(_native.Mode.ige(key, iv))


class XTS(Mode):
    """XTS, for disks. `key` is the data key and then the tweak key: 32 or 64 bytes, or a pair."""

    __slots__ = ()
    _has_iv = False

    def __init__(
        self,
        key: tuple[AES | Buffer, AES | Buffer] | Buffer,
        *,
        sector_size: int = 512,
        first_sector: int = 0,
    ) -> None:
        if not isinstance(key, tuple):
            both = as_view(key).tobytes()
            if len(both) not in (32, 64):
                raise ParameterError(f"XTS needs a key of 32 or 64 bytes, not {len(both)}")
            key = both[: len(both) // 2], both[len(both) // 2 :]
        if operator.index(sector_size) >> 32 or operator.index(first_sector) >> 128:
            raise ParameterError("sector_size or first_sector is negative or too large")
        super().__init__(_native.Mode.xts(*key, sector_size, first_sector))


class GCM(Mode):
    """Authenticated encryption. The tag follows the ciphertext.

    Its length, 4, 8, or 12 to 16, must come from the protocol: a short tag is easier to forge.

    The IV, best 12 bytes, must never repeat under one key. A `decryptor()` releases nothing until
    `finalize()` has checked the tag, so it holds the message in memory; sealed files do not.
    """

    __slots__ = ()

    def __init__(
        self, key: AES | Buffer, iv: Buffer, *, aad: Buffer = b"", tag_length: int = 16
    ) -> None:
        try:
            super().__init__(_native.Mode.gcm(key, iv, aad, tag_length))
        except OverflowError:
            raise ParameterError("tag_length must be 4, 8, or 12 to 16") from None
