import os
import signal
import sys
import tempfile
from contextlib import ExitStack
from importlib import resources
from pathlib import Path
from typing import Annotated

from typer import Argument

from attentionrank.files.records import Record
from attentionrank_indexer.documents.facet_fields import LISTED
from attentionrank_indexer.search.searcher import Searcher
from attentionrank_worker.cli.commands.backfill import backfill
from attentionrank_worker.cli.commands.load import load_records
from attentionrank_worker.cli.commands.search import search
from attentionrank_worker.cli.commands.serve import serve
from attentionrank_worker.cli.flags.common import FileFields, Servers, export
from attentionrank_worker.cli.flags.tags import DemoTagFlags, read_facet_list
from attentionrank_worker.cli.flags.watch import WatchFlags
from attentionrank_worker.cli.output import say
from attentionrank_worker.cli.progress import wait_until_tagged
from attentionrank_worker.demo.process import free_port
from attentionrank_worker.demo.servers import opensearch, redis, worker
from attentionrank_worker.tagging.tag_settings import TagSettings

INDEX = "demo"
_FOLDER = Path(str(resources.files("attentionrank_worker.demo")))
_LIVE_SHARE = 0.08
"""The share of documents that are loaded after the watch has begun.

It is too small to start a renewal, which would add topics that no document has yet.
"""


def demo(
    tags: DemoTagFlags,
    files: FileFields,
    inputs: Annotated[
        list[Path] | None, Argument(metavar="[PATH…]", help="By default, a model-written sample.")
    ] = None,
) -> None:
    """Start local servers and a worker, load documents, tag them and show facets.

    In a terminal it ends at the search page.

    Example: attentionrank demo my-notes/
    """
    from attentionrank_worker.cli.inputs import spooled_records

    if not (inputs or "facet_list" in tags.model_fields_set):
        tags = tags.model_copy(update={"facet_list": read_facet_list(str(_FOLDER / "facets.csv"))})
    for sign in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(sign, lambda number, _: sys.exit(128 + number))
    paths = inputs or [_FOLDER / "sample.jsonl"]
    with spooled_records(paths, files.columns(), tags.topics_from) as given, ExitStack() as running:
        given.report_bad()
        say("Starting OpenSearch, Redis and a worker on this machine…")
        _start(running, tags)
        _tag(Servers(), list(given.readable()), tags)
        _search(Servers())
        if sys.stdin.isatty() and sys.stdout.isatty():
            _step("attentionrank serve")
            serve(Servers(), port=free_port(preferred=8000))
        _step("Stopping the servers")


def _start(running: ExitStack, tags: DemoTagFlags) -> None:
    engine, broker = running.enter_context(opensearch()), running.enter_context(redis())
    tags.over(TagSettings()).extractor(device="cpu")  # The model loads while OpenSearch starts.
    engine.wait()
    broker.wait()
    # The settings for the user's own cluster have no place here.
    for name in [name for name in os.environ if name.startswith("ATTENTIONRANK_")]:
        if name not in ("ATTENTIONRANK_CACHE_DIR", "ATTENTIONRANK_DEVICE"):
            del os.environ[name]
    export(search_url=engine.url, broker_url=broker.url, env_file=os.devnull)
    folder = Path(running.enter_context(tempfile.TemporaryDirectory(prefix="attentionrank-")))
    process = running.enter_context(worker(folder / "worker.log", {}, "--concurrency", "2"))
    process.wait_until(Servers().coordination().processes)


def _tag(servers: Servers, records: list[Record], tags: DemoTagFlags) -> None:
    state, first = servers.state(), len(records) - int(len(records) * _LIVE_SHARE)
    keep = [tags.topics_from] if tags.topics_from else []
    _step("Backfill an index that already holds documents")
    load_records(state, INDEX, records[:first], keep)
    backfill(INDEX, WatchFlags(fields={"title": 1, "text": 1}), tags, servers, wait=True)
    if records[first:]:
        _step("Write more documents: they are tagged as they arrive")
        load_records(state, INDEX, records[first:], keep)
        wait_until_tagged(INDEX, servers)


def _search(servers: Servers) -> None:
    _step(f"attentionrank search {INDEX}")
    search(INDEX, servers, size=0)
    leading = Searcher(servers.state(), INDEX).search(size=0, facets=1)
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
    say("", f"== {title}")
