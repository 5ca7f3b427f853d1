"""Block lists that converge. The texts are model-written."""

import pytest

from attentionrank import Extractor, Rules
from attentionrank.candidates.phrase_lists import PhraseLists
from attentionrank.text.languages import load_language

PAGE = "The response body field holds the cluster name. Each response header has a checksum."


def tags(text, **rules):
    return {keyphrase.tag for keyphrase in Extractor(rules=Rules(**rules)).extract(text)}


@pytest.mark.parametrize("pattern", ["response *", "Respons*", "*sponse *"])
def test_a_pattern_blocks_every_phrase_that_it_matches(pattern):
    assert tags(PAGE) == {"response body field", "response header", "cluster name", "checksum"}
    assert tags(PAGE, block=[pattern]) == {"cluster name", "checksum"}


def test_a_pattern_may_be_plural_and_stars_alone_block_nothing():
    assert tags(PAGE, block=["* headers"]) == tags(PAGE) - {"response header"}
    assert tags(PAGE, block=["*", "* *", "(*", "*a" * 40 + "*z"]) == tags(PAGE)


def test_blocking_a_phrase_does_not_promote_its_fragments(extractor):
    stats = extractor.corpus_stats(
        ["The response body is long.", *["Rain fell.", "Snow fell."] * 2] * 25
    )
    blocking = Extractor(rules=Rules(block=["response body field"]))
    found = {keyphrase.tag for keyphrase in blocking.extract(PAGE, stats=stats)}
    assert "cluster name" in found and not [tag for tag in found if "body" in tag]


def test_an_entry_in_capitals_matches_only_capitals():
    assert "usa" in tags("We need a visa for the US in May.", synonyms={"US": "USA"})
    assert tags("The consulate advised us to wait.", synonyms={"US": "USA"}) == {"consulate"}
    assert "ram" in tags("The ram stood in the meadow.", block=["RAM"])
    assert tags("The laptop needs more RAM.", block=["RAM"]) == {"laptop"}


def test_frequencies_do_not_depend_on_the_lists(extractor):
    listed = Extractor(
        rules=Rules(
            block=["checksum"], synonyms={"cluster name": "label"}, vocabulary=["holds the"]
        )
    )
    assert listed.corpus_stats([PAGE]) == extractor.corpus_stats([PAGE])


def test_the_df_ceiling_is_a_setting(extractor):
    texts = [f"The visa came after {n} days." for n in range(100)]
    stats = extractor.corpus_stats(texts)
    assert extractor.explain(texts[0], stats=stats).dropped["visa"] == "df"
    assert [k.tag for k in Extractor(rules=Rules(max_df=1)).extract(texts[0], stats=stats)] == [
        "visa"
    ]


def test_a_pattern_in_capitals_blocks_a_label_that_has_such_a_word():
    lists = PhraseLists(Rules(block=["*XXXX*", "IT *"]), load_language("en"))
    labels = ["Account number XXXX", "IT jobs", "It girl", "Account number"]
    assert list(map(lists.label_for, labels)) == [None, None, "It girl", "Account number"]
