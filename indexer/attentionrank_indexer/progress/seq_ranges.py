"""Sets of sequence numbers, kept as sorted runs that neither touch nor overlap."""

from bisect import bisect_left
from collections.abc import Iterable

SeqRange = tuple[int, int]
"""A range from the first sequence number to the last, both included."""
SeqRanges = list[SeqRange]
MOST_IN_A_QUERY = 200
"""The most ranges in one query, since the engine limits a query's clauses."""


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
    """Cover the ranges with `most` ranges or fewer, by filling the narrowest gaps."""
    if len(ranges) <= most:
        return ranges
    gaps = without([(ranges[0][0], ranges[-1][1])], ranges)
    gaps.sort(key=lambda gap: gap[1] - gap[0])
    return merged([*ranges, *gaps[: len(ranges) - most]])


def width(ranges: SeqRanges) -> int:
    return sum(high - low + 1 for low, high in ranges)
