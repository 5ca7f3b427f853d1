"""What an operator does with a watch: start, change, backfill, retag and end it."""

import re
from collections.abc import Callable
from typing import Any

from attentionrank_indexer.cluster.indices import Index, shards_of
from attentionrank_indexer.errors import Missing, Refused, Unavailable
from attentionrank_indexer.progress.ledger import Ledger
from attentionrank_indexer.watches.field_ownership import take_field
from attentionrank_indexer.watches.preflight import check_fields, check_index, map_fields
from attentionrank_indexer.watches.store import State
from attentionrank_indexer.watches.watch import Recipe, Retag, Watch, not_watched
from attentionrank_indexer.watches.watch_settings import WatchSettings


def open_indices(state: State, name: str) -> list[Index]:
    state.engine.dialect  # noqa: B018 - refuses a service that lacks what we need
    if name == state.index:
        raise Refused(f"{name} is our own state index. Name one of yours.")
    indices = state.resolve(name)
    if not indices:
        raise Missing(
            f"There is no index, alias or data stream {name}. Check the name, or create it first."
        )
    if not any(index.is_open for index in indices):
        raise Unavailable(f"{name} is closed. Open it.")
    return [index for index in indices if index.is_open]


def check_watch(state: State, watch: Watch) -> tuple[list[Index], list[str]]:
    """The indices that the watch would cover, and warnings. Only reads."""
    if not re.fullmatch(r"[^\W_][\w-]*", watch.target):
        raise Refused("The target field must be a plain name without dots, such as keyphrases.")
    indices = open_indices(state, watch.name)
    for index in indices:
        check_index(state.engine, watch, index)
    return indices, check_fields(state.engine, watch, indices)


def save_watch(state: State, watch: Watch, settings: dict[str, Any]) -> list[str]:
    """Start a watch, or change the settings of one that exists. Returns warnings."""
    existing = state.get(Watch, watch.name)
    if existing and existing.target != watch.target:
        raise Refused(
            f"{watch.name} is tagged in {existing.target}. Unwatch it before you choose another field."
        )
    indices, warnings = check_watch(state, watch)
    state.ensure()
    try:
        for index in indices:
            take_field(state, watch, index)
        for index in indices:
            map_fields(state.engine, watch, index)
        state.put(Recipe(key=watch.recipe_key, watch_id=watch.watch_id, settings=settings))
        if existing:
            change_watch(state, watch.name, lambda stored: _take_settings(stored, watch))
        else:
            _start(state, watch, indices)
    except Refused:
        if not existing:
            state.delete_all(watch.watch_id)
        raise
    return warnings


def _start(state: State, watch: Watch, indices: list[Index]) -> None:
    shards = shards_of(state.engine, indices)
    if len(shards) < sum(len(index.terms) for index in indices):
        raise Unavailable(
            f"Some primary shards of {watch.name} are not running. Try again when they are."
        )
    # The ledgers come first: a dispatcher that finds none takes the whole index for new.
    for index, shard in shards:
        state.put(Ledger.open(watch, index, shard, origin=shard.checkpoint))
    if not state.create(watch):
        raise Refused(
            f"Someone else has just started to watch {watch.name}. Run the command again."
        )


def _take_settings(stored: Watch, wanted: Watch) -> None:
    for name in (*WatchSettings.model_fields, "version"):
        setattr(stored, name, getattr(wanted, name))


def change_watch(state: State, name: str, change: Callable[[Watch], object]) -> Watch:
    return state.update(Watch, name, change) or not_watched(name)


def start_backfill(state: State, name: str, rate: float | None) -> Watch:
    """Tag what has no tags, and what has those of other settings. A rate of 0 lifts the limit."""

    def start(watch: Watch) -> None:
        watch.backfill = True
        if rate is not None:
            watch.rate = rate or None
        if watch.retagged_version != watch.version:
            watch.request(Retag(old_version=True))

    return change_watch(state, name, start)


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
    for index in state.resolve(name):
        if index.is_open and index.refresh_interval is not None:
            state.engine.refresh(index.name)
