"""Sets of sequence numbers, kept as sorted runs that neither touch nor overlap."""

from bisect import bisect_left
from collections.abc import Iterable

SeqRange = tuple[int, int]
"""From the first number to the last, both included."""
SeqRanges = list[SeqRange]
MOST_IN_A_QUERY = 200
"""A query has a limit of clauses."""


def merged(ranges: Iterable[SeqRange]) -> SeqRanges:
    result: SeqRanges = []
    for low, high in sorted(seq_range for seq_range in ranges if seq_range[0] <= seq_range[1]):
        if result and low <= result[-1][1] + 1:
            result[-1] = (result[-1][0], max(high, result[-1][1]))
        else:
            result.append((low, high))
    return result


def without(ranges: Iterable[SeqRange], removed: Iterable[SeqRange]) -> SeqRanges:
    result: SeqRanges = []
    holes = merged(removed)
    for low, high in merged(ranges):
        first = bisect_left(holes, low, key=lambda hole: hole[1])
        last = bisect_left(holes, high + 1, key=lambda hole: hole[0])
        for start, end in holes[first:last]:
            if start > low:
                result.append((low, start - 1))
            low = end + 1
        if low <= high:
            result.append((low, high))
    return result


def within(ranges: Iterable[SeqRange], limits: SeqRange) -> SeqRanges:
    return merged((max(low, limits[0]), min(high, limits[1])) for low, high in ranges)


def coarsened(ranges: SeqRanges, most: int) -> SeqRanges:
    """At most `most` ranges that cover them all: the narrowest gaps are filled."""
    if len(ranges) <= most:
        return ranges
    gaps = without([(ranges[0][0], ranges[-1][1])], ranges)
    gaps.sort(key=lambda gap: gap[1] - gap[0])
    return merged([*ranges, *gaps[: len(ranges) - most]])


def width(ranges: SeqRanges) -> int:
    return sum(high - low + 1 for low, high in ranges)
