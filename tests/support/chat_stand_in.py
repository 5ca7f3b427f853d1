"""A stand-in for a server of the OpenAI-compatible chat API, on loopback."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

KEY = "key-that-must-stay-secret"


def completion(content, finish_reason="stop", **usage):
    message = {"role": "assistant", "content": content}
    return 200, {"choices": [{"message": message, "finish_reason": finish_reason}], "usage": usage}


def error(message, status=400):
    return status, {"error": {"message": message}}


class _Handler(BaseHTTPRequestHandler):
    """Answers by the server's `answer(call)`, which by default plays its `script`.

    A text is a reply, a number a status, and a pair a status with a body. A function gives any of these.
    """

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        prompt = body["messages"][0]["content"]
        call = SimpleNamespace(headers=self.headers, body=body, prompt=prompt)
        self.server.calls.append(call)
        step = self.server.answer(call)
        step = step() if callable(step) else step
        if not isinstance(step, tuple):
            step = error(KEY, step) if isinstance(step, int) else completion(step)
        self.send_response(step[0])
        self.send_header("Content-Type", "application/json")
        self.send_header("Retry-After-Ms", "1")
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        self.wfile.write(json.dumps(step[1]).encode())

    def log_message(self, *_):
        pass


@contextmanager
def stand_in():
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.calls, server.handle_error = [], lambda *_: None
        server.script, server.answer = [], lambda _: server.script.pop(0)
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        server.flags = ["--llm", server.url, "--llm-model", "tiny"]
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()
