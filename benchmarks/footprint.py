"""How soon a new write gets its tags, what they take on disk, and the memory of ten languages.

python -m benchmarks.footprint DATA/keyphrases
"""

import random
import time
from pathlib import Path

import numpy as np

from attentionrank_worker.demo.process import Process
from benchmarks.common import Stack, abstracts, local_stack, parser
from harness.commands import children_of
from harness.languages import TEXTS
from harness.owner import PUMP, eventually

INDEX, _DOCUMENTS, _WRITES = "tagged", 1500, 15


def live_lag(stack: Stack, label: str) -> None:
    """Print the time from an acknowledged write until its tags can be read."""
    lags, pauses = [], random.Random(0)
    for id_ in (f"{label}-{number}" for number in range(_WRITES)):
        time.sleep(pauses.uniform(0, 0.5))
        stack.owner.put(INDEX, id_, {"text": PUMP})
        started = time.monotonic()
        eventually(lambda id_=id_: stack.owner.tags(INDEX, id_))
        lags.append(time.monotonic() - started)
    print(f"Lag, {label}: median {np.median(lags):.1f} s, longest {max(lags):.1f} s", flush=True)


def stored_bytes(stack: Stack, index: str) -> int:
    stack.owner.call("POST", f"/{index}/_forcemerge", max_num_segments=1)
    stack.owner.call("POST", f"/{index}/_flush")
    stack.owner.call("POST", f"/{index}/_refresh")
    segments = stack.owner.call("GET", f"/_cat/segments/{index}", format="json", bytes="b")
    return sum(int(segment["size"]) for segment in segments if segment["searchable"] == "true")


def disk(stack: Stack, data: Path) -> None:
    """The documents are copied to fresh indices, so that no deleted ones are counted."""
    tagged, mapping = stack.owner.sources(INDEX), stack.owner.call("GET", f"/{INDEX}/_mapping")
    for name, sources in (("with", tagged), ("without", abstracts(data, _DOCUMENTS))):
        stack.owner.create(name, **mapping[INDEX])
        stack.owner.fill(name, sources)
    more = stored_bytes(stack, "with") - stored_bytes(stack, "without")
    print(f"Disk: {more / _DOCUMENTS:.0f} bytes more a document", flush=True)


def ten_languages(stack: Stack, worker: Process) -> None:
    texts = [text for _, some in TEXTS.values() for text in some] * 10
    stack.owner.fill("ten", {str(n): {"text": text} for n, text in enumerate(texts)})
    stack.cli("backfill", "ten", "--fields", "text", "--languages", "auto", "--wait")
    size = max(process.memory_info().rss for process in children_of(worker)[1])
    print(f"Memory of a process with all ten languages: {size / 1e6:.0f} MB")


def main() -> None:
    data = parser(__doc__).parse_args().data
    with local_stack() as stack, stack.cli.worker(stack.folder) as worker:
        stack.owner.fill(INDEX, abstracts(data, _DOCUMENTS))
        stack.cli("backfill", INDEX, "--fields", "text", "--wait")
        disk(stack, data)
        live_lag(stack, "idle")
        stack.owner.fill("busy", abstracts(data, 20_000))
        stack.cli("backfill", "busy", "--fields", "text", "--sample-size", "200")
        eventually(lambda: stack.cli.status("busy")["topics"]["count"])
        live_lag(stack, "beside a backfill")
        stack.cli("unwatch", "busy")
        ten_languages(stack, worker)


if __name__ == "__main__":
    main()
