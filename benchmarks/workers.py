"""The real model through Celery and OpenSearch: throughput, live lag, memory and disk."""

import subprocess
import sys
import time
from pathlib import Path

import numpy as np

from attentionrank import Extractor
from attentionrank_worker.demo.process import Process
from benchmarks.common import Stack, abstracts, local_stack, parser
from benchmarks.watching import timed_backfill, watch_and_count
from harness.languages import TEXTS
from harness.owner import PUMP, eventually


def bare_rate(data: Path) -> float:
    """Documents a second of this process alone, with a new watch's settings."""
    texts, extractor = [source["text"] for source in abstracts(data, 1500).values()], Extractor()
    stats = extractor.corpus_stats(texts[:1000], "auto")
    started = time.monotonic()
    list(extractor.results(texts, stats=stats))
    return len(texts) / (time.monotonic() - started)


def bare_processes(data: Path, count: int) -> float:
    command = [sys.executable, "-m", "benchmarks.workers", str(data), "--bare"]
    processes = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(count)]
    return sum(float(process.communicate()[0]) for process in processes)


def prepare(stack: Stack, data: Path, index: str, size: int) -> None:
    stack.owner.create(index, shards=3)
    stack.owner.fill(index, abstracts(data, size))
    watch_and_count(stack, index, "--sample-size", "1000")


def live_lag(stack: Stack, index: str, label: str, count: int = 40) -> None:
    """From the acknowledged write until its tags can be read."""
    lags, rng = [], np.random.default_rng(0)
    for number in range(count):
        time.sleep(rng.uniform(0, 0.5))
        stack.owner.put(index, f"{label}{number}", {"text": PUMP})
        started = time.monotonic()
        eventually(lambda n=number: stack.owner.tags(index, f"{label}{n}"))
        lags.append(time.monotonic() - started)
    print(
        f"Live lag, {label}: median {np.median(lags):.1f} s, 95th percentile {np.percentile(lags, 95):.1f} s",
        flush=True,
    )


def stored_bytes(stack: Stack, index: str) -> int:
    stack.owner.call("POST", f"/{index}/_forcemerge", max_num_segments=1)
    stack.owner.call("POST", f"/{index}/_flush")
    stack.owner.call("POST", f"/{index}/_refresh")
    segments = stack.owner.call("GET", f"/_cat/segments/{index}", format="json", bytes="b")
    return sum(int(segment["size"]) for segment in segments if segment["searchable"] == "true")


def disk(stack: Stack, data: Path) -> None:
    """Distinct documents, copied to fresh indices so that no deleted ones are counted."""
    prepare(stack, data, "disk", 1500)
    stack.cli("backfill", "disk", "--wait")
    tagged, mapping = stack.owner.sources("disk"), stack.owner.call("GET", "/disk/_mapping")["disk"]
    for name, sources in (("with", tagged), ("without", abstracts(data, 1500))):
        stack.owner.create(name, **mapping)
        stack.owner.fill(name, sources)
    before, after = stored_bytes(stack, "without"), stored_bytes(stack, "with")
    tag_bytes = sum(len(tag) for source in tagged.values() for tag in source["keyphrases"])
    print(
        f"Disk: {(after - before) / 1500:.0f} bytes more a document (+{after / before - 1:.0%}), "
        f"whose tags have {tag_bytes / 1500:.0f}"
    )


def ten_languages(stack: Stack, worker: Process) -> None:
    texts = [text for _, some in TEXTS.values() for text in some] * 30
    stack.owner.fill("ten", {str(n): {"text": text} for n, text in enumerate(texts)})
    watch_and_count(stack, "ten", "--languages", "auto", "--sample-size", "900")
    run = timed_backfill(stack, worker, "ten")
    print(f"Memory of a process with all ten languages: {max(run.pool_mb):.0f} MB", flush=True)


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--long-run", type=int, default=20_000)
    options.add_argument("--bare", action="store_true", help="only print one bare process's rate")
    arguments = options.parse_args()
    if arguments.bare:
        print(bare_rate(arguments.data))
        return
    bare = bare_processes(arguments.data, 2)
    print(f"Two bare processes: {bare:.0f} a second", flush=True)
    with local_stack() as stack, stack.cli.worker(stack.folder, concurrency=2) as worker:
        prepare(stack, arguments.data, "long", arguments.long_run)
        run = timed_backfill(stack, worker, "long")
        two, tenth = arguments.long_run / run.seconds, len(run.pool_mb) // 10
        print(f"Two worker processes: {two:.0f} a second, {two / bare:.0%} of bare")
        print(
            f"Memory of a process: {run.pool_mb[tenth]:.0f} MB after a tenth, {run.pool_mb[-1]:.0f} MB at the end",
            flush=True,
        )
        live_lag(stack, "long", "idle")
        stack.cli("backfill", "long", "--top", "9")
        eventually(lambda: stack.cli.status("long")["outdated"] < arguments.long_run, patience=300)
        live_lag(stack, "long", "busy")
        assert stack.cli.status("long")["waiting"]["retag"], "the backfill ended too early"
        stack.cli("unwatch", "long")
        disk(stack, arguments.data)
        ten_languages(stack, worker)


if __name__ == "__main__":
    main()
