"""Which documents a teaching queue asks about, and what it says of quality. The texts are model-written."""

from itertools import islice

import pytest

from attentionrank.taxonomy import Taxonomy, Topic
from attentionrank.topics.annotations import Annotations
from attentionrank.topics.facet_models import facet_requests, fit_facet
from attentionrank.topics.facets import facets_of
from attentionrank.topics.fitting import TopicRequest
from attentionrank.topics.teaching import gaps, quality
from attentionrank.topics.teaching.joint_queue import TOPICS, JointQueue
from attentionrank.topics.teaching.queue import TeachingQueue
from tests.support.news import SENTENCES, stories

NEWS = stories(25)
LISTED = ["Football", "Tennis", "Markets", "Health", "Cooking", "Knitting"]
"""It lacks Space, and no story is about knitting."""


@pytest.fixture(scope="module")
def tally(extractor):
    return extractor.read_sample([text for text, _ in NEWS], TopicRequest(LISTED))


@pytest.fixture
def queue(extractor, tally):
    model = tally.stats.topics
    return TeachingQueue(model, Taxonomy(model.topics), tally.sample, extractor.embedder)


def answer(queue, numbers, **meant):
    for number in numbers:
        section = NEWS[number][1]
        queue.annotate(
            number, Annotations(ids=meant.get(section, [section] * (section != "space")))
        )


def test_the_first_questions_cover_every_kind_of_document(queue):
    first = list(islice(queue.choose(), len(SENTENCES)))
    assert {NEWS[number][1] for number in first} == SENTENCES.keys()
    answer(queue, first[:2])
    following = list(islice(queue.choose(taken=first[2:4], barred=first[4:5]), 20))
    assert not set(following) & set(first[:5])


def test_answers_count_in_the_next_proposal_and_can_be_taken_back(queue):
    last, others = len(NEWS) - 1, range(5, 36, 6)
    assert {NEWS[number][1] for number in (last, *others)} == {"space"}
    before = queue.proposal(last)
    answer(queue, others, space=["knitting"])
    assert [topic.label for topic in queue.proposal(last).topics] == ["Knitting"]
    for number in others:
        queue.annotate(number, Annotations())
    assert queue.proposal(last) == before != queue.proposal(0)


def test_an_estimate_needs_examples_and_narrows_with_more(queue):
    widths = []
    for count in (quality.LEAST_EXAMPLES - 1, 12, 90):
        answer(queue, range(count))
        overall = quality.overall(quality.judged_examples(queue))
        widths.append(overall and overall.f1.high - overall.f1.low)
    assert widths[0] is None and widths[1] > widths[2] > 0
    assert overall.f1.low < overall.f1.value > 90


def test_an_example_is_not_judged_by_itself(queue):
    """Answers that follow no rule cannot be predicted, however well they are remembered."""
    for number in range(60):
        queue.annotate(number, Annotations(ids=[LISTED[number // 6 % 5].lower()]))
    assert quality.overall(quality.judged_examples(queue)).f1.value < 35


def test_the_report_names_what_is_confused_and_what_is_missing(extractor, queue):
    eruptions = [f"The volcano threw lava and ash {n} metres high." for n in range(5)]
    for sampled in extractor.read_sample(eruptions, TopicRequest(LISTED)).sample:
        queue.add(sampled)
    assert gaps.new_topics(queue)[0] in [gaps.NewTopic(label, 5) for label in ("Volcano", "Lava")]
    answer(queue, range(18), tennis=["knitting"])
    untaught = quality.judged_examples(queue, is_taught=False)
    assert quality.confusions(untaught)[0] == quality.Confusion("Tennis", "Knitting", 3)
    assert {topic.label for topic in quality.by_topic(untaught)[:2]} == {"Tennis", "Knitting"}


def scores_with(extractor, tally, listed, answers):
    """Each story's scores by label, after the stories with these numbers got these answers."""
    sample = [
        sampled._replace(annotations=Annotations(answers.get(number)))
        for number, sampled in enumerate(tally.sample)
    ]
    model = extractor.fit_topics(TopicRequest(listed), sample)
    earned = model.assign_all([s.summary for s in sample], extractor.embedder, extractor.rules)
    return [{topic.label: topic.score for topic in some} for some in earned]


def test_a_topic_without_an_example_keeps_what_its_label_earns(extractor, tally):
    answers = {n: [s] * (s != "space") for n, (_, s) in enumerate(NEWS[:36]) if s != "health"}
    before, after = (scores_with(extractor, tally, LISTED, some) for some in ({}, answers))
    earned = {n: scores["Health"] for n, scores in enumerate(before) if "Health" in scores}
    assert len(earned) >= 25 and all(after[n].get("Health", 0) >= earned[n] for n in earned)


def test_examples_of_one_topic_do_not_spread_it_over_the_others(extractor, tally):
    listed = ["Markets", "Health", "Cooking", "Other"]
    others = [n for n, (_, section) in enumerate(NEWS) if section.title() not in listed]
    scores = scores_with(extractor, tally, listed, {n: ["other"] for n in others[:10]})
    assert [n for n, labels in enumerate(scores) if "Other" in labels] == others


def test_a_rare_topic_is_seen_among_the_first_questions(extractor, tally):
    rare = extractor.read_sample(["Knit a scarf with wool and two needles."], TopicRequest(LISTED))
    model = tally.stats.topics
    sample = [*tally.sample, *rare.sample]
    queue = TeachingQueue(model, Taxonomy(model.topics), sample, extractor.embedder)
    assert len(NEWS) in islice(queue.choose(), 3 * len(LISTED))


def test_no_figure_rests_on_a_few_examples(queue):
    answer(queue, [*range(0, 60, 6), 1])
    figures = {t.label: t.recall for t in quality.by_topic(quality.judged_examples(queue))}
    assert (figures["Football"], figures["Tennis"]) == (100, None)
    nothing = quality.Judged(frozenset(), frozenset(), 1)
    assert quality.overall([*quality.judged_examples(queue)[:1], *[nothing] * 20]) is None


def test_one_queue_serves_all_lists_that_go_by_meaning(extractor, tally):
    facets = facets_of({"Desk": ["K1", "K2"], "Word": [Topic("Goal", match="words")]})
    models = {TOPICS: tally.stats.topics} | {
        name: fit_facet(name, request, tally.sample, extractor.embedder)
        for name, request in facet_requests(facets).items()
    }
    queue = JointQueue(models, tally.sample, extractor.embedder, extractor.rules)
    asked = list(islice(queue.choose(), 18))
    for number in asked:
        section = NEWS[number][1]
        desk = {"desk": ["k1" if section in ("football", "tennis") else "k2"]}
        queue.annotate(number, Annotations([section] * (section != "space"), facets=desk))
    unasked = next(n for n, (_, s) in enumerate(NEWS) if s == "tennis" and n not in asked)
    proposed = {name: p.topics[0].label for name, p in queue.proposals(unasked).items()}
    assert proposed == {TOPICS: "Tennis", "desk": "K1"}
    queue.annotate(asked[0], Annotations(["football"]))
    rest = set(queue.choose())
    assert [number for number in asked if number in rest] == asked[:1]
