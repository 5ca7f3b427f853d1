"""Draw random documents, and have them read a part at a time."""

import random
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import groupby
from math import ceil
from operator import itemgetter
from typing import Any, Literal, NamedTuple, Protocol

from pydantic import BaseModel

from attentionrank_indexer.cluster.client import (
    Engine,
    Json,
    all_of,
    any_of,
    exists,
    none_of,
    path,
    raise_if_forbidden,
)
from attentionrank_indexer.cluster.sizes import read_in_pages
from attentionrank_indexer.cluster.survey import Searchable, population
from attentionrank_indexer.corpus.blobs import delete_blob, load_blob, store_blob
from attentionrank_indexer.corpus.tables import Tables, add_tables, pack, unpack
from attentionrank_indexer.documents.content import Address, Content
from attentionrank_indexer.documents.reads import address
from attentionrank_indexer.documents.stamp import is_stamped
from attentionrank_indexer.errors import Unavailable
from attentionrank_indexer.progress.batch import BATCH_SECONDS
from attentionrank_indexer.watches.kept_analyses import drop_analyses, keep_analyses
from attentionrank_indexer.watches.snapshot import FittedTopics, Refit, Snapshot
from attentionrank_indexer.watches.store import State, StateRecord
from attentionrank_indexer.watches.watch import Watch

_MOST_PINNED = 300
_PAGE = 5000
Purpose = Literal["renewal", "settling", "forgetting"]
"""Why a sample is drawn: to follow a changed index, to accept that an index has stayed small, or
only to be rid of what deleted documents left in the state index, which changes no topic.
"""


class Sampling(StateRecord):
    """A snapshot in the making. A watch has one at most, under its own id."""

    kind = "sampling"
    snapshot: Snapshot
    parts: list[str]
    """The keys of the parts. Empty once they are summed, when only the topics are left to fit."""
    drawn_from: list[str] = []
    """The sampled indices' UUIDs. If one goes or cannot be read, the sample is drawn again."""
    refit: Refit = Refit()
    """The watch's latest request for a refit, when this sampling began."""
    relabelled: int = 0
    """The drift's count of relabelled documents, when this sampling began."""
    purpose: Purpose = "renewal"
    fits: dict[str, FittedTopics] = {}
    """The fits that are done, by the name of their field."""

    def unfitted(self, watch: Watch) -> list[str]:
        """The names of the fields whose lists have yet to be fitted on it."""
        return [name for name in watch.fit_versions if not watch.accepts(self.fits.get(name), name)]


class Part(StateRecord):
    kind = "part"
    waiting: list[Json]
    """The addresses of the documents that are not yet counted."""
    packed: str = pack({})
    sample: list[str] | None = None
    """The keys of the blobs with the counted documents' `Sketched`. None without topics."""
    begun: str | None = None
    """The task that has begun and not finished."""
    careful: bool = False
    """Whether to count one document at a time, to leave out the one that killed a process."""


class Counting(BaseModel):
    """The message of a task that counts one part of a sample."""

    id: str
    watch: str
    version: str
    part: str


@dataclass
class Counted:
    tables: Tables = field(default_factory=dict)
    sketch: Any | None = None
    analysis: Any | None = None


class Sketched(NamedTuple):
    """The stored form of a sampled document. Nothing else of it is stored."""

    address: Address
    checksum: str
    sketch: Any
    """The encoder's summary of the text: a vector, and the places of its leading phrases."""


def sketches(state: State, keys: Iterable[str]) -> Iterator[Sketched]:
    for key in keys:
        for place, checksum, sketch in load_blob(state, key):
            yield Sketched(Address(*place), checksum, sketch)


class PhraseCounter(Protocol):
    def batches(self, documents: Iterable[Content]) -> Iterator[list[Content]]:
        """Split the documents into the batches that the extractor prefers."""

    def count(self, documents: list[Content], for_topics: bool, for_tags: bool) -> list[Counted]:
        """Count each text's phrases. Topics need its sketch, and tags that follow need its analysis."""


def draw_sample(
    engine: Engine, watch: Watch, parts: list[Searchable], seed: int, most_marked: int | None = None
) -> list[Json]:
    """Draw random documents that have text. Those that topics are learnt from come first."""
    size, has_text = watch.sample_size, any_of(*map(exists, watch.fields))
    # A field that is stored but not indexed seems to be missing everywhere.
    with_text = [
        narrowed if engine.count(narrowed.indices, narrowed.query) else part
        for part, narrowed in zip(parts, _narrowed(parts, has_text), strict=True)
    ]
    others = _draw_from_each(engine, with_text, size, seed)
    random.Random(seed).shuffle(others)  # They come index by index, and only some may be needed.
    first = draw_marked(engine, watch, parts, seed)[:most_marked]
    distinct = list({str(place): place for place in (*first, *others)}.values())[:size]
    return sorted(distinct, key=itemgetter("_index"))


