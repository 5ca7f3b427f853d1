"""What the owner's block list and synonyms make of found topics."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from attentionrank.candidates.phrase_lists import PhraseLists
from attentionrank.rules import Rules
from attentionrank.taxonomy import Taxonomy, Topic
from attentionrank.text.languages import ENGLISH, load_language


def as_listed(topics: Sequence[Topic], rules: Rules, languages: Iterable[str]) -> Sequence[Topic]:
    """Apply the owner's lists to found topics. `languages` are those that they were found in.

    A topic that is merged into another becomes its synonym, so the list can be handed back. The
    children of a topic that goes move up to its parent.
    """
    if not (rules.block or rules.synonyms or rules.vocabulary):
        return topics
    lists = [PhraseLists(rules, load_language(code)) for code in sorted(languages) or [ENGLISH]]

    def listed_label(label: str) -> str | None:
        forms = (in_language.label_for(label) for in_language in lists)
        return next((form for form in forms if form != label), label)

    labels = {topic.id: listed_label(topic.label) for topic in topics}
    kept: dict[str, Topic] = {}
    # Those that keep their label go first, and take in the others of that label.
    for topic in sorted(topics, key=lambda topic: labels[topic.id] != topic.label):
        label = labels[topic.id]
        if label is None:
            continue
        if twin := kept.get(label.casefold()):
            synonyms = dict.fromkeys([*twin.synonyms, topic.label, *topic.synonyms])
            kept[label.casefold()] = replace(twin, synonyms=tuple(synonyms))
        else:
            former = (topic.label,) if label != topic.label else ()
            kept[label.casefold()] = replace(topic, label=label, former_labels=former)
    taxonomy, by_id = Taxonomy(topics), {topic.id: topic for topic in kept.values()}

    def with_living_parent(topic: Topic) -> Topic:
        above = taxonomy.lineage(taxonomy.by_id[topic.id])[:-1]
        living = [by_id[ancestor.id].label for ancestor in above if ancestor.id in by_id]
        return replace(topic, parents=tuple(living[-1:]))

    return [with_living_parent(by_id[topic.id]) for topic in topics if topic.id in by_id]
