import json
from typing import TYPE_CHECKING, Annotated

from typer import BadParameter, Option

from attentionrank_worker.cli.flags.common import IndexName, Servers
from attentionrank_worker.cli.output import say, warn
from attentionrank_worker.errors import WorkerError

if TYPE_CHECKING:
    from attentionrank_indexer.watches.store import State
    from attentionrank_indexer.watches.watch import Watch


def pipeline(
    index: IndexName,
    servers: Servers,
    url: Annotated[str | None, Option(help="Where the engine reaches `serve`.")] = None,
    install: Annotated[
        bool, Option("--install", help="Set it up, so that every later write passes through it.")
    ] = False,
    remove: Annotated[bool, Option("--remove", help="Take it all out again.")] = False,
) -> None:
    """Print what makes the engine get each document's tags from `serve` as it is written.

    Example: attentionrank pipeline articles --url http://tagger:8000
    """
    from attentionrank_indexer.ingest import installation
    from attentionrank_indexer.ingest.definitions import route_url
    from attentionrank_indexer.watches.watch import find_watch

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


def _name_writers_role(state: "State") -> None:
    from attentionrank_indexer.operations.roles import WRITER_ROLE

    if state.engine.has_credentials:
        warn(
            "The pipeline runs as the user who writes. Give each writer this further role, or their "
            f"documents get no tags from it: {json.dumps(WRITER_ROLE)}"
        )


def _print(state: "State", watch: "Watch", route: str) -> None:
    from attentionrank_indexer.ingest.installation import covered_members, planned_requests
    from attentionrank_indexer.ingest.logstash import logstash_filter

    if state.engine.dialect.is_opensearch:
        text = "\n\n".join(
            f"{method} {url}" + (f"\n{json.dumps(body, indent=2)}" if body else "")
            for method, url, body in planned_requests(state, watch, route)
        )
        _name_writers_role(state)
    else:
        covered_members(state, watch)
        text = logstash_filter(watch, route)
    for line in text.splitlines():
        say(line)
