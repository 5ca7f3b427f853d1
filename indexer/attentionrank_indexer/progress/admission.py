"""Check and map an index that a running watch meets, before the first write to it."""

from attentionrank_indexer.cluster.client import all_of
from attentionrank_indexer.cluster.survey import Member
from attentionrank_indexer.documents.stamp import has_label
from attentionrank_indexer.progress.ledger import Ledger
from attentionrank_indexer.watches.field_ownership import owns_field, take_field
from attentionrank_indexer.watches.preflight import Preflight
from attentionrank_indexer.watches.store import State
from attentionrank_indexer.watches.watch import Watch


def admit(state: State, watch: Watch, member: Member, ledgers: list[Ledger]) -> Watch:
    """Make the index ready, and return the watch with only the fields that it may write there.

    A field or a level that this index cannot take is left out in all, so that a search works.
    """
    index, narrowed = member.index, watch.model_copy()
    preflight = Preflight(state.engine, narrowed, member)
    is_owned = owns_field(state, watch, index.uuid)
    if is_owned and all(ledger.is_checked for ledger in ledgers):
        owned = ledgers[0].facet_fields  # The watch has only gained a field or a level.
    else:
        # An index that was resized or restored from one of ours has our fields already.
        stamped = has_label(watch.target, "watch", watch.mark)
        is_copy = (is_owned or index.is_resized) and preflight.has_any(stamped)
        preflight.check_index(all_of() if is_copy else None)
        preflight.map_target()
        take_field(state, watch, index)
        owned = watch.facet_fields if is_copy else []
    narrowed.leave_out(preflight.check_facet_fields(owned))
    narrowed.leave_out(preflight.map_facet_fields())
    causes = {name: c for name, c in narrowed.left_out.items() if name in watch.facet_fields}

    def narrow(stored: Watch) -> None:
        stored.leave_out(causes)
        stored.levels = min(stored.levels, narrowed.levels)

    if causes or narrowed.levels < watch.levels:
        state.update(Watch, watch.name, narrow)
    return narrowed
