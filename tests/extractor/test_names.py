"""People, places and organisations. The texts are model-written."""

import pytest

from attentionrank import Extractor, Rules

MATCH = (
    "Andy Roddick won the final in Paris on Sunday. Roddick thanked the crowd, "
    "and said that Nike had paid for the new tennis racket."
)


def result(extractor, text, stats=None, top=10):
    return next(extractor.results([text], top, stats))


def test_names_have_a_kind_and_a_surname_joins_the_full_name(extractor):
    names = {name.label: name for name in result(extractor, MATCH).names}
    kinds = {label: name.type for label, name in names.items()}
    assert kinds == {"Andy Roddick": "person", "Paris": "place", "Nike": "organization"}
    assert [MATCH[a:b] for a, b in names["Andy Roddick"].spans] == ["Andy Roddick", "Roddick"]
    assert len(result(extractor, MATCH, top=2).names) == 2


def test_a_surname_that_two_people_share_joins_neither(extractor):
    text = "Venus Williams met Serena Williams in the final. Afterwards Williams said little."
    names = {name.label: len(name.spans) for name in result(extractor, text).names}
    assert names["Venus Williams"] == names["Serena Williams"] == 1


def test_a_corpus_gives_a_name_one_spelling(extractor):
    stats = extractor.corpus_stats(f"We flew to Rio de Janeiro for {n} days." for n in range(100))
    for text in ("We flew to RIO DE JANEIRO in spring.", "we flew to rio de janeiro in spring."):
        assert [name.label for name in result(extractor, text, stats).names] == ["Rio de Janeiro"]


def test_dropped_people_are_in_no_tag_no_name_and_no_frequency(extractor):
    assert "andy roddick" in [keyphrase.tag for keyphrase in extractor.extract(MATCH)]
    careful = Extractor(
        rules=Rules(drop_names=["person"], vocabulary=["roddick"], vocabulary_mode="prefer")
    )
    found = result(careful, MATCH)
    assert {name.label for name in found.names} == {"Paris", "Nike"}
    assert any("racket" in keyphrase.tag for keyphrase in found.keyphrases)
    counted = careful.corpus_stats([MATCH]).by_language["en"].counts
    assert "roddick" not in " ".join([*counted, *(k.tag for k in found.keyphrases)]).lower()


def test_lists_rename_and_block_names():
    listed = Extractor(rules=Rules(block=["paris"], synonyms={"nike": "Nike Inc"}))
    assert {name.label for name in result(listed, MATCH).names} == {"Andy Roddick", "Nike Inc"}


def test_the_stop_of_an_initial_is_in_the_name_and_not_in_the_tag(extractor):
    (result,) = extractor.results(["John F. Kennedy flew to St. Louis."])
    assert {own.tag for own in result.keyphrases} == {"john f kennedy", "st louis"}
    assert {own.label for own in result.names} == {"John F. Kennedy", "St. Louis"}


@pytest.mark.parametrize(
    ("text", "names", "other_tags"),
    [
        ("Shares of Google, Inc. rose on Monday.", {"Google"}, {"share"}),
        ("The contract went to Acme Logistics, LLC.", {"Acme Logistics"}, {"contract"}),
        ("Martin Luther King, Jr. spoke of the strike.", {"Martin Luther King"}, {"strike"}),
        ("Capt. Laura Hayes thanked Lt. Gov. Dan Patrick.", {"Laura Hayes", "Dan Patrick"}, set()),
    ],
)
def test_a_title_or_a_suffix_is_no_tag_and_costs_no_name(extractor, text, names, other_tags):
    found = result(extractor, text)
    assert {own.label for own in found.names} == names
    assert {own.tag for own in found.keyphrases} == {name.lower() for name in names} | other_tags


def test_the_same_letters_without_their_mark_are_a_term(extractor):
    tags = {
        own.tag for own in extractor.extract("The core writes to the LLC. Gen Z buys the chip.")
    }
    assert {"llc", "gen z"} <= tags
