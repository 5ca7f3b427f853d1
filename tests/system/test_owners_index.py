"""A watch costs the owner's queries few fields, and loses none of their settings."""

import pytest

from attentionrank_indexer.watches.watch import find_watch
from attentionrank_worker.operations import watching
from attentionrank_worker.tagging.recipes import stored_settings
from harness.owner import PUMP

PATHS = "keyphrases_paths"
DEEP = "Home > Energy > Heating > Pumps > Heat pump\n"


def levels(owner, index):
    return owner.call("GET", f"/{index}/_mapping")[index]["mappings"]["properties"][PATHS][
        "properties"
    ]


def test_a_query_of_80_words_on_all_fields_works_after_a_watch(idle, owner, index):
    owner.fill(index, {"1": {"text": PUMP}})
    idle("watch", index, "--fields", "text")
    words = " ".join(["heat", *(f"word{n}" for n in range(79))])
    found = owner.call(
        "POST", f"/{index}/_search", {"query": {"simple_query_string": {"query": words}}}
    )
    assert found["hits"]["total"]["value"] == 1 and list(levels(owner, index)) == [
        "lvl0",
        "lvl1",
        "lvl2",
    ]


def test_a_deeper_level_than_is_mapped_fails_no_write(idle, owner, index):
    owner.create(index, mappings={"dynamic": "strict", "properties": {"text": {"type": "text"}}})
    idle("watch", index, "--fields", "text")
    assert owner.put(index, "1", {PATHS: {"lvl7": ["A > B"]}})["result"] == "created"


def test_levels_come_with_a_deeper_list_and_status_names_one_without_room(
    cli, owner, index, tmp_path
):
    def limit_fields(limit):
        owner.call("PUT", f"/{index}/_settings", {"mapping.total_fields.limit": limit})

    (file := tmp_path / "topics.txt").write_text("Home > Heat pump\n")
    owner.fill(index, {"1": {"text": PUMP}})
    cli("backfill", index, "--fields", "text", "--topics", file, "--wait")
    assert len(levels(owner, index)) == 2

    limit_fields(15)
    file.write_text(DEEP)
    assert f"may not map {PATHS}.lvl2" in cli("backfill", index, "--topics", file, "--wait").err
    assert f"may not map {PATHS}.lvl2" in cli("status", index).out
    assert owner.facets(index, field=f"{PATHS}.lvl1") == {"Home > Energy": 1}

    limit_fields(None)
    cli("watch", index)
    cli("backfill", index, "--wait")
    assert owner.facets(index, field=f"{PATHS}.lvl4") == {DEEP.strip(): 1}
    assert "may not map" not in cli("status", index).out


@pytest.mark.parametrize("is_watched", [True, False])
def test_two_changes_of_a_watch_at_one_moment_both_hold(
    idle, owner, state, index, monkeypatch, is_watched
):
    owner.create(index)
    if is_watched:
        idle("watch", index, "--fields", "text")
    save_watch = watching.save_watch

    def overtaken(*arguments):
        monkeypatch.undo()
        idle("watch", index, "--fields", "text", "--top", 4, "--sample-size", 200)
        return save_watch(*arguments)

    monkeypatch.setattr(watching, "save_watch", overtaken)
    idle("watch", index, "--fields", "text", "--max-df", 0.3)
    watch = find_watch(state, index)
    settings = stored_settings(state, watch)
    assert (settings.top, settings.max_df, watch.sample_size) == (4, 0.3, 200)
