"""Other extractors, each from texts to ranked phrases.

Those that need noun phrases get ours, from the paper's grammar, so that only the ranking differs.
"""

import re
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from attentionrank import Document, Extractor, Rules
from attentionrank.candidates.phrases import Phrases
from attentionrank.corpus import Corpus
from attentionrank.text.prose import cleaned, split

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
TOP = 30
Method = Callable[[list[str]], list[list[str]]]


@cache
def _tagger() -> Extractor:
    return Extractor("fast", rules=Rules(grammar="{<JJ.*|NN.*>*<NN.*>}"))


@cache
def analysed(text: str) -> Phrases:
    pipeline = _tagger().pipeline
    (reading,) = pipeline.read([split(cleaned(Document([text])))])
    return pipeline.phrases(reading.prose, reading.pos, reading.names)


def noun_phrases(text: str) -> dict[str, list[tuple[int, int]]]:
    """As first written, with their places."""
    phrases = analysed(text)
    whole = (
        candidate
        for candidate in phrases.by_tag.values()
        if candidate.whole and len(candidate.tag) > 1
    )
    return {" ".join(phrases.words[slice(*c.whole[0])]).lower(): c.whole for c in whole}


def best(scores: dict[str, float]) -> list[str]:
    return sorted(scores, key=lambda phrase: -scores[phrase])[:TOP]


def tf_idf(texts: list[str]) -> list[list[str]]:
    from sklearn.feature_extraction.text import TfidfVectorizer

    vectorizer = TfidfVectorizer(
        analyzer=lambda text: [p for p, places in noun_phrases(text).items() for _ in places]
    )
    rows, names = vectorizer.fit_transform(texts), vectorizer.get_feature_names_out()
    # Halving single words makes this baseline much stronger.
    return [
        best(
            {
                names[n]: v / (1 if " " in names[n] else 2)
                for n, v in zip(r.indices, r.data, strict=True)
            }
        )
        for r in rows
    ]


def yake(texts: list[str], language: str = "en") -> list[list[str]]:
    from yake import KeywordExtractor

    extractor = KeywordExtractor(lan=language, top=20)
    return [[phrase for phrase, _ in extractor.extract_keywords(text)] for text in texts]


def yake_rust(texts: list[str]) -> list[list[str]]:
    from yake_rust import Yake

    extractor = Yake(language="en")
    return [[phrase for phrase, _ in extractor.get_n_best(text, n=20)] for text in texts]


def rapid_textrank(texts: list[str]) -> list[list[str]]:
    from rapid_textrank import extract_keywords

    return [[phrase.text for phrase in extract_keywords(text, top_n=20)] for text in texts]


def rake(texts: list[str]) -> list[list[str]]:
    from rake_nltk import Rake
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    splitters = {
        "sentence_tokenizer": re.compile(r"[.!?]\s").split,
        "word_tokenizer": re.compile(r"\w[\w-]*|\S").findall,
    }
    extractor = Rake(
        set(ENGLISH_STOP_WORDS), max_length=4, include_repeated_phrases=False, **splitters
    )
    return [
        extractor.extract_keywords_from_text(text) or extractor.get_ranked_phrases()[:TOP]
        for text in texts
    ]


@cache
def _keybert(model: str) -> Any:
    from keybert import KeyBERT
    from sentence_transformers import SentenceTransformer

    return KeyBERT(SentenceTransformer(model, device="cpu"))


def keybert_ngrams(
    texts: list[str], model: str = MODEL, stop_words: str | list[str] = "english", longest: int = 3
) -> list[list[str]]:
    return _run_keybert(texts, model, keyphrase_ngram_range=(1, longest), stop_words=stop_words)


def keybert_noun_phrases(texts: list[str]) -> list[list[str]]:
    from sklearn.feature_extraction.text import CountVectorizer

    return _run_keybert(
        texts, MODEL, vectorizer=CountVectorizer(analyzer=lambda text: list(noun_phrases(text)))
    )


def _run_keybert(texts: list[str], model: str, **options: Any) -> list[list[str]]:
    """All texts in one call, which is its fastest way: a phrase is embedded once."""
    found = _keybert(model).extract_keywords(texts, top_n=TOP, **options)
    return [[phrase for phrase, _ in phrases] for phrases in (found if len(texts) > 1 else [found])]


def embedrank(texts: list[str]) -> list[list[str]]:
    """Cosine to the document's nouns and adjectives, embedded in pieces so that all of it counts."""
    model, ranked = _keybert(MODEL).model.embedding_model, []
    for text in texts:
        phrases, candidates = analysed(text), list(noun_phrases(text)) or [""]
        words = [
            w for w, tag in zip(phrases.words, phrases.pos, strict=True) if tag[:2] in ("NN", "JJ")
        ] or [""]
        document = model.encode(
            [" ".join(words[n : n + 150]) for n in range(0, len(words), 150)]
        ).mean(axis=0)
        ranked.append(best(dict(zip(candidates, model.encode(candidates) @ document, strict=True))))
    return ranked


def _by_topics(texts: list[str], chosen: slice, vectorizer: Any, model: Any) -> list[list[str]]:
    """A phrase scores the sum of its words' weights in the document's mix of topics.

    The topics come from all texts, and the `chosen` ones are ranked.
    """
    mixes, ranked = model.fit_transform(vectorizer.fit_transform(texts)), []
    topics = model.components_ / np.abs(model.components_).sum(axis=1, keepdims=True)
    for text, mix in zip(texts[chosen], mixes[chosen], strict=True):
        weights, column, words = mix @ topics, vectorizer.vocabulary_, vectorizer.build_analyzer()
        ranked.append(
            best(
                {
                    p: sum(weights[column[w]] for w in words(p) if w in column)
                    for p in noun_phrases(text)
                }
            )
        )
    return ranked


def lda(texts: list[str], chosen: slice = slice(None)) -> list[list[str]]:
    from sklearn.decomposition import LatentDirichletAllocation
    from sklearn.feature_extraction.text import CountVectorizer

    model = LatentDirichletAllocation(min(50, len(texts) - 1), random_state=0)
    return _by_topics(texts, chosen, CountVectorizer(stop_words="english"), model)


def lsa(texts: list[str], chosen: slice = slice(None)) -> list[list[str]]:
    from sklearn.decomposition import TruncatedSVD
    from sklearn.feature_extraction.text import TfidfVectorizer

    return _by_topics(
        texts,
        chosen,
        TfidfVectorizer(stop_words="english"),
        TruncatedSVD(min(100, len(texts) - 1), random_state=0),
    )


def ours(profile: str, **options: Any) -> Method:
    def method(texts: list[str]) -> list[list[str]]:
        with Corpus(Extractor(profile, **options), texts) as corpus:
            return [[k.text for k in outcome.result.keyphrases] for outcome in corpus.outcomes(TOP)]

    return method
