"""Each equation of the paper against plain loops, and against an example worked by arithmetic."""

import math

import numpy as np
import pytest

from attentionrank import Extractor
from attentionrank.candidates.phrases import Candidate
from attentionrank.ranking import cross_attention as cross
from attentionrank.ranking.occurrences import Occurrences
from attentionrank.ranking.scoring import min_max, published_score
from attentionrank.ranking.self_attention import accumulated_attention, candidate_attention
from harness.owner import PUMP

rng = np.random.default_rng(0)


def matrix(rows, width=5):
    return rng.normal(size=(rows, width)).astype(np.float32)


def dot(first, second):
    return sum(a * b for a, b in zip(first, second, strict=True))


def softmax(values):
    return [math.exp(value) / sum(map(math.exp, values)) for value in values]


def mix(weights, rows):
    return [dot(weights, column) for column in zip(*rows, strict=True)]


def loop_pool(rows):
    return mix(
        [1 / len(rows)] * len(rows), [mix(softmax([dot(a, b) for b in rows]), rows) for a in rows]
    )


def loop_attention(sentence, candidate):
    similar = [[dot(word, other) for other in candidate] for word in sentence]
    by_row, by_column = (
        [softmax(row) for row in similar],
        [softmax(c) for c in zip(*similar, strict=True)],
    )
    first = [mix(row, candidate) for row in by_row]
    second = [mix(mix(row, by_column), sentence) for row in by_row]
    words = [
        [(e + a + e * a + e * b) / 4 for e, a, b in zip(*rows, strict=True)]
        for rows in zip(sentence, first, second, strict=True)
    ]
    return similar, first, second, words


def loop_relevance(sentences, candidate):
    document, phrase = (
        loop_pool([loop_pool(loop_attention(s, candidate)[3]) for s in sentences]),
        loop_pool(candidate),
    )
    return dot(document, phrase) / math.sqrt(dot(document, document) * dot(phrase, phrase))


def test_each_step_of_cross_attention_matches_loops():
    sentence, candidate = matrix(4), matrix(3)
    similar = cross.similarity(sentence, candidate)
    ours = (
        similar,
        cross.sentence_to_candidate(similar, candidate),
        cross.candidate_to_sentence(similar, sentence),
        cross.attended_words(sentence, candidate),
    )
    for batched, looped in zip(ours, loop_attention(sentence, candidate), strict=True):
        np.testing.assert_allclose(batched, looped, atol=1e-5)
    np.testing.assert_allclose(cross.pool(sentence), loop_pool(sentence), atol=1e-5)


def test_batched_relevance_matches_loops():
    sentences, candidates = (
        [matrix(n) for n in (3, 1, 7, 3, 30, 30)],
        [matrix(n) for n in [2, 1, 5] + [2] * 8],
    )
    expected = [loop_relevance(sentences, candidate) for candidate in candidates]
    np.testing.assert_allclose(cross.relevance(sentences, candidates), expected, atol=1e-4)


def test_cross_attention_worked_example():
    # S = [ln 3, 0]ᵀ, so R = [1, 1]ᵀ and C = [3/4, 1/4]ᵀ. Each row of A1 is Ec, and of A2 (3/4, 1/4).
    sentence, candidate = np.eye(2, dtype=np.float32), np.array([[math.log(3), 0]], np.float32)
    expected = np.array([[1 + 2 * math.log(3) + 0.75, 0], [math.log(3), 1.25]]) / 4
    np.testing.assert_allclose(cross.attended_words(sentence, candidate), expected, atol=1e-6)
    np.testing.assert_allclose(cross.pool(sentence), [0.5, 0.5])
    assert cross.cosine(np.array([3.0, 4.0]), np.array([1.0, 0.0])) == pytest.approx(0.6)


def test_self_attention_worked_example_and_loops():
    places = Occurrences([Candidate("a b", [(0, 2), (3, 5)], []), Candidate("b", [(1, 2)], [])])
    received = np.array([[1], [2], [4], [8], [16]], np.float32)
    assert candidate_attention(received, places).tolist() == [[3], [24], [2]]
    assert accumulated_attention(received, places).tolist() == [[27], [2]]
    received = matrix(5)
    np.testing.assert_allclose(
        accumulated_attention(received, places)[0],
        sum(received[n] for n in (0, 1, 3, 4)),
        atol=1e-5,
    )


def test_a_words_attention_is_the_sum_of_what_it_receives():
    import torch

    reader = Extractor("unfitted", backend="torch", device="cpu").pipeline.reader
    window = reader.tokenizer.window(PUMP.split())
    with torch.no_grad():
        heads = (
            reader.encoder._model(torch.tensor(window.ids[None]), output_attentions=True)
            .attentions[-1][0]
            .tolist()
        )
    expected = [
        sum(row[piece] for head in heads for row in head for piece in range(first, last + 1))
        for first, last in zip(window.first, window.last, strict=True)
    ]
    np.testing.assert_allclose(
        reader.encoder.encode([window])[0].attention[:, -12:].sum(axis=1), expected, rtol=1e-4
    )


def test_the_score_worked_example():
    scores = published_score(np.array([2.0, 6.0, 4.0]), np.array([0.9, 0.5, 0.7]), d=0.8).scores
    np.testing.assert_allclose(scores, [0.2, 0.8, 0.5])
    assert min_max(np.array([7.0])).tolist() == [1]


@pytest.mark.slow
def test_the_paper_profile_drops_phrases_above_its_df_threshold():
    paper = Extractor("paper")
    assert [(k.tag, k.score) for k in paper.extract("Invoice")] == [("invoice", pytest.approx(1))]
    filler = [f"Invoice number {n}." for n in range(100)]
    for copies, expected in ((5, True), (6, False)):
        stats = paper.corpus_stats(filler + [PUMP] * copies)
        assert ("heat pump" in [k.tag for k in paper.extract(PUMP, stats=stats)]) == expected
