"""Where a sealed file goes, and how it is kept or thrown away there."""

from __future__ import annotations

import contextlib
import errno
import os
import stat
from typing import Any


class Target:
    """The caller's file, which stays open. Discarding leaves in it what reads as cut short."""

    def __init__(self, file: Any) -> None:
        self.file = file

    def flush(self) -> None:
        if hasattr(self.file, "flush"):
            self.file.flush()

    def commit(self) -> None:
        self.flush()

    def discard(self) -> None:
        pass


class Device(Target):
    """A device or a FIFO, which must be written to and never replaced."""

    def commit(self) -> None:
        self.file.close()

    def discard(self) -> None:
        # The error that led here matters more than a failure to flush what is unwanted.
        with contextlib.suppress(OSError):
            self.file.close()


class Replacement(Device):
    """A regular file, which takes its name only when it is whole and on disk."""

    def __init__(self, path: str, permissions: int | None) -> None:
        self._path = os.path.realpath(path)
        self._folder = os.path.dirname(self._path)
        self._partial = os.path.join(self._folder, f".taes-{os.urandom(8).hex()}.partial")
        try:
            super().__init__(open(self._partial, "xb"))  # noqa: SIM115
        except OSError as error:
            raise OSError(error.errno, error.strerror, path) from None
        if permissions is not None:
            # Some file systems have no permissions to set.
            with contextlib.suppress(OSError):
                os.chmod(self._partial, permissions)

    def commit(self) -> None:
        self.flush()
        os.fsync(self.file.fileno())
        self.file.close()
        os.replace(self._partial, self._path)
        # This makes the new name durable, where a folder can be opened and flushed at all.
        with contextlib.suppress(OSError):
            folder = os.open(self._folder, os.O_RDONLY)
            try:
                os.fsync(folder)
            finally:
                os.close(folder)

    def discard(self) -> None:
        super().discard()
        with contextlib.suppress(FileNotFoundError):
            os.unlink(self._partial)


def at_path(path: str) -> Target:
    try:
        mode = os.stat(path).st_mode
    except FileNotFoundError:
        if not os.path.basename(path):
            raise
        return Replacement(path, None)
    if not stat.S_ISREG(mode):
        return Device(open(path, "wb"))
    if not os.access(path, os.W_OK):
        # Renaming would replace a read-only file, which `open` refuses to do.
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), path)
    return Replacement(path, stat.S_IMODE(mode))
