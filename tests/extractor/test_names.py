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


SAMPLE = {
    "The airline Qantas hired {} people.": 16,
    "Mr Qantas thanked his {} friends.": 2,
    "The World Health Organization (WHO) sent {} doctors.": 6,
    "The Federal Trade Commission opened {} inquiries.": 6,
    "Tony Blair gave {} speeches in London.": 6,
    "Bill Clinton gave {} speeches in New York.": 4,
    "Hillary Clinton answered {} questions.": 4,
    "George W. Bush signed {} laws.": 6,
    "George Bush played golf {} times.": 3,
    "The Department of Health and Human Services hired {} nurses.": 4,
    "I hold {} shares of Wells Fargo Bank. Wells Fargo pays a dividend.": 3,
    "The bank Wells Fargo closed {} branches.": 3,
    "The retailer Walmart said that it will open {} stores.": 6,
    "The charity Amnesty International published {} reports.": 4,
    "Rand Paul gave {} interviews.": 4,
    "Paul Simon wrote {} songs.": 2,
    "Ohio State University hired {} teachers.": 4,
    "Arizona State University hired {} teachers.": 4,
    "I sent an email {} times.": 44,
}


@pytest.fixture(scope="module")
def stats(extractor):
    texts = [frame.format(n + 2) for frame, count in SAMPLE.items() for n in range(count)]
    return extractor.corpus_stats(texts)


def field_values(extractor, text, stats=None):
    return {
        label: kind for label, kind in values(extractor, text, stats).items() if kind != "other"
    }


@pytest.mark.parametrize(
    ("text", "label", "kind"),
    [
        ("Mr Qantas smiled and thanked his wife.", "Qantas", "organization"),
        ("She works at the WHO.", "World Health Organization", "organization"),
        ("The FTC sued the firm.", "Federal Trade Commission", "organization"),
        ("Mr Blair said that he would resign.", "Tony Blair", "person"),
        ("George Bush said that he would stay.", "George W. Bush", "person"),
        ("She works for Human Services.", "Department of Health and Human Services", "organization"),
        ("I sued Wells Fargo Bank.", "Wells Fargo", "organization"),
        ("I sued Wal-Mart.", "Walmart", "organization"),
    ],
)  # fmt: skip
def test_a_corpus_settles_the_kind_and_the_full_form(extractor, stats, text, label, kind):
    assert values(extractor, text) != {label: kind}
    assert values(extractor, text, stats) == {label: kind}


@pytest.mark.parametrize(
    "text",
    [
        "She was hired by Email as a manager.",
        "Clinton said that the talks had failed.",
        "Mahi Mahi with Mango Chutney\nServes 4. Grill the fish for ten minutes.",
    ],
)
def test_a_corpus_turns_down_unlikely_and_unclear_names(extractor, stats, text):
    assert field_values(extractor, text)
    assert field_values(extractor, text, stats) == {}


@pytest.mark.parametrize(
    ("text", "other_name"),
    [
        ("The new phone uses AI to sort photos.", "Amnesty International"),
        ("Paul said that he would stay.", "Rand Paul"),
        ("She teaches at State University.", "State University"),
    ],
)
def test_a_part_or_initials_join_no_name_by_chance(extractor, stats, text, other_name):
    assert values(extractor, text)
    longer = set(values(extractor, text, stats)) - set(values(extractor, text))
    assert not [label for label in longer if label.endswith(other_name)]


def test_a_surname_of_two_words_joins_the_full_name(extractor):
    text = "Van Gogh sold little. Vincent van Gogh painted in Arles, where he met Paul Gauguin."
    assert set(values(extractor, text)) == {"Vincent van Gogh", "Arles", "Paul Gauguin"}


def test_coined_names_of_firms_that_many_documents_have_are_written(extractor):
    firms = ["Quorvex", "Credimax", "Verifile", "Scorion", "Datalert", "Trustium"]
    vague = [
        "My {} report lists 3 accounts that are not mine after {} days.",
        "These items are still on {} after {} days.",
        "I put a freeze on {} after {} days.",
        "The inquiry on {} is wrong after {} days.",
        "I asked {} to remove the entries after {} days.",
    ]
    others = [
        "The bank Wells Fargo charged me {} fees.",
        "I wrote to the Federal Trade Commission {} times.",
        "My iPhone shows {} missed calls.",
    ]
    texts = [frame.format(firm, n) for firm in firms for frame in vague for n in (2, 3, 4)]
    texts += [frame.format(n) for frame in others for n in range(2, 32)]
    results = extractor.results(texts, 10, extractor.corpus_stats(texts))
    found = {name.label for one in results for name in one.names if name.type == "organization"}
    assert found == {*firms, "Wells Fargo", "Federal Trade Commission"}


def test_an_issue_tracker_has_no_organisations(extractor):
    frames = [
        "CI tests failing on {} machines",
        "The typical GC root holds {} buffers.",
        "AdvanceTo does not free the buffer after {} reads.",
        "HttpClient does not close {} sockets.",
        "WinHttpHandler throws when the API returns {} headers.",
    ]
    stats = extractor.corpus_stats(frame.format(n) for frame in frames for n in range(2, 22))
    text = "The tests fail in CI, and the GC is to blame. AdvanceTo has failed too."
    assert {"CI", "GC"} <= set(field_values(extractor, text))
    assert field_values(extractor, text, stats) == {}


def test_other_names_stay_as_they_are_in_a_corpus(extractor, stats):
    text = "Linda Blair opened a shop in York for Siemens. She lives in York."
    found = values(extractor, text, stats)
    assert found == {"Linda Blair": "person", "York": "place", "Siemens": "organization"}


def test_the_lists_hold_for_the_full_form_of_a_short_one(stats):
    rules = Rules(block=["tony blair"], synonyms={"federal trade commission": "Trade Watchdog"})
    text = "Mr Blair said that the FTC had sued the firm."
    assert values(Extractor(rules=rules), text, stats) == {"Trade Watchdog": "organization"}


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Prices are up. Leeds/York – A bakery in Hull has closed its doors.", {"Hull"}),
        ("Leeds – A new library has opened in Leeds.", {"Leeds"}),
        ("Leeds - A Guide For Students With Little Money", {"Leeds"}),
        ("Meyer: Why Paris? It is far. Meyer: And then? We stayed.", {"Paris"}),
        ("Obama: We will win in Ohio.", {"Obama", "Ohio"}),
    ],
)
def test_a_dateline_or_a_speakers_label_alone_makes_no_name(extractor, text, names):
    assert set(values(extractor, text)) == names


def test_a_clear_name_is_written_in_a_corpus_that_has_no_names(extractor):
    stats = extractor.corpus_stats([f"The boiler number {n} leaks." for n in range(100)])
    text = "Angela Merkel met engineers of Siemens in Berlin. Merkel praised the new heat pump."
    names = next(extractor.results([text], stats=stats)).names
    assert {name.label for name in names} == {"Angela Merkel", "Siemens", "Berlin"}
