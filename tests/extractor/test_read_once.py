"""A corpus is counted and tagged with one pass of the model over each text."""

from attentionrank.corpus import Corpus
from harness.owner import SAMPLE

TEXTS = [row["text"] for row in SAMPLE[:110]] + [
    "",
    "Die Wärmepumpe heizt das ganze Haus im Winter.",
]


def test_one_pass_gives_the_results_of_two(extractor, monkeypatch):
    twice = list(extractor.results(TEXTS, 10, extractor.corpus_stats(TEXTS)))
    reader, read = extractor.pipeline.reader, []
    original = reader.read
    monkeypatch.setattr(reader, "read", lambda texts: read.extend(texts) or original(texts))
    monkeypatch.setattr("attentionrank.corpus._BYTES_IN_MEMORY", 1000)
    with Corpus(extractor, TEXTS) as corpus:
        assert [outcome.result for outcome in corpus.outcomes(10)] == twice
    assert len(read) == 110


def test_texts_outside_the_sample_keep_their_place(extractor):
    with Corpus(extractor, TEXTS[0:6:2]) as corpus:
        outcomes = corpus.outcomes_among(TEXTS[1:6:2], [True, False] * 3, 5)
        assert [outcome.document.text for outcome in outcomes] == TEXTS[:6]
