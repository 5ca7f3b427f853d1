"""What a search finds, and in which order. The tests write the tags themselves."""

import json

import pytest

from attentionrank_indexer import Connection, IndexerError, Searcher
from harness.proxy import Proxy, error
from tests.support.facets import SOURCES


def tagged(text, *tags, language="en"):
    labels = ["ar_status_tagged", f"ar_language_{language}"]
    return {"text": text, "keyphrases": tags, "keyphrases_meta": {"labels": labels}}


def ids(results):
    return [hit.id for hit in results.hits]


def test_typed_text_is_treated_as_tags_are(watched):
    typed = {
        "neural network": ["neural networks", "Neural-Networks", "neural networks?"],
        "real time": ["real-time"],
        "non-linear model": ["non linear models", "non-linear model"],
        "moore law": ["Moore’s law"],
        "us army": ["U.S. Army"],
        "field mouse": ["field mice"],
        "wärmepumpe": ["Wärmepumpen"],
        "jose mourinho": ["José Mourinho"],
        "łódź": ["lodz"],
    }
    sources = {tag: tagged("Said in other words.", tag) for tag in typed}
    searcher = watched(
        sources
        | {
            "wärmepumpe": tagged("Anders gesagt.", "wärmepumpe", language="de"),
            "heat": tagged("Warm.", "heat"),
        }
    )
    for tag, spellings in typed.items():
        for spelling in spellings:
            assert [facet.tag for facet in searcher.complete(spelling)] == [tag], spelling
            assert ids(searcher.search(spelling)) == [tag], spelling
    assert [facet.tag for facet in searcher.complete("real-ti")] == ["real time"]
    assert ids(searcher.search("heating")) == []
    assert ids(searcher.search("the heat")) == ["heat"]


def marked(hit):
    return [hit.snippet.text[start:end] for start, end in hit.snippet.marks]


def test_any_apostrophe_finds_any_other(watched):
    searcher = watched(
        {"straight": tagged("Ask Pat O'Neill."), "curly": tagged("Ask Pat O’Neill.")}
    )
    for typed in ("O'Neill", "O’Neill", "ask O‘Neill", "“Pat O’Neill”"):
        results = searcher.search(typed)
        assert sorted(ids(results)) == ["curly", "straight"] and results.has_all_words, typed
        assert all(marked(hit)[-1].endswith("Neill") for hit in results.hits)


@pytest.mark.parametrize(
    ("text", "found"),
    [
        (
            "The Pirate Costume is for a fan of Pokemon, and of O’Neill’s café.",
            {
                "pirate costumes": "Pirate Costume",
                "pokémon": "Pokemon",
                "cafes": "café",
                "O'Neill": "O’Neill",
            },
        ),
        ("Die Häuser der Stadt werden im Winter mit Holz geheizt.", {"Haus": None, "Städte": None}),
        (
            "Les chevaux de l’école sont dans les prés depuis ce matin.",
            {"cheval": None, "ecoles": "école"},
        ),
    ],
)
def test_an_index_of_load_ignores_inflections_and_accents(idle, index, tmp_path, text, found):
    (tmp_path / "a.jsonl").write_text(json.dumps({"text": text}))
    idle("load", index, tmp_path / "a.jsonl")
    idle("watch", index, "--fields", "text")
    searcher = Searcher(
        Connection(idle.settings["search_url"]), index, idle.settings["state_index"]
    )
    for typed, mark in found.items():
        results = searcher.search(typed)
        assert results.total == 1 and results.has_all_words, typed
        assert mark is None or marked(results.hits[0]) == [mark]


def test_load_leaves_the_analyzer_to_the_owners_template(idle, owner, index, tmp_path):
    analysis = {"analyzer": {"default": {"type": "whitespace"}}}
    template = {"index_patterns": [index], "template": {"settings": {"analysis": analysis}}}
    owner.call("PUT", f"/_index_template/{index}", template)
    (tmp_path / "a.txt").write_text("Pirate costumes")
    idle("load", index, tmp_path / "a.txt")
    owner.call("DELETE", f"/_index_template/{index}")
    assert (
        owner.call("GET", f"/{index}/_settings")[index]["settings"]["index"]["analysis"] == analysis
    )


