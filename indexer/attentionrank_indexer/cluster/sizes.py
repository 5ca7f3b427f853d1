"""Keep requests and replies small in bytes, whatever the size of a document or a name."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

REQUEST_BYTES = 4_000_000
"""The size limit of one request. Small Amazon instances take no more than 10 MiB."""
_PATH_BYTES = 3000
_MOST_READ_AT_ONCE = 100
_GROWTH = 8

T = TypeVar("T")
D = TypeVar("D")


def json_bytes(value: object) -> int:
    return len(json.dumps(value))


def in_groups(
    items: Iterable[T], size_of: Callable[[T], int], most: int = REQUEST_BYTES
) -> Iterator[list[T]]:
    """Split the items, in order, into groups of size `most` at most. A larger item goes alone."""
    group: list[T] = []
    total = 0
    for item in items:
        size = size_of(item)
        if group and total + size > most:
            yield group
            group, total = [], 0
        group.append(item)
        total += size
    if group:
        yield group


def name_groups(names: Iterable[str]) -> Iterator[list[str]]:
    """Split the names into groups that fit a request line. An encoded byte takes up three."""
    return in_groups(
        names,
        lambda name: 1 + sum(1 if chr(b).isalnum() and b < 128 else 3 for b in name.encode()),
        _PATH_BYTES,
    )


def read_in_pages(
    wanted: Sequence[T],
    read: Callable[[Sequence[T]], list[D]],
    usual_bytes: int = 0,
    size_of: Callable[[D], int] = json_bytes,
) -> Iterator[list[D]]:
    """Read documents lazily, in pages of about `REQUEST_BYTES`.

    The engine cannot tell a document's size before it sends it. So the first page is one document,
    and a page grows only as far as the largest document so far allows.
    """
    start, count, largest = 0, 1, max(usual_bytes, 1)
    while start < len(wanted):
        page = read(wanted[start : start + count])
        yield page
        start += count
        largest = max([largest, *map(size_of, page)])
        count = max(1, min(REQUEST_BYTES // largest, count * _GROWTH, _MOST_READ_AT_ONCE))
