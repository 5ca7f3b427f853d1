"""Rewrite a text while remembering where each character came from."""

import re
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable

from attentionrank.text.segmentation import Span

Edit = tuple[int, int, str]
BREAK = "\n\n"
"""Ends a sentence."""
GAP = " … "
"""Ends a phrase, and lets the sentence go on."""


class _Shifts:
    """One pass's edits, as where each stood before and where it stands after."""

    def __init__(self) -> None:
        self.old_starts, self.old_ends = array("q"), array("q")
        self.new_starts, self.new_ends = array("q"), array("q")

    def back(self, start: int, end: int) -> Span:
        n = bisect_right(self.new_starts, start) - 1
        if n >= 0:
            past = start - self.new_ends[n]
            start = self.old_starts[n] if past < 0 else self.old_ends[n] + past
        n = bisect_left(self.new_starts, end) - 1
        if n >= 0:
            end = self.old_ends[n] + max(0, end - self.new_ends[n])
        return start, end


class EditedText:
    def __init__(self, text: str) -> None:
        self.text = text
        self._passes: list[_Shifts] = []

    def apply(self, edits: Iterable[Edit]) -> None:
        """Apply edits that are in order and do not overlap."""
        shifts, pieces, read, written = _Shifts(), [], 0, 0
        for start, end, replacement in edits:
            pieces += [self.text[read:start], replacement]
            written += start - read
            shifts.old_starts.append(start)
            shifts.old_ends.append(end)
            shifts.new_starts.append(written)
            written += len(replacement)
            shifts.new_ends.append(written)
            read = end
        if pieces:
            self.text = "".join([*pieces, self.text[read:]])
            self._passes.append(shifts)

    def replace(self, pattern: re.Pattern[str], new: str | Callable[[str], str]) -> None:
        matches = pattern.finditer(self.text)
        edits = ((*m.span(), new if isinstance(new, str) else new(m.group())) for m in matches)
        self.apply(edit for edit in edits if edit[2] != self.text[edit[0] : edit[1]])

    def keep_group(self, pattern: re.Pattern[str], group: int) -> None:
        """Of each match, keep only that group."""
        self.apply(
            edit
            for m in pattern.finditer(self.text)
            for edit in ((m.start(), m.start(group), ""), (m.end(group), m.end(), ""))
        )

    def original_span(self, start: int, end: int) -> Span:
        for shifts in reversed(self._passes):
            start, end = shifts.back(start, end)
        return start, end
