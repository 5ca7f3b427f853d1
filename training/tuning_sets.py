"""The documents that shipped weights may be fitted on. No test set is among them."""

from pathlib import Path

from attentionrank.evaluation.datasets import Dataset, load_dataset

DATA = Path(__file__).parent.parent / "attentionrank" / "data"
PARTS = {
    "inspec-train": slice(1200),
    "kdd": slice(None),
    "semeval2010": slice(0, 100, 2),  # Its other lines are for reporting.
    "kpbiomed": slice(None, None, 3),
    "kpcrowd": slice(None),
    "se-mixed": slice(None, None, 2),
    "digitalgov": slice(None, None, 3),
    "18f-blog": slice(None, None, 2),
}


def tuning_set(folder: Path, name: str) -> Dataset:
    return Dataset(load_dataset(folder / f"{name}.jsonl.gz").examples[PARTS[name]])
