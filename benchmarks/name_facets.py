"""The 15 largest buckets of each name field on the report sets: how many of them pass?

python -m benchmarks.name_facets DATA/keyphrases --profile turbo

`data/names.tsv` has a model's verdicts: a set, a kind, a value, and 1 if it is a real name of that
kind and no duplicate. The buckets that have no verdict yet are listed.
"""

from collections import Counter
from pathlib import Path

from attentionrank import Extractor
from attentionrank.corpus import Corpus
from benchmarks.common import dataset, parser, print_header, print_row

SETS = {
    "cfpb-complaints": slice(600),
    "selfhosted": slice(None),
    "se-cooking": slice(None, None, 4),
    "fashion-shop": slice(None),
    "recipes": slice(None),
    "news-de": slice(300),
}
KINDS = ("person", "place", "organization")
_VERDICTS = Path(__file__).parent / "data" / "names.tsv"
_BUCKETS = 15


def largest_buckets(folder: Path, name: str, profile: str) -> dict[str, list[tuple[str, int]]]:
    """By kind. Buckets of one size are in the order of the alphabet, as an engine gives them."""
    extractor = Extractor(profile, language="de" if name == "news-de" else "en")
    with Corpus(extractor, dataset(folder, name, SETS[name]).documents) as corpus:
        names = [one for outcome in corpus.outcomes(10) for one in outcome.result.names]
    counts = {kind: Counter(sorted(n.label for n in names if n.type == kind)) for kind in KINDS}
    return {kind: counts[kind].most_common(_BUCKETS) for kind in KINDS}


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--profile", default="fast")
    arguments = options.parse_args()
    rows = [line.split("\t") for line in _VERDICTS.read_text("utf-8").splitlines()]
    verdicts = {(name, kind, value): int(passes) for name, kind, value, passes in rows}
    unjudged = []
    print_header(["Buckets that pass", *KINDS])
    for name in SETS:
        row = [name]
        for kind, buckets in largest_buckets(arguments.data, name, arguments.profile).items():
            keys = [(name, kind, value) for value, _ in buckets]
            row.append(f"{sum(verdicts.get(key, 0) for key in keys)} of {len(keys)}")
            unjudged += [key for key in keys if key not in verdicts]
        print_row(row)
    for key in unjudged:
        print("No verdict:", *key, sep="\t")


if __name__ == "__main__":
    main()
