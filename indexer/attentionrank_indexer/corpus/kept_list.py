"""What outlasts a watch: its list of topics, its facet list and its examples, which are the owner's work."""

from attentionrank_indexer.cluster.client import Json
from attentionrank_indexer.corpus.blobs import Piece, load_blob, store_blob
from attentionrank_indexer.corpus.examples import Example, example_key, stored_examples
from attentionrank_indexer.corpus.topics import owners_facets, owners_list
from attentionrank_indexer.watches.snapshot import FittedTopics
from attentionrank_indexer.watches.store import State, StateRecord
from attentionrank_indexer.watches.watch import Watch


class KeptList(StateRecord):
    """The lists of an ended watch, under its name and id. The examples stay under that id."""

    kind = "kept"
    topics: FittedTopics | None
    """The list, without a model."""
    facet_list: str | None = None
    """The key of the blob that holds the facet list."""
    facets: int = 0
    examples: int

    @property
    def records(self) -> tuple[str, ...]:
        """How the ids of its records in the state index begin."""
        blobs = filter(None, [self.facet_list, *(self.topics.blobs if self.topics else ())])
        return f"{self.kind}:", f"{Example.kind}:", *(f"{Piece.kind}:{key}" for key in blobs)


def keep_list(state: State, watch: Watch) -> KeptList | None:
    """Store what a watch leaves behind. None if it has neither a list nor examples."""
    fitted = watch.fitted
    topics = fitted.list_alone() if fitted and fitted.count and fitted.origin == "found" else None
    if given := owners_list(state, watch):
        blob = store_blob(state, watch, given)
        topics = FittedTopics(version="", origin="given", count=len(given), taxonomy=blob)
        topics.found_tree = fitted.found_tree if fitted else None
    examples = len({example.address for example in stored_examples(state, watch)})
    facets = owners_facets(state, watch)
    if not (topics or facets or examples):
        return None
    kept = KeptList(
        key=watch.name,
        watch_id=watch.watch_id,
        topics=topics,
        facet_list=store_blob(state, watch, facets) if facets else None,
        facets=len(facets),
        examples=examples,
    )
    state.put(kept)
    return kept


def kept_settings(state: State, name: str) -> Json:
    """The owner's own lists that an ended watch of this name had, as a recipe holds them."""
    kept = state.get(KeptList, name)
    if kept is None:
        return {}
    given = kept.topics.taxonomy if kept.topics and kept.topics.origin == "given" else None
    blobs = {"topics": given, "facet_list": kept.facet_list}
    return {setting: load_blob(state, key) for setting, key in blobs.items() if key}


def take_over(state: State, kept: KeptList, watch: Watch) -> None:
    """Copy the examples and a found list, edited or not, to a watch that is about to be stored."""
    state.put_many(
        [
            e.model_copy(
                update={"key": example_key(watch, e.address, e.field), "watch_id": watch.watch_id}
            )
            for e in stored_examples(state, kept)
        ]
    )
    if kept.topics and (kept.topics.origin == "found" or kept.topics.found_tree):
        keys = kept.topics.model_dump(include={"taxonomy", "found_tree"}, exclude_none=True)
        copies = {name: store_blob(state, watch, load_blob(state, k)) for name, k in keys.items()}
        watch.fitted = kept.topics.model_copy(update=copies)
