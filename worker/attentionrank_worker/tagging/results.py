"""From the extractor's result to what a document gets. The editors have the last word."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache
from typing import cast

from attentionrank import Topic
from attentionrank.candidates.phrase_lists import PhraseLists
from attentionrank.pipeline import Outcome
from attentionrank.taxonomy import Taxonomy
from attentionrank.text.languages import NAMES, load_language
from attentionrank.topics.annotations import Annotations, edited_topics
from attentionrank_indexer.documents.content import Content
from attentionrank_indexer.documents.facet_fields import (
    KEYPHRASES,
    NAME_FIELDS,
    PATH_SEPARATOR,
    PATHS,
    TOPICS,
)
from attentionrank_indexer.documents.stamp import DocumentResult, Status
from attentionrank_indexer.watches.hit import Hit
from attentionrank_worker.tagging.tag_settings import TagSettings

TaughtTopics = Callable[[Content], Sequence[str] | None]
"""The ids of an example's topics, and None for another document."""


def annotations_of(content: Content, taught: Sequence[str] | None = None) -> Annotations:
    return Annotations(taught, content.labels, content.pinned, content.excluded)


class ResultMaker:
    def __init__(
        self, settings: TagSettings, taxonomy: Taxonomy, taught: TaughtTopics = lambda _: None
    ) -> None:
        self._settings, self._taxonomy, self._taught = settings, taxonomy, taught
        self._lists = cache(lambda code: PhraseLists(settings.rules, load_language(code)))

    def of(self, outcome: Outcome, content: Content) -> DocumentResult:
        extracted = outcome.result
        code, is_excluded = extracted.language, _exclusions(content, extracted.language)

        def allowed(values: Iterable[str]) -> list[str]:
            return [value for value in dict.fromkeys(values) if not is_excluded(value)]

        pinned = list(dict.fromkeys(self._as_listed(pin, code).lower() for pin in content.pinned))
        found = [keyphrase.tag for keyphrase in extracted.keyphrases]
        tags = allowed([*pinned, *found])[: max(self._settings.top, len(pinned))]
        is_emptied = extracted.status == "tagged" and not tags
        result = DocumentResult(
            "empty" if is_emptied else extracted.status,
            tags,
            "no_phrases" if is_emptied else extracted.reason,
            code,
            {
                field.name: allowed(
                    name.label for name in extracted.names if name.type == field.name
                )
                for field in NAME_FIELDS
            },
            vector=outcome.vector,
        )
        return self._with_topics(result, content, outcome.earned_topics)

    def with_stored_tags(self, hit: Hit, earned: Sequence[str]) -> DocumentResult:
        """A stamped document's own keyphrases and names, with the topics that have these ids."""
        stamp = hit.stamp
        assert stamp, "Only a stamped document has tags to keep."
        result = DocumentResult(
            cast(Status, stamp.status),
            hit.values(KEYPHRASES),
            stamp.reason,
            stamp.language,
            {field.name: hit.values(field) for field in NAME_FIELDS},
            vector=stamp.vector,
        )
        return self._with_topics(result, hit.content, earned)

    def is_example(self, content: Content) -> bool:
        return self._taught(content) is not None

    def _with_topics(
        self, result: DocumentResult, content: Content, earned: Sequence[str]
    ) -> DocumentResult:
        """`earned` has the ids of the topics that the model gives, before their ancestors."""
        taxonomy, example = self._taxonomy, self._taught(content)
        # An example says nothing of a list that has none of its topics.
        taught = None if example and not any(map(taxonomy.resolve, example)) else example
        pinned = (
            p if taxonomy.find(p) else self._as_listed(p, result.language) for p in content.pinned
        )
        annotations = replace(annotations_of(content, taught), pinned=list(pinned))
        stated, is_whole = annotations.stated(taxonomy, self._settings.topics != "auto")
        # A list that is learnt from the labels takes each of them, also before it is fitted.
        takes_any = self._settings.topics == "off" and taught is None
        new = [Topic(name) for name in content.labels if takes_any and not taxonomy.find(name)]
        is_settled = taught is not None or (is_whole and bool(stated or new))
        # In the order of their ids, so that a change of their scores alone calls for no write.
        open_ids = [id_ for id_ in sorted(earned) if not is_settled or id_ in taxonomy.by_words]
        guessed = filter(None, map(taxonomy.resolve, open_ids))
        chosen = list({topic.id: topic for topic in (*stated, *new, *guessed)}.values())
        topics = edited_topics(taxonomy, chosen, annotations, _exclusions(content, result.language))
        facets = {
            TOPICS.name: [topic.label for topic in topics],
            PATHS.name: [_joined(path) for topic in topics for path in taxonomy.paths(topic)],
        }
        return replace(
            result,
            facets={**result.facets, **facets},
            is_example=example is not None,
            topic_ids=[topic.id for topic in chosen],
            has_new_label=bool(new),
        )

    def _as_listed(self, pin: str, code: str | None) -> str:
        """A pin that the lists name gets their spelling, so that it is one value with the tag."""
        has_lists = self._settings.synonyms or self._settings.vocabulary
        label = self._lists(code).label_for(pin) if has_lists and code in NAMES else None
        return label or pin


def _joined(path: Sequence[str]) -> str:
    """A menu splits the value at the separator, so a label must not hold one."""
    return PATH_SEPARATOR.join(label.replace(">", "›") for label in path)


def _exclusions(content: Content, code: str | None) -> Callable[[str], bool]:
    excluded = {form for value in content.excluded for form in _forms(value, code)}
    return lambda value: bool(excluded) and not excluded.isdisjoint(_forms(value, code))


def _forms(value: str, code: str | None) -> set[str]:
    """A value's spellings, whatever its letter case, number or hyphens."""
    if code not in NAMES:
        return {value.casefold()}
    language = load_language(code)
    return {value.casefold(), *filter(None, language.wording.spellings(language, value))}
