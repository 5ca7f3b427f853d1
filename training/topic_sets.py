"""The labelled sets that topics are fitted and scored on, as the encoder reads them."""

import pickle
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar, cast

from attentionrank import Document, Extractor
from attentionrank.analysis import Analysis
from attentionrank.evaluation.datasets import load_dataset
from attentionrank.topics.summary import Summary

T = TypeVar("T")
_NEWS_SECTIONS = {
    "politics_us": "US politics",
    "politics_world": "World politics",
    "tech": "Technology",
}


@dataclass(frozen=True)
class Source:
    file: str
    rows: slice
    field: str = "keyphrases"


SOURCES = {
    "arxiv-cs": Source("arxiv-cs", slice(800)),
    "aws-datasets": Source("aws-datasets", slice(800)),
    "banking77": Source("banking77", slice(1500)),
    "movies": Source("movies", slice(900)),
    "news": Source("kpcrowd", slice(None), "id"),
    "se-mixed": Source("se-mixed", slice(None, None, 3)),
    "inspec-train": Source("inspec-train", slice(700)),
    "kpbiomed": Source("kpbiomed", slice(None, None, 4)),
    "manual": Source("../opensearch-docs", slice(None, None, 2), "category"),
    "18f-blog": Source("18f-blog", slice(None, None, 2)),
    "digitalgov-train": Source("digitalgov", slice(None, None, 6)),
    # The rest is only scored.
    "cfpb-complaints": Source("cfpb-complaints", slice(800)),
    "selfhosted": Source("selfhosted", slice(None)),
    "recipes": Source("recipes", slice(None)),
    "se-cooking": Source("se-cooking", slice(0, 4800, 4)),
    "inspec-test": Source("inspec-test", slice(None), "controlled"),
    "digitalgov": Source("digitalgov", slice(1, None, 3)),
}


@dataclass(frozen=True)
class ReadSet:
    documents: list[Document]
    summaries: list[Summary]
    gold: list[list[str]]


def kept_in(cache: Path | None, name: str, make: Callable[[], T]) -> T:
    """Make a value, or read it from `cache`. Empty that after a change of code or weights."""
    if cache is None:
        return make()
    if not (path := cache / f"{name}.pickle").exists():
        cache.mkdir(parents=True, exist_ok=True)
        path.write_bytes(pickle.dumps(make()))
    return cast(T, pickle.loads(path.read_bytes()))


def read_set(extractor: Extractor, folder: Path, name: str, cache: Path | None) -> ReadSet:
    return kept_in(cache, name, lambda: _read(extractor, folder, name))


def _read(extractor: Extractor, folder: Path, name: str) -> ReadSet:
    source, found = SOURCES[name], ReadSet([], [], [])
    examples = load_dataset(folder / f"{source.file}.jsonl.gz", [source.field]).examples
    examples = examples[source.rows]
    analysed = extractor.analyse([example.document for example in examples], for_topics=True)
    for example, (document, analysis) in zip(examples, analysed, strict=True):
        if isinstance(analysis, Analysis):
            found.documents.append(document)
            found.summaries.append(analysis.summary)
            found.gold.append([_as_label(key, source.field) for key in example.keys])
    return found


def _as_label(key: str, field: str) -> str:
    """A news story's id begins with its section, and a page's category is a folder's name."""
    if field == "id":
        section = key.split("-")[0]
        return _NEWS_SECTIONS.get(section, section.replace("_", " "))
    return key.replace("-", " ") if field == "category" else key
