"""What the benchmarks of topics share: the six category sets, and weights that have not seen them."""

import argparse
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from statistics import mean
from unittest import mock

from attentionrank import Extractor
from attentionrank.evaluation.clicks import click_score, commonest_keys
from attentionrank.topics import weights
from attentionrank.topics.annotations import Annotations
from attentionrank.topics.assignment import with_ancestors
from attentionrank.topics.fitting import Sampled, TopicChoice, TopicRequest
from attentionrank.topics.labels import LabelEmbedder
from attentionrank.topics.model import TopicModel
from benchmarks.common import STANDARD, parser, print_header, print_row
from training.fit_topics import IMPORTANCE, Trainer, fit_vagueness, read_tuning_sets
from training.topic_sets import ReadSet, kept_in, read_set

CATEGORY_SETS = ("arxiv-cs", "aws-datasets", "banking77", "cfpb-complaints", "movies", "selfhosted")


def category_parser(description: str | None) -> argparse.ArgumentParser:
    options = parser(description)
    options.add_argument("--cache", type=Path, help="a folder that keeps the encoded sets")
    options.add_argument("--profile", choices=("fast", "turbo"), default="fast")
    return options


class Labelled:
    """One set. Every third row is scored, from the first on, and the others may be examples."""

    def __init__(self, extractor: Extractor, read: ReadSet) -> None:
        self.extractor, self.read, self.rows = extractor, read, range(len(read.gold))
        self.labels = commonest_keys(read.gold, STANDARD, least=5)
        self.scored = self.rows[::3]
        self.others = [row for row in self.rows if row not in self.scored]

    @cached_property
    def right(self) -> list[list[str]]:
        """Each document's gold labels that the list has, as the list spells them."""
        listed = {STANDARD.normalize(label): label for label in self.labels}
        return [
            [listed[k] for k in STANDARD.distinct(keys) if k in listed] for keys in self.read.gold
        ]

    def annotations(self, row: int) -> Annotations:
        return Annotations(ids=[label.casefold() for label in self.right[row]])

    def sample(self, examples: Sequence[int] = ()) -> list[Sampled]:
        annotations = {row: self.annotations(row) for row in examples}
        return [
            Sampled(s, annotations.get(row, Annotations()))
            for row, s in enumerate(self.read.summaries)
        ]

    def fit(self, topics: TopicChoice, examples: Sequence[int] = ()) -> TopicModel:
        return self.extractor.fit_topics(TopicRequest(topics), self.sample(examples))

    def topics(self, model: TopicModel, rows: Sequence[int]) -> list[list[str]]:
        """As a watch writes them."""
        embedder, rules = self.extractor.embedder, self.extractor.rules
        earned = model.assign_all([self.read.summaries[row] for row in rows], embedder, rules)
        return [[a.label for a in with_ancestors(some, model.taxonomy(rules))] for some in earned]

    def click_f1(self, found: Sequence[Sequence[str]], rows: Sequence[int]) -> float:
        return click_score(found, [self.read.gold[row] for row in rows], self.labels, STANDARD).f1

    def f1_with(self, examples: Sequence[int]) -> float:
        """Of the list. Without examples, all rows are scored."""
        rows = self.scored if examples else self.rows
        return self.click_f1(self.topics(self.fit(self.labels, examples), rows), rows)


class Sets:
    """The topic weights are fitted with the default profile, whichever one is scored."""

    def __init__(self, arguments: argparse.Namespace) -> None:
        self._data, self._cache, self._profile = arguments.data, arguments.cache, arguments.profile
        self.extractor, self._default = (
            Extractor(self._profile, language="en"),
            Extractor(language="en"),
        )

    def read(self, name: str) -> ReadSet:
        folder = self._cache and (
            self._cache if self._profile == "fast" else self._cache / self._profile
        )
        return read_set(self.extractor, self._data, name, folder)

    def each(self, names: Sequence[str] = CATEGORY_SETS) -> Iterator[tuple[str, Labelled]]:
        """While a set is in hand, the topic weights are those that were fitted without it."""
        for name in names:
            with _weights(self._without(name) if name in IMPORTANCE else {}):
                yield name, Labelled(self.extractor, self.read(name))

    def _without(self, name: str) -> dict[str, object]:
        embed = LabelEmbedder(self.extractor.embedder("en"), "en")
        others = {other: read for other, read in self._tuning.items() if other != name}
        fitted = kept_in(self._cache, f"without-{name}", lambda: asdict(self._trainer.fit(name)))
        return {
            "weights": fitted,
            "vagueness": {embed.embedder.model: fit_vagueness(embed, others)},
        }

    @cached_property
    def _tuning(self) -> dict[str, ReadSet]:
        return read_tuning_sets(self._default, self._data, self._cache)

    @cached_property
    def _trainer(self) -> Trainer:
        return Trainer(self._tuning, LabelEmbedder(self._default.embedder("en"), "en"))


@contextmanager
def _weights(changed: dict[str, object]) -> Iterator[None]:
    with mock.patch.dict(weights._stored(), changed):
        weights.weights_for.cache_clear()
        yield
    weights.weights_for.cache_clear()


def print_table(title: str, columns: dict[str, dict[str, float]], with_mean: bool = True) -> None:
    """`columns` has each set's figures by row."""
    print_header([title, *columns, *["Mean"] * with_mean])
    for row in next(iter(columns.values())):
        values = [column[row] for column in columns.values()]
        print_row([row, *values, *[float(mean(values))] * with_mean])
