"""What each edit makes of a list. It needs no server."""

import pytest

from attentionrank.errors import AttentionRankError
from attentionrank.files.topics import read_topics, write_topics
from attentionrank.taxonomy import Taxonomy, Topic, remember_labels
from attentionrank.topics.facets import facets_of
from attentionrank_worker.operations.list_edits import Edit, Lists

TREE = [
    Topic("Sport", id="1"),
    Topic("Ball games", parents=("Sport",), id="2"),
    Topic("Tennis", parents=("Ball games",), id="3"),
    Topic("Brands", match="words"),
    Topic("Acme", parents=("Brands",)),
]


def edited(*steps):
    lists = Lists(topics=TREE, facet_list=[], block=[], synonyms={})
    for action, label, to in steps:
        lists = Edit(action=action, label=label, to=to).applied_to(lists)
    return Taxonomy(lists.topics)


@pytest.mark.parametrize(
    ("step", "paths"),
    [
        (("rename", "Sport", " Games "), ["Games > Ball games > Tennis"]),
        (("move", "Ball games", ""), ["Ball games > Tennis"]),
        (("delete", "Ball games", ""), ["Sport > Tennis"]),
        (("merge", "Ball games", "Sport"), ["Sport > Tennis"]),
        (("merge", "Sport", "Tennis"), ["Tennis"]),
    ],
)
def test_the_tree_stays_whole(step, paths):
    taxonomy = edited(step)
    assert list(map(" > ".join, taxonomy.paths(taxonomy.by_id["3"]))) == paths


def test_merges_keep_the_fit_and_every_id_whatever_the_labels_become():
    taxonomy = edited(
        ("merge", "Tennis", "Ball games"),
        ("merge", "Ball games", "Sport"),
        ("rename", "Sport", "Tennis"),
    )
    assert {taxonomy.resolve(id_).label for id_ in "123"} == {"Tennis"}
    assert taxonomy.meaning == Taxonomy(TREE).meaning


def test_a_file_holds_the_merges_for_this_watch_and_for_another(tmp_path):
    topics = edited(
        ("rename", "Tennis", "Rackets"),
        ("merge", "Rackets", "Ball games"),
        ("rename", "Sport", "Rackets"),
    ).topics
    write_topics(topics, tmp_path / "topics.csv")
    read = read_topics(tmp_path / "topics.csv")
    assert Taxonomy(read).resolve("3").label == "Ball games"
    assert Taxonomy(remember_labels(read, topics)).meaning == Taxonomy(topics).meaning


def test_a_file_that_is_handed_back_changes_nothing(tmp_path):
    topics = edited(("merge", "Tennis", "Ball games")).topics
    write_topics(topics, tmp_path / "topics.csv")
    assert '"Tennis","","","Sport","3","","Ball games"' in (tmp_path / "topics.csv").read_text()
    assert remember_labels(read_topics(tmp_path / "topics.csv"), topics) == topics


@pytest.mark.parametrize(
    ("text", "paths"),
    [
        ("label,merged into\nTea,\nOld,New\n  Cake,\nNew,", ["Tea", "New > Cake", "New + Old"]),
        ("label,parent,merged into\nA,,\nOld,A,New\nNew,Old,", ["A", "A > New + Old"]),
        (
            "label,merged into\nA > Old,New\nA > Old > B > New,",
            ["A", "A > New > B", "A > New + Old"],
        ),
        ("label,merged into\nFood > New,\nFood > Old,New", ["Food", "Food > New + Old"]),
        ("label,parent,merged into\nOld,,New\nCake,Old,\nNew,,", ["New > Cake", "New + Old"]),
        (
            "id,label,parent,merged into\n1,A,,\n2,B,,\n3,C,A,\n3,C,B,\n4,Old,,C",
            ["A", "B", "A > C + Old"],
        ),
        (
            "label,parent,merged into\nA,,\nB,,\nFees,A,\nFees,B,\nOld,A,Fees (A)",
            ["A", "B", "A > Fees (A) + Old", "B > Fees (B)"],
        ),
    ],
)
def test_a_table_of_any_shape_can_have_merges(tmp_path, text, paths):
    (tmp_path / "topics.csv").write_text(text)
    tree = Taxonomy(read_topics(tmp_path / "topics.csv"))
    lines = ([" > ".join(tree.paths(t)[0]), *(p.label for p in t.merged)] for t in tree.topics)
    assert list(map(" + ".join, lines)) == paths


def test_a_list_without_a_merged_topic_ends_the_merge():
    earlier = edited(("add", "Golf", ""), ("merge", "Golf", "Tennis")).topics
    assert remember_labels(TREE, earlier) == TREE


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("B,,C\n", ":3: “C” is no topic to merge into"),
        ("B,words,\nC,,B\n", ":3: “B” goes by words"),
    ],
)
def test_a_file_with_an_impossible_merge_is_refused(tmp_path, rows, message):
    (tmp_path / "topics.csv").write_text("label,match,merged into\nA,,\n" + rows)
    with pytest.raises(AttentionRankError, match=message):
        read_topics(tmp_path / "topics.csv")


def test_uploaded_facets_leave_the_others_as_they_are():
    def upload(lists, *roots):
        topics = [t for r in roots for t in (Topic(r, max=1), Topic(f"{r} 1", parents=(r,)))]
        return Edit(action="upload_facets", label="f.csv", uploaded=topics).applied_to(lists)

    facets = facets_of({"Course": ["Dessert"], "Diet": ["Vegan"]})
    lists = upload(Lists(topics=[], facet_list=facets, block=[], synonyms={}), "Diet", "Mood")
    assert [(f.name, f.max) for f in lists.facet_list] == [
        ("course", None),
        ("diet", 1),
        ("mood", 1),
    ]
    with pytest.raises(AttentionRankError, match="Keep at most 8"):
        upload(lists, *"ABCDEF")


def test_a_topic_goes_by_words_or_meaning_wherever_it_is_moved():
    assert edited(("move", "Acme", "Sport"), ("move", "Tennis", "Brands")).by_words == {
        "brands",
        "acme",
    }


def test_a_new_topic_never_takes_the_id_of_a_renamed_one():
    taxonomy = edited(("rename", "Acme", "Apex"), ("add", "Acme", ""))
    assert taxonomy.by_id["acme"].label == "Apex" != taxonomy.find("Acme").label


def test_an_edit_follows_a_rename_but_not_a_merge():
    assert "3" not in edited(("rename", "Tennis", "Squash"), ("delete", "Tennis", "")).by_id
    with pytest.raises(AttentionRankError, match="deleted or merged"):
        edited(("merge", "Tennis", "Sport"), ("delete", "Tennis", ""))


def test_a_merge_of_words_with_meaning_is_refused_since_it_would_lose_documents():
    for one, other in [("Tennis", "Acme"), ("Acme", "Tennis")]:
        with pytest.raises(AttentionRankError, match="Move one under the other"):
            edited(("merge", one, other))


def test_new_values_of_a_facet_by_words_go_by_words():
    lists = Lists(topics=[], facet_list=facets_of(TREE), block=[], synonyms={})
    for name, by_words in [("brands", {"apex"}), ("1", set())]:
        for edit in ({"action": "add"}, {"action": "upload", "uploaded": [Topic("Apex")]}):
            after = Edit(list_name=name, label="Apex", **edit).applied_to(lists)
            assert Taxonomy(after.of(name)).by_words - {"acme"} == by_words
