"""When a sealed file is kept, when it is discarded, and that nobody is left to guess which."""

import asyncio
import contextlib
import gzip
import io
import os
import random
import signal
import sys
import threading
import warnings

import pytest
from cobblestone import KEY, KEY_HEADER, their_unseal
from process import alone

import taes

OLD = b"the only copy"
BOTH = pytest.mark.parametrize(("mode", "data"), [("wb", b"x"), ("wt", "x")])
pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture
def path(tmp_path):
    (tmp_path / "f").write_bytes(OLD)
    yield tmp_path / "f"
    assert os.listdir(tmp_path) == ["f"]


def contents(path):
    return their_unseal(path.read_bytes(), KEY_HEADER)


def discarded_aloud(cause):
    return pytest.warns(RuntimeWarning, match=f"/f' {cause}.*, so it was discarded")


@BOTH
def test_abort_discards_quietly_and_close_is_final(path, mode, data):
    with taes.open(path, mode, key=KEY) as file:
        file.write(data * 50000)
        file.abort()
        with pytest.raises(ValueError, match="closed"):
            file.write(data)
    file.close()
    assert (file.closed, path.read_bytes()) == (True, OLD)

    with taes.open(path, mode, key=KEY) as file:
        file.write(data)
    file.abort()
    assert contents(path) == b"x"

    file = taes.open(memory := io.BytesIO(), mode, key=KEY)
    file.write(data * 50000)
    file.abort()
    with pytest.raises(taes.DamagedError, match="cut short"):
        taes.unseal(memory.getvalue(), key=KEY)


class Closing:
    """An async wrapper, which closes its file in one of the ways that real ones do."""

    def __init__(self, file, how):
        self.file, self.how = file, how

    async def __aenter__(self):
        return self.file

    async def __aexit__(self, *exception):
        await self.how(self.file)


async def at_once(file):
    file.close()


async def after_a_wait(file):
    await asyncio.sleep(0)
    file.close()


async def in_a_thread(file):
    await asyncio.get_running_loop().run_in_executor(None, file.close)


async def in_a_thread_before_the_task_waits(file):
    (thread := threading.Thread(target=file.close)).start()
    thread.join()


async def in_another_task(file):
    await asyncio.shield(at_once(file))


@contextlib.asynccontextmanager
async def closed_finally(file):
    try:
        yield file
    finally:
        await after_a_wait(file)


@contextlib.asynccontextmanager
async def stacked(file):
    async with contextlib.AsyncExitStack() as stack:
        stack.callback(file.close)
        yield file


WAYS = [at_once, after_a_wait, in_a_thread, in_a_thread_before_the_task_waits, in_another_task]


@BOTH
@pytest.mark.parametrize("way", [*WAYS, closed_finally, stacked])
def test_async_with(path, mode, data, way):
    async def fill(file, error):
        async with Closing(file, way) if way in WAYS else way(file):
            file.write(data * 50000)
            if error:
                raise error

    async def job(error):
        await fill(taes.open(path, mode, key=KEY), error)

    for error in (ZeroDivisionError, asyncio.CancelledError):
        with discarded_aloud("was closed while an exception"), pytest.raises(error):
            asyncio.run(job(error))
        assert path.read_bytes() == OLD
    asyncio.run(job(None))
    assert contents(path) == b"x" * 50000


def test_a_failure_elsewhere_or_over_discards_nothing(path):
    async def fail(closed):
        async with Closing(closed, asyncio.Event.wait):
            raise ZeroDivisionError

    async def job():
        file, closed = taes.open(path, "wb", key=KEY), asyncio.Event()
        other = asyncio.create_task(fail(closed))
        with contextlib.suppress(ZeroDivisionError):
            async with Closing(0, asyncio.sleep):
                raise ZeroDivisionError
        file.write(b"whole")
        await in_a_thread(file)
        closed.set()
        with pytest.raises(ZeroDivisionError):
            await other

    asyncio.run(job())
    assert contents(path) == b"whole"


