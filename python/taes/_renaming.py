"""Replacing a file on an FTP or SFTP server, by a rename that keeps its permissions."""

from __future__ import annotations

import contextlib
import errno
import ftplib
import functools
import os
import posixpath
import re
import stat
from collections.abc import Callable
from typing import Any

from fsspec.implementations.ftp import FTPFileSystem

from ._targets import Device, Spooled, Target, already_exists, cannot_inherit

# As many as Linux follows.
_MOST_LINKS = 40


def _hidden_beside(path: str) -> str:
    # Not the store's `_parent`, which on SFTP is the same for "/name" and "name".
    return posixpath.join(posixpath.dirname(path), f".taes-{os.urandom(8).hex()}.tmp")


class _Renamed(Device):
    """A file that is written under a hidden name beside its own."""

    def __init__(self, store: Any, path: str, exclusive: bool, options: dict[str, Any]) -> None:
        self._store, self._path, self._exclusive = store, path, exclusive
        self.hidden = _hidden_beside(path)
        super().__init__(store.open(self.hidden, "wb", **options))

    def commit(self) -> None:
        self.file.close()
        store, path = self._store, self._path
        if self._exclusive and store.exists(path):
            raise already_exists(path)
        try:
            store.mv(self.hidden, path)
        except Exception:
            if not store.isfile(path):
                raise
            # Some servers rename nothing over a file.
            store.mv(path, aside := _hidden_beside(path))
            try:
                store.mv(self.hidden, path)
            except BaseException:
                store.mv(aside, path)
                raise
            store.rm_file(aside)

    def discard(self) -> None:
        # The error that led here matters more than a failure to tidy up.
        with contextlib.suppress(Exception):
            self.file.close()
        with contextlib.suppress(Exception):
            self._store.rm_file(self.hidden)


def _can_rename(store: Any, path: str) -> bool:
    """Try it on an empty file. Each server refuses with an exception of its own."""
    store.touch(name := _hidden_beside(path))
    try:
        store.mv(name, other := _hidden_beside(path))
        name = other
    except Exception:
        return False
    finally:
        with contextlib.suppress(Exception):
            store.rm_file(name)
    return True


def _through_links(sftp: Any, path: str) -> tuple[str, Any]:
    """The file that writing to `path` would change, and its attributes if it exists."""
    for _ in range(_MOST_LINKS):
        try:
            old = sftp.lstat(path)
        except FileNotFoundError:
            return path, None
        if not stat.S_ISLNK(old.st_mode):
            return path, old
        path = posixpath.join(posixpath.dirname(path), sftp.readlink(path))
    raise OSError(errno.ELOOP, os.strerror(errno.ELOOP), path)


def _inherit_by_sftp(sftp: Any, old: Any, hidden: str) -> None:
    new = sftp.stat(hidden)
    if (new.st_uid, new.st_gid) != (old.st_uid, old.st_gid):
        sftp.chown(hidden, old.st_uid, old.st_gid)
    if new.st_mode != old.st_mode:
        sftp.chmod(hidden, stat.S_IMODE(old.st_mode))


def _ftp_mode(store: Any, path: str) -> int | None:
    """A file's permissions, if it exists and the server lists them as `ls -l` does.

    The store's own `info` would list the whole folder, for each file that is written.
    """
    lines: list[str] = []
    with contextlib.suppress(ftplib.error_perm, ftplib.error_temp):
        store.ftp.dir(path, lines.append)
    if len(lines) != 1 or not re.match("-[-rwxsStT]{9}", lines[0]):
        return None
    return int("".join("0" if letter in "-ST" else "1" for letter in lines[0][1:10]), 2)


def _inherit_by_ftp(store: Any, mode: int, hidden: str) -> None:
    store.touch(hidden)
    if _ftp_mode(store, hidden) != mode:
        store.ftp.sendcmd(f"SITE CHMOD {mode:03o} {hidden}")


class Server:
    """Makes the targets on one server."""

    def __init__(self, store: Any) -> None:
        self._store = store
        self._renames: dict[str, bool] = {}

    def open(self, path: str, exclusive: bool, options: dict[str, Any]) -> Target:
        store = self._store

        def in_place() -> Target:
            return Device(store.open(path, "wb", **options))

        inherit: Callable[[str], None] | None = None
        if isinstance(store, FTPFileSystem):
            if (mode := _ftp_mode(store, path)) is not None:
                inherit = functools.partial(_inherit_by_ftp, store, mode)
        elif sftp := getattr(store, "ftp", None):
            path, old = _through_links(sftp, path)
            if old and not stat.S_ISREG(old.st_mode):
                return in_place()
            if old:
                # Renaming would replace a read-only file, which the store refuses to do.
                sftp.open(path, "a").close()
                inherit = functools.partial(_inherit_by_sftp, sftp, old)

        folder = posixpath.dirname(path)
        try:
            if folder not in self._renames:
                self._renames[folder] = _can_rename(store, path)
        except Exception:
            if not store.isfile(path):
                # No file can be made in that folder. Opening this one raises the store's own error.
                return in_place()
        if not self._renames.get(folder):
            return Spooled(in_place)
        target = _Renamed(store, path, exclusive, options)
        try:
            if inherit:
                inherit(target.hidden)
        except BaseException as error:
            target.discard()
            if isinstance(error, OSError | ftplib.error_perm):
                raise cannot_inherit(path) from error
            raise
        return target
