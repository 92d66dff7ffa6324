"""An SFTP server and a web server over a folder, on loopback and with dummy credentials."""

import contextlib
import errno
import functools
import io
import os
import re
import socket
import stat
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import paramiko


def with_status(call):
    @functools.wraps(call)
    def method(self, *args):
        try:
            result = call(self, *args)
        except OSError as error:
            return paramiko.SFTPServer.convert_errno(error.errno)
        return paramiko.SFTP_OK if result is None else result

    return method


class Handle(paramiko.SFTPHandle):
    def stat(self):
        self.readfile.flush()
        return paramiko.SFTPAttributes.from_stat(os.fstat(self.readfile.fileno()))


class Folder(paramiko.SFTPServerInterface):
    """It heeds the owner's right to write, which the system does not ask of root."""

    def __init__(self, server, root, refused):
        self.root, self.refused = root, refused

    def local(self, path):
        return f"{self.root}{self.canonicalize(path)}"

    def writable(self, path):
        if os.path.exists(path) and not os.stat(path).st_mode & stat.S_IWUSR:
            raise PermissionError(errno.EACCES, path)

    @with_status
    def open(self, path, flags, attributes):
        path, writes = self.local(path), flags & (os.O_WRONLY | os.O_RDWR)
        if writes:
            self.writable(path if os.path.exists(path) else os.path.dirname(path))
        handle = Handle(flags)
        file = io.FileIO(os.open(path, flags, 0o666), "r+" if writes else "r")
        handle.readfile = handle.writefile = file
        return handle

    @with_status
    def list_folder(self, path):
        with os.scandir(self.local(path)) as entries:
            return [paramiko.SFTPAttributes.from_stat(os.lstat(it), it.name) for it in entries]

    @with_status
    def stat(self, path):
        return paramiko.SFTPAttributes.from_stat(os.stat(self.local(path)))

    @with_status
    def lstat(self, path):
        return paramiko.SFTPAttributes.from_stat(os.lstat(self.local(path)))

    @with_status
    def readlink(self, path):
        return os.readlink(self.local(path))

    @with_status
    def chattr(self, path, attributes):
        if "chattr" in self.refused:
            raise PermissionError(errno.EACCES, path)
        paramiko.SFTPServer.set_file_attr(self.local(path), attributes)

    @with_status
    def posix_rename(self, old, new):
        if "rename" in self.refused:
            raise PermissionError(errno.EACCES, old)
        os.rename(self.local(old), self.local(new))

    @with_status
    def remove(self, path):
        os.remove(self.local(path))

    @with_status
    def mkdir(self, path, attributes):
        os.mkdir(self.local(path))

    @with_status
    def rmdir(self, path):
        os.rmdir(self.local(path))


class Login(paramiko.ServerInterface):
    def check_auth_password(self, username, password):
        fits = (username, password) == ("dummy", "dummy")
        return paramiko.AUTH_SUCCESSFUL if fits else paramiko.AUTH_FAILED

    def check_channel_request(self, kind, number):
        return paramiko.OPEN_SUCCEEDED


@contextlib.contextmanager
def sftp(folder, refused=()):
    """Gives the URL of `folder`, and the options for it."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = listener.getsockname()
        theirs = socket.create_connection(address)
        ours, _ = listener.accept()
    for end in (ours, theirs):
        end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    with theirs, paramiko.Transport(ours) as transport:
        transport.add_server_key(paramiko.ECDSAKey.generate())
        transport.set_subsystem_handler("sftp", paramiko.SFTPServer, Folder, folder, refused)
        transport.start_server(threading.Event(), Login())
        options = {"sock": theirs, "allow_agent": False, "look_for_keys": False}
        yield f"sftp://dummy:dummy@127.0.0.1:{address[1]}", options


class Web(SimpleHTTPRequestHandler):
    """It takes PUT, wants the header "X-Token: dummy", and has ranges and lengths if asked to."""

    disable_nagle_algorithm = True

    def log_message(self, *args):
        pass

    def parse_request(self):
        if super().parse_request() and self.headers["X-Token"] == "dummy":
            return True
        self.send_error(403)
        return False

    def send_header(self, name, value):
        if name != "Content-Length" or self.server.kind != "no lengths":
            super().send_header(name, value)

    def send_head(self):
        path = self.translate_path(self.path)
        wanted = re.fullmatch(r"bytes=(\d+)-(\d*)", self.headers.get("Range", ""))
        if not (wanted and self.server.kind == "ranges" and os.path.isfile(path)):
            return super().send_head()
        with open(path, "rb") as file:
            data = file.read()[int(wanted[1]) : int(wanted[2] or 1 << 40) + 1]
        self.send_response(206)
        self.send_header("Content-Length", len(data))
        self.end_headers()
        return io.BytesIO(data)

    def copyfile(self, source, target):
        # A client that has what it wants hangs up.
        with contextlib.suppress(ConnectionError):
            super().copyfile(source, target)

    def body(self):
        data = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.headers["Transfer-Encoding"] == "chunked":
            while size := int(self.rfile.readline(), 16):
                data += self.rfile.read(size + 2)[:size]
            self.rfile.readline()
        return data

    def do_POST(self):
        self.body()
        self.send_error(405)

    def do_PUT(self):
        data = self.body()
        try:
            with open(self.translate_path(self.path), "wb") as file:
                file.write(data)
        except OSError:
            return self.send_error(409)
        self.send_response(201)
        self.end_headers()


@contextlib.contextmanager
def web(folder, kind="ranges"):
    """Gives the URL of `folder`, and the options for it."""
    with ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Web, directory=folder)) as server:
        server.kind = kind
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        options = {"client_kwargs": {"headers": {"X-Token": "dummy"}}}
        try:
            yield f"http://127.0.0.1:{server.server_port}", options
        finally:
            server.shutdown()
