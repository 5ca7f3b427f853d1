"""The fields of topics, facets and names that a search counts beside the keyphrases."""

from dataclasses import dataclass

from attentionrank_indexer.cluster.client import Json
from attentionrank_indexer.corpus.topics import load_lists
from attentionrank_indexer.search import GROUP_TITLES, Group, is_list
from attentionrank_indexer.watches.store import State
from attentionrank_indexer.watches.watch import Watch


@dataclass(frozen=True)
class SearchedFields:
    paths: dict[Group, str]
    """The field of each group, in the order shown: topics, the owner's facets, and then names."""
    titles: dict[Group, str]
    lists: dict[Group, list[Json]]
    """The label, synonyms and parents of each value, for the groups that have a list."""


def searched_fields(state: State, watch: Watch) -> SearchedFields:
    fields, lists = {f.group: f for f in watch.optional_fields if f.group}, load_lists(state, watch)
    groups = sorted(fields, key=lambda group: not is_list(group))
    titles = GROUP_TITLES | {group: facet.label for group, facet in watch.facet_list.items()}
    return SearchedFields(
        {group: fields[group].path(watch.target) for group in groups},
        {group: titles[group] for group in (*groups, "tag")},
        {group: lists[field.name] for group, field in fields.items() if field.name in lists},
    )
