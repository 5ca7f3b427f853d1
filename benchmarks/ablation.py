"""What each signal earns: F1@10 on the tuning sets, each half ranked by weights from the other."""

from collections.abc import Sequence

from attentionrank.evaluation.fitting import SIGNALS, fit
from attentionrank.pipeline import Pipeline
from benchmarks.common import STANDARD, parser, print_header, print_row
from training.fit_profile import IMPORTANCE, Measured, measure_sets, training_cases, unweighted

_SETS = {name: IMPORTANCE[name] for name in ("inspec-train", "kdd", "semeval2010")}


def held_out_f1(pipeline: Pipeline, measured: Measured, signals: Sequence[str]) -> list[float]:
    halves = [{name: examples[half::2] for name, examples in measured.items()} for half in (0, 1)]
    weights, scores = [fit(training_cases(half, _SETS), signals) for half in halves], []
    for examples in measured.values():
        predictions = [
            example.case.predict(pipeline, weights[1 - n % 2], 10)
            for n, example in enumerate(examples)
        ]
        scores.append(
            STANDARD.score(
                STANDARD.counts(predictions, [example.keys for example in examples], 10)
            ).f1
        )
    return scores


def main() -> None:
    extractor = unweighted("fast")
    measured = measure_sets(extractor, parser(__doc__).parse_args().data, _SETS)
    rows = {"all": SIGNALS, "all and relevance": (*SIGNALS, "relevance")}
    rows |= {f"without {name}": tuple(s for s in SIGNALS if s != name) for name in SIGNALS}
    rows |= {f"{name} alone": (name,) for name in ("attention", "relevance")}
    print_header(["F1@10", *measured])
    for label, signals in rows.items():
        print_row([label, *held_out_f1(extractor.pipeline, measured, signals)])


if __name__ == "__main__":
    main()
