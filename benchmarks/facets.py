"""What a click on a topic finds: from a list alone, with examples, and after `teach` chose them.

python -m benchmarks.facets DATA/keyphrases --annif PYTHON --plot docs/teaching.png
"""

from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from statistics import mean

from attentionrank.evaluation.clicks import training_labels, word_matches
from attentionrank.taxonomy import Taxonomy
from attentionrank.topics.fitting import Sampled, TopicRequest
from attentionrank.topics.teaching.quality import judged_examples, overall
from attentionrank.topics.teaching.queue import TeachingQueue
from benchmarks.annif_peer import Omikuji
from benchmarks.categories import Labelled, Sets, category_parser, print_table
from benchmarks.common import STANDARD

TAG_SETS = ("se-cooking", "inspec-test", "digitalgov")
COUNTS = (10, 30, 100, 300)


def word_search_f1(labelled: Labelled) -> float:
    texts = [document.text for document in labelled.read.documents]
    return labelled.click_f1(word_matches(texts, labelled.labels, STANDARD), labelled.rows)


def found_f1(labelled: Labelled) -> float:
    return labelled.click_f1(labelled.topics(labelled.fit("auto"), labelled.rows), labelled.rows)


def annif_f1(annif: Omikuji, labelled: Labelled, examples: Sequence[int]) -> float:
    """With the threshold that suits the scored rows best, which favours it."""
    texts = [document.text for document in labelled.read.documents]
    taught = [(texts[row], labelled.right[row]) for row in examples]
    by_threshold = annif.topics(labelled.labels, taught, [texts[row] for row in labelled.scored])
    return max(labelled.click_f1(found, labelled.scored) for found in by_threshold)


def category_figures(labelled: Labelled, annif: Omikuji | None) -> dict[str, float]:
    others, model = labelled.others, labelled.fit(labelled.labels)
    figures = {
        "A plain word search": word_search_f1(labelled),
        "Found topics": found_f1(labelled),
        "The list alone": labelled.f1_with(()),
        **{f"With the first {n} examples": labelled.f1_with(others[:n]) for n in (30, 100)},
    }
    queue = TeachingQueue(
        model, Taxonomy(model.topics), labelled.sample(), labelled.extractor.embedder
    )
    chosen = list(islice(queue.choose(barred=labelled.scored), max(COUNTS)))
    figures |= {f"With {n} that `teach` chose": labelled.f1_with(chosen[:n]) for n in COUNTS}
    figures["With two thirds labelled"] = labelled.f1_with(others)
    if annif:
        figures |= {f"Omikuji, those {n}": annif_f1(annif, labelled, chosen[:n]) for n in COUNTS}
        figures["Omikuji, two thirds"] = annif_f1(annif, labelled, others)
    for row in chosen[:100]:
        queue.annotate(row, labelled.annotations(row))
    estimate = overall(judged_examples(queue)).f1
    true = figures["With 100 that `teach` chose"]
    return figures | {
        "Error of the estimate after 100": estimate.value - true,
        "Half the width of its interval": (estimate.high - estimate.low) / 2,
    }


def tag_figures(labelled: Labelled) -> dict[str, float]:
    """The learnt list has all labels, not only the 50 that are clicked. `evaluate` does the same."""
    sample = list(map(Sampled, labelled.read.summaries, training_labels(labelled.read.gold)))
    learnt, held_out = (
        labelled.extractor.fit_topics(TopicRequest("labels"), sample),
        labelled.rows[2::3],
    )
    return {
        "A plain word search": word_search_f1(labelled),
        "Found topics": found_f1(labelled),
        "The list alone": labelled.f1_with(()),
        "Learnt from two thirds": labelled.click_f1(labelled.topics(learnt, held_out), held_out),
    }


def plot(columns: dict[str, dict[str, float]], path: Path) -> None:
    from matplotlib.figure import Figure

    def means(*rows: str) -> list[float]:
        return [mean(column[row] for column in columns.values()) for row in rows]

    figure = Figure(figsize=(7, 3.4), layout="constrained")
    axes, ticks = figure.add_subplot(), [0, *COUNTS]
    ours = means("The list alone", *(f"With {n} that `teach` chose" for n in COUNTS))
    theirs = means(*(f"Omikuji, those {n}" for n in COUNTS))
    for counts, values, name in [
        (ticks, ours, "attentionrank"),
        (COUNTS, theirs, "Annif's Omikuji"),
    ]:
        axes.plot(counts, values, marker="o", label=name)
        for count, value in zip(counts, values, strict=True):
            axes.annotate(f"{value:.0f}", (count, value), (-6, 7), textcoords="offset points")
    axes.axhline(*means("A plain word search"), color="grey", ls=":", label="A plain word search")
    axes.set_xscale("symlog", linthresh=10, linscale=0.5)
    axes.set_xlim(-1, 380)
    axes.set_xticks(ticks, map(str, ticks))
    axes.set(xlabel="Examples, chosen by teach", ylabel="Click F1, mean of six sets", ylim=(0, 80))
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(loc="upper left", frameon=False)
    figure.savefig(path, dpi=100)


def main() -> None:
    options = category_parser(__doc__)
    options.add_argument("--annif", type=Path, help="a Python that has annif[omikuji]")
    options.add_argument("--plot", type=Path, help="needs --annif")
    arguments = options.parse_args()
    sets, annif = Sets(arguments), arguments.annif and Omikuji(arguments.annif)
    columns = {name: category_figures(labelled, annif) for name, labelled in sets.each()}
    print_table("Click F1", columns)
    print_table("Click F1", {name: tag_figures(labelled) for name, labelled in sets.each(TAG_SETS)})
    if arguments.plot:
        plot(columns, arguments.plot)


if __name__ == "__main__":
    main()
