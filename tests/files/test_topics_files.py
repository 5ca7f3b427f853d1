"""The samples are model-written."""

import csv
import gzip
from dataclasses import replace

import pytest

from attentionrank import read_topics
from attentionrank.errors import InputError
from attentionrank.files.topics import write_topics
from attentionrank.taxonomy import Topic

TOPICS = [Topic("Cafés", ("Coffee shop", "Bistro"), "Places, to sit", ("Food",)), Topic("Food")]
TURTLE = """@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix : <http://example.org/> .
:food a skos:Concept; skos:prefLabel "Food"@en; skos:narrower :cafe .
:cafe a skos:Concept; skos:prefLabel "Kaffeehaus"@de, "Cafés"@en; skos:altLabel "Bistro"@en;
    skos:scopeNote "Places, to sit"@en .
:old a skos:Concept; skos:prefLabel "Old"@en; <http://www.w3.org/2002/07/owl#deprecated> true .
"""


@pytest.fixture
def read(tmp_path):
    def read(name, content, encoding="utf-8"):
        (tmp_path / name).write_bytes(content.encode(encoding))
        return read_topics(tmp_path / name)

    return read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_a_label_a_line_and_tables(read, encoding):
    lines = read("a.txt", "# Ours\r\nCafés, bars  # new\r\n\r\nC#\r\nLabel\r\n", encoding)
    assert lines == [Topic("Cafés, bars"), Topic("C#"), Topic("Label")]
    table = "Our topics\nParent;Label;Synonyms;Description\nFOOD;Cafés;Coffee shop | Bistro;Places, to sit\n;Food\n"
    assert read("a.csv", table, encoding) == TOPICS


def test_skos(tmp_path):
    (tmp_path / "a.ttl.gz").write_bytes(gzip.compress(TURTLE.encode()))
    assert read_topics(tmp_path / "a.ttl.gz") == [
        Topic(
            "Cafés",
            ("Bistro",),
            "Places, to sit",
            ("Food",),
            "http://example.org/cafe",
            (("en", "Cafés"), ("de", "Kaffeehaus"), ("en", "Bistro")),
        ),
        Topic("Food", id="http://example.org/food", translations=(("en", "Food"),)),
    ]


def test_a_skos_label_belongs_to_its_language(read):
    poison = ':p a skos:Concept; skos:prefLabel "Poison"@en-GB, "Gift"@DE; skos:altLabel "T+" .'
    topic = read("a.ttl", TURTLE + poison)[-1]
    assert [topic.names_in(code) for code in ("en", "de", "fr")] == [
        ["Poison", "T+"],
        ["Gift", "T+"],
        ["T+"],
    ]


def test_skos_xl_two_parents_and_notes_that_are_resources(read):
    more = """@prefix xl: <http://www.w3.org/2008/05/skos-xl#> .
    <#tea> a skos:Concept; xl:prefLabel [xl:literalForm "Tea"]; xl:altLabel [xl:literalForm "Chai"];
        skos:broader :food, :cafe; skos:definition :page, [];
        skos:scopeNote [<http://www.w3.org/1999/02/22-rdf-syntax-ns#value> "A drink"] .
    [] a skos:Concept; skos:prefLabel "Water"; skos:definition [] ."""
    assert read("a.ttl", TURTLE + more)[2:] == [
        Topic("Tea", ("Chai",), "A drink", ("Cafés", "Food"), "#tea"),
        Topic("Water"),
    ]


