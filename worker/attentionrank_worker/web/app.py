"""Put the web application together, and run it."""

import socket
from contextlib import suppress
from importlib.metadata import version
from ipaddress import ip_address

import uvicorn
from fastapi import Depends, FastAPI, HTTPException, Request, Response
from fastapi.staticfiles import StaticFiles

from attentionrank_worker.errors import WorkerError
from attentionrank_worker.logs import set_up_logging
from attentionrank_worker.settings import Settings
from attentionrank_worker.web import (
    api,
    editor_pages,
    example_pages,
    examples_api,
    ingest,
    pages,
    teach_pages,
    topic_pages,
    topics_api,
)
from attentionrank_worker.web.guards import Guards
from attentionrank_worker.web.problems import EXPECTED, status_and_message, unknown_parameters
from attentionrank_worker.web.responses import problem
from attentionrank_worker.web.services import Services

ROUTERS = (
    api.router,
    examples_api.router,
    topics_api.router,
    pages.router,
    teach_pages.router,
    topic_pages.router,
    example_pages.router,
    editor_pages.router,
)
_DESCRIPTION = """An error comes as `{"detail": "The cause and the cure."}`. If the server has a token,
send it as `authorization: Bearer TOKEN`. `GET /health` gives 200 while the server runs, and needs none."""


def create_app(settings: Settings) -> FastAPI:
    app = FastAPI(
        title="attentionrank",
        version=version("attentionrank"),
        description=_DESCRIPTION,
        dependencies=[Depends(_refuse_unknown_parameters)],
        # FastAPI starts Swagger UI with an inline script, which our policy forbids. See docs.html.
        docs_url=None,
        redoc_url=None,
    )
    app.state.services = Services(settings)
    for router in ROUTERS:
        app.include_router(router)
    ingest.add_route(app, settings)
    app.mount(
        "/static", StaticFiles(packages=[(__package__, "static"), ("fastapi_offline", "static")])
    )
    app.add_middleware(Guards, settings=settings)
    for kind in EXPECTED:
        app.add_exception_handler(kind, _explain_error)
    return app


async def _refuse_unknown_parameters(request: Request) -> None:
    """Refuse a misspelt parameter of the API. A search that ignored one would return everything."""
    if route := request.app.openapi()["paths"].get(request.url.path):
        known = [taken["name"] for taken in route[request.method.lower()].get("parameters", [])]
        if problems := unknown_parameters(request.query_params, known):
            raise HTTPException(422, problems[0])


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
