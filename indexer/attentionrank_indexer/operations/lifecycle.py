"""Start, change, backfill, retag and end a watch."""

import re
import time
from collections.abc import Callable
from typing import Any

from attentionrank_indexer.cluster.client import all_of
from attentionrank_indexer.cluster.survey import Member
from attentionrank_indexer.corpus.kept_list import KeptList, keep_list, take_over
from attentionrank_indexer.errors import Conflict, Missing, Refused, Unavailable
from attentionrank_indexer.progress.ledger import Ledger
from attentionrank_indexer.watches.access import check_access
from attentionrank_indexer.watches.field_ownership import owned_indices, take_field
from attentionrank_indexer.watches.preflight import Preflight, unmapped_level_notes
from attentionrank_indexer.watches.source_fields import check_source_fields
from attentionrank_indexer.watches.store import State
from attentionrank_indexer.watches.watch import (
    DerivedSettings,
    Recipe,
    Watch,
    find_watch,
    not_watched,
)
from attentionrank_indexer.watches.watch_settings import WatchSettings

_CHANGED_MEANWHILE = "Someone else has just changed the watch. Run the command again."


def open_indices(state: State, name: str) -> list[Member]:
    """The members of a name. Raises unless at least one of them can be read."""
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

    The facet fields that cannot be ours are taken off `watch`.
    """
    if not re.fullmatch(r"[^\W_][\w-]*", watch.target):
        raise Refused("The target field must be a plain name without dots, such as keyphrases.")
    members, warnings = open_indices(state, watch.name), []
    owned = owned_indices(state, watch, [m.index.uuid for m in members]) if stored else set()
    # A wider query takes the field over in more documents.
    covered = all_of(stored.query if stored and stored.query != watch.query else None)
    for member in members:
        index = member.index
        if not member.read_obstacle:
            preflight, is_owned = Preflight(state.engine, watch, member), index.uuid in owned
            preflight.check_index(covered if is_owned else None)
            known = stored.facet_fields if stored and is_owned else []
            watch.leave_out(preflight.check_facet_fields(known))
            warnings += preflight.warnings()
        if obstacle := member.read_obstacle or (watch.writes_back and index.write_obstacle):
            warnings.append(f"{index.name} is not tagged for now. {obstacle}")
    return members, warnings + check_source_fields(state.engine, watch, members)


def save_watch(
    state: State, watch: Watch, settings: dict[str, Any], existing: Watch | None
) -> list[str]:
    """Start a watch, or change the settings of the `existing` one. Returns warnings.

    Raises `Conflict` if someone else has started or changed the watch since that was read.
    """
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
        state.put(Recipe(key=watch.recipe_key, watch_id=watch.watch_id, settings=settings))
        if existing:
            change_watch(state, watch.name, lambda stored: _take_settings(stored, existing, watch))
        else:
            _start(state, watch, members, {m.index.name for m in ready if watch.writes_back})
    except (Refused, Conflict):
        if not existing:
            state.delete_all(watch.watch_id)
        raise
    return warnings + watch.left_out_notes + unmapped_level_notes(state.engine, watch, ready)


def save_edit(state: State, watch: Watch, settings: dict[str, Any], existing: Watch) -> None:
    """Save an edit of the owner's lists, and have it fitted and retagged. Other retags go on waiting.

    It touches only the state index. The dispatcher checks and maps any new field or level.
    """

    def take(stored: Watch) -> None:
        waits = stored.older_wait or stored.cancelled_at is not None
        edited_from = sorted({*stored.edited_from, stored.version}) if waits else []
        _take_settings(stored, existing, watch)
        stored.older_wait, stored.edited_from, stored.cancelled_at = waits, edited_from, None
        stored.request_refit()

    state.put(Recipe(key=watch.recipe_key, watch_id=watch.watch_id, settings=settings))
    change_watch(state, watch.name, take)


def _map_fields(state: State, watch: Watch, member: Member) -> list[str]:
    """Map our fields, and return warnings. Without write-back, a refusal is only a warning."""
    try:
        preflight = Preflight(state.engine, watch, member)
        preflight.map_target()
        watch.leave_out(preflight.map_facet_fields())
    except Refused:
        if watch.writes_back:
            raise
        return [
            f"Our fields are not mapped in {member.index.name}. Map them before you write tags to it; "
            "`attentionrank pipeline --install` does."
        ]
    return []


def _start(state: State, watch: Watch, members: list[Member], ready: set[str]) -> None:
    # The ledgers come first: a dispatcher that finds none takes the whole index for new.
    for member in members:
        for shard in member.shards:
            is_checked = member.index.name in ready
            ledger = Ledger.open(watch, member.index, shard, shard.checkpoint, is_checked)
            ledger.reached = ledger.aim = watch.wanted  # What is there waits for a backfill.
            state.put(ledger)
    if kept := state.get(KeptList, watch.name):
        take_over(state, kept, watch)
    if not state.create(watch):
        raise Conflict(_CHANGED_MEANWHILE)
    if kept:
        state.delete_all(kept.watch_id)


def _take_settings(stored: Watch, read_before: Watch, wanted: Watch) -> None:
    if _as_given(stored) != _as_given(read_before):
        raise Conflict(_CHANGED_MEANWHILE)
    if stored.version != wanted.version:
        stored.older_wait, stored.edited_from = True, []
    stored.retired = sorted({*stored.retired, *stored.facet_fields} - {*wanted.facet_fields})
    for name in DerivedSettings.model_fields:
        setattr(stored, name, getattr(wanted, name))
    if stored.has_failed_fit:
        stored.request_refit()


def _as_given(watch: Watch) -> dict[str, Any]:
    """The values that the `watch` command can set. The version stands for the tag settings."""
    return watch.model_dump(include={"watch_id", "version", *WatchSettings.model_fields})


def change_watch(state: State, name: str, change: Callable[[Watch], object]) -> Watch:
    changed = state.update(Watch, name, change) if state.exists() else None
    return changed or not_watched(name)


def check_may_tag(state: State, name: str) -> None:
    """Refuse if these credentials cannot tag, so that nobody waits for work that cannot be done."""
    watch = find_watch(state, name)
    watch.require_write_back()
    check_access(state, watch, state.members(name))


def start_backfill(state: State, name: str, rate: float | None) -> Watch:
    """Tag what has no tags, and what has those of other settings. A rate of 0 lifts the limit."""

    def start(watch: Watch) -> None:
        watch.require_write_back()
        watch.backfill, watch.is_backfill_cancelled = True, False
        if rate is not None:
            watch.rate = rate or None
        watch.request_retag(settings=watch.older_wait)

    return change_watch(state, name, start)


def request_refit(
    state: State, name: str, new_sample: bool = False, new_list: bool = False
) -> Watch:
    """Fit the topics again, and go on with a cancelled retag, so that the documents get them."""

    def request(watch: Watch) -> None:
        watch.request_refit(new_sample, new_list)
        watch.cancelled_at = None

    return change_watch(state, name, request)


def cancel_backfill(state: State, name: str) -> Watch:
    def cancel(watch: Watch) -> None:
        watch.is_backfill_cancelled |= watch.backfill
        watch.backfill, watch.cancelled_at = False, time.time()

    return change_watch(state, name, cancel)


def set_paused(state: State, name: str, paused: bool) -> Watch:
    return change_watch(state, name, lambda watch: setattr(watch, "paused", paused))


def end_watch(state: State, watch: Watch, forget: bool = False) -> KeptList | None:
    """Delete a watch and its records. Returns the list and examples that stay, unless to `forget`."""
    kept = None if forget else keep_list(state, find_watch(state, watch.name))
    state.delete(Watch, [watch.name])
    state.delete_all(watch.watch_id, but=kept.records if kept else ())
    return kept


def forget_ended_watch(state: State, name: str) -> None:
    """Delete the list and the examples that a watch has left behind."""
    kept = (state.get(KeptList, name) if state.exists() else None) or not_watched(name)
    state.delete_all(kept.watch_id)


def refresh(state: State, name: str) -> None:
    """Make our last writes visible, unless the owner has turned refresh off."""
    for member in state.members(name):
        if not (member.read_obstacle or member.index.refresh_obstacle):
            state.engine.refresh(member.index.name)
