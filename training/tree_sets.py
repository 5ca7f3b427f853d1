"""The collections whose found topics were judged, as the encoder reads them."""

import csv
import gzip
import json
import re
from dataclasses import dataclass
from pathlib import Path

from attentionrank import Document, Extractor
from attentionrank.analysis import Analysis
from attentionrank.topics.summary import Summary
from training.topic_sets import kept_in


@dataclass(frozen=True)
class Source:
    file: str
    size: int
    """The number of rows that are taken, evenly spaced."""
    fields: tuple[str, ...] = ("title", "text")
    opening: str = ""
    """A pattern that the first 200 characters must hold, to make a narrow collection."""
    language: str = "en"
    rows: int | None = None
    """The number of first rows that they are taken from."""


TUNING = {
    "news": Source("kpcrowd", 500),
    "bills": Source("bills", 600),
    "banking77": Source("banking77", 1000),
    "issues-corefx": Source("issues-corefx", 600),
    "se-mixed": Source("se-mixed", 900),
    "se-titles": Source("se-mixed", 1200, ("title",)),
    "arxiv-cs": Source("arxiv-cs", 500),
    "aws-datasets": Source("aws-datasets", 500),
    "movies": Source("movies", 600),
    "kpbiomed": Source("kpbiomed", 300),
    "library-en": Source("library-en", 600),
    "library-de": Source("library-de", 700, language="de"),
    "digitalgov": Source("digitalgov", 300),
    "manual": Source("../opensearch-docs", 300),
    "wikipedia": Source("../wikipedia", 600),
    "wikipedia-things": Source(
        "../wikipedia",
        400,
        opening=r"\b(dish|food|drink|beverage|fruit|garment|worn|fabric|tool|device|toy|game|vehicle)\b",
    ),
}
REPORT = {
    "cfpb-complaints": Source("cfpb-complaints", 800, rows=800),
    "selfhosted": Source("selfhosted", 1348),
    "se-cooking": Source("se-cooking", 800),
    "fashion-shop": Source("fashion-shop", 959),
    "recipes": Source("recipes", 349),
    "news-de": Source("news-de", 514, language="de"),
}
UNRELATED = {
    "en": {f"some {file}": Source(file, 70) for file in ("arxiv-cs", "bills", "movies")},
    "de": {"some library-de": Source("library-de", 100, language="de")},
}
"""The texts that a report set's tree should leave alone, by language."""
SOURCES = TUNING | REPORT | UNRELATED["en"] | UNRELATED["de"]


def judgements(file: Path, collection: str) -> list[dict[str, str]]:
    with file.open(encoding="utf-8") as lines:
        return [row for row in csv.DictReader(lines, delimiter="\t") if row["set"] == collection]


def documents_of(folder: Path, name: str) -> dict[str, Document]:
    """The documents of a collection, by id."""
    source = SOURCES[name]
    with gzip.open(folder / f"{source.file}.jsonl.gz") as file:
        rows = [
            row for row in map(json.loads, file) if re.search(source.opening, row["text"][:200])
        ]
    rows = rows[: source.rows]
    size = min(source.size, len(rows))
    taken = (rows[n * len(rows) // size] for n in range(size))
    return {
        str(row["id"]): Document([row[field] for field in source.fields if row.get(field)])
        for row in taken
    }


def summaries_of(
    extractor: Extractor, folder: Path, name: str, cache: Path | None
) -> dict[str, Summary]:
    """The summaries of a collection's documents, by id."""

    def read() -> dict[str, Summary]:
        documents = documents_of(folder, name)
        analysed = extractor.analyse(list(documents.values()), for_topics=True)
        return {
            id_: analysis.summary
            for id_, (_, analysis) in zip(documents, analysed, strict=True)
            if isinstance(analysis, Analysis) and analysis.summary
        }

    return kept_in(cache, f"{name}-{extractor.pipeline.fingerprint}", read)
