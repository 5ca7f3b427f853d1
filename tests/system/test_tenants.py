"""Two filtered aliases share an index and a field."""

import json

import pytest

from attentionrank_indexer import Connection, Searcher
from harness.owner import BREAD, PUMP, eventually, own_fields


@pytest.mark.needs("lang-painless")
def test_each_tenant_has_its_own_lists_and_a_shared_document_stays_with_one(
    cli, owner, index, tmp_path
):
    a, b = f"{index}-a", f"{index}-b"
    aliases = {name: {"filter": {"term": {"tenant": name[-1]}}} for name in (a, b)}
    owner.create(index, aliases=aliases | {f"{index}-twin": aliases[a]})
    documents = {
        "a": {"text": PUMP, "tenant": "a"},
        "b": {"text": f"{PUMP} {BREAD}", "tenant": "b"},
        "both": {"text": PUMP, "tenant": ["a", "b"]},
    }
    owner.fill(index, documents)
    for name, tag in ((a, "alpha"), (b, "beta")):
        (tmp_path / name).write_text(f"heat pump => {tag}\n")
        cli("backfill", name, "--fields", "text", "--synonyms", tmp_path / name, "--wait")
    for name in (index, f"{index}-twin"):
        assert "already writes keyphrases" in cli.refusal("watch", name, "--fields", "text")

    def tag_of(id_):
        return {"alpha", "beta"} & set(owner.tags(index, id_))

    def settle():
        for name in (a, b, a, b):
            cli("retag", name, "--wait")

    settle()
    assert list(map(tag_of, documents)) == [{"alpha"}, {"beta"}, {"alpha"}]
    assert owner.writes(index) == 6
    assert [(cli.status(n)["shared"], cli.status(n)["outdated"]) for n in (a, b)] == [
        (0, 0),
        (1, 0),
    ]
    searcher = Searcher(Connection(cli.settings["search_url"]), b, cli.settings["state_index"])
    assert not searcher.complete("alp") and searcher.complete("bet")
    assert "alpha" not in cli("phrases", b, "--in-use").out
    assert "sourdough" not in cli("phrases", a, "--in-use").out

    # An edit is served by the tenant that has the document, and a move by the one that gets it.
    owner.call("POST", f"/{index}/_update/both", {"doc": {"text": f"{PUMP} Again."}})
    owner.call("POST", f"/{index}/_update/a", {"doc": {"tenant": "b"}})
    settle()
    assert (tag_of("a"), tag_of("both"), owner.writes(index)) == ({"beta"}, {"alpha"}, 10)

    cli("unwatch", a, "--remove-tags")
    eventually(lambda: tag_of("both") == {"beta"})
    assert "already writes keyphrases" in cli.refusal("watch", index, "--fields", "text")
    cli("backfill", a, "--fields", "text", "--wait")
    owner.put(index, "new", documents["a"])
    eventually(lambda: owner.tags(index, "new"))
    cli("unwatch", b, "--remove-tags")
    sources = owner.sources(index)
    assert sources["new"]["keyphrases"] and sources["b"] == documents["b"] == own_fields(
        sources["b"]
    )


def test_a_second_query_is_said_to_replace_the_first(idle, owner, index):
    owner.fill(index, {"1": {"text": PUMP, "tenant": "a"}})
    a, b = (json.dumps({"term": {"tenant": name}}) for name in "ab")
    assert not idle("backfill", index, "--fields", "text", "--query", a).err
    assert not idle("backfill", index, "--query", a).err
    said = idle("backfill", index, "--query", b).err
    assert "was replaced" in said and a in said and "an alias of its own" in said
    assert not idle("watch", index, "--query", "").err
    assert "all its documents" in idle("watch", index, "--query", a).err
