"""Lag under a steady writer, over many shards, at a share of the backfill's rate."""

import random
import threading
import time
from itertools import cycle, islice

import numpy as np

from attentionrank_indexer.cluster.client import all_of
from attentionrank_indexer.documents.stamp import is_stamped
from benchmarks.common import abstracts, local_stack, parser
from benchmarks.watching import timed_backfill, watch_and_count
from harness.owner import Owner

INDEX = "lag"
_TIMED_A_SECOND = 15
_STEP_SECONDS = 0.5
_LOOK_SECONDS = 0.5
_PATIENCE_SECONDS = 120


class SteadyWriter(threading.Thread):
    """Only some random writes are timed, since looking for their tags loads the cluster too."""

    def __init__(
        self, owner: Owner, texts: list[dict[str, str]], rate: float, seconds: int
    ) -> None:
        super().__init__(daemon=True)
        self.written = 0
        self.acknowledged: dict[str, float] = {}
        self._owner, self._texts, self._rate, self._seconds = owner, cycle(texts), rate, seconds

    def run(self) -> None:
        rng, started = random.Random(0), time.monotonic()
        while (elapsed := time.monotonic() - started) < self._seconds:
            due = islice(self._texts, int(elapsed * self._rate) - self.written)
            sources = {f"live-{n}": source for n, source in enumerate(due, self.written)}
            if sources:
                lines = [x for id_, s in sources.items() for x in ({"index": {"_id": id_}}, s)]
                assert not self._owner.client.bulk(body=lines, index=INDEX)["errors"]
            timed = [id_ for id_ in sources if rng.random() < _TIMED_A_SECOND / self._rate]
            self.acknowledged.update(dict.fromkeys(timed, time.monotonic()))
            self.written += len(sources)
            time.sleep(_STEP_SECONDS)


def lags_of(owner: Owner, writer: SteadyWriter) -> list[float]:
    """From each acknowledged write until a search finds its tags."""
    lags = []
    while writer.is_alive() or writer.acknowledged:
        time.sleep(_LOOK_SECONDS)
        ids = list(writer.acknowledged)
        query = all_of({"ids": {"values": ids}}, is_stamped("keyphrases"))
        body = {"query": query, "size": len(ids), "_source": False}
        found = {
            hit["_id"] for hit in owner.call("POST", f"/{INDEX}/_search", body)["hits"]["hits"]
        }
        for id_ in ids:
            lag = time.monotonic() - writer.acknowledged[id_]
            if id_ in found or lag > _PATIENCE_SECONDS:
                lags.append(lag)
                del writer.acknowledged[id_]
    return lags


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--shards", type=int, default=30)
    options.add_argument("--backfill", type=int, default=20_000, help="documents, to find the rate")
    options.add_argument("--share", type=float, default=1 / 3, help="of the backfill's rate")
    options.add_argument("--seconds", type=int, default=300)
    options.add_argument("--no-model", action="store_true", help="measure all but the model")
    arguments = options.parse_args()
    rigs = "no-model" if arguments.no_model else ""
    sources = abstracts(arguments.data, arguments.backfill)
    with local_stack() as stack, stack.cli.worker(stack.folder, rigs=rigs) as worker:
        stack.owner.create(INDEX, shards=arguments.shards)
        stack.owner.fill(INDEX, sources)
        watch_and_count(stack, INDEX, "--sample-size", "1000")
        rate = len(sources) / timed_backfill(stack, worker, INDEX).seconds
        print(f"Backfill over {arguments.shards} shards: {rate:.0f} a second", flush=True)
        writer = SteadyWriter(
            stack.owner, list(sources.values()), rate * arguments.share, arguments.seconds
        )
        writer.start()
        lags = lags_of(stack.owner, writer)
    print(
        f"{writer.written / arguments.seconds:.0f} writes a second for {arguments.seconds} s, "
        f"{len(lags)} of them timed: median {np.median(lags):.1f} s, "
        f"99th percentile {np.percentile(lags, 99):.1f} s, longest {max(lags):.1f} s"
    )


if __name__ == "__main__":
    main()
