"""What every request must pass: the Host header, the token, its origin and its size."""

import binascii
import re
from base64 import b64decode
from hmac import compare_digest

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from attentionrank_worker.settings import Settings
from attentionrank_worker.web.responses import problem

MAX_BODY_BYTES = 2_000_000
_TOO_LARGE = f"The request has over {MAX_BODY_BYTES:,} bytes. Send less at a time."
_UNKNOWN_HOST = "This server does not go by that name. Add it to ATTENTIONRANK_ALLOWED_HOSTS."
_NO_TOKEN = (
    "This server needs its token. Send it as a bearer token, or as the password with any user name."
)
_LOOPBACK = re.compile(r"localhost|127(\.\d+){3}|\[::1\]")
_ADDRESS = re.compile(r"\d+(\.\d+){3}|\[[\da-f:]+\]")
_OPEN_TO_ALL = re.compile(r"/health|/explanation\.css|/static/\w+\.\w+")
"""The paths that need no token.

They hold nothing of the owner's, and the page that asks for the token needs its styles.
"""
_HEADERS = {
    "content-security-policy": "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
}


class Guards:
    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app = app
        self._token = settings.token.get_secret_value().encode() if settings.token else None
        self._hosts = {
            name.strip().lower() for name in settings.allowed_hosts.split(",") if name.strip()
        }

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        received = 0

        async def receive_within_limit() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > MAX_BODY_BYTES:
                raise HTTPException(413, _TOO_LARGE)
            return message

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        request, app = Request(scope), self._app
        if refusal := self._refusal(request):
            app = problem(request, *refusal)
        await app(scope, receive_within_limit, send_with_headers)

    def _refusal(self, request: Request) -> tuple[int, str] | None:
        host = request.headers.get("host", "").lower()
        if not self._knows(re.sub(r":\d+$", "", host)):
            return 400, _UNKNOWN_HOST
        is_open = _OPEN_TO_ALL.fullmatch(request.scope["path"])
        if self._token and not (is_open or compare_digest(_token_of(request), self._token)):
            return 401, _NO_TOKEN
        origin, writes = request.headers.get("origin"), request.method not in ("GET", "HEAD")
        if writes and origin and origin.lower().partition("://")[2] != host:
            return 403, "A page of another site may not post here. Call it from your server."
        length = request.headers.get("content-length", "")
        return (413, _TOO_LARGE) if length.isdigit() and int(length) > MAX_BODY_BYTES else None

    def _knows(self, name: str) -> bool:
        """Whether a host name is allowed. Another site can point a name at us, but no address."""
        return name in self._hosts or bool(
            _LOOPBACK.fullmatch(name) or (self._token and _ADDRESS.fullmatch(name))
        )


def _token_of(request: Request) -> bytes:
    scheme, _, value = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() != "basic":
        return value.encode("latin-1")
    try:
        return b64decode(value.encode("latin-1")).partition(b":")[2]
    except binascii.Error:
        return b""
