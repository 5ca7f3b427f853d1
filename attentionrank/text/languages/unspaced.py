"""Scripts that put no space between words."""

import re
from collections.abc import Callable, Iterable, Iterator

from attentionrank.text import segmentation
from attentionrank.text.segmentation import Span

_LETTERS = "\u3005\u3040-\u30fa\u30fc-\u30ff\u3400-\u9fff\uf900-\ufaff"
_RUN = re.compile(rf"([{_LETTERS}]{{1,500}})|[^{_LETTERS}]+")
_SENTENCE_END = re.compile(r"[。!?;]+|\.\s|\n")


def is_unspaced(character: str) -> bool:
    return "\u3005" <= character <= "\u9fff" or "\uf900" <= character <= "\ufaff"


def sentences(text: str, excerpt: Span) -> Iterator[Span]:
    start = excerpt[0]
    for match in _SENTENCE_END.finditer(text, *excerpt):
        yield start, match.end()
        start = match.end()
    yield start, excerpt[1]


def words_by(segment: Callable[[str], Iterable[str]]) -> Callable[[str, Span], list[Span]]:
    """A word splitter that gives the segmenter its script, and splits Latin words as usual."""

    def words(text: str, sentence: Span) -> list[Span]:
        spans: list[Span] = []
        for run in _RUN.finditer(text, *sentence):
            if run[1] is None:
                inner = segmentation.words(run[0], (0, len(run[0])))
                spans += [(run.start() + a, run.start() + b) for a, b in inner]
                continue
            start = run.start()
            for word in segment(run[1]):
                spans.append((start, start := start + len(word)))
        return spans

    return words
