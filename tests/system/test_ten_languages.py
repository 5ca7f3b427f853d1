from harness.languages import POLISH, TEXTS


def test_one_index_in_ten_languages(cli, owner, index, tmp_path):
    texts = {f"{code}{n}": text for code, (_, some) in TEXTS.items() for n, text in enumerate(some)}
    owner.fill(index, {id_: {"text": text} for id_, text in (texts | {"pl0": POLISH}).items()})
    assert "--languages auto" in cli("preview", index, "--fields", "text").out
    cli("backfill", index, "--fields", "text", "--wait")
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
    assert owner.stamp(index, "1")["reason"] == "language_de"
