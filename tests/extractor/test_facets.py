"""Several facets, and topics that go by words. The texts are model-written."""

import json
from dataclasses import replace

import pytest

from attentionrank import AttentionRankError, CorpusStats, Document, Topic, read_topics
from attentionrank.files.topics import write_topics
from attentionrank.text.prose import cleaned, split
from attentionrank.topics.annotations import Annotations
from attentionrank.topics.assignment import Limits
from attentionrank.topics.by_words import WordMatcher
from attentionrank.topics.facet_models import open_facet
from attentionrank.topics.facets import facets_of
from attentionrank.topics.fitting import TopicRequest
from tests.support.news import stories

TABLE = """label,match,max,synonyms
Course,,1,
Course > Dessert,,,
Course > Soup,,,
Course > Other,,,
Cuisine > Thai,,,
Cuisine > Italian,,,
Cuisine > Other,,,
Main ingredient,Words,,
Main ingredient > Dairy > Butter,,,
Main ingredient > Peanut butter,,,
Main ingredient > Mango,,,
Main ingredient > Persimmon,,,kaki
"""
PUDDING = (
    "Mango sticky rice, a sweet pudding from Bangkok. Slice two mangoes, and add peanut butter."
)


@pytest.fixture
def table(tmp_path):
    (path := tmp_path / "facets.csv").write_text(TABLE)
    return path


def values(result):
    return {name: [value.label for value in some] for name, some in result.facets.items()}


def words_in(text, labels, language="en"):
    topics = [Topic(label) if isinstance(label, str) else label for label in labels]
    prose = split(cleaned(Document([text])), language)
    return [found.label for found in WordMatcher(topics, language).assign(prose)]


def test_each_root_of_a_file_is_a_facet_with_values_of_its_own(table):
    course, cuisine, ingredient = facets_of(read_topics(table))
    assert [(f.name, f.max) for f in (course, cuisine, ingredient)] == [
        ("course", 1),
        ("cuisine", None),
        ("main_ingredient", None),
    ]
    assert course.topics[-1] == cuisine.topics[-1] == Topic("Other")
    assert ingredient.topics[:2] == (
        Topic("Dairy", match="words"),
        Topic("Butter", parents=("Dairy",)),
    )
    write_topics(read_topics(table), copy := table.with_name("copy.csv"))
    assert read_topics(copy) == read_topics(table)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Dessert\nSoup", "“Dessert” has no values"),
        ("Title > Long\nTitle > Short", "a column of the examples file"),
        ("Main dish > Stew\nMain - dish > Pie", "as the facet “Main dish” is"),
        ("?? > Stew\n?? > Pie", "no letter or digit"),
        ("\n".join(f"{name} > x{name}" for name in "abcdefghi"), "at most 8"),
        ("label,parent,max\nCourse,,\nSoup,Course,1", "only a facet's root"),
        ("label,parent,max\nCourse,,0\nSoup,Course,", r"csv:2: The column max"),
        ("label,parent,match\nCourse,,\nSoup,Course,exact", r"csv:3: The column match"),
    ],
)
def test_a_bad_list_of_facets_is_refused(tmp_path, text, message):
    (path := tmp_path / "facets.csv").write_text(text)
    with pytest.raises(AttentionRankError, match=message):
        facets_of(read_topics(path))


