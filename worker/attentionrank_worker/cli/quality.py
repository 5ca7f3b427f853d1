"""Print a report on the quality of a watch's topics."""

from collections.abc import Iterable, Sequence

from attentionrank_worker.cli.output import say, show_table
from attentionrank_worker.teaching.report import Report

_TOPICS_SHOWN = 40
_PAIRS_SHOWN = 10


def show_report(report: Report) -> None:
    say(report.basis)
    if overall := report.overall:
        measures = {"Precision": overall.precision, "Recall": overall.recall, "F1": overall.f1}
        _table(
            ["", "Estimate", "95% interval"],
            (
                (name, f"{e.value:.0f}", f"{e.low:.0f} to {e.high:.0f}")
                for name, e in measures.items()
            ),
        )
    _table(
        ["Topic, worst first", "Right", "Wrongly given", "Missed", "Precision", "Recall"],
        (
            (t.label, t.right, t.wrongly_given, t.missed, _percent(t.precision), _percent(t.recall))
            for t in report.topics[:_TOPICS_SHOWN]
        ),
    )
    _table(
        ["Given", "Instead of", "Examples"],
        ((pair.given, pair.instead_of, pair.examples) for pair in report.confused[:_PAIRS_SHOWN]),
    )
    _table(
        ["Hardly told apart", "From", "Documents in common"],
        ((*pair.labels, f"{pair.share:.0%}") for pair in report.overlapping),
    )
    _table(
        ["Documents without a topic are about", "In the sample"],
        ((new.label, new.documents) for new in report.new_topics),
    )
    if empty := report.without_documents:
        say()
        rest = ", … (--json has all)" * (len(empty) > _TOPICS_SHOWN)
        say(f"Topics without documents ({len(empty):,}): {', '.join(empty[:_TOPICS_SHOWN])}{rest}")


def _table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    if filled := list(rows):
        say()
        show_table(headers, filled)


def _percent(value: float | None) -> str:
    return "" if value is None else f"{value:.0f}"