def draw_marked(engine: Engine, watch: Watch, parts: list[Searchable], seed: int) -> list[Json]:
    """Documents with the owner's labels, and some with the editors' pins and exclusions."""
    if not watch.fit_versions:
        return []
    most_pinned = min(_MOST_PINNED, watch.sample_size // 10)
    sizes = {watch.pin_field: most_pinned, watch.exclude_field: most_pinned}
    sizes[watch.label_field] = watch.sample_size
    return [
        place
        for name, size in sizes.items()
        if name
        for place in _draw_from_each(engine, _narrowed(parts, exists(name)), size, seed)
    ]


def count_labelled(engine: Engine, watch: Watch, parts: list[Searchable]) -> int:
    name = watch.label_field
    return sum(population(engine, _narrowed(parts, exists(name)))) if name else 0


def _narrowed(parts: list[Searchable], query: Json) -> list[Searchable]:
    return [Searchable(part.indices, all_of(part.query, query)) for part in parts]


def _draw_from_each(engine: Engine, parts: list[Searchable], size: int, seed: int) -> list[Json]:
    """Draw `size` random documents, from each part in proportion to its population."""
    counts = population(engine, parts)
    return [
        place
        for part, count in zip(parts, counts, strict=True)
        if count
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
    """Read documents lazily and in order. Any that has gone since the draw has no source."""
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
    gone = "index_not_found_exception"
    if any("error" in document and document["error"].get("type") != gone for document in found):
        raise Unavailable(
            "Some documents of the df sample cannot be read now. Check the cluster's health."
        )
    return found


def run_counting(
    state: State, task: Counting, counter_for: Callable[[Watch], PhraseCounter]
) -> None:
    watch = state.get(Watch, task.watch)
    if watch is None or watch.sample_version != task.version:
        return
    counter, started = counter_for(watch), time.monotonic()
    while time.monotonic() - started < BATCH_SECONDS:
        part = state.update(Part, task.part, lambda part: _begin(part, task))
        if part is None or not part.waiting:
            return
        deadline = started + 2 * BATCH_SECONDS
        counted = list(_count(state.engine, watch, counter, part, deadline))
        keep_analyses(state, watch, [(text, c.analysis) for text, c in counted if c.analysis])
        sketched = [
            (text.address, text.checksum, c.sketch) for text, c in counted if c.sketch is not None
        ]
        blob = store_blob(state, watch, sketched) if sketched else None
        now = state.get(Watch, task.watch)
        if now is None or now.watch_id != watch.watch_id:
            # The watch has ended meanwhile, and nobody else would delete what we have just stored.
            drop_analyses(state, watch)
            if blob:
                delete_blob(state, blob)
            return
        tables = [c.tables for _, c in counted]
        state.update(Part, task.part, partial(_finish, task=task, tables=tables, blob=blob))


def _begin(part: Part, task: Counting) -> None:
    if part.begun not in (None, task.id):
        if part.careful:
            del part.waiting[:1]
        part.careful = not part.careful
    part.begun = task.id if part.waiting else None


def _count(
    engine: Engine, watch: Watch, counter: PhraseCounter, part: Part, deadline: float
) -> Iterator[tuple[Content, Counted]]:
    """Count waiting documents in their order, until the deadline."""
    waiting = part.waiting[: 1 if part.careful else None]
    # A renewal's documents have their tags already.
    for_tags = watch.writes_back and not (watch.has_counts or watch.older_wait)
    contents = (
        replace(watch.content(document.get("_source", {})), address=Address.of(place))
        for place, document in zip(waiting, fetch(engine, waiting, watch.read_fields), strict=True)
    )
    for batch in counter.batches(contents):
        yield from zip(batch, counter.count(batch, part.sample is not None, for_tags), strict=True)
        if time.monotonic() > deadline:
            return


def _finish(part: Part, task: Counting, tables: list[Tables], blob: str | None) -> None:
    """Record what was counted. `tables` has an entry for each document."""
    if part.begun == task.id:
        total = unpack(part.packed)
        for of_document in tables:
            add_tables(total, of_document)
        part.packed, part.waiting, part.begun = pack(total), part.waiting[len(tables) :], None
        if blob:
            part.sample = [*(part.sample or ()), blob]


def draw_labelled(
    engine: Engine, index: str, label_fields: list[str], fields: list[str], size: int
) -> Iterator[Json]:
    """The sources of random documents that the owner has labelled. Our own tags are no labels."""
    owners = (all_of(exists(name), none_of(is_stamped(name))) for name in label_fields)
    addresses = draw(engine, index, any_of(*owners), size, seed=0)
    found = fetch(engine, addresses, [*fields, *label_fields])
    return (document.get("_source", {}) for document in found)