@pytest.mark.parametrize(
    ("text", "labels", "found"),
    [
        ("Add peanut butter.", ["Butter", "Peanut", "Peanut butter"], ["Peanut butter"]),
        ("Peanut-butter, then butter.", ["Butter", "Peanut butter"], ["Peanut butter", "Butter"]),
        ("A peanut, butter and jam.", ["Butter", "Peanut butter"], ["Butter"]),
        ("One peanut\nButter", ["Butter", "Peanut butter"], ["Butter"]),
        ("TOMATOES, berries, bay leaves, an egg.", ["Tomato", "Berry", "Bay leaf", "Eggs"], ["Tomato", "Berry", "Bay leaf", "Eggs"]),
        ("A butterfly on the icing and the dressing.", ["Butter", "Ice", "Dress"], []),
        ("The university is organic.", ["Universe", "Organ"], []),
        ("Roasted jalapenos with yoghurt.", ["Roast", "Jalapeño", "Yogurt"], ["Roast", "Jalapeño", "Yogurt"]),
        ("Cream and tartar.", ["Cream of tartar"], []),
        ("Gluten-free and non-dairy.", ["Gluten", "Dairy", "Gluten free"], ["Gluten free"]),
        ("She led it with a usb stick.", ["LED", "IT", "USB", "Lead"], ["USB"]),
        ("Two LEDs from the U.S. blink.", ["LED", "US"], ["LED", "US"]),
        ("Add the ham.", ["HAM", "BUTTER"], ["HAM"]),
        ("Ben and Jerry's use C++ and vitamin d.", ["Ben & Jerry's", "C", "C++", "Vitamin A", "Vitamin D"], ["Ben & Jerry's", "C++", "Vitamin D"]),
        ("Two glasses.", ["Glass", "Glasses"], ["Glasses"]),
        ("An aubergine.", [Topic("Eggplant (fruit)", ("aubergine",)), "!", "."], ["Eggplant (fruit)"]),
        ("A tomato.", [Topic("Tomato", former_labels=("Tomatto",))], ["Tomato"]),
    ],
)  # fmt: skip
def test_a_value_by_words_is_given_exactly_when_the_text_has_it(text, labels, found):
    assert words_in(text, labels) == found


@pytest.mark.parametrize(
    ("language", "text", "labels", "found"),
    [
        ("de", "Mit roten Zwiebeln und Äpfeln.", ["Rote Zwiebel", "Zwiebel", "Apfel"], ["Rote Zwiebel", "Apfel"]),
        ("fr", "Des pommes de terre à l'ail.", ["Pomme", "Pomme de terre", "Ail"], ["Pomme de terre", "Ail"]),
        ("ru", "Суп с грибами и луком.", ["Гриб", "Лук", "Рис"], ["Гриб", "Лук"]),
        ("zh", "加入花生酱和鸡蛋。", ["花生", "花生酱", "鸡蛋"], ["花生酱", "鸡蛋"]),
    ],
)  # fmt: skip
def test_words_inflect_in_other_languages(language, text, labels, found):
    assert words_in(text, labels, language) == found


def test_words_count_in_the_whole_text_but_not_in_a_lowered_line():
    prose = split(cleaned(Document(["Stir it well. " * 1000 + "Add salt.", "Pepper Ltd"])))
    prose.lowered = set(range(*prose.sentences[-1]))
    found = WordMatcher([Topic("Pepper"), Topic("Salt")], "en").assign(prose)
    assert [assignment.label for assignment in found] == ["Salt"]


def test_facets_need_no_sample_and_stand_beside_topics(extractor, table):
    stats = extractor.corpus_stats([], ["Cooking", "Sport"], facets=read_topics(table))
    result, empty = extractor.results([PUDDING, "1 2 3"], stats=stats)
    assert [topic.label for topic in result.topics] == ["Cooking"]
    assert values(result) == {
        "course": ["Dessert"],
        "cuisine": ["Thai"],
        "main_ingredient": ["Mango", "Peanut butter"],
    }
    assert values(empty) == {"course": [], "cuisine": [], "main_ingredient": []}
    explanation = extractor.explain(PUDDING, stats=stats)
    assert "twice, as “Mango” and “mangoes”" in explanation.ask("mango")
    assert "Facet: cuisine" in explanation.html()


def test_max_limits_values_before_their_ancestors(extractor):
    fruit = ["Apple", "Pear", "Plum", "Fig", "Lime", "Lemon", "Peach"]
    text = f"Take {', '.join(fruit)}, and one more plum."

    def found(most):
        listed = [Topic("Food", match="words", max=most), Topic("Fruit", parents=("Food",))]
        listed += [Topic(label, parents=("Fruit",)) for label in fruit]
        stats = extractor.corpus_stats([], facets=listed)
        assert not stats.needs_vectors
        return values(next(extractor.results([text], stats=stats)))["food"]

    assert set(found(None)) == {"Fruit", *fruit}
    assert found(2) == ["Fruit", "Plum", "Apple"]


