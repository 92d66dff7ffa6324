"""As much of S3 as s3fs needs here, on loopback, with a log of the bytes that it serves."""

import hashlib
import re
import threading
import time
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

    def store(self, key, data, headers):
        self.server.objects[key] = data
        self.server.versions[etag(data).strip('"')] = data
        kept = ("x-amz-acl", "x-amz-meta-", "x-amz-storage-class", "content-type")
        self.server.headers[key] = {
            name.lower(): it for name, it in headers.items() if name.lower().startswith(kept)
        }
        return etag(data)

    def download(self, key, versionId=None):
        data = self.server.versions[versionId] if versionId else self.server.objects[key]
        headers = {"ETag": etag(data), "Last_Modified": "Thu, 01 Jan 2026 00:00:00 GMT"}
        headers["x_amz_version_id"] = etag(data).strip('"')
        headers |= self.server.headers.get(key, {})
        if wanted := re.fullmatch(r"bytes=(\d+)-(\d+)", self.headers.get("Range", "")):
            data = data[int(wanted[1]) : int(wanted[2]) + 1]
        if self.command == "GET":
            self.server.served.append(len(data))
        self.reply(206 if wanted else 200, data, **headers)

    def refusal(self, key):
        """The status and the error for a request whose condition is not met, or not known."""
        match, none_match = self.headers["If-Match"], self.headers["If-None-Match"]
        conditions = "heeded" if self.command in ("GET", "HEAD") else self.server.conditions
        if not (match or none_match) or conditions == "ignored":
            return None
        if conditions == "unknown":
            return 501, xml("Error", Code="NotImplemented")
        stored = self.server.objects.get(key)
        if match and stored is None:
            return 404, xml("Error", Code="NoSuchKey")
        if (etag(stored) != match if match else stored is not None) or conditions == "never met":
            text = "At least one of the pre-conditions you specified did not hold"
            name = "If-Match" if match else "If-None-Match"
            return 412, xml("Error", Code="PreconditionFailed", Message=text, Condition=name)
        return None

    def serve(self):
        url = urlsplit(self.path)
        key = unquote(url.path).lstrip("/").partition("/")[2]
        query = dict(parse_qsl(url.query, keep_blank_values=True))
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.wait()
        objects, uploads = self.server.objects, self.server.uploads
        self.server.before(self.command, query)
        match self.command, query:
            case _ if key.startswith("locked") and self.command in ("PUT", "POST"):
                self.reply(403, xml("Error", Code="AccessDenied"))
            case "POST", {"delete": _}:
                names = re.findall("<Key>(.*?)</Key>", body.decode())
                for name in names:
                    objects.pop(name, None)
                self.reply(200, xml("DeleteResult", *(xml("Deleted", Key=it) for it in names)))
            case "GET", _ if not key:
                self.reply(200, self.listing(**query))
            case "HEAD" | "PUT", _ if not key:
                self.reply(200)
            case _ if "versionId" not in query and (refusal := self.refusal(key)):
                self.reply(*refusal)
            case "GET" | "HEAD", _ if key in objects:
                self.download(key, query.get("versionId"))
            case "POST", {"uploads": _}:
                uploads[upload := uuid.uuid4().hex] = {0: self.headers}
                self.reply(200, xml("InitiateMultipartUploadResult", UploadId=upload))
            case "PUT", {"uploadId": upload, "partNumber": number}:
                uploads[upload][int(number)] = body
                self.reply(200, ETag=etag(body))
            case "POST", {"uploadId": upload}:
                headers, *parts = (part for _, part in sorted(uploads.pop(upload).items()))
                tag = self.store(key, b"".join(parts), headers)
                self.reply(200, xml("CompleteMultipartUploadResult", ETag=tag))
            case "DELETE", {"uploadId": upload}:
                del uploads[upload]
                self.reply(204)
            case "DELETE", _:
                objects.pop(key, None)
                self.reply(204)
            case "PUT", _ if source := self.headers["x-amz-copy-source"]:
                source = unquote(source).lstrip("/").partition("/")[2]
                tag = self.store(key, objects[source], self.server.headers.get(source, {}))
                self.reply(200, xml("CopyObjectResult", ETag=tag))
            case "PUT", _:
                self.reply(200, ETag=self.store(key, body, self.headers))
            case _:
                self.reply(404, xml("Error", Code="NoSuchKey"))

    do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = serve


class S3(ThreadingHTTPServer):
    """One bucket, under any name. A version's name is its ETag. "locked*" cannot be written."""

    request_queue_size = 256

    def __init__(self, delay=0):
        super().__init__(("127.0.0.1", 0), Handler)
        self.objects, self.uploads, self.served = {}, {}, []
        self.versions, self.headers = {}, {}
        # A write's condition is "heeded", "ignored", "unknown" or "never met".
        self.conditions = "heeded"
        self.before = lambda method, query: None
        self.delay, self.lock = delay, threading.Lock()
        self.requests = self.waiting = self.most_at_once = 0
        self.options = {
            "endpoint_url": f"http://127.0.0.1:{self.server_port}",
            "key": "dummy",
            "secret": "dummy",
            "client_kwargs": {"region_name": "us-east-1"},
            "config_kwargs": {"proxies": {}, "s3": {"addressing_style": "path"}},
        }
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def wait(self):
        with self.lock:
            self.requests += 1
            self.waiting += 1
            self.most_at_once = max(self.most_at_once, self.waiting)
        time.sleep(self.delay)
        with self.lock:
            self.waiting -= 1
