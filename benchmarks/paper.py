"""The paper profile under the paper's scoring, beside the published figures."""

import time
from dataclasses import replace

from attentionrank import Extractor, Profile
from attentionrank.evaluation.datasets import load_dataset
from attentionrank.evaluation.scoring import Protocol
from benchmarks.common import f1_at_ranks, parser, print_header, print_row

# θ in documents, and F1@5 / 10 / 15 from Ding and Luo (2021).
PUBLISHED = {
    "inspec-test": (5, "24.45 / 32.15 / 34.49"),
    "semeval2017": (5, "23.59 / 34.37 / 38.21"),
    "semeval2010": (44, "11.39 / 15.12 / 16.66"),
}


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--sets", nargs="+", choices=PUBLISHED, default=list(PUBLISHED))
    options.add_argument(
        "--paper-step", type=int, default=1, help="rank every nth whole paper; df counts all"
    )
    options.add_argument("--d", type=float, default=0.8)
    arguments, protocol = options.parse_args(), Protocol("paper")
    print_header(
        ["F1@5 / 10 / 15", "Documents", "As written", "95% at 10", "As tags", "Published", "CPU s"]
    )
    for name in arguments.sets:
        theta, published = PUBLISHED[name]
        labelled = load_dataset(arguments.data / f"{name}.jsonl.gz", ["keyphrases", "controlled"])
        share = theta / len(labelled.examples)
        extractor = Extractor(replace(Profile.load("paper"), theta=share, d=arguments.d))
        step = arguments.paper_step if name == "semeval2010" else 1
        stats, started = extractor.corpus_stats(labelled.documents), time.process_time()
        found = list(extractor.extract_many(labelled.documents[::step], 15, stats))
        predictions = [[keyphrase.text for keyphrase in keyphrases] for keyphrases in found]
        seconds = (time.process_time() - started) / len(predictions)
        gold = labelled.gold[::step]
        interval = "{:.1f} to {:.1f}".format(
            *protocol.interval(protocol.counts(predictions, gold, 10))
        )
        print_row(
            [
                name,
                len(gold),
                f1_at_ranks(predictions, gold, protocol),
                interval,
                f1_at_ranks([[k.tag for k in keyphrases] for keyphrases in found], gold, protocol),
                published,
                seconds,
            ]
        )


if __name__ == "__main__":
    main()
