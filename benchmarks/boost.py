"""Does a match on a keyphrase lift the right hit? Titles are the queries for their abstracts."""

import numpy as np

from attentionrank_indexer import Connection, Searcher
from benchmarks.common import dataset, local_stack, parser, print_header, print_row

BOOSTS = (0, 0.1, 0.2, 0.3, 0.5, 1, 2)
_QUERIES = 500


def reciprocal_rank(searcher: Searcher, query: str, wanted: str, boost: float) -> float:
    ids = [hit.id for hit in searcher.search(query, facets=0, boost=boost).hits]
    return 1 / (ids.index(wanted) + 1) if wanted in ids else 0


def main() -> None:
    documents = dataset(parser(__doc__).parse_args().data, "inspec-train").documents
    pairs = [[passage.text for passage in d.passages] for d in documents if len(d.passages) == 2]
    titles = [title for title, _ in pairs[:_QUERIES]]
    # People type a few words more often than a whole title.
    kinds = {"Whole title": titles, "First three words": [" ".join(t.split()[:3]) for t in titles]}
    with local_stack() as stack:
        stack.owner.fill("boost", {str(n): {"text": text} for n, (_, text) in enumerate(pairs)})
        with stack.cli.worker(stack.folder):
            stack.cli("backfill", "boost", "--fields", "text", "--sample-size", "500", "--wait")
        searcher, plain = Searcher(Connection(stack.search.url), "boost"), {}
        print_header([f"MRR@10, {len(titles)} queries, {len(pairs)} abstracts", *kinds])
        for boost in BOOSTS:
            cells = []
            for kind, queries in kinds.items():
                ranks = np.array(
                    [reciprocal_rank(searcher, q, str(n), boost) for n, q in enumerate(queries)]
                )
                gain = ranks - plain.setdefault(kind, ranks)
                margin = 1.96 * gain.std() / np.sqrt(len(gain))
                cells.append(f"{ranks.mean():.3f} ({gain.mean():+.3f} ± {margin:.3f})")
            print_row([f"boost {boost}", *cells])


if __name__ == "__main__":
    main()