def test_documents_tagged_as_typed_come_first_and_quotes_make_a_phrase(watched):
    searcher = watched(
        {
            "vitamin": tagged("C, c, c: vitamin C.", "vitamin c"),
            "code": tagged("A long text on how we moved our old build to C++ last year.", "c++"),
            "phrase": tagged("The heat pump in winter.", "winter"),
            "apart": tagged("A pump in the heat of summer.", "summer"),
        }
    )
    assert ids(searcher.search("c++")) == ["code", "vitamin"]
    assert (
        {*ids(searcher.search("heat pump"))}
        == {*ids(searcher.search('"heat pump'))}
        == {"phrase", "apart"}
    )
    for typed in ('"heat pump"', "“heat pump” winter", '"heat pump" "in winter"'):
        assert ids(searcher.search(typed)) == ["phrase"]
    assert ids(searcher.search('"heat pump" summer')) == []


def test_a_further_word_narrows_and_small_words_neither_widen_nor_block(idle, owner, index):
    properties = {
        "title": {"type": "text", "analyzer": "stop"},
        "text": {"type": "text"},
        "notes": {"type": "nested", "properties": {"text": {"type": "text"}}},
    }
    owner.create(index, mappings={"properties": properties})
    idle("watch", index, "--fields", "title,text,notes.text")
    sources = {
        "whole": {"text": "The Bank of England raises its rates."},
        "apart": {"title": "England", "notes": [{"text": "A bank closes."}]},
        "weather": {"text": "北京天气很冷。"},
        "river": {"text": "The bank of the river, in IT terms."},
        "other": {"title": "Tea prices", "text": "The price of tea."},
    }
    owner.fill(index, sources)
    searcher = Searcher(Connection(idle.settings["search_url"]), index, f"{index}.state")
    for typed, (expected, has_all_words) in {
        "bank": ("whole apart river", True),
        "bank of england": ("whole apart", True),
        "The bank, for England?": ("whole apart", True),
        "bank - england": ("whole apart", True),
        "bank of england rates": ("whole", True),
        "their tea prices": ("other", True),
        "IT bank": ("river", True),
        "of the": ("whole river other", True),
        "bank england zzqq": ("whole apart", False),
        "北京天气预报": ("weather", False),
        "tea zzqq": ("other", False),
        "bank zzqq xxyy": ("", True),
        "the zzqq xxyy": ("", True),
    }.items():
        results = searcher.search(typed)
        assert ({*ids(results)}, results.has_all_words) == ({*expected.split()}, has_all_words), (
            typed
        )
    assert "at least half" in idle("search", index, "tea zzqq").out
    assert searcher.search(" ".join(f"w{n}" for n in range(200))).total == 0
    with pytest.raises(IndexerError, match="Shorten it"):
        searcher.search(" ".join(f"w{n}" for n in range(1000)))


def test_a_semantic_text_field_is_searched(watched, idle, index):
    """No engine here has that type. A proxy follows its rule: `match` finds, `multi_match` not."""
    watched({"1": tagged("The house stays warm in winter.", "heating")})

    def as_semantic(part):
        if "multi_match" in part:
            part["multi_match"]["fields"] = ["title"]
        return part

    def rule(request, forward):
        if request.body:
            request.body = json.dumps(json.loads(request.body, object_hook=as_semantic)).encode()
        return forward()

    with Proxy(idle.settings["search_url"]) as proxy:
        proxy.rule = rule
        searcher = Searcher(Connection(proxy.url), index, idle.settings["state_index"])
        assert ids(searcher.search("warm house")) == ids(searcher.search("winter")) == ["1"]
        assert ids(searcher.search('"stays warm"')) == []  # The type has no phrases.


@pytest.mark.needs("lang-painless")
def test_paging_shows_each_document_once_while_tags_are_written(watched, owner, index):
    sources = {str(n): {"text": "The same words."} for n in range(60)}
    searcher, seen = watched(sources, shards=2), []
    for offset in range(0, 60, 10):
        seen += ids(searcher.search(offset=offset))
        owner.fill(index, {id_: tagged("The same words.", "word") for id_ in seen[-7:]})
    assert sorted(seen) == sorted(sources)


