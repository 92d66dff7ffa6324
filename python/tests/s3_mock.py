"""As much of S3 as s3fs needs here, on loopback, with a log of the bytes that it serves."""

import hashlib
import re
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit
from xml.sax.saxutils import escape


def xml(tag, *children, **fields):
    body = "".join(f"<{name}>{escape(str(value))}</{name}>" for name, value in fields.items())
    return f"<{tag}>{body}{''.join(children)}</{tag}>"


def etag(data):
    return f'"{hashlib.sha256(data).hexdigest()[:32]}"'


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *args):
        pass

    def reply(self, status, body=b"", **headers):
        body = body.encode() if isinstance(body, str) else body
        self.send_response(status)
        for name, value in {"Content_Length": len(body), **headers}.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def listing(self, prefix="", delimiter="", **_):
        files, folders = [], set()
        for key, data in sorted(self.server.objects.items()):
            folder, found, _ = key.removeprefix(prefix).partition(delimiter or "\0")
            if key.startswith(prefix) and found:
                folders.add(xml("CommonPrefixes", Prefix=prefix + folder + found))
            elif key.startswith(prefix):
                stamp = "2026-01-01T00:00:00Z"
                files.append(
                    xml("Contents", Key=key, Size=len(data), ETag=etag(data), LastModified=stamp)
                )
        return xml("ListBucketResult", *files, *sorted(folders), KeyCount=len(files) + len(folders))

    def download(self, key):
        data = self.server.objects[key]
        headers = {"ETag": etag(data), "Last_Modified": "Thu, 01 Jan 2026 00:00:00 GMT"}
        if wanted := re.fullmatch(r"bytes=(\d+)-(\d+)", self.headers.get("Range", "")):
            data = data[int(wanted[1]) : int(wanted[2]) + 1]
        if self.command == "GET":
            self.server.served.append(len(data))
        self.reply(206 if wanted else 200, data, **headers)

    def serve(self):
        url = urlsplit(self.path)
        key = unquote(url.path).lstrip("/").partition("/")[2]
        query = dict(parse_qsl(url.query, keep_blank_values=True))
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests += 1
        objects, uploads = self.server.objects, self.server.uploads
        match self.command, query:
            case "GET", _ if not key:
                self.reply(200, self.listing(**query))
            case "HEAD" | "PUT", _ if not key:
                self.reply(200)
            case "GET" | "HEAD", _ if key in objects:
                self.download(key)
            case "PUT" | "POST", _ if key in objects and self.headers["If-None-Match"] == "*":
                self.reply(412, xml("Error", Code="PreconditionFailed", Condition="If-None-Match"))
            case "POST", {"uploads": _}:
                uploads[upload := uuid.uuid4().hex] = {}
                self.reply(200, xml("InitiateMultipartUploadResult", UploadId=upload))
            case "PUT", {"uploadId": upload, "partNumber": number}:
                uploads[upload][int(number)] = body
                self.reply(200, ETag=etag(body))
            case "POST", {"uploadId": upload}:
                objects[key] = b"".join(part for _, part in sorted(uploads.pop(upload).items()))
                self.reply(200, xml("CompleteMultipartUploadResult", ETag=etag(objects[key])))
            case "DELETE", {"uploadId": upload}:
                del uploads[upload]
                self.reply(204)
            case "PUT", _:
                objects[key] = body
                self.reply(200, ETag=etag(body))
            case _:
                self.reply(404, xml("Error", Code="NoSuchKey"))

    do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = serve


class S3(ThreadingHTTPServer):
    """One bucket, under any name."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.objects, self.uploads, self.served = {}, {}, []
        self.requests = 0
        self.options = {
            "endpoint_url": f"http://127.0.0.1:{self.server_port}",
            "key": "dummy",
            "secret": "dummy",
            "client_kwargs": {"region_name": "us-east-1"},
            "config_kwargs": {"proxies": {}, "s3": {"addressing_style": "path"}},
        }
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
