"""Draw random documents, and count their phrases a part at a time."""

import random
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import groupby
from math import ceil
from operator import itemgetter
from typing import Any, Protocol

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
from attentionrank_indexer.corpus.blobs import store_blob
from attentionrank_indexer.corpus.tables import Tables, add_tables, pack, unpack
from attentionrank_indexer.documents.content import Content
from attentionrank_indexer.documents.stamp import is_stamped
from attentionrank_indexer.documents.writes import address
from attentionrank_indexer.errors import Unavailable
from attentionrank_indexer.progress.batch import BATCH_SECONDS
from attentionrank_indexer.watches.snapshot import Snapshot
from attentionrank_indexer.watches.store import State, StateRecord
from attentionrank_indexer.watches.watch import Watch

MOST_LABELLED = 3000
_PAGE = 5000


class Sampling(StateRecord):
    """A snapshot in the making. A watch has one at most, under its own id."""

    kind = "sampling"
    snapshot: Snapshot
    parts: list[str]
    """Empty once they are counted and summed. Then only the topics are left to fit."""
    drawn_from: list[str] = []
    """Index UUIDs. If one of them goes or cannot be read, the sample is drawn again."""


class Part(StateRecord):
    kind = "part"
    waiting: list[Json]
    """The addresses of the documents that are not yet counted."""
    packed: str = pack({})
    summaries: list[str] | None = None
    """The keys of the blobs with what topics need to know of each document. None if not wanted."""
    begun: str | None = None
    """The task that has begun and not finished."""
    careful: bool = False
    """A process died here, so count one document at a time until the one that kills is left out."""


class Counting(BaseModel):
    """A task's message."""

    id: str
    watch: str
    version: str
    part: str


@dataclass
class Counted:
    tables: Tables = field(default_factory=dict)
    summaries: list[Any] = field(default_factory=list)


class PhraseCounter(Protocol):
    def count(self, document: Content, for_topics: bool) -> Counted: ...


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


def draw_sample(
    engine: Engine,
    parts: list[Searchable],
    counts: list[int],
    size: int,
    seed: int,
    label_field: str | None,
    most_labelled: int = MOST_LABELLED,
) -> list[Json]:
    """Documents with the owner's labels come first, since topics are learnt from them."""
    if not label_field:
        return draw_from_each(engine, parts, counts, size, seed)
    has_labels = {"exists": {"field": label_field}}
    labelled = [Searchable(part.indices, all_of(part.query, has_labels)) for part in parts]
    found = population(engine, labelled)
    first = (
        draw_from_each(engine, labelled, found, min(size, most_labelled), seed)
        if any(found)
        else []
    )
    others = draw_from_each(engine, parts, counts, size, seed)
    random.Random(seed).shuffle(others)  # They come index by index, and only some are needed.
    distinct = list({str(place): place for place in (*first, *others)}.values())[:size]
    return sorted(distinct, key=itemgetter("_index"))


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
    if watch is None or watch.df_version != task.version:
        return
    counter, started = counter_for(watch), time.monotonic()
    while time.monotonic() - started < BATCH_SECONDS:
        part = state.update(Part, task.part, lambda part: _begin(part, task))
        if part is None or not part.waiting:
            return
        taken, counted = _count(state.engine, watch, counter, part, started + 2 * BATCH_SECONDS)
        blob = store_blob(state, watch, counted.summaries) if counted.summaries else None
        finish = partial(_finish, task=task, taken=taken, tables=counted.tables, blob=blob)
        state.update(Part, task.part, finish)


def _begin(part: Part, task: Counting) -> None:
    if part.begun not in (None, task.id):
        if part.careful:
            del part.waiting[:1]
        part.careful = not part.careful
    part.begun = task.id if part.waiting else None


def _count(
    engine: Engine, watch: Watch, counter: PhraseCounter, part: Part, deadline: float
) -> tuple[int, Counted]:
    """How many of the waiting documents it took, and what they add up to."""
    taken, total = 0, Counted()
    for document in fetch(engine, part.waiting[: 1 if part.careful else None], watch.read_fields):
        own = counter.count(watch.content(document.get("_source", {})), part.summaries is not None)
        add_tables(total.tables, own.tables)
        total.summaries += own.summaries
        taken += 1
        if time.monotonic() > deadline:
            break
    return taken, total


def _finish(part: Part, task: Counting, taken: int, tables: Tables, blob: str | None) -> None:
    if part.begun == task.id:
        total = unpack(part.packed)
        add_tables(total, tables)
        part.packed, part.waiting, part.begun = pack(total), part.waiting[taken:], None
        if blob:
            part.summaries = [*(part.summaries or ()), blob]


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
