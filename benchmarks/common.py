"""Arguments, data, local servers and tables."""

import argparse
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from attentionrank.evaluation.datasets import Dataset, load_dataset
from attentionrank.evaluation.scoring import Protocol
from attentionrank_worker.demo import servers
from harness.commands import Commands
from harness.owner import Owner

STANDARD = Protocol()


def parser(description: str | None, data: bool = True) -> argparse.ArgumentParser:
    made = argparse.ArgumentParser(description=description)
    if data:
        made.add_argument("data", type=Path, help="the folder with the keyphrase sets")
    return made


def dataset(folder: Path, name: str, chosen: slice = slice(None)) -> Dataset:
    return Dataset(load_dataset(folder / f"{name}.jsonl.gz").examples[chosen])


def abstracts(folder: Path, count: int) -> dict[str, dict[str, str]]:
    """Sources by id: inspec-train, over and over."""
    texts = [document.text for document in dataset(folder, "inspec-train").documents]
    return {str(n): {"text": texts[n % len(texts)]} for n in range(count)}


def f1_at_ranks(
    predictions: Sequence[Sequence[str]],
    gold: Sequence[Sequence[str]],
    protocol: Protocol = STANDARD,
) -> str:
    scores = (protocol.score(protocol.counts(predictions, gold, rank)) for rank in (5, 10, 15))
    return " / ".join(f"{score.f1:.1f}" for score in scores)


def print_row(cells: Iterable[object]) -> None:
    print(
        "| "
        + " | ".join(f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in cells)
        + " |",
        flush=True,
    )


def print_header(names: Sequence[str]) -> None:
    print()
    print_row(names)
    print("|" + "---|" * len(names))


@dataclass(frozen=True)
class Stack:
    search: servers.Server
    broker: servers.Server
    owner: Owner
    cli: Commands
    folder: Path


@contextmanager
def local_stack() -> Iterator[Stack]:
    with (
        servers.opensearch(long_running=True) as search,
        servers.redis() as broker,
        tempfile.TemporaryDirectory() as folder,
    ):
        search.wait()
        broker.wait()
        yield Stack(
            search,
            broker,
            Owner(search.url),
            Commands(search_url=search.url, broker_url=broker.url),
            Path(folder),
        )
