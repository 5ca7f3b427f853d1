import gzip

import pytest

from attentionrank.errors import InputError
from attentionrank.files.topics import read_topics, write_topics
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
        Topic("Cafés", ("Kaffeehaus", "Bistro"), "Places, to sit", ("Food",)),
        Topic("Food"),
    ]


def test_what_is_written_reads_the_same_and_holds_no_formula(tmp_path):
    topics = [
        *TOPICS,
        Topic("=1+1", ("a|b", "c\\"), 'Two\n"lines"', ("Food", "Cafés")),
        Topic("# 1"),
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
        ("a.csv", "name,parent\nTea,Food", "column label"),
        ("a.ttl", "@prefix broken", "Not valid SKOS"),
        ("a.json", '["Food"]', "not read from JSON"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(read, name, content, message):
    with pytest.raises(InputError, match=message):
        read(name, content)
