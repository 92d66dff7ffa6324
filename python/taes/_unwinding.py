"""Tells whether a `close()` comes from a `with` statement that an exception is leaving.

`io.TextIOWrapper`, pandas, fsspec and most other wrappers answer an exception in their `with` block
by a plain `close()` of the file beneath. Only the stack shows that it was not meant as "keep this".
"""

from __future__ import annotations

import contextlib
import dis
import sys
import threading
import weakref
from collections.abc import Iterator
from types import FrameType
from typing import Any

_CALL_EXIT = dis.opmap["WITH_EXCEPT_START"]
_START_AWAIT = dis.opmap["GET_AWAITABLE"]
_END_AWAIT = dis.opmap["JUMP_BACKWARD_NO_INTERRUPT"]


def _failing_with(frame: FrameType) -> int | None:
    """The instruction by which `frame` is calling `__exit__` or `__aexit__` for an exception."""
    done = frame.f_code.co_code[: frame.f_lasti + 1 : 2]
    before, call, since = done.rpartition(bytes([_CALL_EXIT]))
    if call and (not since or (since[0] == _START_AWAIT and _END_AWAIT not in since)):
        return len(before)
    return None


def _stack(frame: FrameType | None) -> Iterator[FrameType]:
    """Not `traceback.walk_stack`, which is gone by the time that the last finalisers run."""
    while frame:
        yield frame
        frame = frame.f_back


class Watch:
    """Follows the calling thread, and the asyncio task that made it, from the time it is made."""

    def __init__(self) -> None:
        self._thread = threading.get_ident()
        self._task: weakref.ref[Any] | None = None
        # Without asyncio, a running loop or a task, there is none to follow.
        with contextlib.suppress(KeyError, AttributeError, RuntimeError, TypeError):
            self._task = weakref.ref(sys.modules["asyncio"].current_task())
        # An exception that is older than the file, such as one being logged to it, does not count.
        self._earlier = self._failing()

    def sees_failure(self) -> bool:
        return bool(self._failing() - self._earlier)

    def _failing(self) -> set[tuple[FrameType, int]]:
        frames = [*_stack(sys._getframe(1)), *self._frames_of_task()]
        return {(frame, at) for frame in frames if (at := _failing_with(frame)) is not None}

    def _frames_of_task(self) -> Iterator[FrameType]:
        """Async wrappers hand `close` to a worker thread, and the task then waits for it."""
        task = self._task() if self._task else None
        coroutine: Any = task.get_coro() if task else None
        if getattr(coroutine, "cr_running", False) and threading.get_ident() != self._thread:
            # It has yet to start waiting.
            yield from _stack(sys._current_frames().get(self._thread))
        while frame := getattr(coroutine, "cr_frame", None):
            yield frame
            coroutine = coroutine.cr_await
