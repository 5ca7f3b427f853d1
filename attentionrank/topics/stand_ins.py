"""Give one-sided examples something to contrast with.

Ten examples that all say "Other" do not show where "Other" ends, so it would spread over the index.
Documents that clearly earn another topic by its label stand in for the examples that are missing.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from attentionrank.topics.examples import TrainingExample
from attentionrank.topics.scorer import Scorer
from attentionrank.topics.summary import Summary

_ENOUGH_OTHERS = 5
"""The number of examples with other answers at which none is missing."""
_EACH = 6
"""The stand-ins for one missing example. They are less sure than one, so it takes several."""
_MOST_SCORED = 500


def stand_ins(
    scorer: Scorer, examples: Sequence[TrainingExample], sample: Sequence[Summary]
) -> list[TrainingExample]:
    """Further examples from the sample, with the topics that the labels alone give them."""
    whole = [example for example in examples if example.wrong is None]
    answers = Counter(example.right for example in whole)
    usual, times = max(answers.items(), key=lambda item: item[1], default=(frozenset(), 0))
    wanted = round(_EACH * (min(times / 2, _ENOUGH_OTHERS) - (len(whole) - times)))
    if wanted < 1 or len(sample) <= len(examples):
        return []
    taught = {id(example.summary) for example in examples}
    others = [summary for summary in sample if id(summary) not in taught][-_MOST_SCORED:]
    clear = _clear_cases(scorer.untaught(), whole, usual, others)
    # At even steps through each topic's documents, from the surest to the least sure.
    steps = np.linspace(0, len(clear) - 1, min(wanted, len(clear))).astype(int)
    return [clear[step] for step in steps]


def _clear_cases(
    scorer: Scorer,
    examples: Sequence[TrainingExample],
    usual: frozenset[int],
    others: Sequence[Summary],
) -> list[TrainingExample]:
    """The documents whose best topic scores higher than on any example, in the order of the topics.

    A topic that has an example, or that an example with an unusual answer turned down, needs none.
    """
    scored = scorer.scores([*(example.summary for example in examples), *others])
    topics, scores, highest = scored.topics, scored.probabilities, np.zeros(len(scorer.topics))
    for row, example in enumerate(examples):
        np.maximum.at(highest, topics[row], scores[row])
        highest[list(example.right)] = 1
        if example.right != usual:
            highest[topics[row, scores[row] >= scorer.threshold]] = 1
    found = []
    for row, summary in enumerate(others, len(examples)):
        if (given := scored.picked(row)) and scores[row].max() > highest[given[0]]:
            example = TrainingExample(summary, scorer.with_ancestors(given))
            found.append(((given[0], -scores[row].max()), example))
    return [example for _, example in sorted(found, key=lambda pair: pair[0])]
