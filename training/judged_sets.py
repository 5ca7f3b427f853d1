"""The tuning documents whose keyphrase candidates a model judged, and its verdicts.

`data/verdicts.jsonl` has a line a document: its set, its id, and by tag 1 for a pass, 0 for a fail
and 0.5 for a doubt. `data/written.jsonl` has model-written kinds of text that no public set has.
"""

import gzip
import json
from dataclasses import dataclass
from pathlib import Path

from attentionrank import Document

FOLDER = Path(__file__).parent / "data"
SAMPLES = {
    "se-mixed": slice(1200),
    "issues-corefx": slice(800),
    "bills": slice(500),
    "aws-datasets": slice(None, None, 2),
    "library-en": slice(400),
    "movies": slice(500),
    "banking77": slice(800),
    "inspec-train": slice(600),
    "arxiv-cs": slice(300),
    "kpcrowd": slice(None, None, 2),
    "digitalgov": slice(None, None, 12),
    "opensearch-docs": slice(None, None, 6),
    "wikipedia": slice(None, None, 45),
    "kdd": slice(None),
    "semeval2010": slice(0, 72, 2),  # Its even lines are for reporting.
    "library-de": slice(500),
}
"""The rows of each public set that give its document frequencies. The judged ones are among them."""
WRITTEN = (
    "products",
    "apps",
    "cookbook",
    "mail",
    "home-forum",
    "hobby-forum",
    "shop",
    "grievances",
    "talks",
    "news-written-de",
)

GERMAN = ("library-de", "news-written-de")


@dataclass(frozen=True)
class Row:
    id: str
    document: Document
    keys: list[str]
    """Those that people gave it."""


def read_rows(data: Path, name: str) -> list[Row]:
    """`data` is the folder of public data."""
    if name in WRITTEN:
        lines = (FOLDER / "written.jsonl").read_text("utf-8").splitlines()
        records = [record for record in map(json.loads, lines) if record["set"] == name]
    else:
        folder = data if name in ("opensearch-docs", "wikipedia") else data / "keyphrases"
        with gzip.open(folder / f"{name}.jsonl.gz") as file:
            records = list(map(json.loads, file))[SAMPLES[name]]
    return [
        Row(r["id"], Document(filter(None, (r["title"], r["text"]))), r.get("keyphrases", []))
        for r in records
    ]


def read_verdicts() -> dict[tuple[str, str], dict[str, float]]:
    """By set and id."""
    records = map(json.loads, (FOLDER / "verdicts.jsonl").read_text("utf-8").splitlines())
    return {(record["set"], record["id"]): record["keyphrases"] for record in records}
