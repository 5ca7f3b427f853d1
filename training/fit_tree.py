"""Fit the two checks of a found tree on the model-labelled judgements in `training/data/`.

python -m training.fit_tree DATA/keyphrases [--cache FOLDER] [--profile fast|turbo|multilingual]

Run it once for each profile. It prints how well each set is judged by weights that have not seen it.
"""

import argparse
import functools
import json
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from attentionrank import Extractor, Topic
from attentionrank.topics.discovery.clustering import cluster
from attentionrank.topics.discovery.entries import Entry, EntryCheck
from attentionrank.topics.discovery.naming import possible_labels
from attentionrank.topics.discovery.phrase_groups import find_phrase_groups
from attentionrank.topics.judged_prior import JudgedPrior
from attentionrank.topics.labels import LabelEmbedder
from attentionrank.topics.subjects import subject_named
from attentionrank.topics.summary import Summary
from attentionrank.topics.weights import BIAS, judged_weights
from training.tree_sets import TUNING, judgements, summaries_of
from training.tuning_sets import DATA

JUDGED = Path(__file__).parent / "data"
_SETS = {
    "fast": [name for name, source in TUNING.items() if source.language == "en"],
    "turbo": [
        *("news", "bills", "banking77", "issues-corefx", "se-mixed", "se-titles", "aws-datasets"),
        "movies",
    ],
    "multilingual": ["library-de", "news", "se-titles", "banking77", "movies"],
}
"""The sets of each profile. Half of the English ones are enough for so few weights."""
_RAW_COSINES = (
    *("cosine", "centrality", "cosine with the centre", "cosine with the parent"),
    *("repeats the parent", "nearer to another subject", "vagueness"),
)
"""The signals that have another scale with an encoder that we do not know."""


class Row(NamedTuple):
    kind: str
    signals: dict[str, float]
    passed: bool


class JudgedSet:
    """One collection. Its signals depend on the weights that are shipped at the time."""

    def __init__(self, name: str, summaries: Mapping[str, Summary], embed: LabelEmbedder) -> None:
        self.name, self._summaries, self.embed = name, summaries, embed
        self._sample = list(summaries.values())
        self._groups = cluster(self._sample)
        self._pairs = [
            row for row in judgements(JUDGED / "tree-pairs.tsv", name) if row["id"] in summaries
        ]

    @functools.cached_property
    def _prior(self) -> JudgedPrior:
        found = find_phrase_groups(self._sample, self.embed, 0)
        phrases = {group.topic.id: group.topic for group in found}
        topics = {topic.id: topic for topic in (Topic(row["topic"]) for row in self._pairs)}
        for id_ in topics.keys() & phrases.keys():
            if subject_named(id_, self.embed.language) is None:
                topics[id_] = phrases[id_]
        return JudgedPrior.of(list(topics.values()), self.embed)

    def rows(self, check: str) -> Iterator[Row]:
        return self._entry_rows() if check == "entry" else self._pair_rows(check == "in_sample")

    def _pair_rows(self, in_sample: bool) -> Iterator[Row]:
        prior = self._prior.calibrated(self._sample, self._groups) if in_sample else self._prior
        columns = {topic.id: column for column, topic in enumerate(prior.topics)}
        rows = {id_: row for row, id_ in enumerate(dict.fromkeys(p["id"] for p in self._pairs))}
        texts = [self._summaries[id_] for id_ in rows]
        signals = prior.signals(prior.reader.read(texts), prior.vocabulary.tf_idf(texts))
        arrays = {n: np.broadcast_to(v, (len(rows), len(columns))) for n, v in signals.items()}
        for pair in self._pairs:
            place = rows[pair["id"]], columns[Topic(pair["topic"]).id]
            kind = "subject" if prior.reader.is_subject[place[1]] else "phrase"
            yield Row(kind, {n: float(v[place]) for n, v in arrays.items()}, pair["true"] == "1")

    def _entry_rows(self) -> Iterator[Row]:
        """Each entry beside those above it. One whose phrase the sample no longer gives is left out."""
        labels, prior = possible_labels(self._sample, self._groups, self.embed)
        check, by_id = EntryCheck(prior), {label.topic.id: label for label in labels}
        menus: dict[str, dict[str, Entry]] = defaultdict(dict)
        for row in judgements(JUDGED / "tree-entries.tsv", self.name):
            menu, label = menus[row["menu"]], by_id.get(Topic(row["entry"]).id)
            if label and (row["parent"] in menu or not row["parent"]):
                entry = Entry(label, menu.get(row["parent"]))
                if row["verdict"]:
                    signals = check.signals(entry, [*menu.values()])
                    passed = row["verdict"] == "good"
                    yield Row("phrase" if label.phrase else "subject", signals, passed)
                menu[row["entry"]] = entry