def test_words_and_meaning_mix_in_one_list_and_no_example_overrides_words(extractor):
    listed = [Topic("Dessert"), Topic("Fruit", match="words")]
    listed += [Topic(label, parents=("Fruit",)) for label in ("Mango", "Persimmon")]
    listed += [Topic("Tropical", parents=("Fruit",), match="meaning"), Topic("Football")]
    stats = extractor.corpus_stats([PUDDING] * 12, listed, labels=[["Persimmon", "Dessert"]] * 12)
    labels = [topic.label for topic in next(extractor.results([PUDDING], stats=stats)).topics]
    assert labels == ["Fruit", "Mango", "Dessert"]
    taxonomy = stats.topics.taxonomy(extractor.rules)
    assert taxonomy.by_words == {"fruit", "mango", "persimmon"}
    assert Annotations(["persimmon", "dessert"]).stated(taxonomy, True) == ([listed[0]], True)
    one = extractor.fit_topics(TopicRequest(listed, limits=Limits(most=1)), [])
    (result,) = extractor.results([PUDDING], stats=CorpusStats(topics=one))
    assert [topic.label for topic in result.topics] == ["Fruit", "Mango"]


def test_each_facet_is_taught_stored_and_scored_on_its_own(extractor):
    """The desks' labels say nothing, and the examples leave the other facets out."""
    told = stories(20)
    texts, desks = [text for text, _ in told], {"football": "K1", "tennis": "K1"}
    section = {"Section": ["Football", "Markets"], "Word": [Topic("Goal", match="words")]}
    labels = [{"desk": [desks.get(name, "K2")]} for _, name in told[:36]]
    facets = section | {"Desk": ["K1", "K2"]}
    stats = extractor.corpus_stats(texts, labels=labels, facets=facets)
    outcomes = list(extractor.outcomes(texts[-12:], 5, stats))
    assert [values(o.result)["desk"] for o in outcomes] == [
        [desks.get(name, "K2")] for _, name in told[-12:]
    ]
    assert stats.topics is None
    untaught = extractor.corpus_stats(texts, facets=section)
    assert untaught.facets["section"].as_json() == stats.facets["section"].as_json()
    stored = {name: json.loads(json.dumps(m.as_json())) for name, m in stats.facets.items()}
    opened = {f.name: open_facet(f, stored[f.name], extractor.embedder) for f in facets_of(facets)}
    kept = [(outcome.document, "en", outcome.vector) for outcome in outcomes]
    again = extractor.assign_from_vectors(kept, replace(stats, facets=opened))
    assert [assigned.facets for assigned in again] == [outcome.facets for outcome in outcomes]
    with pytest.raises(AttentionRankError, match="no facet named dsek"):
        extractor.corpus_stats(texts, labels=[{"dsek": ["K1"]}], facets=facets)


def test_commands_on_files_take_facets(offline, table, tmp_path):
    recipes = tmp_path / "recipes.jsonl"
    recipes.write_text(json.dumps({"text": PUDDING, "keyphrases": ["mango", "dessert"]}) + "\n")
    flag = ("--facet-list", table)
    (line,) = offline("extract", recipes, "--json", *flag).lines
    assert line["facets"]["main_ingredient"][0] == {
        "id": "mango",
        "label": "Mango",
        "score": 1.0,
        "parents": [],
    }
    assert "  course: Dessert\n" in offline("extract", recipes, *flag).out
    assert offline("extract", recipes, "--json", "--facet-list", "").lines[0]["facets"] == {}
    offline("explain", recipes, "-o", tmp_path / "why.html", *flag)
    assert "It goes by words" in (tmp_path / "why.html").read_text("utf-8")
    clicks = json.loads(offline("evaluate", recipes, "--json", *flag).out)["facet_clicks"]
    assert clicks["course"]["f1"] == clicks["main_ingredient"]["f1"] == 100
    assert clicks["cuisine"] is None


@pytest.mark.parametrize(
    ("own", "other"),
    [
        (["Time (minutes) > Other"], ["Course > Other"]),
        (["Course > Cake > Other", "Course > Soup > Other"], ["Season > Cake > Other"]),
        (["Code > Language > Java (Language)"], ["Place > Java (island)"]),
    ],
)
def test_a_namesake_in_another_facet_changes_no_label_and_no_id(tmp_path, own, other):
    def first_facet(lines):
        (path := tmp_path / "facets.txt").write_text("\n".join(lines))
        return facets_of(read_topics(path))[0]

    assert first_facet(own + other) == first_facet(own)
