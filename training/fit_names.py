"""Fit the weights that decide which names are written, on the tuning sets.

    python -m training.fit_names DATA

`data/names.tsv` has model-labelled names: a set, a tag, and the kind that it really is there.
Products, identifiers, fragments, lone given names and postal codes of states are of the kind "none".
`data/name_texts.tsv` has model-written recipes, shop listings, reviews, complaints and German news.

`fast` and `turbo` get weights of their own, with word vectors. The other languages and all other
encoders share weights without vectors, which are fitted on every set.
"""

import argparse
import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from attentionrank import Document, Extractor
from attentionrank.analysis import Analysis
from attentionrank.candidates.phrases import Phrases
from attentionrank.frequencies import Frequencies
from attentionrank.model.encoder import Floats
from attentionrank.model.reader import Reading
from attentionrank.ranking.name_signals import (
    ANY_ENCODER,
    FIELD_KINDS,
    Measures,
    NameWeights,
    TextSignals,
    kind_probabilities,
    measure_names,
)
from attentionrank.ranking.name_table import SampleSignals
from attentionrank.ranking.names import ChosenName, as_in_corpus, name_df_keys
from attentionrank.text.languages import ENGLISH
from training.judged_sets import read_rows
from training.named_text import uner_texts

_LABELS = Path(__file__).parent / "data" / "names.tsv"
_TEXTS = _LABELS.with_name("name_texts.tsv")
_OUTPUT = Path(__file__).parents[1] / "attentionrank" / "data" / "names.json"
_GERMAN = ("library-de", "meldungen")
_ABOUT_FIRMS = ("reviews", "grievances")
_FIRMS_IMPORTANCE = {"turbo": 1.0, "fast": 4.0}
"""Of those small sets, chosen on held-out labels. In the others a coined word is mostly a product."""
_NEWS_LANGUAGES = ("pt", "zh")
"""Universal NER has people's labels for these, in `dev` files that the head was not trained on."""
_MULTILINGUAL_IMPORTANCE = 4.0
"""Of the sets that the other languages' head reads. They are few."""
_OTHER_IMPORTANCE = 0.1
"""Of a name without a label that the head takes for a product or a work. It counts as "none"."""
_FOLDS = 4
_WORDING_LENGTH = 2.5
"""The word vectors are scaled to this mean length. The shorter, the more their weights are held back."""

Labels = dict[tuple[str, str], str]


@dataclass(frozen=True)
class Text:
    phrases: Phrases
    measures: Measures | None


Sets = dict[str, list[Text]]


def read_labels() -> Labels:
    rows = (line.split("\t") for line in _LABELS.read_text("utf-8").splitlines())
    return {(name, tag): kind for name, tag, kind in rows}


def written_texts(name: str) -> list[Document]:
    rows = (line.split("\t") for line in _TEXTS.read_text("utf-8").splitlines())
    return [Document(passages) for its_set, *passages in rows if its_set == name]


def read_set(data: Path, name: str, extractor: Extractor) -> list[Text]:
    documents = written_texts(name) or [row.document for row in read_rows(data, name)]
    analyses = (analysis for _, analysis in extractor.analyse(documents, detail=True))
    details = (a.detail for a in analyses if isinstance(a, Analysis) and a.detail)
    return [as_text(detail.reading, detail.phrases) for detail in details]


def read_sentences(data: Path, language: str) -> tuple[list[Text], Labels]:
    """A set of Universal NER. A name gets the kind that people gave most of its exact mentions."""
    sentences = uner_texts(data, language, "dev")
    analysed = Extractor(language=language).analyse([s.text for s in sentences], detail=True)
    texts, votes = [], defaultdict[str, Counter[str]](Counter)
    for sentence, (_, analysis) in zip(sentences, analysed, strict=True):
        if isinstance(analysis, Analysis) and analysis.detail:
            texts.append(text := as_text(analysis.detail.reading, analysis.detail.phrases))
            kinds = {name[:2]: name[2] for name in sentence.names if name[2] in FIELD_KINDS}
            for one in text.measures.names if text.measures else ():
                votes[one.tag][kinds.get(analysis.prose.span(*one.shown), "none")] += 1
    return texts, {(language, tag): kinds.most_common(1)[0][0] for tag, kinds in votes.items()}


def as_text(reading: Reading, phrases: Phrases) -> Text:
    return Text(phrases, measure_names(reading, phrases))


def _importance(name: str, documents: int) -> float:
    """Of one document's name. A name counts as the root of its documents in all."""
    is_multilingual = name in (*_GERMAN, *_NEWS_LANGUAGES)
    return float((_MULTILINGUAL_IMPORTANCE if is_multilingual else 1) / documents**0.5)


