"""What a search finds, and in which order. The tests write the tags themselves."""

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


def test_one_rare_tag_relates_more_than_several_common_ones(watched):
    common = ("water", "house", "year", "city")
    sources = {f"common{n}": tagged("Text.", *common) for n in range(10)}
    sources |= {f"other{n}": tagged("Text.", "other") for n in range(50)}
    searcher = watched(
        sources | {"own": tagged("Text.", *common, "geyser"), "rare": tagged("Text.", "geyser")}
    )
    related = [hit.id for hit in searcher.related(searcher.document("own").hit)]
    assert related[0] == "rare" and all(id_.startswith("common") for id_ in related[1:])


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
