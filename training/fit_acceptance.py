"""Fit a built-in profile's acceptance network on a model's verdicts and on people's keyphrases.

python -m training.fit_acceptance DATA fast
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from attentionrank import Extractor
from attentionrank.analysis import Analysis
from attentionrank.candidates.filters import document_frequencies
from attentionrank.evaluation.scoring import Protocol
from attentionrank.frequencies import LEAST_COUNT, Frequencies
from attentionrank.model.encoder import Floats
from attentionrank.pipeline import Ranked
from attentionrank.ranking.acceptance_signals import joined, of_corpus
from attentionrank.ranking.occurrences import Occurrences
from attentionrank.ranking.signals import title_end, wording
from training.acceptance_network import WITH_KEYS, Example, fit
from training.judged_sets import GERMAN, SAMPLES, WRITTEN, Row, read_rows, read_verdicts
from training.tuning_sets import DATA

FOR_OTHER_LANGUAGES = {*GERMAN, *WRITTEN, "kpcrowd", "wikipedia"}
ALONE_EVERY = 4
"""Every so many documents, one is also shown without df, as a lone text is ranked."""
COMMON = 0.01
"""The share of the documents from which a tag counts as common."""
LEADING = 40
"""Of a document's candidates, so many of the best are kept, and all that were judged."""


def open_extractor(name: str, language: str) -> Extractor:
    extractor = Extractor(name, language=language)
    extractor.pipeline.scorer.network = None
    return extractor


def mean_word_vector(extractor: Extractor, data: Path) -> Floats:
    names = ("se-mixed", "kpcrowd", "wikipedia", "products", "mail")
    documents = [row.document for name in names for row in read_rows(data, name)[:20]]
    outcomes = extractor.outcomes(documents, 1, detail=True)
    means = [o.ranked.detail.reading.vectors.mean(axis=0) for o in outcomes if o.ranked]
    return np.mean(means, axis=0)


def measure(
    extractor: Extractor, data: Path, name: str, centre: Floats
) -> Iterator[tuple[Example, Ranked]]:
    rows, frequencies, verdicts, wanted = read_rows(data, name), Frequencies(), read_verdicts(), []
    analysed = extractor.analyse([row.document for row in rows], detail=True)
    for row, (_, analysis) in zip(rows, analysed, strict=True):
        if isinstance(analysis, Analysis):
            frequencies.add(analysis.df_keys)
            if name in WITH_KEYS or (name, row.id) in verdicts:
                wanted.append((row, analysis))
    usable = None if name == "talks" else frequencies  # There are only a dozen.
    for number, (row, analysis) in enumerate(wanted):
        for known in [usable, None] if number % ALONE_EVERY == 0 else [usable]:
            (ranked,) = extractor.pipeline.rank([analysis], known, 1)
            if ranked.kept:
                yield _example(name, row, ranked, verdicts.get((name, row.id), {}), centre), ranked


def _example(name: str, row: Row, ranked: Ranked, judged: dict, centre: Floats) -> Example:
    reading, phrases, kept = ranked.detail.reading, ranked.detail.phrases, ranked.kept
    df = np.array(document_frequencies(kept, ranked.frequencies or Frequencies()))
    order = np.argsort(-ranked.scored.scores).tolist()
    numbers = order[:LEADING] + [n for n in order[LEADING:] if kept[n].tag in judged]
    candidates, texts = [kept[n] for n in numbers], ranked.candidate_texts(row.document.text)
    keys = Protocol().distinct(row.keys) if name in WITH_KEYS else []
    weights = [max(reading.prose.weight(start) for start, _ in c.places) for c in candidates]
    is_key = [bool(keys) and Protocol().normalize(texts[n]) in keys for n in numbers]
    first_end = phrases.sentences[0][1]  # A product's title is long, and has no stop.
    title = title_end(phrases.sentences) if phrases.words[first_end - 1] == "." else first_end
    in_title = [candidate.places[0][0] < title for candidate in candidates]
    common = (
        max(LEAST_COUNT, COMMON * ranked.frequencies.documents) if ranked.frequencies else np.inf
    )
    return Example(
        name,
        row.id,
        [candidate.tag for candidate in candidates],
        wording(reading.vectors, Occurrences(candidates)).astype(np.float16),
        reading.vectors.mean(axis=0),
        joined(ranked.pipeline.scorer.text_columns(reading, phrases, candidates, centre)),
        joined(of_corpus(kept, ranked.scored.parts, df, ranked.frequencies))[numbers],
        np.log(weights, dtype=np.float32),
        sum(ranked.scored.parts.values())[numbers],
        np.array(is_key, np.float32),
        np.array(in_title, np.float32) * (df[numbers] >= common),
    )


def examples_of(name: str, data: Path) -> tuple[list[Example], Floats]:
    """All that a profile is fitted on, and the centre of its word vectors."""
    english = open_extractor(name, "en")
    centre, examples = mean_word_vector(english, data), []
    sets = FOR_OTHER_LANGUAGES if name == "multilingual" else {*SAMPLES, *WRITTEN} - {*GERMAN}
    for its_name in sorted(sets):
        extractor = open_extractor(name, "de") if its_name in GERMAN else english
        examples += (example for example, _ in measure(extractor, data, its_name, centre))
    return examples, centre


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public data")
    parser.add_argument("profile", choices=["fast", "turbo", "multilingual"])
    arguments = parser.parse_args()
    examples, centre = examples_of(arguments.profile, arguments.data)
    weights = fit(examples, read_verdicts(), any_word_order=arguments.profile == "multilingual")
    np.savez_compressed(DATA / f"acceptance-{arguments.profile}.npz", centre=centre, **weights)


if __name__ == "__main__":
    main()
