import json
from typing import Annotated

from typer import BadParameter, Option

from attentionrank_indexer.ingest import installation
from attentionrank_indexer.ingest.definitions import route_url
from attentionrank_indexer.ingest.logstash import logstash_filter
from attentionrank_indexer.operations.roles import WRITER_ROLE
from attentionrank_indexer.watches.store import State
from attentionrank_indexer.watches.watch import Watch, find_watch
from attentionrank_worker.cli.flags.common import IndexName, Servers
from attentionrank_worker.cli.output import say, warn
from attentionrank_worker.errors import WorkerError


def pipeline(
    index: IndexName,
    servers: Servers,
    url: Annotated[
        str | None, Option(help="The address of `serve`, as the engine reaches it.")
    ] = None,
    install: Annotated[
        bool, Option("--install", help="Set it up, so that every later write passes through it.")
    ] = False,
    remove: Annotated[bool, Option("--remove", help="Undo --install.")] = False,
) -> None:
    """Print or install an ingest pipeline, which has `serve` tag each document as it is written.

    Example: attentionrank pipeline articles --url http://tagger:8000
    """
    if install and remove:
        raise BadParameter("Give --install or --remove, not both.")
    if url is None and not remove:
        raise BadParameter("Give --url, such as --url http://tagger:8000.")
    state, token = servers.state(), servers.settings().token
    if (install or remove) and not state.engine.dialect.is_opensearch:
        raise WorkerError(
            "Elasticsearch has no `ml_inference`, so there is nothing to install or remove. "
            "Leave the flag out to get a Logstash filter."
        )
    if remove:
        installation.remove(state, index)
        say(f"Writes to {index} no longer pass through the pipeline. The tags stay.")
        return
    route, watch = route_url(url or ""), find_watch(state, index)
    if not install:
        _print(state, watch, route)
        return
    secret = token.get_secret_value() if token else None
    for warning in installation.install(state, watch, route, secret):
        warn(warning)
    say(f"Writes to {index} now get their tags from {route}.")
    _name_writers_role(state)


def _name_writers_role(state: State) -> None:
    if state.engine.has_credentials:
        warn(
            "The pipeline runs as the user who writes. Give each writer this further role, or their "
            f"documents get no tags from it: {json.dumps(WRITER_ROLE)}"
        )


def _print(state: State, watch: Watch, route: str) -> None:
    if state.engine.dialect.is_opensearch:
        text = "\n\n".join(
            f"{method} {url}" + (f"\n{json.dumps(body, indent=2)}" if body else "")
            for method, url, body in installation.planned_requests(state, watch, route)
        )
        _name_writers_role(state)
    else:
        installation.covered_members(state, watch)
        text = logstash_filter(watch, route)
    say(*text.splitlines())
