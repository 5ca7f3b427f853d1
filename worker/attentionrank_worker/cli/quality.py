"""Print a report on the quality of a watch's topics."""

from dataclasses import asdict
from typing import Any

from attentionrank_worker.cli.findings import finding_as_json, show_findings
from attentionrank_worker.cli.output import say, show_section
from attentionrank_worker.teaching.report import Report

_TOPICS_SHOWN = 40
_PAIRS_SHOWN = 10


def show_report(report: Report) -> None:
    say(report.basis)
    if overall := report.overall:
        measures = {"Precision": overall.precision, "Recall": overall.recall, "F1": overall.f1}
        show_section(
            ["", "Estimate", "95% interval"],
            (
                (name, f"{e.value:.0f}", f"{e.low:.0f} to {e.high:.0f}")
                for name, e in measures.items()
            ),
        )
    show_section(
        ["Topic, worst first", "Right", "Wrongly given", "Missed", "Precision", "Recall"],
        (
            (t.label, t.right, t.wrongly_given, t.missed, _percent(t.precision), _percent(t.recall))
            for t in report.topics[:_TOPICS_SHOWN]
        ),
    )
    show_section(
        ["Given", "Instead of", "Examples"],
        ((pair.given, pair.instead_of, pair.examples) for pair in report.confused[:_PAIRS_SHOWN]),
    )
    if report.findings:
        say()
        show_findings(report.findings)
    if empty := report.without_documents:
        say()
        rest = ", … (--json has all)" * (len(empty) > _TOPICS_SHOWN)
        say(f"Topics without documents ({len(empty):,}): {', '.join(empty[:_TOPICS_SHOWN])}{rest}")


def report_as_json(report: Report) -> dict[str, Any]:
    proposals = [(finding, finding.about.value) for finding in report.findings if finding.about]
    return asdict(report) | {
        "findings": list(map(finding_as_json, report.findings)),
        "overlapping": [
            {"labels": sorted([label, f.into.value]), "share": f.share}
            for f, label in proposals
            if f.into
        ],
        "new_topics": [
            {"label": label, "documents": f.count} for f, label in proposals if f.action == "add"
        ],
    }


def _percent(value: float | None) -> str:
    return "" if value is None else f"{value:.0f}"
