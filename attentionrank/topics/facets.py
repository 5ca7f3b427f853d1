"""The owner's facets, such as course and cuisine. Each is a list of topics with a name."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from attentionrank.errors import SettingsError
from attentionrank.taxonomy import MAX_LEVELS, Taxonomy, Topic, check_topics, default_id
from attentionrank.topics.assignment import Limits

MOST_FACETS = 8
EXAMPLE_COLUMNS = ("id", "topics", "title", "text", "member", "routing", "model")
"""The columns of the examples file, which gets one more for each facet."""
FacetList = Sequence[Topic] | Mapping[str, Sequence[Topic | str]]
"""Topics whose roots name the facets, or each facet's values by its label."""


@dataclass(frozen=True)
class Facet:
    name: str
    """The NAME of its field, its filter and its column of examples."""
    label: str
    topics: tuple[Topic, ...]
    """The values, without the root. They depend on no other facet."""
    max: int | None = None
    """The most values that a document gets, before their ancestors."""

    def limits(self, least_score: float | None) -> Limits:
        return Limits(self.max, least_score, is_facet=True)


def facets_of(listed: FacetList) -> list[Facet]:
    """Split a list into its facets, and check them."""
    if isinstance(listed, Mapping):
        parts = [(Topic(label), _as_topics(values)) for label, values in listed.items()]
    elif all(isinstance(topic, Topic) for topic in listed):
        check_topics(listed)
        parts = _below_each_root(listed)
    else:
        raise SettingsError(
            'Give facets as Topic objects whose roots name them, or as {"Course": ["Dessert"]}.'
        )
    facets = [_facet(root, values) for root, values in parts]
    check_facets(facets)
    return facets


def _as_topics(values: Sequence[Topic | str]) -> list[Topic]:
    if isinstance(values, str):
        raise SettingsError("A facet's values are a list. Put the label in a list.")
    topics = [Topic(value) if isinstance(value, str) else value for value in values]
    check_topics(topics)
    return topics


def _below_each_root(topics: Sequence[Topic]) -> list[tuple[Topic, list[Topic]]]:
    """Each root with the topics below it. A topic with parents in two facets is a value of both."""
    taxonomy, below = Taxonomy(topics), defaultdict[str, list[Topic]](list)
    for topic in topics:
        for ancestor in taxonomy.lineage(topic)[:-1]:
            if not ancestor.parents:
                below[ancestor.label].append(topic)
    lines = _names_up_to_the_root(taxonomy)
    counts = Counter(line[0].casefold() for line in lines.values())
    parts = ((root, below[root.label]) for root in topics if not root.parents)
    return [
        (root, _cut_out(values, taxonomy, _own_labels(values, lines, counts)))
        for root, values in parts
    ]


def _names_up_to_the_root(taxonomy: Taxonomy) -> dict[str, list[str]]:
    """Each topic's name and its ancestors', by label, without the parents that a file added."""
    lines: dict[str, list[str]] = {}
    for topic in sorted(taxonomy.topics, key=lambda topic: taxonomy.levels[topic.label]):
        above = lines[topic.parents[0]] if topic.parents else []
        endings = (_qualifier(above[: n + 1]) for n in range(len(above)))
        ending = next(filter(topic.label.endswith, endings), "")
        lines[topic.label] = [topic.label.removesuffix(ending), *above]
    return lines


def _qualifier(ancestors: Sequence[str]) -> str:
    return f" ({', '.join(ancestors)})" if ancestors else ""


def _own_labels(
    values: Sequence[Topic], lines: Mapping[str, list[str]], counts: Counter[str]
) -> dict[str, str]:
    """The label that each of a facet's values would have in a file without the other facets.

    A topics file tells namesakes apart by their parents, as "Other (Course)" and "Other (Cuisine)".
    In separate fields both are "Other" again. `counts` has the namesakes in all facets.
    """
    labels = {topic.label: topic.label for topic in values}
    namesakes = defaultdict[str, list[str]](list)
    for label in labels:
        namesakes[lines[label][0].casefold()].append(label)
    for name, group in namesakes.items():
        for stop in range(1, MAX_LEVELS + 1) if len(group) < counts[name] else ():
            shorter = {old: lines[old][0] + _qualifier(lines[old][1:stop]) for old in group}
            if len(set(map(str.casefold, shorter.values()))) == len(group):
                labels |= shorter
                break
    return labels


def _cut_out(values: list[Topic], taxonomy: Taxonomy, labels: Mapping[str, str]) -> list[Topic]:
    """One facet's values as a list of their own, with these labels."""
    own = []
    for topic in values:
        parents = tuple(labels[parent] for parent in topic.parents if parent in labels)
        is_top = len(parents) < len(topic.parents)
        id_ = "" if topic.id == default_id(topic.label) else topic.id
        match = "words" if is_top and topic.id in taxonomy.by_words else topic.match
        own.append(replace(topic, label=labels[topic.label], parents=parents, id=id_, match=match))
    return own


def _facet(root: Topic, values: Sequence[Topic]) -> Facet:
    if not values:
        raise SettingsError(
            f"The facet “{root.label}” has no values. Each root of the list names a facet, so write "
            "its values below it, as in: Course > Dessert"
        )
    if limited := next((topic for topic in values if topic.max is not None), None):
        raise SettingsError(
            f"“{limited.label}” has a max, which only a facet's root takes. Move it to “{root.label}”."
        )
    return Facet(re.sub(r"\W", "_", root.id.lower()), root.label, tuple(values), root.max)


def check_facets(facets: Sequence[Facet]) -> None:
    """Refuse too many facets, and empty or clashing names. Repeated underscores count once."""
    if len(facets) > MOST_FACETS:
        raise SettingsError(
            f"The list has {len(facets):,} roots, and each is a facet. Keep at most {MOST_FACETS}."
        )
    taken = dict.fromkeys(EXAMPLE_COLUMNS, "a column of the examples file")
    for facet in facets:
        column = re.sub(r"_+", "_", facet.name).strip("_")
        if not column:
            raise SettingsError(
                f"The facet “{facet.label}” has no letter or digit to name its field. Give it an id."
            )
        if column in taken:
            raise SettingsError(
                f"The facet “{facet.label}” would be named {facet.name}, as {taken[column]} is. "
                "Give it another label or id."
            )
        taken[column] = f"the facet “{facet.label}”"
