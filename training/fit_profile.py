"""Fit a built-in profile's weights on the tuning sets.

python -m training.fit_profile KEYPHRASE-DATA fast
"""

import argparse
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from attentionrank import CorpusStats, Extractor, Profile
from attentionrank.corpus import Corpus
from attentionrank.evaluation.fitting import SIGNALS, Case, fit, measure_case, stored_form
from attentionrank.evaluation.scoring import Protocol
from attentionrank.model.encoder import Floats
from training.tuning_sets import DATA, PARTS, tuning_set

# kdd and semeval2010 are small, and kpcrowd has some fifty noisy keys a document.
IMPORTANCE = {
    "inspec-train": 1.0,
    "kdd": 3.0,
    "semeval2010": 3.0,
    "kpbiomed": 0.3,
    "kpcrowd": 0.1,
    "digitalgov": 0.3,
}
FORUM_IMPORTANCE = {"se-mixed": 1.0, "digitalgov": 0.3, "18f-blog": 0.3}
FOR_OTHER_LANGUAGES = {"inspec-train": 1.0, "kdd": 3.0, "semeval2010": 3.0, "kpcrowd": 1.0}
"""They get only the signals that hold in any language, and with those news needs a larger say."""
ALONE_EVERY = 5
"""Every so many documents, one is shown without df, as a lone text is ranked."""
ATTENTION_HEADS = {"fast": 36}
"""The next layer's attention earns less than it costs."""


@dataclass(frozen=True)
class Example:
    case: Case
    keys: list[str]
    mean_vector: Floats


Measured = dict[str, list[Example]]


def unweighted(name: str) -> Extractor:
    plain = replace(
        Profile.load(name), weights=None, forum_weights=None, forum_gate=None, acceptance=None
    )
    return Extractor(plain, language="en")


def measure_sets(
    extractor: Extractor, folder: Path, names: Iterable[str], heads: int | None = None
) -> Measured:
    measured: Measured = {}
    for name in names:
        labelled, measured[name] = tuning_set(folder, name), []
        with Corpus(extractor, labelled.documents, detail=True) as corpus:
            for number, (outcome, keys) in enumerate(
                zip(corpus.outcomes(1), labelled.gold, strict=True)
            ):
                if outcome.ranked is None or not outcome.ranked.kept:
                    continue
                analysis, reading = outcome.ranked.analysis, outcome.ranked.detail.reading
                if number % ALONE_EVERY == 0:
                    outcome = extractor.finish(outcome.document, analysis, 1, CorpusStats())
                if (case := measure_case(outcome, keys, Protocol())).candidates:
                    case.signals["attention"] = case.signals["attention"][:, :heads]
                    measured[name].append(Example(case, keys, reading.vectors.mean(axis=0)))
    return measured


def training_cases(measured: Measured, importance: dict[str, float]) -> list[tuple[Case, float]]:
    return [
        (example.case, weight) for name, weight in importance.items() for example in measured[name]
    ]


def fit_gate(measured: Measured) -> list[float]:
    """Tells the forum's posts from all other texts."""
    from sklearn.linear_model import LogisticRegression

    vectors = np.stack(
        [example.mean_vector for examples in measured.values() for example in examples]
    )
    is_post = [name == "se-mixed" for name, examples in measured.items() for _ in examples]
    fitted = LogisticRegression(C=0.5, max_iter=500).fit(vectors, is_post)
    return [round(float(weight), 4) for weight in (*fitted.coef_[0], *fitted.intercept_)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("profile")
    arguments = parser.parse_args()
    name, extractor = arguments.profile, unweighted(arguments.profile)
    fingerprint = extractor.pipeline.fingerprint
    profile = replace(extractor.pipeline.profile, fitted_for=fingerprint, acceptance=name)
    if name == "multilingual":
        measured = measure_sets(extractor, arguments.data, FOR_OTHER_LANGUAGES)
        signals = [signal for signal in SIGNALS if signal not in ("wording", "shape")]
        profile = replace(
            profile,
            weights=stored_form(fit(training_cases(measured, FOR_OTHER_LANGUAGES), signals)),
        )
    else:
        measured = measure_sets(extractor, arguments.data, PARTS, ATTENTION_HEADS.get(name))
        usual, forum = (
            fit(training_cases(measured, importance), SIGNALS)
            for importance in (IMPORTANCE, FORUM_IMPORTANCE)
        )
        profile = replace(
            profile,
            weights=stored_form(usual),
            forum_weights=stored_form(forum),
            forum_gate=fit_gate(measured),
        )
    profile.save(DATA / f"profile-{name}.json")


if __name__ == "__main__":
    main()
