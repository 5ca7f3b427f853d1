"""How true the found trees of the report sets are, by the judgements in `benchmarks/judged/`.

python -m benchmarks.true_topics DATA/keyphrases [--profile turbo] [--ask]

A change of the code gives other trees. `--ask` then prints the rows that lack a verdict.
"""

import argparse
import random
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import mean

from attentionrank import Extractor
from attentionrank.topics.assignment import Limits, with_ancestors
from attentionrank.topics.fitting import Sampled, TopicRequest
from attentionrank.topics.summary import Summary
from benchmarks.categories import category_parser, print_table
from training.tree_sets import REPORT, UNRELATED, judgements, summaries_of

JUDGED = Path(__file__).parent / "judged"
SCORES = (0.9, 0.7, 0.6, 0.5)
_JUDGED_DOCUMENTS = 100


class FoundTree:
    def __init__(self, name: str, extractor: Extractor, arguments: argparse.Namespace) -> None:
        def read(collection: str) -> dict[str, Summary]:
            return summaries_of(extractor, arguments.data, collection, arguments.cache)

        self.name, self.summaries, self._extractor = name, read(name), extractor
        self._unrelated = [
            s for other in UNRELATED[REPORT[name].language] for s in read(other).values()
        ]
        sample = list(map(Sampled, self.summaries.values()))
        self.model = extractor.fit_topics(TopicRequest("auto"), sample)
        self._drawn = random.Random(0).sample(sorted(self.summaries), _JUDGED_DOCUMENTS)
        self._pairs = {
            (row["id"], row["topic"]): row["true"] == "1"
            for row in judgements(JUDGED / "pairs.tsv", name)
        }
        self._entries = {
            (row["entry"], row["parent"]): row["verdict"] == "good"
            for row in judgements(JUDGED / "entries.tsv", name)
        }

    def topics(self, summaries: Sequence[Summary], score: float | None = None) -> list[list[str]]:
        model, rules = replace(self.model, limits=Limits(least_score=score)), self._extractor.rules
        earned = model.assign_all(summaries, self._extractor.embedder, rules)
        return [[a.label for a in with_ancestors(some, model.taxonomy(rules))] for some in earned]

    def pairs(self, score: float | None = None) -> list[tuple[str, str]]:
        """Each drawn document's id with each of its topics."""
        given = self.topics([self.summaries[id_] for id_ in self._drawn], score)
        return [
            (id_, label) for id_, some in zip(self._drawn, given, strict=True) for label in some
        ]

    @property
    def entries(self) -> list[tuple[str, str]]:
        return [(topic.label, "".join(topic.parents)) for topic in self.model.topics]

    def unjudged(self) -> Iterator[tuple[str, str]]:
        yield from (entry for entry in self.entries if entry not in self._entries)
        yield from (pair for pair in self.pairs(min(SCORES)) if pair not in self._pairs)

    def truth(self, score: float | None = None) -> float:
        return 100 * mean(self._pairs[pair] for pair in self.pairs(score) if pair in self._pairs)

    def cover(self, score: float | None = None) -> float:
        """The percentage of documents with a topic that at most half of them have."""
        given = self.topics(list(self.summaries.values()), score)
        sizes = Counter(label for some in given for label in some)
        return 100 * mean(any(2 * sizes[label] <= len(given) for label in some) for some in given)

    def figures(self) -> dict[str, float]:
        pairs, entries = self.pairs(), self.entries
        judged = [pair in self._pairs for pair in pairs] + [e in self._entries for e in entries]
        return {
            "% of documents' topics that pass": self.truth(),
            "% of entries that pass": 100
            * mean(self._entries[e] for e in entries if e in self._entries),
            "% of documents covered": self.cover(),
            "Topics": len(entries),
            "% of unrelated documents with a topic": 100
            * mean(map(bool, self.topics(self._unrelated))),
            "% of pairs and entries with a verdict": 100 * mean(judged),
            **{f"At {score}: % that pass": self.truth(score) for score in SCORES},
            **{f"At {score}: % covered": self.cover(score) for score in SCORES},
        }


def found_trees(arguments: argparse.Namespace) -> Iterator[FoundTree]:
    """A profile serves English alone, so only the default is tried on another language."""
    for name, source in REPORT.items():
        if source.language == "en" or arguments.profile == "fast":
            yield FoundTree(name, Extractor(arguments.profile, language=source.language), arguments)


def main() -> None:
    options = category_parser(__doc__)
    options.add_argument("--ask", action="store_true")
    arguments = options.parse_args()
    if not arguments.ask:
        print_table("", {tree.name: tree.figures() for tree in found_trees(arguments)})
        return
    for tree in found_trees(arguments):
        for row in tree.unjudged():
            print(tree.name, *row, sep="\t")


if __name__ == "__main__":
    main()
