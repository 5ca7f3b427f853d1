"""People, places and organisations. The texts are model-written."""

import pytest

from attentionrank import Extractor, Rules
from attentionrank.text.countries import country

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
    assert {phrase.tag for phrase in result.keyphrases} == {"john f kennedy", "st louis"}
    assert {name.label for name in result.names} == {"John F. Kennedy", "St. Louis"}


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
    assert {name.label for name in found.names} == names
    assert {phrase.tag for phrase in found.keyphrases} == {
        name.lower() for name in names
    } | other_tags


def test_the_same_letters_without_their_mark_are_a_term(extractor):
    tags = {
        phrase.tag
        for phrase in extractor.extract("The core writes to the LLC. Gen Z buys the chip.")
    }
    assert {"llc", "gen z"} <= tags


def values(extractor, text, stats=None):
    return {name.label: name.type for name in result(extractor, text, stats).names}


@pytest.mark.parametrize(
    ("text", "people", "places", "organizations"),
    [
        ("Denzel Washington gave a speech in Washington.", ["Denzel Washington"], ["Washington"], []),
        ("The shoe shop Clark's will close in Leeds.", [], ["Leeds"], ["Clark's"]),
        ("Google's new phone is bigger than Samsung's.", [], [], ["Google", "Samsung"]),
        ("The London–Edinburgh sleeper was late.", [], ["London", "Edinburgh"], []),
        ("US-China talks resumed in Guinea-Bissau.", [], ["United States", "China", "Guinea-Bissau"], []),
        ("We sailed to Trinidad and Tobago, then France and Spain.", [], ["Trinidad and Tobago", "France", "Spain"], []),
        ("The European Union fined Intel. The EU said that the fine stands.", [], [], ["European Union", "Intel"]),
        ("Attendee: Tomasz Wieczorek\nHome town: Gdansk", ["Tomasz Wieczorek"], ["Gdansk"], []),
        ("Claimant: Okonkwo, Daniel. The hearing is set for May.", ["Daniel Okonkwo"], [], []),
        ("I met John, Mary and Peter in Paris, France.", ["John", "Mary", "Peter"], ["Paris", "France"], []),
        ("I spoke to XXXX XXXX, and XXXX told me to wait.", [], [], []),
    ],
)  # fmt: skip
def test_names_in_harder_places(extractor, text, people, places, organizations):
    wanted = {"person": people, "place": places, "organization": organizations}
    assert values(extractor, text) == {name: kind for kind in wanted for name in wanted[kind]}


@pytest.mark.parametrize("written", ["US", "U.S.", "U.S", "USA", "United States of America"])
def test_a_country_has_one_value(extractor, written):
    assert values(extractor, f"We moved to the {written} last year.") == {"United States": "place"}


def test_initials_that_mean_other_places_too_are_no_country():
    assert [country(name, "en") for name in ("CA", "NC", "SA", "SSD")] == [None] * 4


def test_initials_that_mean_things_too_are_a_country_only_as_a_place(extractor):
    assert [country(name, "en", is_place=False) for name in ("CV", "PNG", "Us")] == [None] * 3
    assert country("NZ", "en") == "New Zealand"
    assert "place" not in values(extractor, "I saved my CV as a PNG on the new SSD.").values()


def test_a_country_in_lower_case_has_that_value_too(extractor):
    found = values(extractor, "i live in the uk and want to travel to the usa in may .")
    assert found == {"United Kingdom": "place", "United States": "place"}


def test_a_corpus_settles_kinds_acronyms_and_plain_words(extractor):
    sample = [
        *(f"The software firm Zentrix hired {n} people." for n in range(2, 12)),
        *(f"Mr Zentrix thanked his {n} friends." for n in range(2, 14)),
        *(f"The World Health Organization (WHO) sent {n} doctors." for n in range(20)),
        *(f"I sent an email {n} times." for n in range(60)),
    ]
    stats = extractor.corpus_stats(sample)
    for text, settled in [
        ("Mr Zentrix smiled and thanked his wife.", {"Zentrix": "organization"}),
        ("She works at the WHO.", {"World Health Organization": "organization"}),
        ("He resigned as chairman of Email last week.", {}),
    ]:
        assert values(extractor, text) != settled
        assert values(extractor, text, stats) == settled
