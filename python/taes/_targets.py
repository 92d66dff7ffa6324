"""Where a sealed file goes, and how it is kept or thrown away there."""

from __future__ import annotations

import contextlib
import errno
import io
import os
import shutil
import stat
import tempfile
from collections.abc import Callable, Iterator
from typing import Any

from . import _native
from ._errors import Error, add_to_message
from ._types import Writable

# A spooled file of more bytes than this moves from memory to a temporary file.
MOST_IN_MEMORY = 8 << 20
# A store that answers so to an `open` has left the old file as it was.
_REFUSALS = (Error, FileExistsError, FileNotFoundError, IsADirectoryError, PermissionError)


class Target:
    """The caller's file, which stays open. Once discarded, it reads as cut short."""

    def __init__(self, file: Any) -> None:
        self.file = file

    def sink(self) -> Writable:
        """What the sealer writes to. It takes all that it is given."""
        return self

    def write(self, data: bytes, /) -> None:
        while data:
            count = self.file.write(data)
            # From a raw file `None` means that nothing was written; from others, everything.
            if count is None and not isinstance(self.file, io.RawIOBase):
                break
            if count is None:
                raise BlockingIOError("a sealed file needs a blocking file beneath it")
            if count <= 0:
                raise OSError("the file beneath took none of the bytes; is it full?")
            data = data[count:]
        if isinstance(self.file, io.BufferedWriter | io.BufferedRandom):
            # A forked child would write its copy of the buffer a second time when it exits.
            self.file.flush()

    def flush(self) -> None:
        if hasattr(self.file, "flush"):
            self.file.flush()

    def commit(self) -> None:
        self.flush()

    def discard(self) -> None:
        pass


@contextlib.contextmanager
def committing(target: Target) -> Iterator[Target]:
    """Commit `target` after the block. If either fails, discard it."""
    try:
        yield target
        target.commit()
    except BaseException:
        target.discard()
        raise


class Device(Target):
    """A file that is written in place and then closed, as a device or a FIFO must be."""

    def commit(self) -> None:
        self.file.close()

    def discard(self) -> None:
        # The error that led here matters more than a failure to flush what is unwanted.
        with contextlib.suppress(OSError):
            self.file.close()


class Relayed(Target):
    """Passes all on to another target. A subclass decides what `commit` does."""

    def __init__(self, target: Target) -> None:
        self._target = target

    def sink(self) -> Writable:
        return self._target.sink()

    def flush(self) -> None:
        self._target.flush()

    def discard(self) -> None:
        self._target.discard()


class Spooled(Device):
    """A file that waits here until it is whole. Only then is its true target opened."""

    def __init__(self, open_target: Callable[[], Target]) -> None:
        super().__init__(tempfile.SpooledTemporaryFile(MOST_IN_MEMORY))  # noqa: SIM115
        self._open_target = open_target

    def commit(self) -> None:
        target = None
        with self.file:
            try:
                self.file.seek(0)
                with committing(target := self._open_target()):
                    while data := self.file.read(MOST_IN_MEMORY):
                        target.write(data)
            except BaseException as error:
                if target or not isinstance(error, _REFUSALS):
                    self._rescue(error)
                raise

    def _rescue(self, error: BaseException) -> None:
        """The old file may be lost by now, so keep the new one, and say where."""
        self.file.seek(0)
        name = os.path.join(tempfile.gettempdir(), f"unsent-{os.urandom(8).hex()}.taes")
        with contextlib.suppress(OSError):
            with committing(Replacement(name, private=True, replace=False)) as copy:
                shutil.copyfileobj(self.file, copy.file)
            add_to_message(
                error,
                f"the stored file may be cut short, so the whole sealed file is kept as {name!r}: "
                "copy that to the store as it is, without taes::",
            )


class Replacement(Target):
    """A regular file, which takes its name only when it is whole and on disk."""

    def __init__(self, path: str, *, private: bool, replace: bool = True) -> None:
        try:
            super().__init__(_native.AtomicFile(os.path.realpath(path), private, replace))
        except OSError as error:
            error.filename = path
            raise

    def sink(self) -> Writable:
        file: _native.AtomicFile = self.file
        return file

    def commit(self) -> None:
        self.file.commit()

    def discard(self) -> None:
        self.file.discard()


def already_exists(path: str) -> FileExistsError:
    return FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST), path)


def cannot_inherit(path: str) -> PermissionError:
    return PermissionError(
        errno.EPERM,
        "the new file could not keep this one's owner, group, permissions or attributes; "
        "to replace it all the same, remove it first",
        path,
    )


def at_path(path: str, *, plaintext: bool = False, exclusive: bool = False) -> Target:
    """Take the paths that `open` would. As with the command, plaintext is for its owner alone.

    An `exclusive` file replaces nothing, not even what appears while it is being written.
    """
    try:
        mode = os.stat(path, follow_symlinks=not exclusive).st_mode
    except FileNotFoundError:
        if not os.path.basename(path):
            raise
        return Replacement(path, private=plaintext, replace=not exclusive)
    if exclusive:
        raise already_exists(path)
    if not stat.S_ISREG(mode):
        return Device(open(path, "wb"))
    if not os.access(path, os.W_OK):
        # Renaming would replace a read-only file, which `open` refuses to do.
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), path)
    target = Replacement(path, private=True)
    if not plaintext and not target.file.inherit():
        target.discard()
        raise cannot_inherit(path)
    return target
