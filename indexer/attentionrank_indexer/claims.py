"""One field of one index belongs to one watch, so that two never overwrite each other."""

from attentionrank_indexer.errors import Refused
from attentionrank_indexer.layout import Index, resolve
from attentionrank_indexer.state import Record, State
from attentionrank_indexer.watch import Watch


class Claim(Record):
    kind = "claim"
    watch: str


def claim_key(watch: Watch, index_uuid: str) -> str:
    return f"{index_uuid}:{watch.target}"


def claim(state: State, watch: Watch, index: Index) -> None:
    mine = Claim(key=claim_key(watch, index.uuid), watch_id=watch.watch_id, watch=watch.name)

    def take_over(held: Claim) -> None:
        if held.watch != watch.name and _still_needed(state, held, index):
            raise Refused(
                f"The watch {held.watch} already writes {watch.target} in {index.name}. "
                "Unwatch it, or choose another field with --target."
            )
        held.watch, held.watch_id = watch.name, watch.watch_id

    while not (state.update(Claim, mine.key, take_over) or state.create(mine)):
        pass


def holds_claim(state: State, watch: Watch, index_uuid: str) -> bool:
    held = state.get(Claim, claim_key(watch, index_uuid))
    return held is not None and held.watch_id == watch.watch_id


def _still_needed(state: State, held: Claim, index: Index) -> bool:
    holder = state.get(Watch, held.watch)
    if holder is None or holder.watch_id != held.watch_id:
        return False
    return any(other.uuid == index.uuid for other in resolve(state, holder.name))
