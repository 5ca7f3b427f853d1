"""Start a watch, or change its settings."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any
from uuid import uuid4

from attentionrank import Extractor, Topic
from attentionrank.taxonomy import Taxonomy, remember_labels
from attentionrank.topics.facets import Facet
from attentionrank_indexer.corpus.examples import Example, ExampleChange, stored_examples
from attentionrank_indexer.corpus.kept_list import kept_settings
from attentionrank_indexer.errors import Conflict, Forbidden, Renewed
from attentionrank_indexer.operations.lifecycle import (
    change_watch,
    open_indices,
    save_edit,
    save_watch,
)
from attentionrank_indexer.watches.store import State
from attentionrank_indexer.watches.watch import Watch
from attentionrank_indexer.watches.watch_settings import WatchSettings
from attentionrank_worker.errors import WorkerError
from attentionrank_worker.operations.fit_versions import keep_fits
from attentionrank_worker.operations.languages import Tell, with_languages
from attentionrank_worker.tagging.recipes import apply_settings, stored_settings
from attentionrank_worker.tagging.tag_settings import NEW_WATCH, TagSettings
from attentionrank_worker.tagging.topic_list import all_taxonomies, listed_topics

Change = Callable[[TagSettings], TagSettings]
"""A function from the stored settings, or the defaults of a new watch, to the wanted ones."""
_TRIES = 5


@dataclass(frozen=True)
class Draft:
    """A watch as it would be. Nothing of it is saved."""

    watch: Watch
    settings: TagSettings
    extractor: Extractor
    stored: Watch | None
    renamed: dict[str, str]
    """The new label of each topic that gets one, by its old label."""
    handed_on: Sequence[ExampleChange] = ()
    """Once it is saved, the examples of deleted topics, which went to those topics' parents."""


def draft_watch(
    state: State, index: str, scope: WatchSettings, change: Change, stored: Watch | None, tell: Tell
) -> Draft:
    """The stored watch with the settings that were given laid over it, or a new one."""
    if not (stored or scope.fields):
        raise WorkerError(
            f"{index} is not watched yet. Name the fields to read: --fields title,body"
        )
    watch = stored or Watch(key=index, watch_id=uuid4().hex[:12], version="")
    watch = watch.model_copy(update=scope.model_dump(exclude_unset=True))
    before = stored_settings(state, stored) if stored else _first_settings(state, index)
    settings, in_use = change(before), list[Topic]()
    if settings.owners_list:
        in_use = listed_topics(state, stored, before) if stored else before.owners_list or []
        remembered = _unless_reordered(
            remember_labels(settings.owners_list, in_use), before.owners_list or ()
        )
        settings = settings.model_copy(update={"topics": remembered})
    earlier = {facet.name: facet.topics for facet in before.facet_list}
    facets = [_with_former_labels(f, earlier.get(f.name, ())) for f in settings.facet_list]
    settings = settings.model_copy(update={"facet_list": facets})
    settings = with_languages(state, watch, settings, before if stored else None, tell)
    extractor = settings.extractor(device="cpu")
    apply_settings(watch, settings, extractor)
    if stored:
        keep_fits(state, stored, before, watch, settings)
    renamed = _renamed(in_use, settings.owners_list or ())
    for facet in facets:
        renamed |= _renamed(earlier.get(facet.name, ()), facet.topics)
    return Draft(watch, settings, extractor, stored, renamed)


def _with_former_labels(facet: Facet, before: Sequence[Topic]) -> Facet:
    topics = _unless_reordered(remember_labels(facet.topics, before), before)
    return replace(facet, topics=tuple(topics))


def _unless_reordered(topics: list[Topic], before: Sequence[Topic]) -> list[Topic]:
    """A different order alone is no change. A downloaded file has the commonest topics first."""
    return list(before) if set(topics) == set(before) else topics


def _renamed(before: Sequence[Topic], after: Sequence[Topic]) -> dict[str, str]:
    labels = {topic.id: topic.label for topic in before}
    known = (topic for topic in after if topic.former_labels and topic.id in labels)
    return {labels[t.id]: t.label for t in known if labels[t.id] != t.label}


