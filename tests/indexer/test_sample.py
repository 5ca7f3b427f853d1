from collections import Counter

from attentionrank_indexer.corpus import sample as sampling
from attentionrank_indexer.corpus.tables import FrequencyTable, trim
from harness.owner import eventually, sample


def test_a_sample_is_drawn_in_pages_from_the_whole_index(owner, state, index, monkeypatch):
    owner.create(index, shards=3)
    owner.fill(index, sample(300))
    monkeypatch.setattr(sampling, "_PAGE", 40)

    def drawn(size, seed=0):
        return {int(place["_id"]) for place in sampling.draw(state.engine, index, None, size, seed)}

    assert len(drawn(120)) == 120 and min(drawn(120)) < 30 < 270 < max(drawn(120))
    assert drawn(120) != drawn(120, seed=1)
    assert drawn(1000) == set(range(300))


def test_an_index_larger_than_its_sample(cli, owner, index):
    owner.fill(index, sample(150))
    assert cli("preview", index, "--fields", "text", "--size", 20, "--json").json["sampled"] == 20
    cli("watch", index, "--fields", "text", "--sample-size", 100)
    assert eventually(lambda: cli.status(index)["df"])["documents"] == 100


def test_a_table_is_trimmed_to_its_commonest_phrases():
    tables = {
        "en": FrequencyTable(9, Counter(rare=1, pump=7, roof=3)),
        "de": FrequencyTable(2, Counter(dach=1)),
    }
    trim(tables, 2)
    assert tables == {
        "en": FrequencyTable(9, Counter(pump=7, roof=3)),
        "de": FrequencyTable(2, Counter(dach=1)),
    }
