"""Count a corpus and then tag it, with each text read by the model only once."""

import pickle
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from tempfile import SpooledTemporaryFile
from typing import Self

from attentionrank.analysis import Analysis
from attentionrank.corpus_stats import CorpusStats
from attentionrank.errors import InputError
from attentionrank.extractor import Analysed, Extractor
from attentionrank.pipeline import Outcome
from attentionrank.results import Result
from attentionrank.text.document import Document
from attentionrank.topics.annotations import Annotations
from attentionrank.topics.fitting import TopicRequest

SAMPLE_SIZE = 5000
_BYTES_IN_MEMORY = 16_000_000


class Corpus:
    """The analyses of the sample wait in a temporary file until the frequencies are known."""

    def __init__(
        self,
        extractor: Extractor,
        texts: Iterable[str | Document],
        topics: TopicRequest | None = None,
        annotations: Iterable[Annotations] = (),
        detail: bool = False,
        facets: Mapping[str, TopicRequest] | None = None,
    ) -> None:
        """`texts` is the sample. `annotations` has what people have said of each."""
        self._extractor = extractor
        self._spool = SpooledTemporaryFile(_BYTES_IN_MEMORY)  # noqa: SIM115
        self._size = 0
        tally = extractor.read_sample(texts, topics, annotations, self._keep, detail, facets)
        self.stats, self.sample = tally.stats, tally.sample

    def outcomes(self, top: int, stats: CorpusStats | None = None) -> Iterator[Outcome]:
        """For each text of the sample, in order."""
        extractor = self._extractor
        for batch in extractor.batch_size.split(self._kept(), lambda pair: pair[0].length):
            yield from extractor.finish_all(batch, top, stats or self.stats)

    def outcomes_among(
        self, others: Iterable[str | Document], in_sample: Iterable[bool], top: int
    ) -> Iterator[Outcome]:
        """For the sample and the `others` together, in the order that `in_sample` gives."""
        kept = self.outcomes(top)
        fresh = self._extractor.outcomes(others, top, self.stats, read_ahead=True)
        return (next(kept if is_sampled else fresh) for is_sampled in in_sample)

    def _kept(self) -> Iterator[Analysed]:
        position = 0
        for _ in range(self._size):
            self._spool.seek(position)
            analysed = pickle.load(self._spool)
            position = self._spool.tell()
            yield analysed

    def _keep(self, document: Document, analysis: Analysis | Result) -> None:
        if isinstance(analysis, Analysis):
            analysis = replace(analysis, df_keys=())
        try:
            pickle.dump((document, analysis), self._spool, pickle.HIGHEST_PROTOCOL)
        except OSError as error:
            message = f"Cannot write a temporary file ({error.strerror}). Set TMPDIR to a folder with more room."
            raise InputError(message) from error
        self._size += 1

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._spool.close()
