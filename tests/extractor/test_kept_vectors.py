"""Topics from a text and its kept vector are those that reading the text gives."""

import json
from dataclasses import replace

import pytest

from attentionrank import CorpusStats, Document, Extractor, Passage, Profile, Rules, Topic
from attentionrank.topics.annotations import Annotations
from attentionrank.topics.fitting import Sampled, TopicRequest
from attentionrank.topics.model import TopicModel
from tests.support.news import stories

NEWS = stories(18)
LISTED = [
    Topic("Sport"),
    Topic("Football", parents=("Sport",)),
    *map(Topic, ["Markets", "Health", "Python (snake)", "Python (programming language)"]),
]
TEXTS = [
    *(text for text, _ in NEWS[:8]),
    " ".join(text for text, _ in NEWS[::6]),
    Document([Passage("<b>Shares fall</b>", 3), f"<p>{NEWS[2][0]}</p>"]),
    "A python swallowed a goat in the jungle.",
]


@pytest.fixture(scope="module")
def sample(extractor):
    return extractor.read_sample([text for text, _ in NEWS], TopicRequest(LISTED)).sample


@pytest.fixture(scope="module")
def kept(extractor):
    """From before any topic model."""
    return [(o.document, "en", o.vector) for o in extractor.outcomes(TEXTS, 3, with_vectors=True)]


@pytest.mark.parametrize(("topics", "examples"), [("auto", 0), (LISTED, 0), (LISTED, 20)])
def test_a_kept_vector_gives_the_same_topics_without_the_encoder(
    extractor, sample, kept, topics, examples, monkeypatch
):
    taught = [
        Sampled(sampled.summary, Annotations(labels=[section] * (number < examples)))
        for number, (sampled, (_, section)) in enumerate(zip(sample, NEWS, strict=True))
    ]
    stats = CorpusStats(topics=extractor.fit_topics(TopicRequest(topics), taught))
    outcomes = list(extractor.outcomes(TEXTS, 1, stats))
    read = [outcome.topics for outcome in outcomes]
    assert sum(map(bool, read)) > 3
    assert [outcome.vector for outcome in outcomes] == [vector for _, _, vector in kept]
    monkeypatch.setattr(extractor.pipeline.reader.encoder, "encode", pytest.fail)
    assert [a.topics for a in extractor.assign_from_vectors(kept[::-1] * 8, stats)] == read[
        ::-1
    ] * 8
    assert [extractor.assign_from_vectors([item], stats)[0].topics for item in kept] == read


def test_no_rule_or_weight_changes_a_vector(extractor, kept):
    fast = Profile.load("fast")
    weights = {name: [-weight for weight in row] for name, row in fast.weights.items()}
    rules = Rules(block=["*a*"], synonyms={"goal": "score"}, max_words=1, drop_names=["place"])
    other = Extractor(replace(fast, weights=weights), rules=rules)
    vectors = [outcome.vector for outcome in other.outcomes(TEXTS, 10, with_vectors=True)]
    assert vectors == [vector for _, _, vector in kept]
    assert other.vector_version("en") == extractor.vector_version("en")
    assert Extractor(replace(fast, window=64)).vector_version("en") != other.vector_version("en")


def test_a_damaged_or_foreign_vector_is_refused(extractor, kept):
    text, _, vector = kept[0]
    assert vector.isascii() and len(vector) < 600
    flipped = vector[:9] + ("B" if vector[9] == "A" else "A") + vector[10:]
    foreign = next(Extractor("turbo").outcomes([text], 1, with_vectors=True)).vector
    for damaged in ("", "é", vector[:-4], vector[:-1], flipped, foreign):
        with pytest.raises(ValueError, match="damaged"):
            extractor.assign_from_vectors([(text, "en", damaged)], CorpusStats())


@pytest.mark.parametrize("old", [{"format": 1, "origin": "found"}, {"format": 2, "is_found": True}])
def test_an_earlier_model_gives_its_list_and_waits_for_a_fit(extractor, old):
    languages = {"en": {"encoder": extractor.encoders["en"]}}
    topics = json.loads(json.dumps([topic.as_json() for topic in LISTED]))
    stored = old | {"topics": topics, "languages": languages}
    model = TopicModel.from_json(stored, extractor.embedder)
    assert (model.topics, model.is_found, model.by_language) == (LISTED, True, {})
    assert not TopicModel.can_run(stored, extractor.encoders)
