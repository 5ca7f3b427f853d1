"""What an operator does with a watch: start, change, backfill, retag and end it."""

import re
from collections.abc import Callable
from typing import Any

from attentionrank_indexer.cluster.client import all_of
from attentionrank_indexer.cluster.survey import Member
from attentionrank_indexer.corpus.publication import remove_stored_text
from attentionrank_indexer.errors import Missing, Refused, Unavailable
from attentionrank_indexer.operations.status import WatchProgress
from attentionrank_indexer.progress.ledger import Ledger
from attentionrank_indexer.watches.access import check_access
from attentionrank_indexer.watches.field_ownership import owned_indices, take_field
from attentionrank_indexer.watches.further_preflight import check_further, map_further
from attentionrank_indexer.watches.preflight import check_fields, check_index, map_fields
from attentionrank_indexer.watches.store import State
from attentionrank_indexer.watches.watch import Recipe, Retag, Watch, find_watch, not_watched
from attentionrank_indexer.watches.watch_settings import WatchSettings

_EARLIER_VERSIONS = 100
_DERIVED = (
    "version",
    "base_version",
    "sample_version",
    "topics_version",
    "topics_origin",
    "topics_wait_for",
    "label_field",
    "further",
    "left_out",
)
"""What a watch takes from its tag settings."""


def open_indices(state: State, name: str) -> list[Member]:
    """All members of the name, of which at least one can be read."""
    state.engine.dialect  # noqa: B018 - refuses a service that lacks what we need
    if name == state.index:
        raise Refused(f"{name} is our own state index. Name one of yours.")
    members = state.members(name)
    if not members:
        raise Missing(
            f"There is no index, alias or data stream {name}. Check the name, or create it first."
        )
    if all(member.read_obstacle for member in members):
        raise Unavailable(f"{members[0].index.name}: {members[0].read_obstacle}")
    return members


def check_watch(state: State, watch: Watch, stored: Watch | None) -> tuple[list[Member], list[str]]:
    """The indices that the watch would cover, and warnings. Only reads.

    The further fields that cannot be ours are taken off `watch`.
    """
    if not re.fullmatch(r"[^\W_][\w-]*", watch.target):
        raise Refused("The target field must be a plain name without dots, such as keyphrases.")
    members, warnings = open_indices(state, watch.name), []
    owned = owned_indices(state, watch, [m.index.uuid for m in members]) if stored else set()
    # A wider query takes the field over in further documents.
    covered = all_of(stored.query if stored and stored.query != watch.query else None)
    for member in members:
        index = member.index
        if not member.read_obstacle:
            check_index(state.engine, watch, member, covered if index.uuid in owned else None)
            known = stored.further if stored and index.uuid in owned else []
            watch.leave_out(check_further(state.engine, watch, member, known))
        if obstacle := member.read_obstacle or (watch.writes_back and index.write_obstacle):
            warnings.append(f"{index.name} is not tagged for now. {obstacle}")
    return members, warnings + check_fields(state.engine, watch, members)


def save_watch(state: State, watch: Watch, settings: dict[str, Any]) -> list[str]:
    """Start a watch, or change the settings of one that exists. Returns warnings."""
    existing = state.get(Watch, watch.name)
    if existing and existing.target != watch.target:
        raise Refused(
            f"{watch.name} is tagged in {existing.target}. Unwatch it before you choose another field."
        )
    check_access(state, watch, open_indices(state, watch.name))
    members, warnings = check_watch(state, watch, existing)
    # The dispatcher checks and maps the others when it can.
    ready = [m for m in members if not m.read_obstacle and m.index.takes_mappings]
    state.ensure()
    try:
        for member in ready:
            take_field(state, watch, member.index)
        for member in ready:
            warnings += _map_fields(state, watch, member)
        recipe = Recipe(key=watch.recipe_key, watch_id=watch.watch_id, settings=settings)
        state.put(recipe.model_copy(update={"topics_version": watch.topics_version}))
        if existing:
            settled = existing.version if _is_retagged(state, existing, members) else None
            change_watch(state, watch.name, lambda stored: _take_settings(stored, watch, settled))
            remove_stored_text(state, existing)
        else:
            _start(state, watch, members, {m.index.name for m in ready if watch.writes_back})
    except Refused:
        if not existing:
            state.delete_all(watch.watch_id)
        raise
    return warnings + watch.left_out_notes