@BOTH
def test_a_swallowed_exception_is_reported_every_time(path, mode, data):
    @contextlib.contextmanager
    def forgiving():
        file = taes.open(path, mode, key=KEY)
        try:
            yield file
        except ZeroDivisionError:
            pass
        finally:
            file.close()

    with warnings.catch_warnings(record=True) as seen:
        warnings.simplefilter("default")
        for _ in range(3):
            with forgiving() as file:
                file.write(data)
                raise ZeroDivisionError
    assert [("abort()" in str(it.message), it.filename) for it in seen] == [(True, __file__)] * 3
    assert path.read_bytes() == OLD


@BOTH
def test_a_files_own_with_block_keeps_it_if_it_ends_well(path, mode, data):
    @contextlib.contextmanager
    def forgiving():
        with taes.open(path, mode, key=KEY) as file, contextlib.suppress(ZeroDivisionError):
            yield file

    with forgiving() as file:
        file.write(data)
        raise ZeroDivisionError
    assert contents(path) == b"x"


@BOTH
def test_exceptions_without_a_traceback_are_reported(path, mode, data):
    def pump():
        with taes.open(path, mode, key=KEY) as file:
            while True:
                yield file.write(data)

    next(generator := pump())
    with discarded_aloud("was still open when GeneratorExit"):
        generator.close()
    with (
        discarded_aloud("was still open when SystemExit"),
        pytest.raises(SystemExit),
        taes.open(path, mode, key=KEY),
    ):
        sys.exit(0)
    assert path.read_bytes() == OLD


def test_a_file_opened_in_one_failure_is_discarded_by_the_next(path):
    files = []
    with pytest.raises(ZeroDivisionError), contextlib.ExitStack() as stack:
        stack.callback(lambda: files.append(taes.open(path, "wb", key=KEY)))
        raise ZeroDivisionError
    with discarded_aloud("was closed"), pytest.raises(KeyError), contextlib.closing(*files):
        raise KeyError
    assert path.read_bytes() == OLD


@pytest.mark.parametrize("encoding", ["utf-16", "utf-32", "utf-8-sig", "utf-16-le", "iso2022_jp"])
@pytest.mark.parametrize("pieces", [[], [""], ["日本\n", "語\n" * 9000, "end"]])
def test_text_is_encoded_as_by_gzip(path, encoding, pieces):
    with (
        gzip.open(packed := io.BytesIO(), "wt", encoding=encoding) as theirs,
        taes.open(path, "wt", key=KEY, encoding=encoding) as ours,
    ):
        assert (ours.seekable(), ours.buffer.seekable()) == (False, False)
        for file in (theirs, ours):
            file.writelines(pieces)
    assert contents(path) == gzip.decompress(packed.getvalue())
    with taes.open(path, "rt", key=KEY, encoding=encoding) as file:
        assert file.read() == "".join(pieces)


@pytest.mark.parametrize("encoding", ["utf-16", "utf-32", "utf-8-sig"])
def test_any_text_wrapper_writes_one_byte_order_mark(path, encoding):
    with io.TextIOWrapper(file := taes.open(path, "wb", key=KEY), encoding) as text:
        assert (file.readable(), file.seekable(), file.writable()) == (False, False, True)
        text.writelines(["日本", "語"])
    assert contents(path) == "日本語".encode(encoding)


@BOTH
@pytest.mark.parametrize("depth", [0, 2])
def test_a_close_in_finally_or_except_keeps_the_old_file(path, mode, data, depth):
    def close(file, depth):
        return close(file, depth - 1) if depth else file.close()

    with discarded_aloud("was closed while an exception"), pytest.raises(ZeroDivisionError):
        file = taes.open(path, mode, key=KEY)
        try:
            file.write(data * 50000)
            raise ZeroDivisionError
        finally:
            close(file, depth)
    file = taes.open(path, mode, key=KEY)
    with discarded_aloud(r"was closed while an exception"):
        try:
            raise KeyError
        except KeyError:
            close(file, depth)
    with pytest.raises(taes.Error, match="has been discarded"):
        file.commit()
    assert path.read_bytes() == OLD


