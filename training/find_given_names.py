"""List given names, by which "Smith, John" is told from two people.

    python -m training.find_given_names DATA

A word counts if it begins people's names in Wikipedia's text more often than it ends them.
"""

import gzip
import json
import re
import sys
from collections import Counter
from pathlib import Path

_WORD = r"[A-Z][^\W\dA-Z]+"
_PEOPLE = re.compile(
    rf"(?:(?:directed|written|produced) by|starring|stars) ((?:{_WORD} {_WORD}(?:,? and |, |\.))+)"
    rf"|^({_WORD}(?: {_WORD})+) \((?:born|[^()]*\d{{4}} ?–)"
)
_OUTPUT = Path(__file__).parents[1] / "attentionrank" / "data" / "given-names.txt"


def main(data: Path) -> None:
    people: set[str] = set()
    for path in (data / "wikipedia.jsonl.gz", data / "keyphrases" / "movies.jsonl.gz"):
        with gzip.open(path, "rt", encoding="utf-8") as file:
            for row in map(json.loads, file):
                for match in _PEOPLE.finditer(row["text"]):
                    people.update(re.findall(rf"{_WORD}(?: {_WORD})+", match[1] or match[2]))
    first = Counter(name.split()[0] for name in people)
    last = Counter(name.split()[-1] for name in people)
    given = sorted(word for word in first if first[word] > last[word])
    _OUTPUT.write_text("\n".join(given) + "\n", "utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
