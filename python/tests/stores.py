"""Stores for the file system's tests. Their servers listen on loopback."""

import contextlib
import threading

import fsspec
from cobblestone import KEY, KEY_HEADER, their_unseal
from pyftpdlib.authorizers import DummyAuthorizer
from pyftpdlib.handlers import FTPHandler
from pyftpdlib.ioloop import IOLoop
from pyftpdlib.servers import FTPServer


class Store:
    """A folder by its `taes::` URL, and the same folder as it is stored."""

    def __init__(self, url, **options):
        self.url, self.options = f"taes::{url}", {"key": KEY, **options}
        self.fs, self.path = fsspec.url_to_fs(self.url, **self.options)
        self.raw, _ = fsspec.url_to_fs(url, **options)

    def plain(self, name):
        return their_unseal(self.raw.cat_file(f"{self.path}/{name}"), KEY_HEADER)


@contextlib.contextmanager
def ftp(folder, rights="elrdfmw", **methods):
    """`folder` as the root of a server, which so has no /tmp."""
    users = DummyAuthorizer()
    users.add_user("user", "ftp-password", str(folder), rights)
    handler = type("Handler", (FTPHandler,), {"authorizer": users, **methods})
    server, stop = FTPServer(("127.0.0.1", 0), handler, ioloop=IOLoop()), threading.Event()

    def serve():
        while not stop.is_set():
            server.ioloop.loop(0.02, blocking=False)
        server.close_all()

    (thread := threading.Thread(target=serve, daemon=True)).start()
    try:
        url = f"ftp://user:ftp-password@127.0.0.1:{server.address[1]}/"
        yield Store(url, ftp={"skip_instance_cache": True})
    finally:
        stop.set()
        thread.join()
