# Frames docs/python.md: taes::s3://bucket/trips
import os
import runpy
from pathlib import Path

import pandas as pd

S3 = runpy.run_path("python/tests/s3_mock.py")["S3"]

with S3() as server:
    # The example's profile leads to this server, on loopback.
    os.environ.update(AWS_ENDPOINT_URL=server.options["endpoint_url"], no_proxy="127.0.0.1")
    (Path.home() / ".aws").mkdir()
    (Path.home() / ".aws/config").write_text(
        "[profile research]\nregion = us-east-1\n"
        "aws_access_key_id = dummy\naws_secret_access_key = dummy\n"
    )
    given = {"frame": pd.DataFrame({"fare": [3.0, 5.0]}), "password": os.environ["PASSWORD"]}
    names = runpy.run_path(os.environ["EXAMPLE"], given)
    assert {stored[:4] for stored in server.objects.values()} == {b"TAES"}
    read = pd.read_parquet("taes::s3://bucket/trips", storage_options=names["options"])
    assert read.equals(given["frame"])
    server.shutdown()
