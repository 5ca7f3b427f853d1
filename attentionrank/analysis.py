"""What is left of a text when the model is done with it. It holds for any corpus."""

from collections.abc import Sequence
from dataclasses import dataclass

from attentionrank.candidates.candidate import Candidate, DropReason
from attentionrank.candidates.phrases import Phrases
from attentionrank.corpus_stats import CorpusStats
from attentionrank.frequencies import Frequencies
from attentionrank.model.reader import Reading
from attentionrank.ranking.name_signals import KindProbabilities
from attentionrank.ranking.scoring import Measured
from attentionrank.results import Result
from attentionrank.text.pos import NameSpan
from attentionrank.text.prose import Prose
from attentionrank.topics.annotations import Annotations
from attentionrank.topics.fitting import Sampled
from attentionrank.topics.summary import Summary

_MOST_SUMMARIES = 20_000


@dataclass(frozen=True)
class Detail:
    """Each word's attention and vector: large, and needed only to explain or to fit weights."""

    reading: Reading
    phrases: Phrases


@dataclass(frozen=True)
class Analysis:
    prose: Prose
    pos: list[str]
    name_spans: list[NameSpan]
    candidates: list[Candidate]
    dropped: dict[str, DropReason]
    measured: Measured
    names: dict[str, KindProbabilities]
    """What the text says of each name in its prose, by the tag that it had before the owner's lists."""
    sentence_keys: list[str]
    df_keys: Sequence[str] = ()
    """What the text adds to the document frequencies. The owner's lists play no part in it.

    Empty in an outcome, whose text joins no sample.
    """
    summary: Summary | None = None
    """None unless topics are wanted."""
    detail: Detail | None = None


class Tally:
    """What a sample adds up to, text by text."""

    def __init__(self) -> None:
        self.stats = CorpusStats()
        self.sample: list[Sampled] = []

    def add(self, analysis: Analysis | Result, annotations: Annotations | None = None) -> None:
        if isinstance(analysis, Analysis):
            language = analysis.prose.language
            self.stats.by_language.setdefault(language, Frequencies()).add(analysis.df_keys)
            if analysis.summary and len(self.sample) < _MOST_SUMMARIES:
                self.sample.append(Sampled(analysis.summary, annotations or Annotations()))
