"""A bulk through the real ingest pipeline, against the bare extractor on the same texts.

python -m benchmarks.pipeline DATA/keyphrases
"""

import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

from attentionrank import Extractor
from attentionrank_indexer.cluster.client import Engine
from attentionrank_indexer.cluster.connection import Connection
from attentionrank_indexer.documents.stamp import labels_field
from attentionrank_indexer.watches.store import State
from attentionrank_indexer.watches.watch import find_watch
from attentionrank_worker.demo import servers
from attentionrank_worker.demo.process import Process, free_port
from benchmarks.common import abstracts, parser, print_header, print_row
from harness.commands import Commands
from harness.engines import ENGINES
from harness.owner import Owner, eventually

INDEX = "pipeline-benchmark"
Sources = dict[str, dict[str, str]]


def bare_rate(sources: Sources) -> float:
    """Keyphrases alone, with no topics, names or df, on the same single thread as `serve`."""
    extractor, texts = Extractor(threads=1), [source["text"] for source in sources.values()]
    extractor.extract("The heat pump warms the house in winter.")
    started = time.perf_counter()
    list(extractor.extract_many(texts))
    return len(texts) / (time.perf_counter() - started)


@contextmanager
def serving(cli: Commands, folder: Path) -> Iterator[str]:
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    command = [sys.executable, "-m", "attentionrank_worker", "serve", f"--port={port}"]

    def answers() -> bool:
        try:
            return build_opener(ProxyHandler({})).open(f"{url}/health").status == 200
        except OSError:
            return False

    with Process("serve", command, folder / "serve.log", cli.env) as process:
        process.wait_until(answers)
        yield url


def timed_bulk(owner: Owner, sources: Sources, round_: str, fields: list[str]) -> list[object]:
    """Stamped documents a second, writes, and how many have each field at the first refresh."""
    writes, started = owner.writes(INDEX), time.perf_counter()
    owner.fill(INDEX, {f"{round_}-{id_}": s | {"round": round_} for id_, s in sources.items()})
    seconds = time.perf_counter() - started

    def count(field: str) -> int:
        query = {"bool": {"filter": [{"match": {"round": round_}}, {"exists": {"field": field}}]}}
        return owner.call("POST", f"/{INDEX}/_count", {"query": query})["count"]

    rate = count(labels_field("keyphrases")) / seconds
    return [rate, owner.writes(INDEX) - writes, *map(count, fields)]


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--size", type=int, default=500, help="documents in a bulk")
    arguments.add_argument("--rounds", type=int, default=3)
    given = arguments.parse_args()
    texts = iter(abstracts(given.data, max(100, given.size) + given.size).items())
    old, new = dict(islice(texts, max(100, given.size))), dict(texts)
    with (
        ENGINES["opensearch-ml"](long_running=True) as search,
        servers.redis() as broker,
        tempfile.TemporaryDirectory() as folder,
    ):
        search.wait()
        broker.wait()
        owner, cli = Owner(search.url), Commands(search_url=search.url, broker_url=broker.url)
        state = State(Engine(Connection(search.url)))
        owner.create(INDEX)
        owner.fill(INDEX, old)
        cli("watch", INDEX, "--fields", "text", "--write-back", "off")
        with cli.worker(Path(folder), concurrency=1):
            eventually(lambda: find_watch(state, INDEX).topics, patience=600)
        fields = ["keyphrases", "keyphrases_topics"]
        with serving(cli, Path(folder)) as url:
            cli("pipeline", INDEX, "--url", url, "--install")
            timed_bulk(owner, dict(islice(old.items(), 100)), "warm", fields)
            print_header(["Round", "Bare, a second", "Share, %", "Pipeline", "Writes", *fields])
            for round_ in range(given.rounds):
                bare, (rate, *counts) = bare_rate(new), timed_bulk(owner, new, str(round_), fields)
                print_row([round_ + 1, bare, 100 * rate / bare, rate, *counts])


if __name__ == "__main__":
    main()
