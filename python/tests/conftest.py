import os

import pytest
from s3_mock import S3

# Here, so that Dask's workers inherit it: no AWS client may look for credentials or metadata.
for name in [name for name in os.environ if name.startswith("AWS_")]:
    del os.environ[name]
os.environ.update(
    AWS_EC2_METADATA_DISABLED="true",
    AWS_ACCESS_KEY_ID="dummy",
    AWS_SECRET_ACCESS_KEY="dummy",
    AWS_CONFIG_FILE=os.devnull,
    AWS_SHARED_CREDENTIALS_FILE=os.devnull,
)


@pytest.fixture
def s3():
    with S3() as server:
        yield server
        server.shutdown()


@pytest.fixture(params=["file", "s3"])
def store(request, tmp_path):
    # Not at the top: most tests need no fsspec, and some run where there is none.
    from stores import Store

    if request.param == "file":
        return Store(f"file://{tmp_path}")
    return Store("s3://bucket/folder", s3=request.getfixturevalue("s3").options)
