"""Print findings, for `review` and `topics --quality`."""

from collections.abc import Sequence
from typing import Any

from attentionrank.topics.findings import Finding
from attentionrank_worker.cli.output import say, show_table


def show_findings(findings: Sequence[Finding]) -> None:
    rows = [
        (
            f"{f.about.entry} => {f.into.entry}" if f.into else f"{f.action} {f.about.entry}",
            f.count,
            f.why,
            f.example,
        )
        for f in findings
        if f.about
    ]
    if rows:
        width = 4 if any(finding.example for finding in findings) else 3
        show_table(
            ["Proposal", "Documents", "Reason", "Example"][:width], (r[:width] for r in rows)
        )
    for finding in findings:
        if not finding.about:
            say(finding.why)


def finding_as_json(finding: Finding) -> dict[str, Any]:
    about, into = finding.about, finding.into
    plain = ("key", "action", "count", "reason", "why", "example", "example_id")
    return {name: getattr(finding, name) for name in plain} | {
        "phrase": about and about.entry,
        "value": about and about.value,
        "group": about and about.group,
        "into": into and into.entry,
        "into_value": into and into.value,
        "into_group": into.group if into else "topic",
    }
