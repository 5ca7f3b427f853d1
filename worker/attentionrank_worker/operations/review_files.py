"""A review as a block list and a synonyms file, which replace those that the watch has."""

from collections.abc import Iterable
from pathlib import Path

from attentionrank.topics.findings import Finding
from attentionrank_worker.errors import WorkerError
from attentionrank_worker.operations.review import Review

BLOCK_FILE, SYNONYMS_FILE = "block.txt", "synonyms.txt"


def block_text(review: Review) -> str:
    proposed = ((f, _entry(f.about.entry)) for f in review.findings if f.about and not f.into)
    return _text("Phrases that never become tags.", map(_entry, review.settings.block), proposed)


def synonyms_text(review: Review) -> str:
    present = (_rule(*pair) for pair in review.settings.synonyms.items())
    proposed = (
        (f, _rule(f.about.entry, f.into.entry)) for f in review.findings if f.about and f.into
    )
    return _text("Each line gives a phrase, and the tag that it gets.", present, proposed)


def write_lists(review: Review, folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name, text in ((BLOCK_FILE, block_text), (SYNONYMS_FILE, synonyms_text)):
            (folder / name).write_text(text(review), "utf-8", errors="replace")
    except OSError as error:
        raise WorkerError(
            f"Cannot write to {folder} ({error.strerror}). Name another folder."
        ) from error


def _text(title: str, present: Iterable[str], proposed: Iterable[tuple[Finding, str]]) -> str:
    lines = [f"# {title}", "# An entry in capitals matches only capitals.", *present]
    for finding, line in proposed:
        example = "".join(filter(str.isprintable, finding.example))
        lines += ["", f"# {finding.count:,} documents. {finding.why}", f"#   {example}", line]
    return "\n".join(lines) + "\n"


def _rule(phrase: str, tag: str) -> str:
    return f"{_entry(phrase)} => {_entry(tag)}"


def _entry(phrase: str) -> str:
    """Escape a phrase, so that it is read back from a list as one phrase."""
    one_line = " ".join(phrase.replace("=>", " ").split())
    return one_line.replace(",", "\\,").replace("#", "\\#")
