"""Figures as people read them."""

from collections.abc import Sequence

from attentionrank.taxonomy import Taxonomy, Topic


def duration(seconds: float) -> str:
    for unit, length in (("d", 86400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:.1f} {unit}"
    return f"{seconds:.0f} s"


def percent(part: int, whole: int) -> str:
    """Format a share as a percentage, rounded down so that 100% means all."""
    return f"{part * 1000 // whole / 10 if whole else 100.0}%"


def rate(per_second: float) -> str:
    """Format a rate, with enough digits that a slow one does not read as zero."""
    return f"{per_second:,.0f}" if per_second >= 10 or not per_second else f"{per_second:.2g}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def size_of_list(topics: Sequence[Topic]) -> str:
    roots, levels = sum(not t.parents for t in topics), max(Taxonomy(topics).levels.values())
    return f"Read {counted(len(topics), 'topic')}: {counted(roots, 'root')}, {counted(levels, 'level')}."
