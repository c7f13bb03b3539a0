"""Servers on loopback that fail when told to."""

import contextlib
import http.server
import logging
import threading
import time
from dataclasses import dataclass
from urllib.parse import unquote, urlsplit


@dataclass
class Asked:
    method: str
    name: str
    query: str
    first: int  # of the range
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
        asked = Asked(self.command, unquote(url.path)[1:], url.query, int(first))
        server.asked.append(asked)
        time.sleep(server.delay)
        fault = server.fault(asked)
        path = server.folder / asked.name
        if isinstance(fault, int) or not path.is_file():
            return self.answer(fault if isinstance(fault, int) else 404, 0)
        size = path.stat().st_size
        count = min(int(last or size) + 1, size) - asked.first
        part = {"Content-Range": f"bytes {first}-{asked.first + count - 1}/{size}"}
        self.answer(206 if ranged else 200, count, part if ranged else {})
        if self.command == "HEAD":
            return None
        with path.open("rb") as file:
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


class WebServer(http.server.ThreadingHTTPServer):
    """Serves a folder by ranges. `fault(asked)` gives None, a status, "hang up" or "stall"."""

    request_queue_size = 128

    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), Ranges)
        self.folder, self.fault, self.delay, self.has_ranges = folder, lambda _: None, 0, True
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
    """Moto, with `config` for GDAL, a boto3 `client`, and `fault(method, key, query)`."""
    import boto3
    from moto.server import DomainDispatcherApplication, create_backend_app
    from werkzeug.serving import make_server

    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    moto = DomainDispatcherApplication(create_backend_app)

    def application(request, respond):
        asked = request["REQUEST_METHOD"], request["PATH_INFO"][1:], request["QUERY_STRING"]
        server.asked.append(asked)
        if status := server.fault(*asked):
            request["wsgi.input"].read(int(request.get("CONTENT_LENGTH") or 0))
            respond(f"{status} Fault", [("Content-Length", "0")])
            return []
        return moto(request, respond)

    server = make_server("127.0.0.1", 0, application, threaded=True)
    server.asked, server.fault = [], lambda *_: None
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