def test_a_cluster_that_forbids_scripts_is_still_searched(watched, idle, index):
    watched({"1": tagged("Words.", "word")})
    with Proxy(idle.settings["search_url"]) as proxy:
        proxy.rule = lambda r, forward: (
            error(400, "illegal_argument_exception") if b"_script" in r.body else forward()
        )
        results = Searcher(Connection(proxy.url), index, idle.settings["state_index"]).search()
    assert ids(results) == ["1"] and "sort" not in results.request


def test_three_topics_relate_more_than_a_rare_tag_and_that_more_than_common_ones(watched):
    common = ("water", "house", "year", "city")
    topics = {"keyphrases_topics": ["Nature", "Geology", "Travel"]}
    sources = {f"common{n}": tagged("Text.", *common) for n in range(10)}
    sources |= {f"topics{n}": tagged("Text.", "other") | topics for n in range(50)}
    sources |= {"first": tagged("Text.", "geyser", *common) | topics}
    searcher = watched(sources | {"rare": tagged("Text.", "geyser")})
    related = searcher.related(searcher.document("first").hit, size=100)
    kinds = [hit.id.rstrip("0123456789") for hit in related]
    assert kinds == ["topics"] * 50 + ["rare"] + ["common"] * 10


def test_a_title_is_found_wherever_it_stands(watched):
    sources = {
        "alone": {"title": "Alone"},
        "both": {"text": "Short.", "title": "Both"},
        "long": {"title": "Long " * 50},
    }
    titles = {hit.id: hit.title for hit in watched(sources, fields="text,title").search().hits}
    assert titles == {"alone": "Alone", "both": "Both", "long": "Long " * 40 + "…"}


@pytest.fixture
def searcher(site, faceted):
    return Searcher(Connection(site.servers["search_url"]), faceted, site.servers["state_index"])


@pytest.mark.parametrize(
    ("query", "filters"),
    [("", {}), ("water", {"topic": ["Energy"]}), ("", {"place": ["Jordan"], "tag": ["winter"]})],
)
def test_each_count_equals_the_hits_after_its_click_in_every_group(searcher, query, filters):
    results = searcher.search(query, filters=filters, size=0)
    assert list(results.groups) == ["topic", "person", "place", "organization"]
    for group, facets in [*results.groups.items(), ("tag", results.facets)]:
        assert facets, group
        for facet in facets:
            narrowed = filters | {group: [*filters.get(group, []), facet.tag]}
            assert searcher.search(query, filters=narrowed, size=0, facets=0).total == facet.count


def test_completion_and_search_cover_all_groups(searcher):
    assert [(facet.group, facet.tag) for facet in searcher.complete("hea")] == [
        ("topic", "Heating"),
        ("topic", "Heat pumps"),
        ("place", "Heathrow"),
        ("tag", "heat pump"),
    ]
    assert [facet.group for facet in searcher.complete("h", size=4)] == [
        "topic",
        "person",
        "place",
        "tag",
    ]
    (by_synonym,) = searcher.complete("photov", ["winter"])
    assert [by_synonym] == searcher.complete("solar", ["winter"])
    assert searcher.search("at&t").total == sum(
        "AT&T" in s["keyphrases_names"]["organization"] for s in SOURCES.values()
    )
    with pytest.raises(IndexerError, match="no group colour"):
        searcher.search(filters={"colour": ["red"]})


def test_the_command_shows_the_groups_in_order_with_the_tree(site, faceted):
    shown = site.cli("search", faceted, "--topic", "Energy", "--person", "Jordan", "--size", 0).out
    places = [
        shown.index(title)
        for title in ("Topics", "· · Heat pumps", "People", "Places", "Organisations", "Keyphrase")
    ]
    count = sum(
        "Energy" in s["keyphrases_topics"] and "Jordan" in s["keyphrases_names"]["person"]
        for s in SOURCES.values()
    )
    assert places == sorted(places) and shown.startswith(f"{count} documents")
