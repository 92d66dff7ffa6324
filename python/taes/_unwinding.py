"""Tells whether a file is closed because something has gone wrong since it was opened.

`io.TextIOWrapper`, pandas, fsspec and any `finally:` answer an exception by a plain `close()` of
the file beneath. Only the exception that is being handled shows that it does not mean "keep this".
"""

from __future__ import annotations

import contextlib
import gc
import opcode
import sys
import threading
import weakref
from collections.abc import Iterator
from typing import Any


def _with_earlier(error: BaseException | None) -> Iterator[BaseException]:
    """An exception, and those that were being handled when it was raised."""
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__context__


def _leaving_with(error: BaseException) -> int | None:
    """Where `error` is leaving a `with` statement at this moment, if the bytecode shows it.

    A bare `raise` sends an old exception on its way and changes nothing in it, so only this tells
    that one has broken off a `with` within its own handler.
    """
    if error.__traceback__ is None:
        return None
    frame = error.__traceback__.tb_frame
    done = [opcode.opname[code] for code in frame.f_code.co_code[: frame.f_lasti + 1 : 2]]
    for at in reversed(range(len(done))):
        if done[at] == "WITH_EXCEPT_START":
            since = done[at + 1 :]
            awaits = since[:1] == ["GET_AWAITABLE"] and "JUMP_BACKWARD_NO_INTERRUPT" not in since
            return at if awaits or not since else None
    return None


def _progress(error: BaseException) -> tuple[object, ...]:
    """A value that changes whenever the exception is raised again, or leaves another frame."""
    return error.__traceback__, _leaving_with(error)


class Watch:
    """Follows the calling thread, and the asyncio task that made it, from the time it is made."""

    def __init__(self) -> None:
        self._thread = threading.get_ident()
        self._task: weakref.ref[Any] | None = None
        # Without asyncio, a running loop or a task, there is none to follow.
        with contextlib.suppress(KeyError, AttributeError, RuntimeError, TypeError):
            self._task = weakref.ref(sys.modules["asyncio"].current_task())
        # An exception that is older than the file, such as one being logged to it, does not count.
        self._older = [(it, _progress(it)) for it in _with_earlier(sys.exception())]

    def sees_failure(self) -> bool:
        return any(
            isinstance(error, BaseException) and not self._is_older(error)
            for error in (sys.exception(), *self._handled_by_task())
        )

    def _is_older(self, error: BaseException) -> bool:
        return any(it is error and then == _progress(error) for it, then in self._older)

    def _handled_by_task(self) -> Iterator[object]:
        """Async wrappers hand `close` to a worker thread, and the task then waits for it."""
        task = self._task() if self._task else None
        coroutine: Any = task.get_coro() if task else None
        if getattr(coroutine, "cr_running", False) and threading.get_ident() != self._thread:
            # It has yet to start waiting. Python 3.11 gives a tuple, as `sys.exc_info` does.
            handled: object = sys._current_exceptions().get(self._thread)
            yield handled[1] if isinstance(handled, tuple) else handled
        while getattr(coroutine, "cr_suspended", False):
            # The last thing that a coroutine refers to is the exception that it handles, if any.
            yield from gc.get_referents(coroutine)[-1:]
            coroutine = coroutine.cr_await