def fit_text(sets: Sets, labels: Labels, with_vectors: bool, firms: float) -> NameWeights:
    parts, classes, importance = [], [], []
    for name, texts in sets.items():
        measured = [text.measures for text in texts if text.measures]
        documents = Counter(one.tag for measures in measured for one in measures.names)
        of_set = firms if name in _ABOUT_FIRMS else 1
        for m in measured:
            for row, one in enumerate(m.names):
                label = labels.get((name, one.tag))
                if label or m.head[row, :4].argmax() == 3:
                    parts.append((m.text[row], m.head[row], m.wording[row] if with_vectors else []))
                    classes.append((*FIELD_KINDS, "none").index(label or "none"))
                    share = 1 if label else _OTHER_IMPORTANCE
                    importance.append(of_set * share * _importance(name, documents[one.tag]))
    text, head, wording = (np.array(part, np.float32) for part in zip(*parts, strict=True))
    centre = wording.mean(axis=0)
    scale = _WORDING_LENGTH / max(float(np.linalg.norm(wording - centre, axis=1).mean()), 1e-6)
    rows = np.hstack([text, head, scale * (wording - centre)])
    model = LogisticRegression(C=0.3, max_iter=300, tol=3e-4).fit(rows, classes, importance)
    against_none = (model.coef_[:-1] - model.coef_[-1]).T
    of_text, of_head, of_wording = np.split(against_none, np.cumsum([len(text.T), len(head.T)]))
    of_text[0] += model.intercept_[:-1] - model.intercept_[-1] - scale * centre @ of_wording
    return NameWeights(of_text, of_head, scale * of_wording, {})


def chosen_names(texts: list[Text], weights: NameWeights) -> Iterator[ChosenName]:
    """The names of a set with their signals, before any is turned down."""
    frequencies = Frequencies()
    probabilities = [kind_probabilities(text.measures, weights) for text in texts]
    for text, own in zip(texts, probabilities, strict=True):
        phrases = text.phrases
        frequencies.add([*phrases.by_tag, *name_df_keys(phrases.by_tag, own, phrases.prose)])
    for text, own in zip(texts, probabilities, strict=True):
        for candidate in text.phrases.by_tag.values():
            if name := as_in_corpus(candidate, own, text.phrases.prose, frequencies):
                yield name


def held_out_names(
    sets: Sets, labels: Labels, with_vectors: bool, firms: float
) -> dict[str, list[ChosenName]]:
    """Each set is judged by weights that have not seen it, as a user's index is."""
    chosen: dict[str, list[ChosenName]] = {}
    for fold in range(_FOLDS):
        held_out = sorted(sets)[fold::_FOLDS]
        others = {name: texts for name, texts in sets.items() if name not in held_out}
        weights = fit_text(others, labels, with_vectors, firms)
        chosen |= {name: list(chosen_names(sets[name], weights)) for name in held_out}
    return chosen


def fit_sample(chosen: dict[str, list[ChosenName]], labels: Labels) -> dict[str, float]:
    rows, is_right, importance = [], [], []
    for name, names in chosen.items():
        documents = Counter(one.tag for one in names)
        for one in names:
            if label := labels.get((name, one.tag)):
                rows.append(one.signals)
                is_right.append(label == one.kind)
                importance.append(_importance(name, documents[one.tag]))
    model = LogisticRegression(fit_intercept=False, max_iter=300).fit(rows, is_right, importance)
    return dict(zip(SampleSignals._fields, model.coef_[0].round(3).tolist(), strict=True))


def fit(sets: Sets, labels: Labels, with_vectors: bool, firms: float = 1) -> NameWeights:
    """`firms` is the importance of the sets about firms."""
    sample = fit_sample(held_out_names(sets, labels, with_vectors, firms), labels)
    return replace(fit_text(sets, labels, with_vectors, firms), sample=sample)


def save(by_head: dict[str, NameWeights]) -> None:
    def rounded(matrix: Floats) -> list[list[float]]:
        return list(matrix.astype(float).round(3).tolist())

    stored = {
        head: {
            "text": dict(zip(TextSignals._fields, rounded(weights.text), strict=True)),
            "sample": weights.sample,
            **{part: rounded(getattr(weights, part)) for part in ("head", "wording")},
        }
        for head, weights in by_head.items()
    }
    _OUTPUT.write_text(json.dumps(stored) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public data")
    data, labels = parser.parse_args().data, read_labels()
    english = sorted({name for name, _ in labels} - {*_GERMAN})
    by_head = {}
    for profile, firms in _FIRMS_IMPORTANCE.items():
        extractor = Extractor(profile, language=ENGLISH)
        sets = {name: read_set(data, name, extractor) for name in english}
        by_head[extractor.pipeline.profile.tagger] = fit(
            sets, labels, with_vectors=True, firms=firms
        )
    sets |= {name: read_set(data, name, Extractor(language="de")) for name in _GERMAN}
    for language in _NEWS_LANGUAGES:
        sets[language], given = read_sentences(data, language)
        labels |= given
    save(by_head | {ANY_ENCODER: fit(sets, labels, with_vectors=False)})


if __name__ == "__main__":
    main()
