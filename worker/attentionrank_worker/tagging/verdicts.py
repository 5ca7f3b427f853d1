"""From the extractor's result to what a document gets. The editors have the last word."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from attentionrank import Result, Topic
from attentionrank.text.languages import NAMES, load_language
from attentionrank.topics.assignment import Assignment, with_ancestors
from attentionrank_indexer.documents.content import Content
from attentionrank_indexer.documents.further import FURTHER, Further
from attentionrank_indexer.documents.stamp import Verdict


class Verdicts:
    def __init__(self, top: int, topics: Sequence[Topic] = ()) -> None:
        self._top, self._topics = top, topics

    def of(self, result: Result, content: Content) -> Verdict:
        pinned = list(dict.fromkeys(value.lower() for value in content.pinned))
        found = [keyphrase.tag for keyphrase in result.keyphrases]
        topics = self._as_topics(content.labels) or [topic.label for topic in result.topics]
        further: dict[Further, list[str]] = {
            kind: [name.label for name in result.names if name.type == kind] for kind in FURTHER
        }
        further["topics"] = [*self._as_topics(content.pinned), *topics]
        excluded = {form for value in content.excluded for form in _forms(value, result.language)}

        def allowed(values: Iterable[str]) -> list[str]:
            distinct = list(dict.fromkeys(values))
            if not excluded:
                return distinct
            return [own for own in distinct if excluded.isdisjoint(_forms(own, result.language))]

        tags = allowed([*pinned, *found])[: max(self._top, len(pinned))]
        is_emptied = result.status == "tagged" and not tags
        return Verdict(
            "empty" if is_emptied else result.status,
            tags,
            "no_phrases" if is_emptied else result.reason,
            result.language,
            {field: allowed(values) for field, values in further.items()},
        )

    def _as_topics(self, values: Sequence[str]) -> list[str]:
        """One that names a topic is spelled as that topic is, and brings its ancestors."""
        if not values:
            return []
        chosen = [Assignment(self._labels.get(value.casefold(), value), 1.0) for value in values]
        return [own.label for own in with_ancestors(chosen, self._parents)]

    @cached_property
    def _labels(self) -> dict[str, str]:
        synonyms = {own.casefold(): t.label for t in self._topics for own in t.synonyms}
        return synonyms | {topic.label.casefold(): topic.label for topic in self._topics}

    @cached_property
    def _parents(self) -> dict[str, Sequence[str]]:
        return {topic.label: topic.parents for topic in self._topics}


def _forms(value: str, code: str | None) -> set[str]:
    """Whatever its letter case, number or hyphens."""
    if code not in NAMES:
        return {value.casefold()}
    language = load_language(code)
    return {value.casefold(), *filter(None, language.wording.spellings(language, value))}
