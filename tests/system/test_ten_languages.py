import pytest

from attentionrank.errors import ModelError, SettingsError
from attentionrank_indexer.watches.watch import find_watch
from attentionrank_indexer.watches.watch_settings import WatchSettings
from attentionrank_worker.operations import languages
from attentionrank_worker.operations.watching import draft_watch
from attentionrank_worker.tagging.recipes import stored_settings
from attentionrank_worker.tagging.tag_settings import TagSettings
from harness.languages import POLISH, TEXTS


def test_one_index_in_ten_languages(cli, owner, index, tmp_path):
    texts = {f"{code}{n}": text for code, (_, some) in TEXTS.items() for n, text in enumerate(some)}
    owner.fill(index, {id_: {"text": text} for id_, text in (texts | {"pl0": POLISH}).items()})
    assert "--languages auto" in cli("preview", index, "--fields", "text", "--languages", "en").out
    done = cli("backfill", index, "--fields", "text", "--languages", "en", "--wait").out
    assert (
        "3 skipped: The text is in German" in done
        and f"backfill {index} --languages en,de," in done
    )
    assert cli.status(index)["reasons"]["skipped"]["language_de"] == 3
    assert "in German, which is not turned on. Use --languages auto" in cli("status", index).out

    (tmp_path / "topics.txt").write_text("Energy\nFootball\nOpera\n")
    cli("backfill", index, "--languages", "auto", "--topics", tmp_path / "topics.txt", "--wait")
    assert all("Energy" in owner.topics(index, f"{code}0") for code in TEXTS if code != "zh")
    assert all(stamp["language"] == id_[:2] for id_, stamp in owner.stamps(index).items())
    assert cli.status(index)["reasons"] == {"skipped": {"language_pl": 1}}
    for code, (tag, _) in TEXTS.items():
        body = {
            "query": {"term": {"keyphrases_meta.labels": f"ar_language_{code}"}},
            "aggs": {"tags": {"terms": {"field": "keyphrases", "size": 1}}},
        }
        reply = owner.call("POST", f"/{index}/_search", body)
        assert reply["aggregations"]["tags"]["buckets"] == [{"key": tag, "doc_count": 3}]


def test_a_field_can_state_the_language(cli, owner, index):
    owner.fill(index, {"1": {"text": "Kindergarten", "lang": "de"}})
    cli("backfill", index, "--fields", "text", "--language-field", "lang", "--wait")
    assert owner.stamp(index, "1")["language"] == "de"


def fill(owner, index, **counts):
    texts = [TEXTS[code][1][n % 3] for code, count in counts.items() for n in range(count)]
    owner.fill(index, {str(n): {"text": text} for n, text in enumerate(texts)})


def languages_of(state, index):
    return stored_settings(state, find_watch(state, index)).languages


def test_a_new_watch_takes_the_languages_of_a_sample_and_keeps_them(idle, owner, state, index):
    fill(owner, index, de=36, en=3, fr=1)
    for command in ("preview", "watch"):
        said = idle(command, index, "--fields", "text").out
        assert "German (90%), English (8%)." in said and "470 MB" in said
    assert languages_of(state, index) == "de,en"
    fill(owner, index, fr=40)
    assert "French" not in idle("watch", index, "--top", "5").out
    idle("watch", index, "--languages", "en,de")
    assert languages_of(state, index) == "de,en"


def test_an_empty_index_that_turns_out_german_gets_its_cure(cli, owner, shared_state, index):
    owner.create(index, mappings={"properties": {"text": {"type": "text"}}})
    cli("watch", index, "--fields", "text")
    fill(owner, index, de=3)
    cli("backfill", index, "--wait")
    assert f"attentionrank backfill {index} --languages en,de" in cli("status", index).out
    assert "(3 tagged)" in cli("backfill", index, "--languages", "en,de", "--wait").out
    assert languages_of(shared_state, index) == "de,en"


@pytest.mark.parametrize(
    ("lacking", "error", "left"),
    [("load_language", SettingsError, "en,de"), ("locate", ModelError, "en")],
)
def test_a_language_that_cannot_be_had_stays_off_with_its_cure(
    owner, state, index, monkeypatch, capsys, lacking, error, left
):
    def fail(name):
        if name not in ("en", "de"):
            raise error("Fetch it.")

    fill(owner, index, en=5, ja=3, de=2)
    monkeypatch.setattr(languages, lacking, fail)
    draft = draft_watch(
        state, index, WatchSettings(fields={"text": 1}), lambda same: same, None, print
    )
    assert draft.settings.languages == left
    assert (
        f"Fetch it. Then run: attentionrank backfill {index} --languages en,ja,de"
        in capsys.readouterr().out
    )


def test_an_old_recipe_keeps_its_languages_and_english_for_a_text_in_doubt():
    recipes = [{}, {"format": 3}, {"format": 2, "languages": "de,English,fr"}]
    recipes.append(TagSettings(languages="de,en").as_recipe())
    read = [TagSettings.from_recipe(recipe).languages for recipe in recipes]
    assert read == ["en", "en", "English,de,fr", "de,en"]
