import base64
import random

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from attentionrank import AttentionRankError, Document
from attentionrank.text.cleanup.cleaning import clean
from attentionrank.text.prose import BUDGET_WORDS, MAX_CHARACTERS, cleaned, split
from harness.odd_texts import ODD_TEXTS

fragments = st.sampled_from(
    ["heat pump", "Pumps", " ", ". ", "\n", "-\n", "<p>", "</p>", "&amp;", "&#0;", "ﬁ", "e\u0301", "İ", "ß", "\ud83d", "\u200b", "**", "`", "> ", "'s", "(HP)", " of ", "½", "\r\n"]
)  # fmt: skip
texts = st.lists(fragments | st.text(st.characters(), max_size=6), max_size=30).map("".join)


@given(texts)
def test_cleaned_text_maps_back_in_order(text):
    cleaned = clean(text)
    cleaned.text.encode()
    spans = [cleaned.original_span(n, n + 1) for n in range(len(cleaned.text))]
    assert all(0 <= start <= end <= len(text) for start, end in spans)
    assert spans == sorted(spans)


@given(texts)
@example("ﬁ(HP)ﬁA曀")
def test_any_text_gives_sound_keyphrases(extractor, text):
    found = extractor.extract(text)
    assert len({keyphrase.tag for keyphrase in found}) == len(found)
    for keyphrase in found:
        assert (
            keyphrase.tag == " ".join(keyphrase.tag.lower().split()) and keyphrase.tag.isprintable()
        )
        assert 0 <= keyphrase.score <= 1
        assert keyphrase.text in [text[start:end] for start, end in keyphrase.spans]
        assert all(0 <= start < end <= len(text) for start, end in keyphrase.spans)


@pytest.mark.parametrize("name", ODD_TEXTS)
def test_the_words_read_stay_within_the_budget(name):
    assert len(split(cleaned(Document([ODD_TEXTS[name](1_000_000)]))).words) <= BUDGET_WORDS


def test_a_huge_word_and_base64_leave_the_prose_around_them(extractor):
    for noise in (
        "x" * 1_000_000,
        base64.encodebytes(random.Random(0).randbytes(300_000)).decode(),
    ):
        found = extractor.extract(f"The water tank leaks. {noise} Call the plumber.")
        assert {keyphrase.tag for keyphrase in found} == {"water tank", "plumber"}


@pytest.mark.slow
def test_past_the_budget_the_whole_text_is_sampled_and_that_is_said(extractor):
    text = "It was so, and it is so. " * 20_000 + "The glacier survey goes on. " * 1000
    (result,) = extractor.results([text])
    assert (result.status, result.reason, result.keyphrases[0].tag) == (
        "tagged",
        "sampled",
        "glacier survey",
    )


def test_past_the_hard_limit_a_text_is_refused(extractor):
    text = "a " * (MAX_CHARACTERS // 2 + 1)
    assert [(r.status, r.reason) for r in extractor.results([text, ""])] == [
        ("skipped", "too_long"),
        ("empty", "no_text"),
    ]
    with pytest.raises(AttentionRankError, match="Split it"):
        extractor.extract(text)
