"""Fit a built-in profile's weights on the tuning sets. No test set is read.

python -m training.fit_profile KEYPHRASE-DATA fast
"""

import argparse
from dataclasses import replace
from pathlib import Path

from attentionrank import Extractor, Profile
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


def alone(outcome: Outcome) -> Outcome:
    """The same reading, ranked without df."""
    ranked = outcome.ranked
    return replace(outcome, ranked=ranked and ranked.pipeline.rank(ranked.reading, None, 1))


def measure_sets(extractor: Extractor, folder: Path, papers: int | None = None) -> Measured:
    """By set: each tuning document with df, without, and its gold keys."""
    measured: Measured = {}
    for name in IMPORTANCE:
        dataset = load_dataset(folder / f"{name}.jsonl.gz")
        examples = dataset.examples[::2] if name == "semeval2010" else dataset.examples
        examples = examples[:papers] if name == "semeval2010" else examples
        documents, protocol = [example.document for example in examples], Protocol()
        outcomes = extractor.outcomes(documents, 1, extractor.corpus_stats(documents))
        measured[name] = [
            (
                measure_case(outcome, example.keys, protocol),
                measure_case(alone(outcome), example.keys, protocol),
                example.keys,
            )
            for outcome, example in zip(outcomes, examples, strict=True)
        ]
    return measured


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
