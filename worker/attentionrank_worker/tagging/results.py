"""From the extractor's result to what a document gets. The editors have the last word."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache

from attentionrank import Result, Topic
from attentionrank.candidates.phrase_lists import PhraseLists
from attentionrank.taxonomy import Taxonomy
from attentionrank.text.languages import NAMES, load_language
from attentionrank.topics.annotations import Annotations, edited_topics
from attentionrank_indexer.documents.content import Content, strings_at
from attentionrank_indexer.documents.further import NAME_FIELDS, PATH_SEPARATOR, Further, strings_in
from attentionrank_indexer.documents.stamp import DocumentResult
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

    def of(self, extracted: Result, content: Content, earned: Sequence[str]) -> DocumentResult:
        """`earned` has the ids of the result's topics, before their ancestors."""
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
            {k: allowed(n.label for n in extracted.names if n.type == k) for k in NAME_FIELDS},
        )
        return self._with_topics(result, content, earned)

    def revised(self, hit: Hit) -> DocumentResult:
        """What the document has, with its topics as the list now names and arranges them."""
        stamp, target = hit.stamp or {}, hit.watch.target
        result = DocumentResult(
            stamp["status"],
            list(strings_at(hit.source, target)),
            stamp.get("reason"),
            stamp.get("language"),
            {kind: strings_in(hit.source, target, kind) for kind in NAME_FIELDS},
        )
        return self._with_topics(result, hit.content, hit.topic_ids)

    def contradicts_example(self, hit: Hit) -> bool:
        is_example = hit.has_label("field", "topics") and self._taught(hit.content) is not None
        return is_example and list(self.revised(hit).topic_ids) != hit.topic_ids

    def _with_topics(
        self, result: DocumentResult, content: Content, earned: Sequence[str]
    ) -> DocumentResult:
        taxonomy, taught = self._taxonomy, self._taught(content)
        pinned = (
            p if taxonomy.find(p) else self._as_listed(p, result.language) for p in content.pinned
        )
        annotations = replace(annotations_of(content, taught), pinned=list(pinned))
        stated, is_whole = annotations.stated(taxonomy, self._settings.topics != "auto")
        # A list that is learnt from the labels takes each of them, also before it is fitted.
        takes_any = self._settings.topics == "off" and taught is None
        new = [Topic(name) for name in content.labels if takes_any and not taxonomy.find(name)]
        is_settled = taught is not None or (is_whole and bool(stated or new))
        guessed = () if is_settled else filter(None, map(taxonomy.resolve, earned))
        chosen = list({topic.id: topic for topic in (*stated, *new, *guessed)}.values())
        topics = edited_topics(taxonomy, chosen, annotations, _exclusions(content, result.language))
        further: dict[Further, Sequence[str]] = {
            "topics": [topic.label for topic in topics],
            "paths": [_joined(path) for topic in topics for path in taxonomy.paths(topic)],
        }
        return replace(
            result,
            further={**result.further, **further},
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
    """Whatever its letter case, number or hyphens."""
    if code not in NAMES:
        return {value.casefold()}
    language = load_language(code)
    return {value.casefold(), *filter(None, language.wording.spellings(language, value))}