TREE = [
    ("Home", ()),
    ("Pots, pans", ("Home",)),
    ("Woks", ("Pots, pans",)),
    ("Lamps", ("Home",)),
    ("Toys", ()),
]
PATHS = ["Home", "Home > Pots, pans", "Home > Pots, pans > Woks", "Home > Lamps", "Toys"]
WITHOUT_IDS = {
    "paths.txt": "\n".join(["# Version 2", *PATHS]),
    "leaves.txt": "Home>Pots, pans>Woks\nHome>Lamps\nToys",
    "saved.csv": "".join(f'"{line}",\r\n' for line in ["# Ours, in 2025", *PATHS]),
    "unquoted.csv": "\n".join(PATHS),
    "paths.csv": "Category,Count\n" + "".join(f'"{path}",1\n' for path in PATHS),
    "tabs.txt": "Home\n\tPots, pans\n\t\tWoks\n\tLamps\nToys",
    "spaces.txt": "Home:\n  Pots, pans\n      Woks\n  Lamps\nToys",
    "bullets.md": "# Shop\n* **Home**\n  - Pots, pans\n    + Woks\n  - Lamps\n* Toys",
    "headings.md": "# Shop\n## Home\n- Pots, pans\n  - Woks\n- Lamps\n## Toys",
    "word.txt": "Home\n•\tPots, pans\n\to\tWoks\n•\tLamps\nToys",
    "numbers.txt": "1. Home\n1.1 Pots, pans\n1.1.1 Woks\n1.2 Lamps\n2. Toys",
    "indented.csv": 'Name\nHome\n"  Pots, pans"\n    Woks\n  Lamps\nToys',
    "stairs.csv": "Home;;\n;Pots, pans;\n;;Woks\n;Lamps;\nToys;;",
    "levels.csv": "Shop;;\n;;\nLevel 1;Level 2;Level 3\nHome;Pots, pans;Woks\n;Lamps;\nToys;;",
    "sub.tsv": "Category\tSubcategory\tSub-subcategory\nHome\tPots, pans\tWoks\nHome\tLamps\nToys",
    "names.csv": "Name;Parent category\nHome;\nPots, pans;home\nWoks;Pots, pans\nLamps;Home\nToys;",
}
WITH_IDS = {
    "dash.txt": "".join(f"{n} - {path}\n" for n, path in enumerate(PATHS, 1)),
    "ids.tsv": "".join(f"{n}\t{path}\n" for n, path in enumerate(PATHS, 1)),
    "columns.csv": "".join(f"{n};{path.replace(' > ', ';')}\n" for n, path in enumerate(PATHS, 1)),
    "terms.csv": 'term_id,name,parent\n1,Home,0\n2,"Pots, pans",1\n3,Woks,2\n4,Lamps,1\n5,Toys,NULL',
    "pandas.csv": "id;name;parent_id\n1;Home;\n2;Pots, pans;1.0\n3;Woks;2.0\n4;Lamps;1.0\n5;Toys;",
    "reversed.csv": "L3;L2;L1;id\n;;Home;1\n;Pots, pans;Home;2\nWoks;Pots, pans;Home;3\n;Lamps;Home;4\n;;Toys;5",
    "slugs.csv": "ID;Title;Slug;Parent\n1;Home;h;\n2;Pots, pans;p;h\n3;Woks;w;p\n4;Lamps;l;h\n5;Toys;t;",
    "tiers.csv": "Ids;;Tiers\nUnique ID;Name;Tier 1;Tier 2\n1;Home;Home\n2;Pots, pans;Home;Pots, pans\n"
    "3;Woks;Home;Pots, pans\n4;Lamps;Home;Lamps\n5;Toys;Toys",
}


@pytest.mark.parametrize("name", WITHOUT_IDS | WITH_IDS)
def test_one_tree_in_every_shape(read, name, caplog):
    topics = read(name, (WITHOUT_IDS | WITH_IDS)[name])
    assert [(topic.label, topic.parents) for topic in topics] == TREE
    ids = list("12345") if name in WITH_IDS else [label.lower() for label, _ in TREE]
    assert [topic.id for topic in topics] == ids
    assert not caplog.text


def test_addresses_are_ids(read):
    owls = Topic("owls", id="http://example.org/1")
    assert read("a.tsv", "<http://example.org/1>\towls\t59.8") == [owls]
    assert read("a.txt", "http://example.org/1   : birds > owls") == [
        Topic("birds"),
        replace(owls, parents=("birds",)),
    ]
    assert read("a.csv", "uri,notation,label_fi,label_en\nhttp://example.org/1,,pöllöt,owls") == [
        replace(owls, translations=(("fi", "pöllöt"), ("en", "owls")))
    ]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "Cards > Fees > Late\nLoans > Fees"),
        ("a.csv", "label,parent\nCards,\nFees,Cards\nLate,Fees (Cards)\nLoans,\nFees,Loans"),
    ],
)
def test_one_name_under_two_parents_is_two_topics(read, name, content):
    assert [(topic.label, *topic.parents) for topic in read(name, content)] == [
        ("Cards",),
        ("Fees (Cards)", "Cards"),
        ("Late", "Fees (Cards)"),
        ("Loans",),
        ("Fees (Loans)", "Loans"),
    ]


def test_a_renamed_row_keeps_its_children(read):
    table = "label,parent,id\nTeam knowledge,,wikis\nNotes,Wikis,notes\nDrafts,Team knowledge,"
    assert read("a.csv", table)[1:] == [
        Topic(label, parents=("Team knowledge",)) for label in ("Notes", "Drafts")
    ]


