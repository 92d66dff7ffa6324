"""When a sealed file is kept, when it is discarded, and that nobody is left to guess which."""

import asyncio
import contextlib
import gzip
import io
import os
import sys
import threading
import warnings

import pytest
from cobblestone import KEY, KEY_HEADER, their_unseal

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
