"""What it costs to check a document's numbers before its tag write.

python -m benchmarks.number_check DATA/keyphrases
"""

import random
import time
from collections.abc import Callable
from functools import partial

from attentionrank_indexer.cluster.client import Engine, Json
from attentionrank_indexer.cluster.connection import Connection
from attentionrank_indexer.cluster.shards import Shard, started_shards
from attentionrank_indexer.documents.reads import ShardReader
from attentionrank_indexer.documents.writes import Update, guarded_address, write
from benchmarks.common import abstracts, parser, print_header, print_row
from harness.engines.opensearch import with_knn
from harness.owner import Owner

DOCUMENTS, BATCH, ROUNDS, DIMENSIONS = 300, 100, 3, 768
VECTOR = {
    "type": "knn_vector",
    "dimension": DIMENSIONS,
    "method": {"name": "hnsw", "engine": "lucene"},
}
MAPPINGS = {"No vector": None, "`knn_vector`": VECTOR, "An array of `float`": {"type": "float"}}


def write_unchecked(engine: Engine, shard: Shard, target: str, updates: list[Update]) -> None:
    lines = (line for u in updates for line in ({"update": guarded_address(u.hit)}, u.body))
    engine.bulk(shard.index, lines)


def timed(engine: Engine, index: str, send: Callable[..., object]) -> tuple[float, float]:
    """The milliseconds that a document's write takes: on the clock, and of our own CPU."""
    engine.refresh(index)
    hits = ShardReader(engine, index, 0).page({"match_all": {}}).hits
    (shard,) = started_shards(engine, [index])
    body: Json = {"doc": {"keyphrases": [str(time.time())]}}
    wall, cpu = time.perf_counter(), time.process_time()
    for start in range(0, len(hits), BATCH):
        send(engine, shard, "keyphrases", [Update(hit, body) for hit in hits[start:][:BATCH]])
    scale = 1000 / len(hits)
    return (time.perf_counter() - wall) * scale, (time.process_time() - cpu) * scale


def main() -> None:
    texts, draw = abstracts(parser(__doc__).parse_args().data, DOCUMENTS), random.Random(0)
    with with_knn() as server:
        server.wait()
        owner, engine = Owner(server.url), Engine(Connection(server.url))
        print_header(["Milliseconds a document", "Bare update", "With the check", "Our CPU, more"])
        for number, (name, field) in enumerate(MAPPINGS.items()):
            index, sources = (
                f"numbers-{number}",
                {id_: dict[str, object](s) for id_, s in texts.items()},
            )
            for source in sources.values() if field else ():
                source["vector"] = [draw.gauss(0, 0.04) for _ in range(DIMENSIONS)]
            mappings = {"properties": {"vector": field} if field else {}}
            owner.create(index, settings={"knn": field is VECTOR}, mappings=mappings)
            owner.fill(index, sources)
            measure = partial(timed, engine, index)
            rounds = [(measure(write_unchecked), measure(write)) for _ in range(ROUNDS)]
            bare, checked = (min(times) for times in zip(*rounds, strict=True))
            print_row([name, *(f"{ms:.2f}" for ms in (bare[0], checked[0], checked[1] - bare[1]))])


if __name__ == "__main__":
    main()
