"""Turn the extractor's result into what a document gets. The editors have the last word."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import cast

from attentionrank import Topic
from attentionrank.candidates.phrase_lists import PhraseLists
from attentionrank.corpus_stats import Assigned
from attentionrank.pipeline import Outcome
from attentionrank.taxonomy import Taxonomy
from attentionrank.text.languages import NAMES, load_language
from attentionrank.topics.annotations import Annotations, edited_topics
from attentionrank.topics.assignment import Assignment
from attentionrank_indexer.documents.content import Content
from attentionrank_indexer.documents.facet_fields import (
    KEYPHRASES,
    NAME_FIELDS,
    PATH_SEPARATOR,
    PATHS,
    TOPICS,
    facet_field,
    listed_facet,
)
from attentionrank_indexer.documents.stamp import DocumentResult, Status
from attentionrank_indexer.watches.hit import Hit
from attentionrank_worker.tagging.tag_settings import TagSettings
from attentionrank_worker.tagging.topic_list import facet_taxonomies

TaughtTopics = Callable[[Content, str], Sequence[str] | None]
"""The ids that a document was taught in a field's list. None if it is no example of that list."""
Earned = Mapping[str, Sequence[str]]
"""The ids that each field's model gives a text, before their ancestors, by the field's name."""


def earned_in(assigned: Outcome | Assigned) -> Earned:
    def ids(assignments: Sequence[Assignment]) -> list[str]:
        return [assignment.topic.id for assignment in assignments if assignment.child is None]

    of_facets = {listed_facet(name).name: ids(some) for name, some in assigned.facets.items()}
    return {TOPICS.name: ids(assigned.topics), **of_facets}


def annotations_of(content: Content, taught: Sequence[str] | None = None) -> Annotations:
    return Annotations(taught, content.labels, content.pinned, content.excluded)


class ResultMaker:
    def __init__(
        self, settings: TagSettings, taxonomy: Taxonomy, taught: TaughtTopics = lambda *_: None
    ) -> None:
        self._settings, self._taxonomy, self._taught = settings, taxonomy, taught
        self._facets = facet_taxonomies(settings)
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
        return self._with_lists(result, content, earned_in(outcome))

    def scored(self, hit: Hit, earned: Earned) -> DocumentResult:
        """A stamped document's own keyphrases and names, with the values that it earns now."""
        return self._with_lists(self._stored(hit), hit.content, earned)

    def relabelled(self, hit: Hit) -> DocumentResult:
        """A document's stored values, with the topics as they are listed now.

        Any edit of a facet changes its fingerprint, so the stamp needs none of the facets' ids.
        """
        earned = hit.stamp.topic_ids if hit.stamp else ()
        return self._with_topics(self._stored(hit), hit.content, earned)

    def _stored(self, hit: Hit) -> DocumentResult:
        stamp = hit.stamp
        assert stamp, "Only a stamped document has tags to keep."
        fields = (*NAME_FIELDS, *map(facet_field, self._facets))
        return DocumentResult(
            cast(Status, stamp.status),
            hit.values(KEYPHRASES),
            stamp.reason,
            stamp.language,
            {field.name: hit.values(field) for field in fields},
            vector=stamp.vector,
        )

    def is_example(self, content: Content) -> bool:
        fields = (TOPICS.name, *self._facets)
        return any(self._taught(content, field) is not None for field in fields)

    def _with_lists(
        self, result: DocumentResult, content: Content, earned: Earned
    ) -> DocumentResult:
        facets, is_excluded = dict(result.facets), _exclusions(content, result.language)
        for field, taxonomy in self._facets.items():
            said = self._said(content, result.language, field, taxonomy)
            # Only the topics take the owner's labels, and pins that their list lacks.
            said = replace(said, labels=(), pinned=list(filter(taxonomy.find, said.pinned)))
            stated, _ = said.stated(taxonomy, labels_are_whole=False)
            chosen = _chosen(taxonomy, stated, earned.get(field, ()), said.ids is not None)
            facets[field] = [t.label for t in edited_topics(taxonomy, chosen, said, is_excluded)]
        topics = earned.get(TOPICS.name, ())
        return self._with_topics(replace(result, facets=facets), content, topics)

    def _with_topics(
        self, result: DocumentResult, content: Content, earned: Sequence[str]
    ) -> DocumentResult:
        """Add the topics to a result. `earned` has the model's ids, before their ancestors."""
        taxonomy = self._taxonomy
        said = self._said(content, result.language, TOPICS.name, taxonomy)
        stated, is_whole = said.stated(taxonomy, self._settings.topics != "auto")
        # A list that is learnt from the labels takes each of them, also before it is fitted.
        takes_any = self._settings.topics == "off" and said.ids is None
        new = [Topic(name) for name in content.labels if takes_any and not taxonomy.find(name)]
        is_settled = said.ids is not None or (is_whole and bool(stated or new))
        chosen = _chosen(taxonomy, [*stated, *new], earned, is_settled)
        topics = edited_topics(taxonomy, chosen, said, _exclusions(content, result.language))
        facets = {
            TOPICS.name: [topic.label for topic in topics],
            PATHS.name: [_joined(path) for topic in topics for path in taxonomy.paths(topic)],
        }
        return replace(
            result,
            facets={**result.facets, **facets},
            is_example=self.is_example(content),
            topic_ids=[topic.id for topic in chosen],
            has_new_label=bool(new),
        )

    def _said(
        self, content: Content, code: str | None, field: str, taxonomy: Taxonomy
    ) -> Annotations:
        """What people have said of a document, for one field's list."""
        example = self._taught(content, field)
        # An example says nothing of a list that has none of its topics.
        taught = None if example and not any(map(taxonomy.resolve, example)) else example
        pinned = [p if taxonomy.find(p) else self._as_listed(p, code) for p in content.pinned]
        return replace(annotations_of(content, taught), pinned=pinned)

    def _as_listed(self, pin: str, code: str | None) -> str:
        """Spell a pin as the owner's lists do, so that it is one value with the tag."""
        has_lists = self._settings.synonyms or self._settings.vocabulary
        label = self._lists(code).label_for(pin) if has_lists and code in NAMES else None
        return label or pin


def _chosen(
    taxonomy: Taxonomy, stated: Sequence[Topic], earned: Sequence[str], is_settled: bool
) -> list[Topic]:
    """The stated topics and the earned ones. Once people have settled it, only words earn any."""
    # Branch by branch in the order of their ids, so that a change of their scores alone calls for no write.
    open_ids = [id_ for id_ in earned if not is_settled or id_ in taxonomy.by_words]
    guessed = sorted(
        filter(None, map(taxonomy.resolve, open_ids)),
        key=lambda topic: [member.id for member in taxonomy.lineage(topic)],
    )
    return list({topic.id: topic for topic in (*stated, *guessed)}.values())


def _joined(path: Sequence[str]) -> str:
    """Join a path's labels. A menu splits at the separator, so that is replaced within labels."""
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
