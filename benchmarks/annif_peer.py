"""Annif's Omikuji as a peer. Annif needs an environment of its own, whose Python runs this file."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

_THRESHOLDS = (0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5)
_PROJECT = "[p]\nlanguage=en\nbackend=omikuji\nanalyzer=snowball(english)\nvocab=v\nlimit=10\n"


class Omikuji:
    def __init__(self, python: Path) -> None:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        self._process = subprocess.Popen([python, "-I", __file__], text=True, bufsize=1, **pipes)

    def topics(
        self, labels: Sequence[str], examples: list[tuple[str, list[str]]], texts: list[str]
    ) -> list[list[list[str]]]:
        """For each threshold, each text's topics."""
        print(json.dumps([labels, examples, texts]), file=self._process.stdin)
        # Omikuji's own log comes on the same stream.
        scores = json.loads(next(line for line in self._process.stdout if line.startswith("[[")))
        return [
            [[n for n, score in of_text if score >= t] for of_text in scores] for t in _THRESHOLDS
        ]


def _use_untrained_sentence_splitter(folder: Path) -> None:
    """Annif would fetch NLTK's. It only takes the stop off a sentence's last word."""
    import nltk

    english = folder / "tokenizers" / "punkt_tab" / "english"
    english.mkdir(parents=True)
    for name in ("collocations.tab", "sent_starters.txt", "abbrev_types.txt", "ortho_context.tab"):
        (english / name).touch()
    nltk.data.path.append(str(folder))


def _suggest(folder: Path, labels: list[str], examples: list[list], texts: list[str]) -> list[list]:
    from annif.corpus import Document, DocumentList, SubjectSet
    from annif.registry import AnnifRegistry
    from annif.vocab import VocabFileTSV

    _use_untrained_sentence_splitter(folder)
    (folder / "projects.cfg").write_text(_PROJECT)
    (folder / "v.tsv").write_text("".join(f"<urn:{n}>\t{x}\n" for n, x in enumerate(labels)))
    project = AnnifRegistry(str(folder / "projects.cfg"), str(folder), False).get_projects()["p"]
    project.vocab.load_vocabulary(VocabFileTSV(str(folder / "v.tsv"), "en"))
    taught = [Document(text, SubjectSet(map(labels.index, right))) for text, right in examples]
    project.train(DocumentList(taught), jobs=1)
    batches = (project.suggest([Document(text)])[0] for text in texts)
    return [[(labels[hit.subject_id], float(hit.score)) for hit in hits] for hits in batches]


if __name__ == "__main__":
    for line in sys.stdin:
        with tempfile.TemporaryDirectory() as name:
            print("\n" + json.dumps(_suggest(Path(name), *json.loads(line))), flush=True)
