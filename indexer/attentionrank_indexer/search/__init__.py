"""Search a watched index. It only reads."""

from typing import Literal

from attentionrank_indexer.documents.facet_fields import LISTED

FacetOrder = Literal["common", "distinctive"]
Group = str
"""A key of `GROUP_TITLES`, or `facets.NAME` for a facet of the owner's facet list."""
GROUP_TITLES: dict[Group, str] = {
    "topic": "Topics",
    "person": "People",
    "place": "Places",
    "organization": "Organisations",
    "tag": "Keyphrases",
}
"""The built-in groups of facets, in the order in which they are shown."""


def is_list(group: Group) -> bool:
    """Whether a group's values come from a list, and so can form a tree."""
    return group == "topic" or group.startswith(LISTED)


def facet_filter(text: str, separator: str) -> tuple[Group, str] | None:
    """The group and the value that a text such as "course:Dessert" asks for. None if it has none."""
    name, _, value = text.partition(separator)
    return (LISTED + name.strip().lower(), value) if name.strip() and value else None
