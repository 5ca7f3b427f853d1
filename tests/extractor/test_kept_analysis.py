"""A text and its kept analysis give the result that reading it gives, without the encoder."""

import json
import re

import pytest

from attentionrank import Document, Extractor, Passage, Rules
from attentionrank.analysis import Analysis
from attentionrank.kept_analysis import KeptAnalysis
from attentionrank.pipeline import Pipeline
from tests.support.news import stories

NEWS = [text for text, _ in stories(2)]
SECRET = "Angela Merkel met Zanzibar Holdings in Berlin. The World Health Organization (WHO) fed a quokka."
TEXTS = [*NEWS, SECRET, Document([Passage("<b>Shares fall</b>", 3), NEWS[2]]), "Of the.", "", "42"]
LISTS = Rules(block=["share"], synonyms={"berlin": "capital"}, drop_names=["person"])


def stored(extractor, texts, for_topics=True):
    return [
        json.dumps(KeptAnalysis.of(analysis).as_json()) if isinstance(analysis, Analysis) else None
        for _, analysis in extractor.analyse(texts, for_topics)
    ]


def finished(extractor, texts, stats, kept=()):
    opened = [text and KeptAnalysis.from_json(json.loads(text)) for text in kept]
    outcomes = extractor.outcomes(texts, 10, stats, with_vectors=True, kept=opened)
    return [(outcome.result, outcome.vector) for outcome in outcomes]


@pytest.mark.parametrize(
    ("profile", "rules"), [("turbo", None), ("turbo", LISTS), ("fast", None), ("unfitted", None)]
)
def test_the_result_is_the_same_and_the_encoder_does_not_run(profile, rules, monkeypatch):
    extractor = Extractor(profile, rules=rules)
    stats = extractor.corpus_stats(NEWS, ["Sport", "Markets", "Health"])
    stats.by_language["en"].documents = 100  # From here on, frequencies count.
    kept, expected = stored(extractor, TEXTS), finished(extractor, TEXTS, stats)
    assert any(result.topics for result, _ in expected) and expected[len(NEWS)][0].names
    monkeypatch.delattr(Pipeline, "read")
    assert finished(extractor, TEXTS, stats, kept) == expected


def test_what_does_not_fit_the_text_is_not_used(extractor):
    texts = ["Heat pumps warm the house.", SECRET, NEWS[0]]
    kept = stored(extractor, ["The old heat pump broke.", NEWS[1]])
    kept += stored(extractor, NEWS[:1], for_topics=False)
    assert finished(extractor, texts, None, kept) == finished(extractor, texts, None)


def test_it_holds_no_word(extractor):
    (kept,) = stored(extractor, [SECRET])
    words = {word.lower() for word in re.findall(r"\w{5,}", SECRET)} - {"organization"}  # A kind.
    assert not [word for word in words if word in kept.lower()]
