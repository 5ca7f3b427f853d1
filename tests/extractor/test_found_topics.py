"""The tree that `auto` finds, and how it follows a corpus. The texts are model-written."""

import json
from collections import Counter

import pytest

from attentionrank import CorpusStats, Document, Extractor, Rules
from attentionrank.corpus import Corpus
from attentionrank.taxonomy import Taxonomy
from attentionrank.text.languages import NAMES
from attentionrank.topics.annotations import Annotations
from attentionrank.topics.fitting import Sampled, TopicRequest
from attentionrank.topics.sketch import restore, sketch_of
from attentionrank.topics.subjects import load_subjects
from tests.support.forum import forum
from tests.support.news import stories

NEWS, POSTS = stories(40), forum()


def topics_of(extractor, text, stats):
    return [topic.label for topic in next(extractor.results([text], stats=stats)).topics]


def roots_by_section(extractor, model, told):
    """The root that most stories of each section get, if nearly all get it."""
    counts, results = {}, extractor.results([text for text, _ in told], 10, CorpusStats({}, model))
    for (_, section), result in zip(told, results, strict=True):
        counts.setdefault(section, Counter()).update(
            t.label for t in result.topics if not t.parents
        )
    least = 0.8 * len(told) / len(counts)
    return {
        s: next((root for root, n in c.most_common(1) if n >= least), None)
        for s, c in counts.items()
    }


@pytest.fixture(scope="module")
def news(extractor):
    return extractor.read_sample([text for text, _ in NEWS], TopicRequest("auto"))


@pytest.fixture(scope="module")
def posts(extractor):
    with Corpus(extractor, [text for text, _ in POSTS], TopicRequest("auto")) as corpus:
        yield corpus


def without(news, *sections):
    return [s for s, (_, section) in zip(news.sample, NEWS, strict=True) if section not in sections]


def test_broad_roots_cover_the_corpus_and_open_into_narrower_topics(extractor, news):
    model = news.stats.topics
    roots = roots_by_section(extractor, model, stories(5, seed=1))
    assert roots["football"] == roots["tennis"] == "Sport"
    assert len(set(roots.values()) - {None}) == 5
    taxonomy = Taxonomy(model.topics)
    assert [topic.label for topic in taxonomy.lineage(taxonomy.find("Football"))] == [
        "Sport",
        "Football",
    ]
    assert max(taxonomy.levels.values()) <= 3
    assert sum(not topic.parents for topic in model.topics) <= 12


def test_a_renewal_adds_a_new_subject_and_keeps_the_living(extractor, news):
    first = extractor.fit_topics(TopicRequest("auto"), without(news, "football", "tennis"))
    renewed = extractor.fit_topics(TopicRequest("auto", earlier=first), news.sample)
    before, after = (roots_by_section(extractor, m, stories(5, seed=1)) for m in (first, renewed))
    assert (before.pop("football"), before.pop("tennis")) == (None, None)
    assert after == before | {"football": "Sport", "tennis": "Sport"}


def test_a_renewal_drops_topics_without_documents_unless_they_have_examples(extractor, news):
    request, sample = (
        TopicRequest("auto", earlier=news.stats.topics),
        without(news, "football", "tennis"),
    )
    ids = {topic.id for topic in extractor.fit_topics(request, sample).topics}
    roots = {topic.id for topic in news.stats.topics.topics if not topic.parents}
    assert roots - ids == {"sport"} and "football" not in ids
    sample[0] = Sampled(sample[0].summary, Annotations(ids=["football"]))
    assert {"sport", "football"} <= {t.id for t in extractor.fit_topics(request, sample).topics}


def test_sketches_hold_no_word_and_give_the_same_topics(extractor, news):
    stored = json.dumps([sketch_of(sampled.summary) for sampled in news.sample])
    assert not any(word in stored for word in ("striker", "vaccine", "Wimbledon"))
    restored = [
        Sampled(restore(sketch, Document([text])))
        for sketch, (text, _) in zip(json.loads(stored), NEWS, strict=True)
    ]
    assert extractor.fit_topics(TopicRequest("auto"), restored).topics == news.stats.topics.topics


def test_one_idea_is_one_topic_and_a_template_is_none(posts):
    taxonomy = Taxonomy(posts.stats.topics.topics)
    assert taxonomy.find("fridge") is taxonomy.find("refrigerator") is not None
    assert not any(map(taxonomy.find, ["Example response", "Response", "Reuters"]))


def test_the_main_subject_is_a_topic_though_it_is_in_half_of_the_documents(posts):
    visa = Taxonomy(posts.stats.topics.topics).find("visa").label
    with_visa = [visa in [topic.label for topic in o.result.topics] for o in posts.outcomes(10)]
    assert with_visa == [subject == "visa" for _, subject in POSTS]


def test_a_name_is_a_topic_only_of_texts_that_name_it(extractor, posts):
    assert "France" in topics_of(extractor, "What should I see in France?", posts.stats)
    paris = "What should I see in Paris? We tour the French Riviera and Normandy by car."
    assert "France" not in topics_of(extractor, paris, posts.stats)


def test_names_that_are_alike_stay_apart(extractor):
    faults = ["ran out of disk space", "has a high load", "lost its network", "was rebooted"]
    alerts = [
        f"Host {host} {faults[n % 4]} at {n} o'clock. Please check {host}."
        for host in ("web-5", "web-43")
        for n in range(20)
    ]
    votes = [
        f"The {party} won {n} seats in the election. Voters trust the {party} on taxes."
        for party in ("FPÖ", "SPÖ")
        for n in range(20)
    ]
    stats = extractor.corpus_stats([*alerts, *votes, *(text for text, _ in NEWS[:120])], "auto")
    for text, other in [
        (alerts[0], "43"),
        (alerts[-1], "web-5"),
        (votes[0], "SPÖ"),
        (votes[-1], "FPÖ"),
    ]:
        assert other not in " ".join(topics_of(extractor, text, stats))
    parties = list(map(Taxonomy(stats.topics.topics).find, ["FPÖ", "SPÖ"]))
    assert all(parties) and parties[0] != parties[1] and all(party.parents for party in parties)


def test_lists_block_and_merge_found_topics(posts):
    listed = Extractor(rules=Rules(block=["*itcas*"], synonyms={"germany": "france"}))
    lost = "Where is my suitcase? I lost my suitcase."
    assert "Suitcase" in topics_of(Extractor(), lost, posts.stats)
    assert "Suitcase" not in topics_of(listed, lost, posts.stats)
    merged = topics_of(listed, "What should I see in Germany?", posts.stats)
    assert "France" in merged and "Germany" not in merged


def test_a_pattern_blocks_a_topic_that_holds_its_word(posts):
    model = posts.stats.topics
    assert model.taxonomy(Rules()).find("Schengen visa")
    assert not model.taxonomy(Rules(block=["*schengen*"])).find("Schengen visa")


def test_auto_waits_for_a_hundred_documents(extractor, news):
    assert extractor.fit_topics(TopicRequest("auto"), news.sample[:99]).topics == []


def test_each_general_subject_has_a_label_of_its_own_in_each_language():
    for code in NAMES:
        labels = Counter(subject.labels[code].casefold() for subject in load_subjects())
        assert "" not in labels and labels.most_common(1)[0][1] == 1, code
