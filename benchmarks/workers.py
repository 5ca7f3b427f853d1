"""A backfill through Celery and OpenSearch, from the command to the last write, beside the library.

python -m benchmarks.workers DATA/keyphrases

All of it runs on the same cores, with found topics and names.
"""

import json
import resource
import subprocess
import sys
import time
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path

import psutil

from attentionrank import Extractor
from attentionrank_indexer import Connection
from attentionrank_indexer.cluster.client import Engine
from attentionrank_indexer.watches.store import State
from attentionrank_indexer.watches.watch import find_watch
from attentionrank_indexer.watches.watch_settings import WatchSettings
from benchmarks.common import (
    Stack,
    abstracts,
    dataset,
    local_stack,
    parser,
    print_header,
    print_row,
)
from harness.commands import children_of

_PROCESSES = 2
_LIBRARY_SECONDS = 30
_SAMPLE = WatchSettings.model_fields["sample_size"].default


@dataclass(frozen=True)
class Backfill:
    seconds: float
    seconds_after_fit: float
    cpu_seconds: dict[str, float]
    """By the part of the system that took them. The worker's include its start."""
    process_mb: float


def cpu_seconds(pid: int) -> float:
    """The CPU time of a process and of all that it has started."""
    process = psutil.Process(pid)
    return sum(sum(p.cpu_times()[:4]) for p in (process, *process.children(recursive=True)))


def backfill(
    stack: Stack, index: str, sources: dict[str, dict[str, str]], profile: str
) -> Backfill:
    stack.owner.create(index, shards=3)
    stack.owner.fill(index, sources)
    with stack.cli.worker(stack.folder, concurrency=_PROCESSES) as worker:
        servers = {"OpenSearch": stack.search.process.pid, "Redis": stack.broker.process.pid}
        before = {name: cpu_seconds(pid) for name, pid in servers.items()}
        started, own = time.monotonic(), time.process_time()
        stack.cli("backfill", index, "--fields", "text", "--profile", profile, "--wait")
        seconds, ended = time.monotonic() - started, time.time()
        spent = {"Worker": cpu_seconds(worker.pid), "Command": time.process_time() - own}
        spent |= {name: cpu_seconds(pid) - before[name] for name, pid in servers.items()}
        size = max(process.memory_info().rss for process in children_of(worker)[1]) / 1e6
        status = stack.cli.status(index)
        assert status["coverage"] == 1 and status["topics"]["count"], status
        # A fit's number is the time at which it was stored.
        fit = find_watch(State(Engine(Connection(stack.search.url))), index).topics
        stack.cli("unwatch", index)
    return Backfill(seconds, ended - fit.number, spent, size)


def first_backfill(stack: Stack, data: Path, count: int) -> None:
    """A sample holds all of these abstracts, and no two are the same."""
    sets = (dataset(data, name).documents for name in ("inspec-train", "arxiv-cs"))
    texts = [document.text for documents in sets for document in documents][:count]
    sources = {str(n): {"text": text} for n, text in enumerate(texts)}
    file = stack.folder / "abstracts.jsonl"
    file.write_text("\n".join(map(json.dumps, sources.values())))
    command = [sys.executable, "-m", "attentionrank_worker", "extract", file, "--topics", "auto"]
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run([*command, "--json"], stdout=subprocess.DEVNULL, check=True)
    extract = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    worker = backfill(stack, "first", sources, "fast").cpu_seconds["Worker"]
    print_header([f"CPU seconds for {len(texts):,} abstracts", "`extract`", "The worker", "Times"])
    print_row(["fast", extract, worker, f"{worker / extract:.2f}"])


def library_rate(profile: str, texts: list[str]) -> float:
    """Abstracts a second in one process, once the frequencies and the topics are known."""
    extractor = Extractor(profile)
    stats = extractor.corpus_stats(texts, "auto")
    started, done = time.monotonic(), 0
    while time.monotonic() - started < _LIBRARY_SECONDS:
        first = done % len(texts)
        done += len(list(extractor.results(texts[first : first + 100], stats=stats)))
    return done / (time.monotonic() - started)


def long_backfill(stack: Stack, data: Path, count: int, profile: str) -> dict[str, object]:
    sources = abstracts(data, count)
    texts = [source["text"] for source in abstracts(data, _SAMPLE).values()]
    with get_context("spawn").Pool(_PROCESSES) as pool:
        library = sum(pool.starmap(library_rate, [(profile, texts)] * _PROCESSES))
    run = backfill(stack, profile, sources, profile)
    rate, all_cores = count / run.seconds, run.seconds * _PROCESSES
    # The sample's documents are left out, since they were encoded before the fit.
    after_fit = (count - _SAMPLE) / run.seconds_after_fit
    shares = {
        f"{name}, of the cores' time": f"{s / all_cores:.0%}" for name, s in run.cpu_seconds.items()
    }
    return {
        "The library, abstracts a second": library,
        "The workers": rate,
        "Of the library's rate": f"{rate / library:.0%}",
        "Seconds for the sample and the fit": round(run.seconds - run.seconds_after_fit),
        "Of the library's rate, after those": f"{after_fit / library:.0%}",
        **shares,
        "MB of a process at the end": round(run.process_mb),
    }


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--first", type=int, default=5000, help="0 leaves that run out")
    options.add_argument("--long", type=int, default=50_000)
    options.add_argument("--profiles", nargs="*", default=["fast", "turbo"])
    arguments = options.parse_args()
    with local_stack() as stack:
        if arguments.first:
            first_backfill(stack, arguments.data, arguments.first)
        for profile in arguments.profiles:
            figures = long_backfill(stack, arguments.data, arguments.long, profile)
            print_header([f"{arguments.long:,} abstracts", profile])
            for row in figures.items():
                print_row(row)


if __name__ == "__main__":
    main()
