"""The real ledger, planner and batch, against a model of a shard."""

from dataclasses import dataclass
from types import SimpleNamespace
from unittest import mock

from hypothesis import given, settings
from hypothesis import strategies as st

from attentionrank_indexer.documents.reads import ShardReader
from attentionrank_indexer.documents.stamp import DocumentResult
from attentionrank_indexer.documents.writes import Written
from attentionrank_indexer.progress import batch as batches
from attentionrank_indexer.progress.batch_planner import MAX_BATCH, Planner
from attentionrank_indexer.progress.ledger import Ledger
from attentionrank_indexer.watches.field_ownership import FieldOwner
from attentionrank_indexer.watches.watch import Watch
from tests.support.steps import is_current

WATCH = Watch(key="index", watch_id="w", version="v", fields={"text": 1}, backfill=True)


@dataclass(frozen=True)
class Stored:
    seq_no: int
    source: dict


class Killed(Exception):
    pass


class ModelShard:
    """A search sees what the last refresh saw. A write is guarded by the document's number."""

    has_credentials = False

    def __init__(self, numbers, poison):
        texts = ("poison" if n in poison else f"old {n}" for n in range(len(numbers)))
        self.documents = {
            str(n): Stored(number, {"text": text})
            for n, (number, text) in enumerate(zip(numbers, texts, strict=True))
        }
        self.checkpoint = max(numbers, default=-1)
        self.refresh()

    def refresh(self):
        self.searchable, self.visible = dict(self.documents), self.checkpoint

    def put(self, id_, fields):
        self.checkpoint += 1
        before = self.documents[id_].source if id_ in self.documents else {}
        self.documents[id_] = Stored(self.checkpoint, before | fields)

    def delete(self, id_):
        self.checkpoint += 1
        self.documents.pop(id_, None)

    def search(self, index, body, shard):
        hits = [
            {
                "_index": "index",
                "_id": id_,
                "_seq_no": stored.seq_no,
                "_version": 1,
                "_source": stored.source,
            }
            for id_, stored in self.searchable.items()
            if matches(body["query"], id_, stored.seq_no)
        ]
        hits.sort(key=lambda h: h["_seq_no"], reverse=body["sort"][0]["_seq_no"]["order"] == "desc")
        return {"hits": {"hits": hits[: body["size"]]}}

    def write(self, engine, shard, target, updates):
        written = Written()
        for update in updates:
            stored = self.documents.get(update.hit["_id"])
            if stored and stored.seq_no == update.hit["_seq_no"]:
                self.put(update.hit["_id"], update.body["doc"])
                written.seq_nos.append(self.checkpoint)
        return written


def matches(query, id_, number):
    if "ids" in query:
        return id_ in query["ids"]["values"]
    if "range" in query:
        return query["range"]["_seq_no"]["gte"] <= number <= query["range"]["_seq_no"]["lte"]
    if "should" in query["bool"]:
        return any(matches(part, id_, number) for part in query["bool"]["should"])
    return all(matches(part, id_, number) for part in query["bool"]["filter"])


