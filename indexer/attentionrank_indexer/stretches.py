"""Sets of sequence numbers, kept as sorted runs that neither touch nor overlap."""

from collections.abc import Iterable

Stretch = tuple[int, int]
"""From the first number to the last, both included."""
Stretches = list[Stretch]


def merged(stretches: Iterable[Stretch]) -> Stretches:
    result: Stretches = []
    for low, high in sorted(stretch for stretch in stretches if stretch[0] <= stretch[1]):
        if result and low <= result[-1][1] + 1:
            result[-1] = (result[-1][0], max(high, result[-1][1]))
        else:
            result.append((low, high))
    return result


def without(stretches: Iterable[Stretch], removed: Iterable[Stretch]) -> Stretches:
    result: Stretches = []
    holes = merged(removed)
    for low, high in merged(stretches):
        for start, end in holes:
            if start <= high and end >= low:
                if start > low:
                    result.append((low, start - 1))
                low = end + 1
        if low <= high:
            result.append((low, high))
    return result


def width(stretches: Stretches) -> int:
    return sum(high - low + 1 for low, high in stretches)
