"""One field of one index belongs to one watch, so that two never overwrite each other."""

from collections.abc import Iterable

from attentionrank_indexer.cluster.indices import Index
from attentionrank_indexer.errors import Refused
from attentionrank_indexer.watches.store import State, StateRecord
from attentionrank_indexer.watches.watch import Watch


class FieldOwner(StateRecord):
    kind = "claim"
    watch: str


def ownership_key(watch: Watch, index_uuid: str) -> str:
    return f"{index_uuid}:{watch.target}"


def take_field(state: State, watch: Watch, index: Index) -> None:
    mine = FieldOwner(
        key=ownership_key(watch, index.uuid), watch_id=watch.watch_id, watch=watch.name
    )

    def take_over(held: FieldOwner) -> None:
        if held.watch != watch.name and _still_needed(state, held, index):
            raise Refused(
                f"The watch {held.watch} already writes {watch.target} in {index.name}. "
                "Unwatch it, or choose another field with --target."
            )
        held.watch, held.watch_id = watch.name, watch.watch_id

    while not (state.update(FieldOwner, mine.key, take_over) or state.create(mine)):
        pass


def owns_field(state: State, watch: Watch, index_uuid: str) -> bool:
    return bool(owned_indices(state, watch, [index_uuid]))


def owned_indices(state: State, watch: Watch, uuids: Iterable[str]) -> set[str]:
    """Those of the index UUIDs in which the watch owns its field."""
    keys = {ownership_key(watch, uuid): uuid for uuid in uuids}
    held = state.get_many(FieldOwner, list(keys))
    return {keys[key] for key, owner in held.items() if owner.watch_id == watch.watch_id}


def _still_needed(state: State, held: FieldOwner, index: Index) -> bool:
    holder = state.get(Watch, held.watch)
    if holder is None or holder.watch_id != held.watch_id:
        return False
    return any(other.index.uuid == index.uuid for other in state.members(holder.name))
