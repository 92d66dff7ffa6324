"""fsspec's codecs, joined to a sealed file so that neither can be closed without the other."""

from __future__ import annotations

import contextlib
import io
from typing import Any

from fsspec.compression import compr

from . import _native
from ._reader import Reader
from ._types import Buffer, as_view


class _Feed(io.RawIOBase):
    """The file that a codec writes to. Closing it ends nothing."""

    mode = "wb"

    def __init__(self, sealer: _native.Writer) -> None:
        self.sealer: _native.Writer | None = sealer

    def writable(self) -> bool:
        return True

    def write(self, data: Buffer, /) -> int:
        return as_view(data).nbytes if self.sealer is None else self.sealer.write(data)


class Compressor:
    """Compresses and then seals, with the methods of a sealer."""

    def __init__(self, sealer: _native.Writer, codec: str) -> None:
        self._sealer, self._feed = sealer, _Feed(sealer)
        self._codec = compr[codec](self._feed, mode="w")
        self.write = self._codec.write

    def finish(self) -> None:
        self._codec.close()
        self._sealer.finish()

    def abandon(self) -> None:
        self._feed.sealer = None
        # The error that led here matters more than a failure to tidy up.
        with contextlib.suppress(Exception):
            self._codec.close()


def decompressing(file: Reader, codec: str) -> Any:
    """Wrap `file` in a codec that closes it too, which most codecs would not."""
    wrapper = compr[codec](file, mode="r")
    close_codec = wrapper.close

    def close() -> None:
        with file:
            close_codec()

    wrapper.close = close
    return wrapper
