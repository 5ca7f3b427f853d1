"""The documents that shipped weights may be fitted on. No test set is among them."""

from pathlib import Path

from attentionrank.evaluation.datasets import Dataset, Labelled, load_dataset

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
_NEWS_SECTIONS = {
    "politics_us": "US politics",
    "politics_world": "World politics",
    "tech": "Technology",
}


def tuning_set(folder: Path, name: str) -> Dataset:
    return Dataset(load_dataset(folder / f"{name}.jsonl.gz").examples[PARTS[name]])


def section_sets(folder: Path) -> dict[str, Dataset]:
    """Each document's one key is its section. Unlike a keyphrase, that seldom stands in the text."""
    news = load_dataset(folder / "kpcrowd.jsonl.gz", ["id"])
    pages = load_dataset(folder.parent / "opensearch-docs.jsonl.gz", ["category"])

    def news_section(id_: str) -> str:
        name = id_.split("-")[0]
        return _NEWS_SECTIONS.get(name, name.replace("_", " "))

    return {
        "news": Dataset(
            [Labelled(own.document, [news_section(own.keys[0])]) for own in news.examples]
        ),
        "manual": Dataset(
            [Labelled(own.document, [own.keys[0].replace("-", " ")]) for own in pages.examples]
        ),
    }
