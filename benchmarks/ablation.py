"""What each signal earns: F1@10 on the tuning sets, each half ranked by weights from the other."""

from collections.abc import Sequence

from attentionrank.evaluation.fitting import SIGNALS, fit
from attentionrank.evaluation.scoring import Protocol
from attentionrank.pipeline import Pipeline
from benchmarks.common import parser, print_header, print_row
from training.fit_profile import Measured, measure_sets, training_cases, unweighted


def held_out_f1(pipeline: Pipeline, measured: Measured, signals: Sequence[str]) -> list[float]:
    halves = [{name: documents[half::2] for name, documents in measured.items()} for half in (0, 1)]
    weights, scores = [fit(training_cases(half), signals) for half in halves], []
    for documents in measured.values():
        predictions = [
            case.predict(pipeline, weights[1 - n % 2], 10)
            for n, (case, _, _) in enumerate(documents)
        ]
        scores.append(
            Protocol()
            .score(Protocol().counts(predictions, [keys for *_, keys in documents], 10))
            .f1
        )
    return scores


def main() -> None:
    extractor = unweighted("fast")
    options = parser(__doc__)
    options.add_argument("--abstracts", type=int, help="only the first so many of each set")
    options.add_argument("--papers", type=int, help="the same for semeval2010")
    arguments = options.parse_args()
    measured = measure_sets(extractor, arguments.data, arguments.papers, arguments.abstracts)
    rows = {"all": SIGNALS, "all and relevance": (*SIGNALS, "relevance")}
    rows |= {f"without {name}": tuple(s for s in SIGNALS if s != name) for name in SIGNALS}
    rows |= {f"{name} alone": (name,) for name in SIGNALS}
    print_header(["F1@10", *measured])
    for label, signals in rows.items():
        print_row([label, *held_out_f1(extractor.pipeline, measured, signals)])


if __name__ == "__main__":
    main()
