"""Our profiles and the baselines, under one scorer: standard F1 at 5, 10 and 15."""

from collections.abc import Callable

from attentionrank import Document, Extractor
from attentionrank.corpus import Corpus
from benchmarks import baselines, graph_baselines
from benchmarks.common import dataset, f1_at_ranks, parser, print_header, print_row


def one_by_one(method: Callable[[str], list[str]]) -> baselines.Method:
    return lambda texts: list(map(method, texts))


PROFILES = ("fast", "turbo", "unfitted", "paper")
METHODS: dict[str, baselines.Method] = {
    "TF-IDF": baselines.tf_idf,
    "YAKE": baselines.yake,
    "RAKE": baselines.rake,
    "SingleRank": one_by_one(graph_baselines.single_rank),
    "PositionRank": one_by_one(graph_baselines.position_rank),
    "TopicRank": one_by_one(graph_baselines.topic_rank),
    "MultipartiteRank": one_by_one(graph_baselines.multipartite_rank),
    "LDA": baselines.lda,
    "LSA": baselines.lsa,
    "EmbedRank-style": baselines.embedrank,
    "KeyBERT, noun phrases": baselines.keybert_noun_phrases,
    "KeyBERT, n-grams": baselines.keybert_ngrams,
}


def predict(name: str, documents: list[Document]) -> list[list[str]]:
    """Our profiles get the title as a field of its own, as a watch reads it."""
    if name not in PROFILES:
        return METHODS[name]([document.text for document in documents])
    with Corpus(Extractor(name), documents) as corpus:
        outcomes = corpus.outcomes(baselines.TOP)
        return [[phrase.text for phrase in outcome.result.keyphrases] for outcome in outcomes]


def main() -> None:
    options = parser(__doc__)
    options.add_argument(
        "--methods", nargs="+", choices=[*PROFILES, *METHODS], default=[*PROFILES[:-1], *METHODS]
    )
    options.add_argument("--abstracts", type=int, help="only the first so many of each set")
    options.add_argument("--papers", type=int, default=121, help="the same for semeval2010")
    options.add_argument("--all-papers", action="store_true", help="its odd lines too")
    arguments = options.parse_args()
    posts = arguments.abstracts or 1200
    sets = {
        name: dataset(arguments.data, name, slice(arguments.abstracts))
        for name in ("inspec-test", "semeval2017")
    }
    sets["se-cooking"] = dataset(arguments.data, "se-cooking", slice(0, 4 * posts, 4))
    papers = slice(None) if arguments.all_papers else slice(1, 2 * arguments.papers, 2)
    sets["semeval2010"] = dataset(arguments.data, "semeval2010", papers)
    print_header(["F1@5 / 10 / 15", *sets, *["its even lines"] * arguments.all_papers])
    for name in arguments.methods:
        cells = []
        for labelled in sets.values():
            predictions = predict(name, labelled.documents)
            cells.append(f1_at_ranks(predictions, labelled.gold))
        if arguments.all_papers:
            cells.append(f1_at_ranks(predictions[1::2], labelled.gold[1::2]))
        print_row([name, *cells])


if __name__ == "__main__":
    main()