class System:
    """Stands for the state index and the extractor too."""

    def chunks(self, hits):
        return ([hit] for hit in hits)

    def __init__(self, shard, is_new_history, page, seconds_a_batch):
        self.engine, self.in_flight = shard, []
        place = {"index": "index", "uuid": "u", "shard": 0, "history": "h", "term": 1}
        origin, scope = -1 if is_new_history else shard.checkpoint, {"bool": {"filter": []}}
        self.ledger = Ledger(
            key="w:u:0:h", watch_id="w", origin=origin, scope=scope, is_resized=True, **place
        )
        self.patches = (
            mock.patch.multiple(batches, write=shard.write, BATCH_SECONDS=seconds_a_batch),
            mock.patch.object(ShardReader.page, "__defaults__", (page,)),
        )

    def get(self, model, key):
        return WATCH

    def get_many(self, model, keys, on_error=None):
        return dict.fromkeys(keys, SimpleNamespace(watch_id="w")) if model is FieldOwner else {}

    def update(self, model, key, change):
        change(self.ledger)
        return self.ledger.model_copy(deep=True)

    def extract(self, documents):
        if any(document.texts[0][0] == "poison" for document in documents):
            raise Killed
        return [DocumentResult("tagged", [document.texts[0][0]]) for document in documents]

    def plan(self, work, oldest_first, most):
        planner = Planner(self.engine, WATCH, self.ledger, work, oldest_first)
        batch = planner.plan(self.engine.visible, [b.seq_range for b in self.in_flight], most)
        self.in_flight += [batch] if batch else []
        return batch

    def run(self, place, meanwhile=lambda: None):
        if self.in_flight:
            batch = self.in_flight.pop(place % len(self.in_flight))
            with self.patches[0], self.patches[1]:
                try:
                    batches.run_batch(self, batch, lambda _: self, meanwhile)
                except Killed:
                    return

    def lose(self, place):
        if self.in_flight:
            self.in_flight.pop(place % len(self.in_flight))


ids, places = st.integers(0, 40).map(str), st.integers(0, 5)
sizes = st.sampled_from([1, 2, 5, MAX_BATCH])
events = st.one_of(
    st.tuples(st.sampled_from(["edit", "delete", "race"]), ids),
    st.tuples(st.just("plan"), st.sampled_from(["live", "backfill"]), st.booleans(), sizes),
    st.tuples(st.sampled_from(["run", "run", "lose", "refresh"]), places),
)


@settings(max_examples=300)
@given(
    numbers=st.lists(st.integers(0, 12) | st.integers(0, 3000), max_size=30),
    poison=st.sets(st.integers(0, 30), max_size=2),
    script=st.lists(events, max_size=60),
    is_new_history=st.booleans(),
    page=st.sampled_from([1, 3, 1000]),
    seconds_a_batch=st.sampled_from([0, 60]),
    most=sizes,
)
def test_every_document_is_served(
    numbers, poison, script, is_new_history, page, seconds_a_batch, most
):
    shard = ModelShard(numbers, poison)
    system = System(shard, is_new_history, page, seconds_a_batch)

    def edit(id_):
        shard.put(id_, {"text": f"new {shard.checkpoint}"})

    actions = {
        "edit": edit,
        "delete": shard.delete,
        "race": lambda id_: system.run(0, meanwhile=lambda: edit(id_)),
        "refresh": lambda _: shard.refresh(),
    }
    for name, *arguments in script:
        (actions.get(name) or getattr(system, name))(*arguments)
    for _ in range(500):
        shard.refresh()
        system.plan("live", True, most) or system.plan("backfill", False, most)
        if not system.in_flight:
            break
        system.run(0)

    assert system.ledger.done == ([(0, shard.checkpoint)] if shard.checkpoint >= 0 else [])
    for stored in shard.documents.values():
        text, status = stored.source["text"], stored.source["keyphrases_meta"]["status"]
        assert is_current(WATCH, stored.source)
        if text == "poison":
            assert status == "failed"
        else:
            assert (status, stored.source["keyphrases"]) == ("tagged", [text])


@given(st.lists(st.integers(1, 20), min_size=5, max_size=20))
def test_no_write_waits_longer_because_newer_ones_arrive(arrivals):
    """Writes come faster than they are served, and ours fall between them."""
    shard = ModelShard([], ())
    system, waiting = System(shard, False, 1000, 60), []
    for round_, count in enumerate(arrivals):
        for id_ in (f"{round_}-{n}" for n in range(count)):
            shard.put(id_, {"text": id_})
            waiting.append(id_)
        shard.refresh()
        system.plan("live", True, 3)
        system.run(0)
        served = [id_ for id_ in waiting if "keyphrases" in shard.documents[id_].source]
        assert served == waiting[:3]
        del waiting[:3]
