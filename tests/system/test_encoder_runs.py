"""A backfill gives each text to the encoder once, and leaves nothing of that behind."""

from collections import Counter

from attentionrank_indexer.documents.content import Address, Content
from attentionrank_indexer.watches.kept_analyses import KeptAnalyses, StoredAnalysis, keep_analyses
from attentionrank_indexer.watches.watch import find_watch
from harness.owner import eventually
from tests.support import news

FLAGS = ("--fields", "text", "--profile", "turbo")


def test_a_first_backfill_reads_each_text_once(cli, shared_worker, shared_state, owner, index):
    mark = index.replace("-", "")
    sources = {id_: {"text": f"{s['text']} {mark} {id_}"} for id_, s in news.sources(20).items()}
    owner.fill(index, sources)
    cli("backfill", index, *FLAGS, "--wait")
    read = (shared_worker.folder / "encoder-runs").read_text().splitlines()
    assert list(Counter(text for text in read if mark in text).values()) == [1] * len(sources)
    tagged = owner.sources(index)
    assert all(source["keyphrases"] for source in tagged.values())
    watch_id = find_watch(shared_state, index).watch_id
    eventually(lambda: not shared_state.keys(StoredAnalysis, watch_id))

    owner.fill(index, {"copy": sources[first := min(sources)]})
    eventually(lambda: owner.tags(index, "copy"))
    for field in ("keyphrases", "keyphrases_topics"):
        assert owner.sources(index)["copy"][field] == tagged[first][field]


def test_an_analysis_serves_only_its_own_text_and_settings(idle, state, owner, index):
    owner.fill(index, news.sources(1))
    idle("watch", index, *FLAGS)
    watch, address = find_watch(state, index), Address(index, "a")
    text, edited = (Content([(words, 1)], address=address) for words in ("Pumps.", "Pipes."))
    keep_analyses(state, watch, [(text, [1, 2])])

    def analysis(content, of_watch):
        kept = KeptAnalyses(state, of_watch)
        kept.addresses = [address]
        return kept.attach(content).analysis

    assert analysis(text, watch) == [1, 2]
    assert analysis(edited, watch) is None
    assert analysis(text, watch.model_copy(update={"version": "other"})) is None
