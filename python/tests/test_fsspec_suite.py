"""fsspec's own tests for a file system, on ours over a disk and over memory."""

import fsspec
import pytest
from cobblestone import KEY
from fsspec.tests import abstract


class TestOnDisk(
    abstract.AbstractCopyTests,
    abstract.AbstractGetTests,
    abstract.AbstractPutTests,
    abstract.AbstractOpenTests,
    abstract.AbstractPipeTests,
    abstract.AbstractFixtures,
):
    @pytest.fixture
    def fs(self):
        return fsspec.filesystem("taes", key=KEY, target_options={"auto_mkdir": True})

    @pytest.fixture
    def fs_path(self, tmp_path):
        return str(tmp_path / "sealed")


class TestInMemory(TestOnDisk):
    @pytest.fixture
    def fs(self):
        return fsspec.filesystem("taes", key=KEY, target_protocol="memory")
