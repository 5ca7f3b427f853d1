"""The documents that shipped weights may be fitted on. No test set is among them."""

from pathlib import Path

from attentionrank.evaluation.datasets import Dataset, load_dataset

DATA = Path(__file__).parent.parent / "attentionrank" / "data"
# Each part has at least 100 documents, or the weights of df would not be fitted on it.
PARTS = {
    "inspec-train": slice(1200),
    "kdd": slice(None),
    "semeval2010": slice(0, None, 2),  # Its even lines are for reporting.
    "kpbiomed": slice(None, None, 3),
    "kpcrowd": slice(None),
    "se-mixed": slice(None, None, 2),
    "digitalgov": slice(None, None, 3),
    "18f-blog": slice(None, None, 2),
}


def tuning_set(folder: Path, name: str) -> Dataset:
    return Dataset(load_dataset(folder / f"{name}.jsonl.gz").examples[PARTS[name]])
