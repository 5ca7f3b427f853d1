"""What must hold after a fault run. It works out each document's facets apart from the workers."""

from functools import cache

from attentionrank import CorpusStats, Document
from attentionrank_indexer.documents.facet_fields import NAME_FIELDS
from attentionrank_indexer.watches.hit import Hit
from attentionrank_indexer.watches.watch import find_watch
from attentionrank_worker.operations.topics import watch_taxonomy
from attentionrank_worker.tagging.loading import load_topics
from attentionrank_worker.tagging.recipes import stored_settings
from attentionrank_worker.teaching.watch_queue import stored_questions
from harness.owner import own_fields


class Check:
    """Under the settings, the list, the topic model and the examples that the watch has now."""

    def __init__(self, state, index, archive):
        self._watch = watch = find_watch(state, index)
        self._settings, self._taxonomy = stored_settings(state, watch), watch_taxonomy(state, watch)
        self._extractor = self._settings.extractor(threads=1)
        self._frequencies = cache(archive.frequencies)
        self._topics = load_topics(state, watch, self._settings, self._extractor)
        self._outcome = cache(self._extract)
        self.examples = {q.address.id: q.example.topics for q in stored_questions(state, watch)}
        """As they are stored, by document."""

    def problems(self, found, truth, examples, labels):
        """`found` and `truth` have the sources by id, and the others are the editor's."""
        wrong = [f"{id_} is back" for id_ in found.keys() - truth.keys()]
        wrong += [
            f"{id_} has lost its example"
            for id_ in examples.keys() & truth.keys()
            if self.examples.get(id_) != sorted(examples[id_])
        ]
        wrong += [
            f"the topic {topic.id} has lost its label"
            for topic in self._taxonomy.topics
            if labels.get(topic.id, topic.label) != topic.label
        ]
        for id_, source in truth.items():
            if fault := self._fault(found.get(id_, {}), source, examples.get(id_)):
                wrong.append(f"{id_} {fault}")
        return wrong

    def _fault(self, stored, source, taught):
        hit = Hit({"_id": "", "_index": "", "_source": stored}, self._watch)
        if own_fields(stored) != source:
            return "is harmed"
        stamp = hit.stamp
        if not stamp or (stamp.status, stamp.digest) != (
            "tagged",
            self._watch.content(source).digest,
        ):
            return "has a wrong stamp"
        if not stamp.snapshot:
            return "was tagged without df"
        if taught and not all(map(self._taxonomy.resolve, taught)):
            return "is an example of a topic that has left the list"
        right = self._facets(self._outcome(source["text"], stamp.snapshot), taught)
        for name, values in _facets_in(stored).items():
            if values != right[name]:
                return f"has wrong {name}: {values}, and not {right[name]}"
        return None

    def _extract(self, text, snapshot):
        """As a fresh copy would be tagged, but for the keyphrases' df, which may be an older one."""
        stats = CorpusStats(self._frequencies(snapshot), self._topics)
        return next(self._extractor.outcomes([Document([text])], self._settings.top, stats))

    def _facets(self, outcome, taught):
        taxonomy, result = self._taxonomy, outcome.result
        earned = [assignment.topic.id for assignment in outcome.topics if assignment.child is None]
        chosen = map(taxonomy.resolve, earned if taught is None else taught)
        topics = {member for topic in chosen if topic for member in taxonomy.lineage(topic)}
        paths = (path for topic in topics for path in taxonomy.paths(topic))
        return {
            "keyphrases": [keyphrase.tag for keyphrase in result.keyphrases],
            "names": {
                f.name: [n.label for n in result.names if n.type == f.name] for f in NAME_FIELDS
            },
            "topics": sorted(topic.label for topic in topics),
            "paths": sorted((f"lvl{len(path) - 1}", " > ".join(path)) for path in paths),
        }


def _facets_in(source):
    levels = source["keyphrases_paths"]
    return {
        "keyphrases": source["keyphrases"],
        "names": source["keyphrases_names"],
        "topics": sorted(source["keyphrases_topics"]),
        "paths": sorted((level, path) for level, paths in levels.items() for path in paths),
    }
