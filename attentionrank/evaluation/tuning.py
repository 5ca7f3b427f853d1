"""Fit a profile to someone's own labels, and measure the gain on documents held out."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from attentionrank.corpus import Corpus
from attentionrank.errors import InputError, SettingsError
from attentionrank.evaluation.fitting import SIGNALS, Weights, fit, measure_case, stored_form
from attentionrank.evaluation.scoring import Protocol
from attentionrank.extractor import Extractor
from attentionrank.pipeline import Outcome
from attentionrank.profile import Profile
from attentionrank.text.document import Document
from attentionrank.text.languages import load_language

_FOLDS = 5
_LEAST_DOCUMENTS = 20
_PRIOR_KEYS = 1000
"""How many of the user's gold keys the weights that we start from count as."""


@dataclass(frozen=True)
class Tuned:
    profile: Profile
    documents: int
    before: float
    after: float
    """F1 where each document was ranked by weights fitted without it."""
    gain_interval: tuple[float, float]

    @property
    def has_gain(self) -> bool:
        return self.gain_interval[0] > 0


def tune(
    extractor: Extractor, documents: Iterable[Document], gold: Sequence[list[str]], top: int
) -> Tuned:
    pipeline, protocol = extractor.pipeline, Protocol()
    if load_language(next(iter(extractor.pipelines))).profile:
        raise SettingsError(
            "Only the English ranking can be tuned, since --profile serves English alone. "
            "Add en to --languages, and give English documents."
        )
    before, cases, forum_shares = [], [], []
    with Corpus(extractor, documents, detail=True) as corpus:
        for outcome, keys in zip(corpus.outcomes(top), gold, strict=True):
            if outcome.ranked and outcome.ranked.pipeline is not pipeline:
                outcome = Outcome(outcome.document, replace(outcome.result, keyphrases=[]))
            before.append([keyphrase.text for keyphrase in outcome.result.keyphrases])
            cases.append(measure_case(outcome, keys, protocol))
            if outcome.ranked:
                forum_shares.append(pipeline.scorer.forum_share(outcome.ranked.detail.reading))
    if (useful := sum(case.teaches for case in cases)) < _LEAST_DOCUMENTS:
        raise InputError(
            f"Only {useful} documents hold one of their gold keys as a phrase. "
            f"Tuning needs {_LEAST_DOCUMENTS}, and does best with a few hundred."
        )
    prior = pipeline.scorer.weights_at(float(np.mean(forum_shares)))

    folds = np.random.default_rng(0).permutation(len(cases)) % _FOLDS

    def fitted(left_out: int | None = None) -> Weights:
        chosen = [(case, 1.0) for case, fold in zip(cases, folds, strict=True) if fold != left_out]
        return fit(chosen, list(prior or SIGNALS), prior, _PRIOR_KEYS if prior else 0)

    by_fold = [fitted(left_out=fold) for fold in range(_FOLDS)]
    after = [
        case.predict(pipeline, by_fold[fold], top) for case, fold in zip(cases, folds, strict=True)
    ]
    old, new = (protocol.counts(predictions, gold, top) for predictions in (before, after))
    profile = replace(
        pipeline.profile,
        weights=stored_form(fitted()),
        fitted_for=pipeline.fingerprint,
        forum_weights=None,
        forum_gate=None,
        acceptance=None,
    )
    old_f1, new_f1 = protocol.score(old).f1, protocol.score(new).f1
    return Tuned(profile, len(cases), old_f1, new_f1, protocol.interval(new, old))
