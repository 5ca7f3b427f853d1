"""Which documents a teaching queue asks about, and what it says of quality. The texts are model-written."""

from itertools import islice

import pytest

from attentionrank.taxonomy import Taxonomy
from attentionrank.topics.annotations import Annotations
from attentionrank.topics.fitting import TopicRequest
from attentionrank.topics.teaching import gaps, quality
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
