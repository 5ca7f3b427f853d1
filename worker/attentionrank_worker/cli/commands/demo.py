import os
import signal
import sys
import tempfile
from contextlib import ExitStack
from dataclasses import replace
from importlib.resources import files as package_files
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit

from attentionrank_indexer.documents.facet_fields import LISTED
from attentionrank_worker.cli.commands.backfill import backfill
from attentionrank_worker.cli.commands.load import load_records
from attentionrank_worker.cli.commands.search import search
from attentionrank_worker.cli.commands.serve import serve
from attentionrank_worker.cli.flags.common import FileFields, Servers, export
from attentionrank_worker.cli.flags.tags import TagFlags, read_facet_list
from attentionrank_worker.cli.flags.watch import WatchFlags
from attentionrank_worker.cli.output import say
from attentionrank_worker.demo.process import free_port

if TYPE_CHECKING:
    from attentionrank.files.records import Record

INDEX = "demo"
_LIVE_SHARE = 0.08
"""The share of documents that are loaded after the watch has begun.

It is too small to start a renewal, which would add topics that no document has yet.
"""


def demo(
    tags: TagFlags,
    files: FileFields,
    inputs: Annotated[
        list[Path] | None,
        Argument(metavar="[PATH…]", help="Your files; else a model-written sample."),
    ] = None,
) -> None:
    """Start local servers and a worker, load documents, tag them and show facets.

    In a terminal it ends at the search page.

    Example: attentionrank demo my-notes/
    """
    from attentionrank_worker.cli.inputs import spooled_records

    folder = Path(str(package_files("attentionrank_worker.demo")))
    sample = folder / "sample.jsonl"
    if not (inputs or "facet_list" in tags.model_fields_set):
        tags = tags.model_copy(update={"facet_list": read_facet_list(str(folder / "facets.csv"))})
    with spooled_records(inputs or [sample], files.columns(), tags.topics_from) as given:
        given.report_bad()
        records = list(given.readable())
    for sign in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(sign, lambda number, _: sys.exit(128 + number))
    with ExitStack() as running:
        say("Starting OpenSearch, Redis and a worker on this machine…")
        servers = _start(running, tags)
        _show(servers, records, tags)
        if sys.stdin.isatty() and sys.stdout.isatty():
            _step("attentionrank serve")
            serve(servers, port=free_port(preferred=8000))
        _step("Stopping the servers")
    if given.bad_count:
        raise Exit(1)


def _start(running: ExitStack, tags: TagFlags) -> Servers:
    from attentionrank_worker.demo import servers

    engine, broker = (
        running.enter_context(servers.opensearch()),
        running.enter_context(servers.redis()),
    )
    tags.over().extractor(device="cpu")  # Fetched and exported while OpenSearch starts.
    engine.wait()
    broker.wait()
    # The settings for the user's own cluster have no place here.
    for name in [name for name in os.environ if name.startswith("ATTENTIONRANK_")]:
        if name not in ("ATTENTIONRANK_CACHE_DIR", "ATTENTIONRANK_DEVICE"):
            del os.environ[name]
    export(search_url=engine.url, broker_url=broker.url, env_file=os.devnull)
    folder = Path(running.enter_context(tempfile.TemporaryDirectory(prefix="attentionrank-")))
    worker = running.enter_context(servers.worker(folder / "worker.log", {}, "--concurrency", "2"))
    coordination = Servers().coordination()
    worker.wait_until(lambda: bool(coordination.processes()))
    return Servers()


def _show(servers: Servers, records: list["Record"], tags: TagFlags) -> None:
    from attentionrank.evaluation.datasets import split_keys
    from attentionrank_indexer.search.searcher import Searcher
    from attentionrank_worker.cli.progress import wait_until_tagged

    state, first = servers.state(), len(records) - int(len(records) * _LIVE_SHARE)
    keep = [tags.topics_from] if tags.topics_from else []
    for name in keep:
        records = [
            replace(record, fields={name: split_keys(record.fields["labels"])})
            for record in records
        ]
    _step("Backfill an index that already holds documents")
    load_records(state, INDEX, records[:first], keep)
    backfill(INDEX, WatchFlags(fields={"title": 1, "text": 1}), tags, servers, wait=True)
    if records[first:]:
        _step("Write more documents: they are tagged as they arrive")
        load_records(state, INDEX, records[first:], keep)
        wait_until_tagged(state, servers.coordination(), INDEX)
    _step(f"attentionrank search {INDEX}")
    search(INDEX, servers, size=0)
    leading = Searcher(state, INDEX).search(size=0, facets=1)
    for facet in leading.groups.get("topic", [])[:1]:
        _step(f'attentionrank search {INDEX} --topic "{facet.tag}"')
        search(INDEX, servers, topic=[facet.tag], size=5, facets=4)
    listed = [found[0] for group, found in leading.groups.items() if found and LISTED in group]
    for facet in listed[-1:]:
        chosen = f"{facet.group.removeprefix(LISTED)}={facet.tag}"
        _step(f'attentionrank search {INDEX} --in "{chosen}"')
        search(INDEX, servers, in_facet=[chosen], size=5, facets=4)
    for facet in leading.facets:
        _step(f'attentionrank search {INDEX} --tag "{facet.tag}"')
        search(INDEX, servers, tag=[facet.tag], size=5, facets=8)


def _step(title: str) -> None:
    say()
    say(f"== {title}")
