"""One field of one index belongs to one watch, or to tenants: watches with different filters."""

from collections.abc import Iterable
from functools import partial

from attentionrank_indexer.cluster.client import all_of
from attentionrank_indexer.cluster.indices import Index
from attentionrank_indexer.errors import Refused
from attentionrank_indexer.watches.store import State, StateRecord
from attentionrank_indexer.watches.watch import Watch


class FieldOwner(StateRecord):
    kind = "claim"
    watch: str


def _keys(watch: Watch, index_uuid: str) -> tuple[str, str]:
    """The key of the first owner's claim, and that of this watch as an additional tenant."""
    first = f"{index_uuid}:{watch.target}"
    return first, f"{first}:{watch.watch_id}"


def take_field(state: State, watch: Watch, index: Index) -> None:
    first, as_tenant = _keys(watch, index.uuid)

    def take_over(held: FieldOwner) -> None:
        if not _check_shared(state, watch, index, held):
            held.watch, held.watch_id = watch.name, watch.watch_id

    for held in state.get_all(FieldOwner, prefix=f"{first}:"):
        _check_shared(state, watch, index, held)
    mine = FieldOwner(key=first, watch_id=watch.watch_id, watch=watch.name)
    while not (owner := state.update(FieldOwner, first, take_over)):
        if state.create(mine):
            return
    if owner.watch_id != watch.watch_id:
        state.create(mine.model_copy(update={"key": as_tenant}))


def release_field(state: State, watch: Watch, index_uuid: str) -> None:
    held = state.get_many(FieldOwner, _keys(watch, index_uuid)).values()
    state.delete(FieldOwner, [owner.key for owner in held if owner.watch_id == watch.watch_id])


def owns_field(state: State, watch: Watch, index_uuid: str) -> bool:
    return bool(owned_indices(state, watch, [index_uuid]))


def owned_indices(state: State, watch: Watch, uuids: Iterable[str]) -> set[str]:
    """The UUIDs, among those given, of the indices in which the watch owns its field."""
    keys = {key: uuid for uuid in uuids for key in _keys(watch, uuid)}
    held = state.get_many(FieldOwner, list(keys))
    return {keys[key] for key, owner in held.items() if owner.watch_id == watch.watch_id}


def _check_shared(state: State, watch: Watch, index: Index, held: FieldOwner) -> bool:
    """Whether another watch still needs its claim. If so, the two become tenants, or this one is refused."""
    holder = state.get(Watch, held.watch) if held.watch != watch.name else None
    if holder is None or holder.watch_id != held.watch_id:
        return False
    seen = [m.index for m in state.members(holder.name) if m.index.uuid == index.uuid]
    if not seen:
        return False
    ours, theirs = all_of(index.filter, watch.query), all_of(seen[0].filter, holder.query)
    if ours == theirs or all_of() in (ours, theirs):
        raise Refused(
            f"The watch {held.watch} already writes {watch.target} in {index.name}. Unwatch it, "
            "give each watch a filtered alias of its own, or choose another field with --target."
        )
    watch.add_tenant(holder.mark)  # It may not be stored yet.
    for one, other in ((watch, holder), (holder, watch)):
        state.update(Watch, one.name, partial(Watch.add_tenant, mark=other.mark))
    return True
