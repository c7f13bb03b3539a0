"""Servers on loopback that fail when told to."""

import contextlib
import hashlib
import http.server
import itertools
import logging
import os
import threading
import time
from dataclasses import dataclass, field
from typing import BinaryIO
from urllib.parse import unquote, urlsplit

# These servers are reached directly.
os.environ["no_proxy"] = "127.0.0.1,localhost"


@dataclass
class Answer:
    """What a fault sends in place of the right answer."""

    status: int
    body: bytes = b""
    headers: dict[str, str] = field(default_factory=dict)


def s3_error(status: int, code: str, message: str = "No.", more: str = "") -> Answer:
    """An error as S3's API reference gives it."""
    error = f"<Error><Code>{code}</Code><Message>{message}</Message>{more}</Error>"
    body = f'<?xml version="1.0" encoding="UTF-8"?>\n{error}'
    return Answer(status, body.encode(), {"Content-Type": "application/xml"})


@dataclass
class Asked:
    method: str
    name: str
    query: str
    first: int  # of the range
    headers: dict[str, str]
    sent: int = 0


class Ranges(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_HEAD(self):
        self.do_GET()

    def do_GET(self):
        server, url = self.server, urlsplit(self.path)
        ranged = "Range" in self.headers and server.has_ranges
        span = self.headers["Range"].removeprefix("bytes=") if ranged else "0-"
        first, last = span.split("-")
        asked = Asked(
            self.command, unquote(url.path)[1:], url.query, int(first), dict(self.headers)
        )
        server.asked.append(asked)
        time.sleep(server.delay)
        fault = server.fault(asked)
        if isinstance(fault, Answer):
            self.answer(fault.status, len(fault.body), fault.headers)
            return self.wfile.write(fault.body)
        path = server.folder / server.file_for(asked)
        if isinstance(fault, int) or not path.is_file():
            return self.answer(fault if isinstance(fault, int) else 404, 0)
        with path.open("rb") as file:
            size = os.fstat(file.fileno()).st_size
            if ranged and asked.first >= size:
                return self.answer(416, 0, {"Content-Range": f"bytes */{size}"})
            count = min(int(last or size) + 1, size) - asked.first
            count = min(count, server.longest_range) if ranged else count
            part = {"Content-Range": f"bytes {first}-{asked.first + count - 1}/{size}"}
            headers = server.validators(file) | (part if ranged else {})
            self.answer(206 if ranged else 200, count, headers)
            if self.command == "HEAD":
                return None
            file.seek(asked.first)
            asked.sent = self.wfile.write(file.read(count // 2 if fault else count))
        if fault == "stall":
            server.closing.wait()
        self.close_connection = fault is not None
        return None

    def answer(self, status, length, headers=None):
        self.send_response(status)
        for key, value in {"Content-Length": length, **(headers or {})}.items():
            self.send_header(key, value)
        self.end_headers()

    def log_message(self, *_):
        pass


def etag_of(file: BinaryIO) -> dict[str, str]:
    return {"ETag": f'"{hashlib.md5(file.read()).hexdigest()}"'}


class WebServer(http.server.ThreadingHTTPServer):
    """Serves a folder by ranges.

    `fault(asked)` gives None, a status, an Answer, "hang up" or "stall".
    `validators(file)` gives headers such as ETag, and `file_for(asked)` the file to serve.
    """

    request_queue_size = 128

    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), Ranges)
        self.folder, self.fault, self.delay, self.has_ranges = folder, lambda _: None, 0, True
        self.validators, self.file_for = lambda _: {}, lambda asked: asked.name
        self.longest_range = 1 << 40
        self.asked, self.closing = [], threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def sent(self):
        return sum(asked.sent for asked in self.asked)

    def handle_error(self, *_):
        pass  # a client that leaves

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()


@contextlib.contextmanager
def s3_server():
    """Moto, with `config` for GDAL, a boto3 `client`, and `fault(method, key, query)`.

    The fault gives None, a status or an Answer. `signers` has the access key of each request.
    """
    import boto3
    from moto.server import DomainDispatcherApplication, create_backend_app
    from werkzeug.serving import make_server

    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    moto = DomainDispatcherApplication(create_backend_app)

    def application(request, respond):
        asked = request["REQUEST_METHOD"], request["PATH_INFO"][1:], request["QUERY_STRING"]
        server.asked.append(asked)
        signature = request.get("HTTP_AUTHORIZATION", "")
        server.signers.append((asked[1], signature.partition("Credential=")[2].partition("/")[0]))
        if fault := server.fault(*asked):
            answer = fault if isinstance(fault, Answer) else Answer(fault)
            request["wsgi.input"].read(int(request.get("CONTENT_LENGTH") or 0))
            headers = {"Content-Length": str(len(answer.body)), **answer.headers}
            respond(f"{answer.status} Fault", list(headers.items()))
            return [answer.body]
        return moto(request, respond)

    server = make_server("127.0.0.1", 0, application, threaded=True)
    server.asked, server.signers, server.fault = [], [], lambda *_: None
    server.config = {
        "AWS_S3_ENDPOINT": f"127.0.0.1:{server.port}",
        "AWS_HTTPS": "NO",
        "AWS_VIRTUAL_HOSTING": "FALSE",
        "AWS_REGION": "us-east-1",
        "AWS_ACCESS_KEY_ID": "dummy-key",
        "AWS_SECRET_ACCESS_KEY": "dummy-secret",
        "GDAL_HTTP_RETRY_DELAY": "0.002",
    }
    server.client = boto3.client(
        "s3",
        endpoint_url=f"http://127.0.0.1:{server.port}",
        region_name="us-east-1",
        aws_access_key_id="dummy-key",
        aws_secret_access_key="dummy-secret",
    )
    threading.Thread(target=server.serve_forever, daemon=True).start()
    try:
        yield server
    finally:
        server.shutdown()


NUMBERS = itertools.count()


class Bucket:
    def __init__(self, server):
        self.server, self.name = server, f"bucket{next(NUMBERS)}"
        self.url, self.config = f"s3://{self.name}", server.config
        server.fault = lambda *_: None
        server.client.create_bucket(Bucket=self.name)
        server.asked.clear()

    def put(self, key, path):
        self.server.client.put_object(Bucket=self.name, Key=key, Body=path.read_bytes())

    def files(self, folder=""):
        client = self.server.client
        listed = client.list_objects_v2(Bucket=self.name, Prefix=folder).get("Contents", [])
        return {
            key.removeprefix(folder): client.get_object(Bucket=self.name, Key=key)["Body"].read()
            for key in (one["Key"] for one in listed)
        }

    def flags(self) -> list[str]:
        return [
            word for key, value in self.config.items() for word in ("--config", f"{key}={value}")
        ]

    def unfinished_uploads(self) -> list[str]:
        listed = self.server.client.list_multipart_uploads(Bucket=self.name)
        return [upload["Key"] for upload in listed.get("Uploads", [])]
