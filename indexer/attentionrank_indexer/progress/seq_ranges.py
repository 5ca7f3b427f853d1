"""Sets of sequence numbers, kept as sorted runs that neither touch nor overlap."""

from collections.abc import Iterable

SeqRange = tuple[int, int]
"""From the first number to the last, both included."""
SeqRanges = list[SeqRange]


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
        for start, end in holes:
            if start <= high and end >= low:
                if start > low:
                    result.append((low, start - 1))
                low = end + 1
        if low <= high:
            result.append((low, high))
    return result


def width(ranges: SeqRanges) -> int:
    return sum(high - low + 1 for low, high in ranges)
