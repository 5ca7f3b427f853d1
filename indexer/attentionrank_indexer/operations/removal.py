"""Take our fields out of every document again."""

import time
from collections.abc import Callable, Generator, Iterator

from attentionrank_indexer.cluster.client import Engine, Json, all_of, any_of, exists, none_of
from attentionrank_indexer.cluster.indices import Index
from attentionrank_indexer.cluster.shards import Shard
from attentionrank_indexer.documents.edits import removing
from attentionrank_indexer.documents.facet_fields import optional_keys, possible_fields
from attentionrank_indexer.documents.reads import ShardReader, address
from attentionrank_indexer.documents.rejections import Failure, explain_rejection
from attentionrank_indexer.documents.stamp import has_label, is_stamped, label, stamp_field
from attentionrank_indexer.documents.writes import Update, write
from attentionrank_indexer.errors import Refused, Unavailable
from attentionrank_indexer.progress.ledger import Ledger
from attentionrank_indexer.watches.access import check_access
from attentionrank_indexer.watches.store import State
from attentionrank_indexer.watches.watch import Watch

_RETRY_SECONDS = (1, 2, 4, 8, 16, 30, 30, 30)


def check_removal(state: State, watch: Watch) -> None:
    """Refuse what would stop `remove_tags` halfway. Changes nothing."""
    engine, members = state.engine, state.members(watch.name)
    watch.require_write_back()
    check_access(state, watch, members)
    for member in members:
        if member.read_obstacle or member.index.write_obstacle:
            continue
        # The engine looks at a script only once it has found the document.
        body = {"size": 1, "_source": False}
        for hit in engine.search(member.index.name, body)["hits"]["hits"]:
            lines = [{"update": address(hit)}, {"script": {"source": "ctx.op = 'noop'"}}]
            (item,) = engine.bulk(member.index.name, lines)
            if item["status"] == 400:
                raise Refused(
                    f"{member.index.name} takes no inline Painless scripts in an update, and "
                    "removing tags needs them. Nothing was changed. Allow them (script.allowed_types, "
                    "script.allowed_contexts), or unwatch without --remove-tags."
                )


def remove_tags(state: State, watch: Watch) -> Iterator[int]:
    """Remove our fields, yielding the count of each bulk. A second run goes on where one stopped.

    Documents that cannot be written without a loss are left, and named once all others are done.
    """
    left: list[Failure] = []
    members = state.members(watch.name)
    # The healthy members go first, so that a blocked one does not hold them up.
    members.sort(key=lambda member: bool(member.read_obstacle or member.index.write_obstacle))
    for member in members:
        index = member.index
        if index.read_obstacle:
            raise Refused(f"The tags of {index.name} cannot be removed. {index.read_obstacle}")
        if member.read_obstacle:
            raise Unavailable(f"{index.name}: {member.read_obstacle}")
        for shard in member.shards:
            left += yield from _clear(state.engine, watch, shard, _ours(state, watch, index, shard))
    if left:
        first = left[0]
        raise Refused(
            f"Documents that keep their tags: {len(left):,}, such as {first.id} in {first.index}. "
            + " ".join(explain_rejection(first.reason))
        )


def _ours(state: State, watch: Watch, index: Index, shard: Shard) -> Json:
    """The query for the documents that hold our tags."""
    scope = all_of(index.filter, watch.query, none_of(watch.of_other_tenants))
    # A document that has left the filter since we tagged it is still ours to clean.
    marked = has_label(watch.target, "watch", watch.mark)
    stamped = all_of(is_stamped(watch.target), any_of(scope, marked))
    ledger = state.get(Ledger, shard.ledger_key(watch.watch_id))
    if ledger is None or not ledger.is_checked or not ledger.owns(ledger.origin + 1):
        return stamped
    written_back = {"range": {"_seq_no": {"gt": ledger.origin}}}
    names = [watch.target, *(field.path(watch.target) for field in watch.optional_fields)]
    return any_of(stamped, all_of(scope, written_back, any_of(*map(exists, names))))


def _our_paths(watch: Watch, source: Json) -> list[list[str]]:
    """The keys to remove from a document, each as its path.

    A facet field goes only where the stamp says that it is ours, or where we have emptied it.
    """
    stamp = source.get(stamp_field(watch.target))
    labels = stamp.get("labels") if isinstance(stamp, dict) else None
    if not isinstance(labels, list):  # The owner has written our fields back without the stamp.
        labels = [label("field", name) for name in watch.facet_fields]
    paths = [[watch.target], [stamp_field(watch.target)]]
    for field in possible_fields(source, watch.target):
        key, name = field.key(watch.target), field.name
        path, holder = ([key, field.inner], source.get(key)) if field.inner else ([key], source)
        if not isinstance(holder, dict):
            continue
        is_ours = label("field", name) in labels
        value = holder.get(path[-1])
        parts = value.values() if isinstance(value, dict) else [value]
        is_emptied = name in (*watch.facet_fields, *watch.retired) and all(p == [] for p in parts)
        if is_ours or is_emptied:
            paths.append(path)
    # An object that fields share goes with its last key.
    shared = dict.fromkeys(path[0] for path in paths if len(path) > 1)
    return paths + [[key] for key in shared if all([key, name] in paths for name in source[key])]


def _clear(
    engine: Engine, watch: Watch, shard: Shard, ours: Json
) -> Generator[int, None, list[Failure]]:
    """Remove our fields from one shard, yielding the count of each bulk. Returns what is left."""
    reader = ShardReader(engine, shard.index, shard.number)
    keys = [stamp_field(watch.target), *set(optional_keys(watch.target).values())]
    while True:
        engine.refresh(shard.index)
        found, left, query = 0, [], ours
        while hits := reader.page(query).hits:
            read = (hit for page in reader.with_sources(hits, keys) for hit in page)
            updates = [Update(h, removing(_our_paths(watch, h.pop("_source", {})))) for h in read]
            written = write(engine, shard, watch.target, updates)
            if isinstance(written.obstacle, Refused):
                raise Refused(f"{shard.index}: {written.obstacle}")
            if written.obstacle:
                raise written.obstacle
            found += len(hits)
            reasons = ((hit["_id"], written.rejected.get(hit["_seq_no"])) for hit in hits)
            left += [Failure(shard.index, id_, reason) for id_, reason in reasons if reason]
            query = all_of(ours, {"range": {"_seq_no": {"lt": hits[-1]["_seq_no"]}}})
            yield len(written.seq_nos)
        # A document that its owner edits meanwhile moves up the line, so look again until none is new.
        if found == len(left):
            return left


def remove_tags_patiently(
    state: State, watch: Watch, on_wait: Callable[[str], None]
) -> Iterator[int]:
    """Run `remove_tags`, waiting out an outage of up to two minutes."""
    waits = list(_RETRY_SECONDS)
    while True:
        try:
            for count in remove_tags(state, watch):
                waits = list(_RETRY_SECONDS)
                yield count
            return
        except Unavailable as error:
            if not waits:
                raise
            on_wait(str(error))
            time.sleep(waits.pop(0))