def _map_fields(state: State, watch: Watch, member: Member) -> list[str]:
    """Without write-back, reading is enough, so a refusal is only a warning."""
    index = member.index
    try:
        map_fields(state.engine, watch, index)
        watch.leave_out(map_further(state.engine, watch, member))
    except Refused:
        if watch.writes_back:
            raise
        return [
            f"Our fields are not mapped in {index.name}. Map them before you write tags to it; "
            "`attentionrank pipeline --install` does."
        ]
    return []


def _start(state: State, watch: Watch, members: list[Member], ready: set[str]) -> None:
    # The ledgers come first: a dispatcher that finds none takes the whole index for new.
    for member in members:
        for shard in member.shards:
            is_checked = member.index.name in ready
            state.put(Ledger.open(watch, member.index, shard, shard.checkpoint, is_checked))
    if not state.create(watch):
        raise Refused(
            f"Someone else has just started to watch {watch.name}. Run the command again."
        )


def _is_retagged(state: State, watch: Watch, members: list[Member]) -> bool:
    """Whether a retag has been through all documents under the present version."""
    if not (watch.earlier and watch.writes_back and watch.retagged_version == watch.version):
        return False
    is_all_seen = not any(member.read_obstacle for member in members)
    return is_all_seen and not WatchProgress(state, watch, members).owes("retag")


def _earlier_versions(stored: Watch, wanted: Watch, settled: str | None) -> dict[str, str]:
    if stored.base_version is None or stored.base_version != wanted.base_version:
        return {}
    earlier = stored.earlier | {stored.version: stored.version}
    if settled == stored.version:
        earlier = dict.fromkeys(earlier, stored.version)
    earlier.pop(wanted.version, None)
    return dict(list(earlier.items())[-_EARLIER_VERSIONS:])


def _take_settings(stored: Watch, wanted: Watch, settled: str | None) -> None:
    stored.earlier = _earlier_versions(stored, wanted, settled)
    if (stored.version, stored.further) != (wanted.version, wanted.further):
        stored.retagged_version = None
    stored.retired = sorted({*stored.retired, *stored.further} - {*wanted.further})
    for name in (*WatchSettings.model_fields, *_DERIVED):
        setattr(stored, name, getattr(wanted, name))
    if stored.snapshot and stored.topics and stored.topics.advice and not stored.topics.model:
        stored.snapshot.topics = None  # They could not be fitted, and get another try.


def change_watch(state: State, name: str, change: Callable[[Watch], object]) -> Watch:
    changed = state.update(Watch, name, change) if state.exists() else None
    return changed or not_watched(name)


def check_may_tag(state: State, name: str) -> None:
    """Before work is asked for: nobody should wait for what these credentials cannot do."""
    watch = find_watch(state, name)
    watch.require_write_back()
    check_access(state, watch, state.members(name))


def start_backfill(state: State, name: str, rate: float | None) -> Watch:
    """Tag what has no tags, and what has those of other settings. A rate of 0 lifts the limit."""

    def start(watch: Watch) -> None:
        watch.require_write_back()
        watch.backfill = True
        if rate is not None:
            watch.rate = rate or None
        if watch.retagged_version != watch.version:
            watch.request(Retag(old_version=True))

    return change_watch(state, name, start)


def request_refit(
    state: State, name: str, new_sample: bool = False, new_list: bool = False
) -> Watch:
    """Fit the topics again, and then give the documents those of the new fit."""
    return change_watch(state, name, lambda watch: watch.request_refit(new_sample, new_list))


def cancel_backfill(state: State, name: str) -> Watch:
    def cancel(watch: Watch) -> None:
        watch.backfill, watch.retagged_version = False, None
        watch.request(Retag())

    return change_watch(state, name, cancel)


def set_paused(state: State, name: str, paused: bool) -> Watch:
    return change_watch(state, name, lambda watch: setattr(watch, "paused", paused))


def end_watch(state: State, watch: Watch) -> None:
    state.delete(Watch, [watch.name])
    state.delete_all(watch.watch_id)


def refresh(state: State, name: str) -> None:
    """Make our last writes visible, unless the owner has turned refresh off."""
    for member in state.members(name):
        if not (member.read_obstacle or member.index.refresh_obstacle):
            state.engine.refresh(member.index.name)
