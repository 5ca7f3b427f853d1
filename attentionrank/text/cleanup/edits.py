"""Rewrite a text while remembering where each character came from."""

import re
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Sequence

from attentionrank.text.segmentation import Span

Edit = tuple[int, int, str]
BREAK, GAP = "\n\n", " … "
"""Two stand-ins for removed text: a break ends a sentence, and a gap ends only a phrase."""


class EditedText:
    def __init__(self, text: str) -> None:
        self.text = text
        self.lowered: list[Span] = []  # The parts that seem not to be the writer's own prose,
        self.boilerplate: list[Span] = []  # and those that surely are not. Both are in any order.
        self._passes: list[tuple[array[int], array[int]]] = []

    def apply(self, edits: Iterable[Edit]) -> None:
        """Apply edits that are in order. One that begins inside the last is left out."""
        old, new, pieces, read, written = array("q"), array("q"), [], 0, 0
        for start, end, replacement in (edit for edit in edits if edit[0] >= read):
            pieces += [self.text[read:start], replacement]
            written += start - read
            old.extend((start, end))
            new.extend((written, written := written + len(replacement)))
            read = end
        if pieces:
            self.text = "".join([*pieces, self.text[read:]])
            self._passes.append((old, new))
            for parts in (self.lowered, self.boilerplate):
                parts[:] = [_moved(*part, old, new) for part in parts]

    def replace(self, pattern: re.Pattern[str], new: str | Callable[[str], str]) -> None:
        matches = pattern.finditer(self.text)
        edits = ((*m.span(), new if isinstance(new, str) else new(m.group())) for m in matches)
        self.apply(edit for edit in edits if edit[2] != self.text[edit[0] : edit[1]])

    def original_span(self, start: int, end: int) -> Span:
        for old, new in reversed(self._passes):
            start, end = _moved(start, end, new, old)
        return start, end


def _moved(start: int, end: int, source: Sequence[int], target: Sequence[int]) -> Span:
    """A span on the other side of one pass. Each side lists the start and end of every edit."""
    if n := bisect_right(source, start):
        start = target[n - 1] + (0 if n % 2 else start - source[n - 1])
    if n := bisect_left(source, end):
        end = target[n] if n % 2 else target[n - 1] + end - source[n - 1]
    return start, end
