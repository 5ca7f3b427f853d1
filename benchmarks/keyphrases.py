"""The keyphrases that a watch writes on the report sets: are they right, and does a click find all?

python -m benchmarks.keyphrases DATA/keyphrases --profile turbo

`data/verdicts.jsonl` has a model's verdicts on the tags of 30 random documents a set.
"""

import gzip
import json
import random
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from statistics import fmean

from attentionrank import Document, Extractor, Keyphrase, Rules
from attentionrank.corpus import Corpus
from attentionrank.evaluation.clicks import click_score, commonest_keys
from benchmarks.common import STANDARD, parser, print_header, print_row

SETS = {
    "cfpb-complaints": slice(400),
    "selfhosted": slice(None),
    "se-cooking": slice(None, None, 4),
    "fashion-shop": slice(None),
    "recipes": slice(None),
    "news-de": slice(120),
}
_VERDICTS = Path(__file__).parent / "data" / "verdicts.jsonl"
_JUDGED_DOCUMENTS, _COMMONEST_TAGS = 30, 50
_SCORE_BANDS = (0, 0.3, 0.5, 0.6, 0.7, 0.8, 0.9, 1.001)


@dataclass(frozen=True)
class Tagged:
    row: dict
    written: list[Keyphrase]
    best_ten: list[Keyphrase]

    @property
    def tags(self) -> list[str]:
        return [keyphrase.tag for keyphrase in self.written]


def tag_set(folder: Path, name: str, profile: str, min_score: float | str) -> list[Tagged]:
    with gzip.open(folder / f"{name}.jsonl.gz") as file:
        rows = list(map(json.loads, file))[SETS[name]]
    documents = [Document(filter(None, (row["title"], row["text"]))) for row in rows]
    language = "de" if name == "news-de" else "en"
    watch = Extractor(profile, rules=Rules(min_score=min_score), language=language)
    with Corpus(watch, documents) as corpus:
        written = [outcome.result.keyphrases for outcome in corpus.outcomes(10)]
    judged = judged_numbers(len(rows))
    library = Extractor(profile, language=language)
    return [
        Tagged(row, tags, library.extract(document, stats=corpus.stats) if n in judged else [])
        for n, (row, document, tags) in enumerate(zip(rows, documents, written, strict=True))
    ]


def judged_numbers(count: int) -> list[int]:
    return random.Random(0).sample(range(count), _JUDGED_DOCUMENTS)


def title_coverage(tagged: Sequence[Tagged]) -> float | str:
    """The share of the documents with one of the commonest tags in their title that get that tag."""
    common = Counter(tag for document in tagged for tag in document.tags)
    keys = STANDARD.distinct([tag for tag, _ in common.most_common(_COMMONEST_TAGS)])
    found = []
    for document in tagged:
        title = f" {STANDARD.normalize(document.row['title'])} "
        found += [key in STANDARD.distinct(document.tags) for key in keys if f" {key} " in title]
    return 100 * fmean(found) if found else ""


def click_f1(tagged: Sequence[Tagged]) -> float:
    gold = [document.row["keyphrases"] for document in tagged]
    tags = [document.tags for document in tagged]
    return click_score(tags, gold, commonest_keys(gold, STANDARD), STANDARD).f1


class Verdicts:
    def __init__(self) -> None:
        records = map(json.loads, _VERDICTS.read_text("utf-8").splitlines())
        self._known = {(record["set"], record["id"]): record["keyphrases"] for record in records}
        self.missing: dict[tuple[str, str], set[str]] = {}

    def on(self, name: str, id_: str, found: list[Keyphrase]) -> Iterator[tuple[float, int]]:
        """The score and the verdict of each keyphrase that has been judged."""
        known = self._known.get((name, id_), {})
        for keyphrase in found:
            if keyphrase.tag in known:
                yield keyphrase.score, known[keyphrase.tag]
            else:
                self.missing.setdefault((name, id_), set()).add(keyphrase.tag)


def percent(judged: Sequence[tuple[float, int]]) -> float | str:
    return 100 * fmean(verdict for _, verdict in judged) if judged else ""


def print_calibration(judged: Sequence[tuple[float, int]]) -> None:
    print_header(["Score of one of the best ten", "Tags", "Mean score, %", "Pass, %"])
    for low, high in pairwise(_SCORE_BANDS):
        if band := [pair for pair in judged if low <= pair[0] < high]:
            mean = 100 * fmean(score for score, _ in band)
            print_row([f"{low:.1f} to {high:.1f}", len(band), mean, percent(band)])


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--profile", default="fast")
    options.add_argument("--min-score", type=float, help="in place of a watch's default")
    options.add_argument("--sets", nargs="+", choices=SETS, default=list(SETS))
    options.add_argument("--unjudged", type=Path, help="a file for the tags that have no verdict")
    arguments, verdicts = options.parse_args(), Verdicts()
    min_score = "auto" if arguments.min_score is None else arguments.min_score
    all_written, all_best, counts = [], [], []
    print_header(["", "Tags a document", "Pass, %", "Title coverage, %", "Click F1"])
    for name in arguments.sets:
        tagged, written = tag_set(arguments.data, name, arguments.profile, min_score), []
        for document in (tagged[number] for number in judged_numbers(len(tagged))):
            written += verdicts.on(name, document.row["id"], document.written)
            all_best += verdicts.on(name, document.row["id"], document.best_ten)
        all_written += written
        counts.append(fmean(len(document.written) for document in tagged))
        clicks = click_f1(tagged) if name == "se-cooking" else ""
        print_row([name, counts[-1], percent(written), title_coverage(tagged), clicks])
    print_row(["All", fmean(counts), percent(all_written), "", ""])
    print_calibration(all_best)
    print(f"\n{sum(map(len, verdicts.missing.values()))} tags have no verdict, and are left out.")
    if arguments.unjudged:
        missing = [[*key, sorted(tags)] for key, tags in verdicts.missing.items()]
        arguments.unjudged.write_text(json.dumps(missing), "utf-8")


if __name__ == "__main__":
    main()