@BOTH
def test_commit_keeps_a_file_on_purpose(path, mode, data):
    with pytest.raises(KeyboardInterrupt), taes.open(path, mode, key=KEY) as file:
        try:
            file.write(data)
            raise KeyboardInterrupt
        finally:
            file.commit()
            file.commit()
    assert contents(path) == b"x"


def test_an_exception_older_than_the_file_counts_only_once_it_travels_on(path):
    def again():
        raise

    try:
        raise ZeroDivisionError
    except ZeroDivisionError:
        try:
            raise KeyError
        except KeyError:
            file = taes.open(path, "wb", key=KEY)
        file.write(b"the log")
        file.close()
        for directly in (True, False):
            with discarded_aloud("was closed"), pytest.raises(ZeroDivisionError):  # noqa: SIM117
                with io.TextIOWrapper(taes.open(path, "wb", key=KEY)):
                    if directly:
                        raise
                    again()
    assert contents(path) == b"the log"


@BOTH
def test_a_task_that_hands_over_the_close_in_its_finally(path, mode, data):
    async def job():
        file = taes.open(path, mode, key=KEY)
        try:
            file.write(data)
            raise ZeroDivisionError
        finally:
            await in_a_thread(file)

    with discarded_aloud("was closed while an exception"), pytest.raises(ZeroDivisionError):
        asyncio.run(job())
    assert path.read_bytes() == OLD


def test_the_import_needs_no_opcode(tmp_path):
    def program():
        import dis
        import opcode

        dis.opmap = opcode.opmap = {}
        opcode.opname = ["RENAMED"] * len(opcode.opname)
        for name in ("_unwinding", "_writer", "_open"):
            del sys.modules[f"taes.{name}"]
        from taes._open import open

        try:
            raise KeyError
        except KeyError:
            file = open("f", "wb", key=KEY)
        with pytest.warns(RuntimeWarning), pytest.raises(OSError), contextlib.closing(file):
            raise OSError

    alone(program, tmp_path)
    assert os.listdir(tmp_path) == []


@pytest.mark.parametrize("kind", ["text", "wrapper", "file object"])
def test_ctrl_c_that_is_caught_loses_no_line(tmp_path, kind):
    """Every line whose `write` had returned is there. Only over a Python file may `close` fail."""

    def program(kind):
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        rng = random.Random(0)
        for _ in range(300):
            memory, count = io.BytesIO(), 0
            if kind == "wrapper":
                file = io.TextIOWrapper(taes.open("f", "wb", key=KEY))
            else:
                file = taes.open("f" if kind == "text" else memory, "wt", key=KEY)
            try:
                with file:
                    try:
                        signal.setitimer(signal.ITIMER_REAL, rng.uniform(1e-4, 6e-4))
                        while True:
                            file.write(f"{count:999}\n")
                            count += 1
                    except KeyboardInterrupt:
                        pass
            except OSError as error:
                assert kind == "file object" and "interruption" in str(error)
                continue
            memory.seek(0)
            with taes.open(memory if kind == "file object" else "f", "rt", key=KEY) as kept:
                numbers = [int(line) for line in kept]
            assert numbers in (list(range(count)), list(range(count + 1)))

    alone(program, tmp_path, kind)


def test_a_long_write_can_be_interrupted_and_is_then_not_kept(tmp_path):
    def program():
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        data = bytes(1 << 30)
        for path in (os.devnull, "f"):
            file = taes.open(path, "wb", key=KEY)
            with pytest.raises(KeyboardInterrupt):
                signal.setitimer(signal.ITIMER_REAL, 0.002)
                file.write(data)
            with pytest.raises(OSError, match="interruption"):
                file.close()

    alone(program, tmp_path)
    assert os.listdir(tmp_path) == []


def test_a_write_of_the_wrong_type_loses_nothing(path):
    with taes.open(path, "wb", key=KEY) as file:
        with pytest.raises(TypeError):
            file.write("text")
        assert (file.write(b"bytes"), file.tell()) == (5, 5)
    assert contents(path) == b"bytes"
