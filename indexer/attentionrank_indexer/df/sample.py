"""Draw random documents, and count their phrases a part at a time."""

import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import groupby
from math import ceil
from operator import itemgetter
from typing import Protocol

from pydantic import BaseModel

from attentionrank_indexer.cluster.client import (
    Engine,
    Json,
    all_of,
    any_of,
    none_of,
    path,
    raise_if_forbidden,
)
from attentionrank_indexer.cluster.sizes import read_in_pages
from attentionrank_indexer.cluster.survey import Searchable
from attentionrank_indexer.df.tables import Tables, add_tables, pack, unpack
from attentionrank_indexer.documents.content import Content
from attentionrank_indexer.documents.stamp import is_stamped
from attentionrank_indexer.documents.writes import address
from attentionrank_indexer.errors import Unavailable
from attentionrank_indexer.progress.batch import BATCH_SECONDS
from attentionrank_indexer.watches.store import State, StateRecord
from attentionrank_indexer.watches.watch import Watch

_PAGE = 5000


class Part(StateRecord):
    kind = "part"
    waiting: list[Json]
    """The addresses of the documents that are not yet counted."""
    packed: str = pack({})
    begun: str | None = None
    """The task that has begun and not finished."""
    careful: bool = False
    """A process died here, so count one document at a time and leave out one that kills."""


class Counting(BaseModel):
    """A task's message."""

    id: str
    watch: str
    version: str
    part: str


class PhraseCounter(Protocol):
    def count(self, document: Content) -> Tables: ...


def population(engine: Engine, parts: list[Searchable]) -> list[int]:
    return [engine.count(part.indices, part.query) for part in parts]


def draw_from_each(
    engine: Engine, parts: list[Searchable], counts: list[int], size: int, seed: int
) -> list[Json]:
    """Each part gives its share of the sample."""
    return [
        place
        for part, count in zip(parts, counts, strict=True)
        for place in draw(engine, part.indices, part.query, ceil(size * count / sum(counts)), seed)
    ][:size]


def draw(engine: Engine, index: str, query: Json | None, size: int, seed: int) -> list[Json]:
    """The addresses of random documents; of all of them if there are no more than `size`."""
    shuffled = {
        "query": all_of(query),
        "random_score": {"seed": seed, "field": "_seq_no"},
        "boost_mode": "replace",
    }
    body: Json = {
        "query": {"function_score": shuffled},
        "sort": ["_score", "_doc"],  # By the score alone, hits come without sort values.
        "_source": False,
        "track_total_hits": False,
    }
    found: dict[str, Json] = {}
    while len(found) < size:
        body["size"] = min(_PAGE, size - len(found))
        hits = engine.search(index, body)["hits"]["hits"]
        places = ({"_index": hit["_index"]} | address(hit) for hit in hits)
        found |= {str(place): place for place in places}
        if len(hits) < body["size"]:
            break
        body["search_after"] = hits[-1]["sort"]
    return sorted(found.values(), key=itemgetter("_index"))  # So that they are read index by index.


def fetch(engine: Engine, addresses: list[Json], fields: list[str]) -> Iterator[Json]:
    """Lazily and in order. Those that have gone since they were drawn come without a source."""
    for page in read_in_pages(addresses, partial(_fetch_page, engine, fields)):
        yield from page


def _fetch_page(engine: Engine, fields: list[str], addresses: Sequence[Json]) -> list[Json]:
    found: list[Json] = []
    for index, places in groupby(addresses, key=itemgetter("_index")):
        # A cluster may forbid an index in the body.
        wanted = [
            {key: value for key, value in place.items() if key != "_index"} | {"_source": fields}
            for place in places
        ]
        found += engine.request("POST", path(index, "_mget"), {"docs": wanted})["docs"]
    for document in found:
        raise_if_forbidden(document.get("error", {}), f"reading a document of {document['_index']}")
    gone = ("index_not_found_exception", "index_closed_exception")
    if any("error" in document and document["error"].get("type") not in gone for document in found):
        raise Unavailable(
            "Some documents of the df sample cannot be read now. Check the cluster's health."
        )
    return found


def run_counting(
    state: State, task: Counting, counter_for: Callable[[Watch], PhraseCounter]
) -> None:
    watch = state.get(Watch, task.watch)
    if watch is None or watch.version != task.version:
        return
    counter, started = counter_for(watch), time.monotonic()
    while time.monotonic() - started < BATCH_SECONDS:
        part = state.update(Part, task.part, lambda part: _begin(part, task))
        if part is None or not part.waiting:
            return
        taken = part.waiting[: 1 if part.careful else len(part.waiting)]
        counted, tables = _count(state.engine, watch, counter, taken, started + 2 * BATCH_SECONDS)
        state.update(Part, task.part, partial(_finish, task=task, counted=counted, tables=tables))


def _begin(part: Part, task: Counting) -> None:
    if part.begun not in (None, task.id):
        if part.careful:
            del part.waiting[:1]
        part.careful = True
    part.begun = task.id if part.waiting else None


def _count(
    engine: Engine, watch: Watch, counter: PhraseCounter, addresses: list[Json], deadline: float
) -> tuple[int, Tables]:
    tables: Tables = {}
    counted = 0
    for document in fetch(engine, addresses, watch.source_fields):
        add_tables(tables, counter.count(watch.content(document.get("_source", {}))))
        counted += 1
        if time.monotonic() > deadline:
            break
    return counted, tables


def _finish(part: Part, task: Counting, counted: int, tables: Tables) -> None:
    if part.begun == task.id:
        total = unpack(part.packed)
        add_tables(total, tables)
        part.packed, part.waiting, part.begun = pack(total), part.waiting[counted:], None


def draw_labelled(
    engine: Engine, index: str, label_fields: list[str], fields: list[str], size: int
) -> Iterator[Json]:
    """The sources of random documents that the owner has labelled. Our own tags are no labels."""
    owners = (
        all_of({"exists": {"field": name}}, none_of(is_stamped(name))) for name in label_fields
    )
    found = fetch(
        engine, draw(engine, index, any_of(*owners), size, seed=0), [*fields, *label_fields]
    )
    return (document.get("_source", {}) for document in found)
