"""A proxy before the test's own cluster, for TLS, credentials and faults."""

import http.client
import json
import threading
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

from urllib3 import make_headers


@dataclass
class Request:
    method: str
    path: str
    headers: dict
    body: bytes


def error(status, kind):
    return status, {"error": {"type": kind, "reason": "from the proxy"}, "status": status}


class Proxy:
    """`rule(request, forward)` gives a status and a body; `forward()` asks the real cluster."""

    def __init__(self, upstream, tls=None, prefix=""):
        self.rule, self.requests = None, []
        credentials, _, self._upstream = urlsplit(upstream).netloc.rpartition("@")
        self._login = make_headers(basic_auth=credentials) if credentials else {}
        self._prefix = prefix
        proxy = self

        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"
            disable_nagle_algorithm = True

            def answer(self):
                body = self.rfile.read(int(self.headers.get("content-length", 0)))
                headers = {name.lower(): value for name, value in self.headers.items()}
                status, reply = proxy._answer(Request(self.command, self.path, headers, body))
                content = json.dumps(reply).encode()
                with suppress(OSError):
                    self.send_response(status)
                    self.send_header("content-type", "application/json")
                    self.send_header("content-length", str(len(content)))
                    self.end_headers()
                    self.wfile.write(content)

            do_GET = do_PUT = do_POST = do_DELETE = answer

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._server.handle_error = lambda *_: None
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self._server.server_port}{prefix}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.05], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def _answer(self, request):
        if not request.path.startswith(self._prefix):
            return error(404, "wrong_prefix")
        request.path = request.path.removeprefix(self._prefix) or "/"
        self.requests.append(request)
        rule = self.rule
        return rule(request, lambda: self._forward(request)) if rule else self._forward(request)

    def _forward(self, request):
        connection = http.client.HTTPConnection(self._upstream, timeout=60)
        try:
            headers = {"content-type": request.headers.get("content-type", "application/json")}
            connection.request(
                request.method, request.path, request.body or None, headers | self._login
            )
            reply = connection.getresponse()
            return reply.status, json.loads(reply.read())
        except (OSError, http.client.HTTPException):
            return error(502, "bad_gateway")
        finally:
            connection.close()


def partial_results(request, forward):
    status, reply = forward()
    if "hits" in reply:
        reply["hits"]["hits"] = reply["hits"]["hits"][1::2]
        reply["timed_out"] = True
    return status, reply


def rejected_updates(status, kind, reason="from the proxy"):
    """A bulk gets status 200, and each of its updates this error."""

    def rule(request, forward):
        if not request.body.startswith(b'{"update"'):
            return forward()
        item = {"update": {"status": status, "error": {"type": kind, "reason": reason}}}
        return 200, {"errors": True, "items": [item] * (request.body.count(b"\n") // 2)}

    return rule


full_write_queue = rejected_updates(429, "rejected_execution_exception")


def no_index_in_the_body(request, forward):
    """As a cluster with `rest.action.multi.allow_explicit_index: false` does."""
    is_multi = "/_bulk" in request.path or "/_mget" in request.path
    if is_multi and b'"_index"' in request.body:
        return error(400, "illegal_argument_exception")
    return forward()