def _first_settings(state: State, index: str) -> TagSettings:
    """The defaults of a new watch, with the owner's lists if an ended watch has left any."""
    kept = {}
    with suppress(Forbidden):  # A preview may have no access to the state index.
        kept = kept_settings(state, index)
    return TagSettings.model_validate(NEW_WATCH | kept)


def start_watch(
    state: State, index: str, scope: WatchSettings, change: Change, tell: Tell
) -> tuple[Draft, list[str]]:
    """Save a new or changed watch. Returns what was saved, and warnings.

    If someone else or a renewal changes the watch meanwhile, the change is laid over theirs.
    """
    open_indices(state, index)
    for _ in range(_TRIES - 1):
        with suppress(Conflict, Renewed):
            return _draft_and_save(state, index, scope, change, tell)
    return _draft_and_save(state, index, scope, change, tell)


def _draft_and_save(
    state: State, index: str, scope: WatchSettings, change: Change, tell: Tell
) -> tuple[Draft, list[str]]:
    stored = state.get(Watch, index)
    draft = draft_watch(state, index, scope, change, stored, tell)
    handed_on = _hand_examples_on(state, stored, draft) if stored else []
    warnings = save_watch(state, draft.watch, draft.settings.as_recipe(), stored)
    if handed_on:
        change_watch(state, index, Watch.request_refit)
    return replace(draft, handed_on=handed_on), warnings


def draft_edit(state: State, stored: Watch, changes: Mapping[str, Any]) -> Draft:
    """The watch with other lists. Nothing checks the index here, so a field left out stays so."""

    def change(settings: TagSettings) -> TagSettings:
        return settings.model_copy(update=changes)

    draft = draft_watch(state, stored.name, WatchSettings(), change, stored, lambda line: None)
    draft.watch.leave_out(stored.left_out)
    return draft


def edit_watch(
    state: State, stored: Watch, changes: Mapping[str, Any]
) -> tuple[Watch, list[ExampleChange]]:
    """Save other lists, or none, and ask for a fit. Raises `Conflict` if `stored` is outdated.

    Returns the watch as saved, and the examples that were handed on.
    """
    watch, settings, handed_on = stored, stored_settings(state, stored), []
    if changes:
        draft = draft_edit(state, stored, changes)
        watch, settings = draft.watch, draft.settings
        handed_on = _hand_examples_on(state, stored, draft)
    save_edit(state, watch, settings.as_recipe(), stored)
    return watch, handed_on


def _hand_examples_on(state: State, stored: Watch, draft: Draft) -> list[ExampleChange]:
    """Give the examples of topics that leave a list to their heirs. Returns what it changed."""
    heirs = heirs_by_list(state, stored, draft)
    examples = stored_examples(state, stored) if any(heirs.values()) else []
    orphans = [e for e in examples if not heirs.get(e.field, {}).keys().isdisjoint(e.topics)]
    changed = [state.update(Example, e.key, lambda e: e.add_heirs(heirs[e.field])) for e in orphans]
    pairs = zip(orphans, changed, strict=True)
    # One that was answered again meanwhile is not ours to take back.
    return [ExampleChange(old, new) for old, new in pairs if new and new.at == old.at]


def heirs_by_list(state: State, stored: Watch, draft: Draft) -> dict[str, dict[str, list[str]]]:
    """For each field, the ids that take over the examples of each topic that leaves its list."""
    before = all_taxonomies(state, stored, stored_settings(state, stored))
    after = all_taxonomies(state, draft.watch, draft.settings)
    return {field: dict(_heirs(before[field], after[field])) for field in before.keys() & after}


def _heirs(before: Taxonomy, after: Taxonomy) -> Iterator[tuple[str, list[str]]]:
    """The heirs are a topic's ancestors that stay, and the topic that has its label as a synonym."""
    for topic in before.topics:
        for id_ in (part.id for part in (topic, *topic.merged) if not after.resolve(part.id)):
            if heirs := list(filter(None, map(after.successor, before.lineage(topic)))):
                yield id_, [heir.id for heir in heirs]
