"""A stand-in for the encoder and the topic model, for tests of everything around them.

A text is a subject, a shade from 0 to 9, and filler. As with a real model, each fit draws its
borders a little differently, and a subject that the list lacks lands under a wrong topic.
"""

from collections import Counter
from itertools import count
from types import SimpleNamespace

from attentionrank import Keyphrase, Result, Topic
from attentionrank.taxonomy import Taxonomy
from attentionrank_indexer.corpus.blobs import load_blob
from attentionrank_indexer.corpus.examples import ExampleTopics
from attentionrank_indexer.corpus.fitting import Fit
from attentionrank_indexer.corpus.sample import Counted
from attentionrank_indexer.corpus.tables import FrequencyTable
from attentionrank_indexer.watches.watch import MIN_DOCUMENTS
from attentionrank_worker.tagging.recipes import stored_settings
from attentionrank_worker.tagging.results import ResultMaker
from attentionrank_worker.tagging.topic_list import listed_topics

_fits = count(1)


def subject_of(topic_id):
    return topic_id.split()[0]


class WordTopics:
    def __init__(self, state, watch):
        self.settings = stored_settings(state, watch)
        self.taxonomy = Taxonomy(listed_topics(state, watch, self.settings))
        model = watch.topics and watch.topics.model
        self.model = load_blob(state, model) if model else {"ids": [], "border": 0}
        self.results = ResultMaker(
            self.settings, self.taxonomy, ExampleTopics.load(state, watch).of
        )

    def earned(self, vector):
        subject, shade = vector.split()
        ids = [id_ for id_ in self.model["ids"] if subject_of(id_) == subject] or self.model["ids"][
            :1
        ]
        return ids[-1:] if int(shade) < self.model["border"] else ids[:1]

    def chunks(self, hits):
        return [hits] if hits else []

    def count(self, content, for_topics):
        words = content.texts[0][0].split() if content.texts else []
        tables = {"en": FrequencyTable(1, Counter(words[:1]))} if words else {}
        return Counted(tables, words[0] if words and for_topics else None)

    def extract(self, documents):
        return list(map(self._extract, documents))

    def _extract(self, content):
        subject, shade, *_ = content.texts[0][0].split()
        result, vector = (
            Result("tagged", [Keyphrase(subject, subject, 1, ())], None, "en"),
            f"{subject} {shade}",
        )
        outcome = SimpleNamespace(result=result, vector=vector, earned_topics=self.earned(vector))
        return self.results.of(outcome, content)

    def score(self, hits):
        return [self.results.with_stored_tags(hit, self.earned(hit.stamp.vector)) for hit in hits]

    def relabel(self, hit):
        return self.results.with_stored_tags(hit, hit.stamp.topic_ids)

    def is_affected(self, hit, since):
        return False

    def is_example(self, content):
        return self.results.is_example(content)

    def fit(self, documents, earlier, labelled):
        subjects, number = (
            Counter(d.hit.content.texts[0][0].split()[0] for d in documents),
            next(_fits),
        )
        before = list(map(Topic.from_json, earlier.taxonomy)) if earlier else []
        topics = self.settings.owners_list or self._find(subjects, before, earlier, number)
        if earlier and earlier.may_stay and topics == before:
            return None
        model = {"ids": [topic.id for topic in topics], "border": 1 + number * 7 % 9}
        return Fit([topic.as_json() for topic in topics], model, ["en"], [], None)

    @staticmethod
    def _find(subjects, before, earlier, number):
        """A subject that is found anew gets new ids, so that a topic that was lost cannot hide."""
        if subjects.total() < MIN_DOCUMENTS:
            return before
        living = {*subjects, *map(subject_of, earlier.taught if earlier else ())}
        topics = [topic for topic in before if earlier.is_small or subject_of(topic.id) in living]
        for subject in sorted(subjects.keys() - {subject_of(topic.id) for topic in topics}):
            root = f"{subject} {number}"
            topics += [Topic(root), Topic(f"{root} light", parents=(root,))]
        return topics
