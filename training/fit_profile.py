"""Fit a built-in profile's weights on the tuning sets. No test set is read.

python -m training.fit_profile KEYPHRASE-DATA fast
"""

import argparse
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from attentionrank import CorpusStats, Document, Extractor, Profile
from attentionrank.candidates.filters import df_keys
from attentionrank.corpus_stats import Frequencies
from attentionrank.evaluation.datasets import load_dataset
from attentionrank.evaluation.fitting import SIGNALS, Case, fit, measure_case, stored_form
from attentionrank.evaluation.scoring import Protocol
from attentionrank.pipeline import Outcome

DATA = Path(__file__).parent.parent / "attentionrank" / "data"
# kdd and semeval2010 are small, and kpcrowd has some fifty noisy keys a document.
IMPORTANCE = {"inspec-train": 1.0, "kdd": 3.0, "semeval2010": 3.0, "kpcrowd": 0.1}
FOR_OTHER_LANGUAGES = IMPORTANCE | {"kpcrowd": 1.0}
"""They get only the signals that hold in any language, and with those news needs a larger say."""
WITHOUT_DF = 0.3
"""How much a document counts when it is shown a second time, as a lone text."""

Measured = dict[str, list[tuple[Case, Case, list[str]]]]


def unweighted(name: str) -> Extractor:
    return Extractor(replace(Profile.load(name), weights=None), language="en")


def measure_sets(
    extractor: Extractor, folder: Path, papers: int | None = None, most: int | None = None
) -> Measured:
    """By set: each tuning document with df, without, and its gold keys."""
    measured: Measured = {}
    for name in IMPORTANCE:
        examples = load_dataset(folder / f"{name}.jsonl.gz").examples
        examples = examples[::2][:papers] if name == "semeval2010" else examples[:most]
        outcomes = alone_and_in_corpus(extractor, [example.document for example in examples], 1)
        measured[name] = [
            (
                measure_case(with_df, e.keys, Protocol()),
                measure_case(alone, e.keys, Protocol()),
                e.keys,
            )
            for (alone, with_df), e in zip(outcomes, examples, strict=True)
        ]
    return measured


def alone_and_in_corpus(
    extractor: Extractor, texts: Sequence[str | Document], top: int
) -> Iterator[tuple[Outcome, Outcome]]:
    """Each text ranked without df and with that of all. It is read once, and kept in memory."""
    outcomes, stats = list(extractor.outcomes(texts, top)), CorpusStats()
    for ranked in filter(None, (outcome.ranked for outcome in outcomes)):
        frequencies = stats.by_language.setdefault(ranked.reading.prose.language, Frequencies())
        frequencies.add(df_keys(ranked.phrases, ranked.pipeline.profile))
    for outcome in outcomes:
        if not (alone := outcome.ranked):
            yield outcome, outcome
            continue
        ranked = alone.pipeline.rank(alone.reading, stats.usable(alone.reading.prose.language), top)
        result = replace(outcome.result, keyphrases=ranked.keyphrases(outcome.document.text))
        yield outcome, Outcome(outcome.document, result, ranked)


def training_cases(
    measured: Measured, importance: dict[str, float] = IMPORTANCE
) -> list[tuple[Case, float]]:
    return [
        weighted
        for name, documents in measured.items()
        for with_df, without_df, _ in documents
        for weighted in ((with_df, importance[name]), (without_df, importance[name] * WITHOUT_DF))
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("profile")
    arguments = parser.parse_args()
    extractor = unweighted(arguments.profile)
    is_english = arguments.profile != "multilingual"
    cases = training_cases(
        measure_sets(extractor, arguments.data, None if is_english else 30),
        IMPORTANCE if is_english else FOR_OTHER_LANGUAGES,
    )
    weights = fit(
        cases, SIGNALS if is_english else [s for s in SIGNALS if s not in ("wording", "shape")]
    )
    pipeline = extractor.pipeline
    fitted = replace(
        pipeline.profile, weights=stored_form(weights), fitted_for=pipeline.fingerprint
    )
    fitted.save(DATA / f"profile-{arguments.profile}.json")


if __name__ == "__main__":
    main()