@pytest.mark.parametrize(
    ("content", "labels", "doubt"),
    [
        ("1. FC Köln\n3D printing\nTCP/IP\nName", None, ""),
        ("Age > 65\nAge > 80\nChildren", None, "a.txt:1: taken for one label"),
        ("Home\nHome/Lamps", None, "a.txt:2: taken for one label"),
        ("Terms\nPrivacy", None, "a.txt:1: taken for a topic"),
        ("Name\nPrivacy", ["Privacy"], "a.txt:1: taken for a header"),
        ("Tea\n Coffee", ["Tea", "Coffee"], "a.txt:2: one space"),
        ("1914 - War\n1929 - Crash", ["War", "Crash"], "a.txt:1: the numbers are taken for ids"),
    ],
)
def test_a_list_that_could_be_read_in_two_ways_says_so(read, caplog, content, labels, doubt):
    topics = read("a.txt", content)
    assert [topic.label for topic in topics] == (labels or content.split("\n"))
    assert not any(topic.parents for topic in topics)
    assert doubt in caplog.text and bool(doubt) == bool(caplog.text)


def test_what_is_written_reads_the_same_and_holds_no_formula(tmp_path):
    topics = [
        *TOPICS,
        Topic("=1+1", ("a|b", "c\\"), 'Two\n"lines"', ("Food", "Cafés")),
        Topic("# 1"),
        Topic("0", id="-7", translations=(("fr", "a\xa0: b|c"), ("de", "Null"))),
        Topic("- A > B", parents=("0",), id="<b>"),
    ]
    write_topics(topics, tmp_path / "a.csv")
    assert read_topics(tmp_path / "a.csv") == topics
    assert '"=' not in (tmp_path / "a.csv").read_text()


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", "Food\nfood", r"a\.txt:2: .* repeated"),
        ("a.txt", "# nothing", "no topics"),
        ("a.csv", "label,parent\nFood,\nTea,Drink", r"a\.csv:3: The parent “Drink”"),
        ("a.csv", "label,parent\nA,B\nB,A", "cycle"),
        ("a.csv", "Tea,Food", "column label"),
        ("a.csv", "name,parent\nA,\nB,\nC,A\nC,B\nD,C", r"a\.csv:6: .* line 4 or 5"),
        ("a.csv", "id,name\n1,Tea\n1,Food", r"a\.csv:3: The id"),
        ("a.csv", "label,translations\nTea,Tee", r"a\.csv:2: .* no language"),
        (
            "a.xml",
            '<?xml version="1.0"?><rss xmlns:wp="http://wordpress.org/export/1.2/">',
            "WordPress",
        ),
        ("a.json", '{"uri": "http://cv.iptc.org/newscodes/", "conceptSet": []}', "IPTC.*SKOS"),
        ("a.txt", TURTLE, r"seems to be SKOS.*\.ttl"),
        ("a.ttl", "@prefix broken", "Not valid SKOS"),
        ("a.json", '["Food"]', "seems to be JSON"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(read, name, content, message):
    with pytest.raises(InputError, match=message):
        read(name, content)


@pytest.mark.parametrize("name", ["a.csv", "a.txt", "a.tsv"])
@pytest.mark.parametrize("gap", ["\n", "\n\n"])
@pytest.mark.parametrize("word", ["Categories", "Label", "Name", "Topics", "Product name"])
def test_a_topic_that_reads_like_a_header_loses_none_above_it(read, name, gap, word):
    for labels in (["Sports", word, "Food"], ["Water sports", "Tea", word, "Food"]):
        assert [topic.label for topic in read(name, gap.join(labels))] == labels
        assert [topic.label for topic in read(name, gap.join(["label", *labels]))] == labels


@pytest.mark.parametrize(
    ("name", "content", "labels"),
    [
        ("a.csv", "1,Sports\n2,Label\n3,Food", ["Sports", "Label", "Food"]),
        ("a.tsv", "Sports\nTopics\nTopics\tFood", ["Sports", "Topics", "Food"]),
        ("a.txt", "Sports\nName, Title\nFood", ["Sports", "Name, Title", "Food"]),
        ("a.csv", "Our topics\n\nName\nSports\nFood", ["Sports", "Food"]),
        ("a.csv", "Details,Values\nlabel,count\nSports,1", ["Sports"]),
        ("a.csv", "Our topics, May\nlabel;parent\nSports;", ["Sports"]),
        ("a.csv", "label\nTea;Coffee", ["Tea;Coffee"]),
    ],
)
def test_only_a_title_is_passed_over(read, name, content, labels):
    assert [topic.label for topic in read(name, content)] == labels


def test_a_long_cell_is_read_and_the_programs_limit_on_csv_cells_stays(read):
    (topic,) = read("a.csv", f"label,notes\nFood,{'x' * 200_000}")
    assert topic.label == "Food"
    assert csv.field_size_limit() == 131_072
