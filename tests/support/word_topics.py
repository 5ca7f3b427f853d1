"""A stand-in for the encoder and the topic model, for tests of everything around them.

A text is a subject, a shade from 0 to 9, and filler. As with a real model, each fit draws its
borders a little differently, and a subject that the list lacks lands under a wrong topic.
"""

from collections import Counter
from itertools import count

from attentionrank import Keyphrase, Result, Topic
from attentionrank.corpus_stats import Assigned
from attentionrank.pipeline import Outcome
from attentionrank.topics.assignment import Assignment
from attentionrank_indexer.corpus.blobs import load_blob
from attentionrank_indexer.corpus.examples import ExampleTopics
from attentionrank_indexer.corpus.fitting import Fit
from attentionrank_indexer.corpus.sample import Counted
from attentionrank_indexer.corpus.tables import FrequencyTable
from attentionrank_indexer.watches.watch import MIN_DOCUMENTS
from attentionrank_worker.tagging.recipes import stored_settings
from attentionrank_worker.tagging.results import ResultMaker, earned_in
from attentionrank_worker.tagging.topic_list import all_taxonomies

_fits = count(1)


def subject_of(topic_id):
    return topic_id.split()[0]


class WordTopics:
    def __init__(self, state, watch):
        self.settings = stored_settings(state, watch)
        self.taxonomies = all_taxonomies(state, watch, self.settings)
        self.taxonomy = self.taxonomies["topics"]
        self.models = {f: load_blob(state, fit.model) for f, fit in watch.fits.items() if fit.model}
        self.results = ResultMaker(
            self.settings, self.taxonomy, ExampleTopics.load(state, watch).of
        )

    def assigned(self, vector):
        facets = {
            facet.name: self._earned(f"facets.{facet.name}", *vector.split())
            for facet in self.settings.facet_list
        }
        return Assigned(self._earned("topics", *vector.split()), facets)

    def _earned(self, field, subject, shade):
        model = self.models.get(field, {"ids": [], "border": 0})
        ids = [id_ for id_ in model["ids"] if subject_of(id_) == subject] or model["ids"][:1]
        ids = ids[-1:] if int(shade) < model["border"] else ids[:1]
        ids += self.taxonomies[field].by_words & {subject}
        return [Assignment(Topic(id_, id=id_), 1) for id_ in ids]

    def chunks(self, hits):
        return [hits] if hits else []

    def batches(self, contents):
        return ([content] for content in contents)

    def count(self, contents, for_topics, for_tags):
        return [self._count(content, for_topics) for content in contents]

    def _count(self, content, for_topics):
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
        topics, facets = self.assigned(vector)
        return self.results.of(Outcome(None, result, None, topics, vector, facets), content)

    def score(self, hits):
        return [self.results.scored(h, earned_in(self.assigned(h.stamp.vector))) for h in hits]

    def relabel(self, hit):
        return self.results.relabelled(hit)

    def is_affected(self, hit, since):
        return False

    def is_example(self, content):
        return self.results.is_example(content)

    def fit(self, documents, earlier, labelled, field):
        subjects, number = (
            Counter(d.hit.content.texts[0][0].split()[0] for d in documents),
            next(_fits),
        )
        before = list(map(Topic.from_json, earlier.taxonomy)) if earlier else []
        given = self.settings.owners_list if field == "topics" else self.taxonomies[field].topics
        topics = list(given or ()) or self._find(subjects, before, earlier, number)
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
