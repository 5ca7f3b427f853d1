"""Search a watched index. It only reads."""

from typing import Literal

FacetOrder = Literal["common", "distinctive"]
Group = Literal["topic", "person", "place", "organization", "tag"]
GROUP_TITLES: dict[Group, str] = {
    "topic": "Topics",
    "person": "People",
    "place": "Places",
    "organization": "Organisations",
    "tag": "Keyphrases",
}
"""The groups of facets, in the order in which they are shown."""
