"""Group texts into batches. Each step then runs over many, with its code in the CPU's cache."""

import gc
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple, TypeVar

T = TypeVar("T")


class BatchSize(NamedTuple):
    texts: int
    characters: int
    """A batch ends when it has so many, so that long texts are not in memory together."""

    def split(self, items: Iterable[T], length: Callable[[T], int]) -> Iterator[list[T]]:
        batch, filled = list[T](), 0
        for item in items:
            batch.append(item)
            filled += length(item)
            if len(batch) == self.texts or filled >= self.characters:
                yield batch
                batch, filled = [], 0
        if batch:
            yield batch


ONE_TEXT, ON_A_CPU, ON_A_GPU = BatchSize(1, 1), BatchSize(32, 50_000), BatchSize(64, 10_000_000)


@contextmanager
def garbage_collector_paused() -> Iterator[None]:
    """Put off the search for reference cycles until a batch is done.

    A batch makes thousands of small objects and no cycles. Walking them again and again would
    take a tenth of the time of `turbo`.
    """
    if not gc.isenabled():  # The application has turned it off, or another thread has paused it.
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.enable()
