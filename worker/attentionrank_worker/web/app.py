"""Put the web application together, and run it."""

import socket
from contextlib import suppress
from importlib.metadata import version
from ipaddress import ip_address

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.staticfiles import StaticFiles

from attentionrank_worker.errors import WorkerError
from attentionrank_worker.logs import set_up_logging
from attentionrank_worker.settings import Settings
from attentionrank_worker.web import api, examples_api, ingest, pages, teach_pages, topic_pages
from attentionrank_worker.web.api_samples import add_samples
from attentionrank_worker.web.guards import Guards
from attentionrank_worker.web.problems import EXPECTED, status_and_message
from attentionrank_worker.web.responses import problem
from attentionrank_worker.web.services import Services


def create_app(settings: Settings) -> FastAPI:
    # FastAPI's own documentation pages load scripts from another host, so /docs is ours.
    app = FastAPI(
        title="attentionrank", version=version("attentionrank"), docs_url=None, redoc_url=None
    )
    app.state.services = Services(settings)
    app.include_router(api.router)
    app.include_router(examples_api.router)
    app.include_router(pages.router)
    app.include_router(teach_pages.router)
    app.include_router(topic_pages.router)
    ingest.add_route(app, settings)
    app.mount("/static", StaticFiles(packages=[(__package__, "static")]))
    app.add_middleware(Guards, settings=settings)
    for kind in EXPECTED:
        app.add_exception_handler(kind, _explain_error)
    add_samples(app.openapi())
    return app


def _explain_error(request: Request, error: Exception) -> Response:
    return problem(request, *status_and_message(error))


def listen(settings: Settings, host: str, port: int) -> socket.socket:
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        if not (settings.token or ip_address(address[0]).is_loopback):
            raise WorkerError(
                f"On {host} others could read your documents. Set ATTENTIONRANK_TOKEN first."
            )
        return socket.create_server(address, family=family)
    except OSError as error:
        raise WorkerError(
            f"Cannot listen on {host}:{port} ({error.strerror}). Choose another --port or --host."
        ) from error


def run(settings: Settings, listener: socket.socket) -> None:
    set_up_logging(settings.log_format)
    # An access log would hold what people search for.
    config = uvicorn.Config(
        create_app(settings), log_config=None, access_log=False, timeout_graceful_shutdown=5
    )
    with suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])
