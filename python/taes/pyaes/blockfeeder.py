"""pyaes's feeders: data in pieces of any size, and padding at the end."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Protocol

from .._types import Writable
from .aes import AESBlockModeOfOperation, AESModeOfOperationCBC, AESModeOfOperationECB
from .aes import AESSegmentModeOfOperation as AESSegmentModeOfOperation
from .aes import AESStreamModeOfOperation as AESStreamModeOfOperation
from .util import PADDING_DEFAULT as PADDING_DEFAULT
from .util import PADDING_NONE as PADDING_NONE
from .util import append_PKCS7_padding as append_PKCS7_padding
from .util import strip_PKCS7_padding as strip_PKCS7_padding
from .util import to_bufferable

BLOCK_SIZE = 8192

# The one-block methods for which one native call can stand in, and whether each decrypts.
# A subclass that overrides one is not here, so it still sees every block.
_BULK: dict[object, bool] = {
    AESModeOfOperationECB.encrypt: False,
    AESModeOfOperationECB.decrypt: True,
    AESModeOfOperationCBC.encrypt: False,
    AESModeOfOperationCBC.decrypt: True,
}


class _Source(Protocol):
    def read(self, size: int, /) -> bytes | str: ...


class BlockFeeder:
    """Holds back at least 16 bytes, which may be the last, and passes the rest to `feed`."""

    def __init__(
        self,
        mode: AESBlockModeOfOperation,
        feed: Callable[[bytes], bytes],
        final: Callable[[bytes, str], bytes],
        padding: str = PADDING_DEFAULT,
    ) -> None:
        self._mode = mode
        self._feed = feed
        self._final = final
        self._padding = padding
        self._buffer: bytes | None = b""

    def feed(self, data: bytes | str | None = None) -> bytes:
        """Take the next piece and return the output that is ready. No piece ends the message."""
        if self._buffer is None:
            raise ValueError("already finished feeder")
        if data is None:
            output = self._final(self._buffer, self._padding)
            self._buffer = None
            return output

        held = self._buffer + to_bufferable(data)
        ready, done = len(held) - 16, 0
        pieces = []
        feed: Any = self._feed
        try:
            if ready >= 16 and (decrypt := _BULK.get(getattr(feed, "__func__", None))) is not None:
                done = ready - ready % 16
                pieces.append(feed.__self__._blocks(decrypt, held[:done]))
            while done < ready and (count := self._mode._can_consume(ready - done)):
                pieces.append(feed(held[done : done + count]))
                done += count
        finally:
            self._buffer = held[done:]
        return b"".join(pieces)


class Encrypter(BlockFeeder):
    def __init__(self, mode: AESBlockModeOfOperation, padding: str = PADDING_DEFAULT) -> None:
        super().__init__(mode, mode.encrypt, mode._final_encrypt, padding)


class Decrypter(BlockFeeder):
    def __init__(self, mode: AESBlockModeOfOperation, padding: str = PADDING_DEFAULT) -> None:
        super().__init__(mode, mode.decrypt, mode._final_decrypt, padding)


def _pump(feeder: BlockFeeder, source: _Source, sink: Writable, size: int) -> None:
    while piece := source.read(size):
        sink.write(feeder.feed(piece))
    sink.write(feeder.feed())


def encrypt_stream(
    mode: AESBlockModeOfOperation,
    in_stream: _Source,
    out_stream: Writable,
    block_size: int = BLOCK_SIZE,
    padding: str = PADDING_DEFAULT,
) -> None:
    _pump(Encrypter(mode, padding), in_stream, out_stream, block_size)


def decrypt_stream(
    mode: AESBlockModeOfOperation,
    in_stream: _Source,
    out_stream: Writable,
    block_size: int = BLOCK_SIZE,
    padding: str = PADDING_DEFAULT,
) -> None:
    _pump(Decrypter(mode, padding), in_stream, out_stream, block_size)
