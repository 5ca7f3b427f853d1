"""Bring a record that an earlier release stored to today's format, as it is read.

No other module knows an earlier format. A record is stored in today's at its next change.
"""

import time
from collections.abc import Callable
from typing import Any

Record = dict[str, Any]
FORMAT = 4
_LEVELS_OF_FORMAT_3 = 20
_MOST_SET_ASIDE_IN_FORMAT_1 = 500


def migrated(record: Record) -> Record:
    """The record in today's format. Formats 1 to 3 only added keys, so one step serves them all."""
    migrate = _BY_KIND.get(record.get("kind", ""))
    return migrate(record) if migrate and record.get("format", 1) < FORMAT else record


def _watch(watch: Record) -> Record:
    retags = {int(number): retag for number, retag in watch.get("retags", {}).items()}
    requests = {kind: number for number in sorted(retags) for kind in _kinds(retags[number])}
    snapshot = watch.get("snapshot") or {}
    if requests.get("old_df"):
        requests["old_df"] = snapshot.get("number", 0)
    # A ledger has answered all up to the last request's number, so later ones must lie above it.
    requests["settings"] = max(retags, default=0)
    levels = _LEVELS_OF_FORMAT_3 if "paths" in watch.get("further", ()) else 0
    return watch | {
        "sample_version": watch.get("sample_version") or watch["version"],
        "base_version": None,  # No stamp of that time names it.
        "levels": levels,
        "list_depth": levels,
        "older_wait": watch.get("retagged_version") != watch["version"],
        "requests": requests,
        "fitted": _fitted_topics(snapshot, watch.get("topics_origin")),
    }


def _kinds(retag: Record) -> list[str]:
    """The counters that a queued request raises. Its other wishes follow from the fingerprints."""
    return [*retag.get("statuses", ()), *["old_df"] * retag.get("old_snapshot", False)]


def _fitted_topics(snapshot: Record, origin: str | None) -> Record | None:
    """The fitted topics, taken out of the snapshot that held them in earlier formats.

    The watch no longer names the sample's stems, in `summaries`, so the dispatcher deletes them.
    """
    if not (topics := snapshot.get("topics")):
        return None
    # Only format 2 has topics and no scope. Its found lists are flat, and its models hold rare words.
    is_format_2 = not snapshot.get("scope")
    return dict(topics) | {
        "origin": origin,
        "population": snapshot["population"],
        "may_grow": not is_format_2,
        "model": None if is_format_2 else topics.get("model"),
        "examples": None,  # The next fit copies them from their records again.
    }


def _ledger(ledger: Record) -> Record:
    last, owed = ledger.get("last_retag", 0), _kinds(ledger["retag"]) if ledger["redo"] else []
    answered = {kind: last for kind in ("failed", "skipped") if kind not in owed}
    answered["old_df"] = 0 if "old_df" in owed else int(time.time())
    unstamped = {reason: list(ranges) for reason, ranges in ledger.get("unstamped", {}).items()}
    set_aside = {int(number): reason for number, reason in ledger.get("set_aside", {}).items()}
    for number, reason in sorted(set_aside.items()):
        unstamped[reason] = sorted([*unstamped.get(reason, ()), [number, number]])
    has_other_data = any(
        reason == "field_holds_other_data" and number <= ledger["origin"]
        for number, reason in set_aside.items()
    )
    # Format 1 kept no more than that, so the others must be found again.
    is_cut_short = len(set_aside) >= _MOST_SET_ASIDE_IN_FORMAT_1
    return ledger | {
        "reached": {"requests": answered},
        "levels": _LEVELS_OF_FORMAT_3 if "paths" in ledger.get("further", ()) else 0,
        "unstamped": unstamped,
        "retry": ledger["done"] if is_cut_short else ledger.get("retry", []),
        "has_other_data": has_other_data or ledger.get("has_other_data", False),
    }


def _sampling(sampling: Record) -> Record:
    """Take the version off a sampling that gathers stems, so that it is discarded with them."""
    snapshot = sampling["snapshot"]
    has_stems = snapshot.get("summaries") is not None
    return sampling | {"snapshot": snapshot | {"version": ""}} if has_stems else sampling


_BY_KIND: dict[str, Callable[[Record], Record]] = {
    "watch": _watch,
    "ledger": _ledger,
    "sampling": _sampling,
}
