"""The paper's method, its parts and its baselines, under its scoring and beside its figures.

python -m benchmarks.paper DATA/keyphrases
"""

from dataclasses import replace

from attentionrank import CorpusStats, Extractor, Profile
from attentionrank.evaluation.datasets import Dataset, load_dataset
from attentionrank.evaluation.scoring import Protocol
from benchmarks import baselines
from benchmarks.common import STANDARD, f1_at_ranks, parser, print_header, print_row

# θ in documents, and F1@5 / 10 / 15 from Ding and Luo (2021).
PUBLISHED = {
    "inspec-test": (5, "24.45 / 32.15 / 34.49"),
    "semeval2017": (5, "23.59 / 34.37 / 38.21"),
    "semeval2010": (44, "11.39 / 15.12 / 16.66"),
}
PAPER, PROTOCOL = Profile.load("paper"), Protocol("paper")


def frequencies(labelled: Dataset) -> CorpusStats:
    """Count the paper's candidates. They need only parts of speech, and so only the small encoder."""
    fast = Profile.load("fast")
    counter = replace(PAPER, model=fast.model, layers=fast.layers, window=fast.window, d=1)
    return Extractor(counter, language="en").corpus_stats(labelled.documents)


def predictions(labelled: Dataset, theta: int, ranked: slice) -> dict[str, list[list[str]]]:
    """Each method's phrases for the ranked documents. BERT reads each of them once."""
    profile, stats = replace(PAPER, theta=theta / len(labelled.examples)), frequencies(labelled)
    analysed = list(Extractor(profile, language="en").analyse(labelled.documents[ranked]))

    def phrases(d: float, corpus: CorpusStats) -> list[list[str]]:
        outcomes = Extractor(replace(profile, d=d), language="en").finish_all(analysed, 15, corpus)
        return [[keyphrase.text for keyphrase in o.result.keyphrases] for o in outcomes]

    texts = [document.text for document in labelled.documents]
    return {
        "Attention, relevance and df": phrases(PAPER.d, stats),
        "Attention alone, d = 1": phrases(1, stats),
        "Relevance alone, d = 0": phrases(0, stats),
        "Without the df filter": phrases(PAPER.d, CorpusStats()),
        "LSA": baselines.lsa(texts, ranked),
        "LDA": baselines.lda(texts, ranked),
    }


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--sets", nargs="+", choices=PUBLISHED, default=list(PUBLISHED))
    options.add_argument(
        "--paper-step", type=int, default=1, help="rank every nth whole paper; df counts all"
    )
    arguments = options.parse_args()
    for name in arguments.sets:
        theta, published = PUBLISHED[name]
        labelled = load_dataset(arguments.data / f"{name}.jsonl.gz", ["keyphrases", "controlled"])
        ranked = slice(None, None, arguments.paper_step if name == "semeval2010" else 1)
        gold, by_method = labelled.gold[ranked], predictions(labelled, theta, ranked)
        columns = ["F1@5 / 10 / 15", "95% interval at 10", "With standard scoring"]
        print_header([f"{name}, {len(gold)} documents", *columns])
        print_row(["As published", published, "", ""])
        for method, found in by_method.items():
            low, high = PROTOCOL.interval(PROTOCOL.counts(found, gold, 10))
            exact, stemmed = (f1_at_ranks(found, gold, by) for by in (PROTOCOL, STANDARD))
            print_row([method, exact, f"{low:.1f} to {high:.1f}", stemmed])


if __name__ == "__main__":
    main()