def fit(rows: Sequence[Row], left_out: Collection[str]) -> dict[str, dict[str, float]]:
    """A logistic regression for each kind of label, on all its signals but those `left_out`."""
    fitted = {}
    for kind in ("subject", "phrase"):
        some = [row for row in rows if row.kind == kind]
        names = sorted(
            {n for row in some for n, value in row.signals.items() if value} - {*left_out}
        )
        values = np.array([[row.signals.get(name, 0) for name in names] for row in some], float)
        mean, spread = values.mean(axis=0), values.std(axis=0) + 1e-3
        model = LogisticRegression(C=0.1).fit((values - mean) / spread, [r.passed for r in some])
        weights = model.coef_[0] / spread
        rounded = np.round([*weights, model.intercept_[0] - weights @ mean], 3).tolist()
        fitted[kind] = dict(zip([*names, BIAS], rounded, strict=True))
    return fitted


def held_out(sets: Mapping[str, Sequence[Row]], left_out: Collection[str]) -> Iterator[float]:
    """The log odds of each row, by weights that were fitted without its set."""
    for name, rows in sets.items():
        fitted = fit([row for other in sets if other != name for row in sets[other]], left_out)
        for row in rows:
            signals = row.signals | {BIAS: 1}
            yield sum(weight * signals.get(n, 0) for n, weight in fitted[row.kind].items())


def save(key: str, check: str, weights: object) -> None:
    path = DATA / "found-topics.json"
    stored = json.loads(path.read_bytes())
    stored[key] = stored.get(key, stored["other"]) | {check: weights}
    path.write_text(json.dumps(stored, indent=1) + "\n")
    judged_weights.cache_clear()


def judged_sets(profile: str, data: Path, cache: Path | None) -> Iterator[JudgedSet]:
    extractor_of = functools.cache(lambda language: Extractor(profile, language=language))
    for name in _SETS[profile]:
        extractor = extractor_of(language := TUNING[name].language)
        embed = LabelEmbedder(extractor.embedder(language), language)
        yield JudgedSet(name, summaries_of(extractor, data, name, cache), embed)


def fit_checks(sets: Sequence[JudgedSet], profile: str) -> None:
    """Fit the checks in order, since each check shapes the signals of the next."""
    left_out = ["share of cues"] if profile == "multilingual" else []  # The cues are English.
    for check in ("alone", "in_sample", "entry"):
        rows = {judged.name: list(judged.rows(check)) for judged in sets}
        together = [row for some in rows.values() for row in some]
        save(sets[0].embed.embedder.model, check, fit(together, left_out))
        if profile == "fast":
            save("other", check, fit(together, _RAW_COSINES))
        auc = roc_auc_score([row.passed for row in together], list(held_out(rows, left_out)))
        print(f"{check}: {len(together):,} judgements, AUC {auc:.3f} on a set that is left out")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--cache", type=Path, help="a folder that keeps the encoded sets")
    parser.add_argument("--profile", choices=_SETS, default="fast")
    arguments = parser.parse_args()
    sets = judged_sets(arguments.profile, arguments.data, arguments.cache)
    fit_checks(list(sets), arguments.profile)


if __name__ == "__main__":
    main()
