"""Texts are worked on in batches, and nobody can tell."""

import gc

import pytest

from attentionrank import Extractor
from attentionrank.batching import BatchSize, garbage_collector_paused
from tests.support import news


def test_a_batch_ends_at_its_count_or_its_length():
    texts = ["a", "b", "c", "long text", "d"]
    batches = BatchSize(texts=3, characters=5).split(texts, len)
    assert list(batches) == [["a", "b", "c"], ["long text"], ["d"]]


def test_the_garbage_collector_is_left_as_it_was_also_after_an_error():
    with garbage_collector_paused():
        Extractor("turbo", device="cpu").extract("A heat pump.")
        assert not gc.isenabled()
    with pytest.raises(ZeroDivisionError), garbage_collector_paused():
        print(1 / 0)
    assert gc.isenabled()


def test_a_stream_is_not_read_ahead():
    stream = iter(["A heat pump.", "A solar panel."])
    next(Extractor(device="cpu").results(stream))
    assert list(stream) == ["A solar panel."]


@pytest.mark.parametrize("topics", ["auto", list(news.SENTENCES)], ids=["found", "taught"])
def test_a_text_has_the_same_result_alone_and_in_a_batch(topics):
    extractor, stories = Extractor("turbo", device="cpu"), news.stories(20)
    texts = [text for text, _ in stories]
    labels = None if topics == "auto" else [[section] for _, section in stories[:30]]
    stats = extractor.corpus_stats(texts, topics, labels=labels)
    odd = ["", "Pumps", "It is so.", "Ada Lovelace", " ".join(texts[:30])]
    mixed = [*texts[:20], *odd, *texts[20:40]]
    together = list(extractor.results(mixed, stats=stats))
    assert together == [next(extractor.results([text], stats=stats)) for text in mixed]
    assert sum(bool(result.topics) for result in together) > 30
