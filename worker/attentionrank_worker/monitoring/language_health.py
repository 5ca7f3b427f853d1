"""Advice on documents that were skipped for their language."""

from collections.abc import Iterable, Mapping

from attentionrank.text.languages import NAMES
from attentionrank_indexer.watches.store import State
from attentionrank_indexer.watches.watch import Watch
from attentionrank_worker.errors import WorkerError
from attentionrank_worker.presentation.reasons import cause_and_cure
from attentionrank_worker.tagging.recipes import stored_settings


def language_advice(reasons: Iterable[str]) -> list[str]:
    """The cause and the cure of each reason that is about a language."""
    return [cause_and_cure(r) for r in sorted({*reasons}) if r.startswith("language_")]


def language_cure(state: State, watch: Watch, skipped: Mapping[str, int]) -> list[str]:
    """The command that turns on the skipped languages that we support. `skipped` counts by reason."""
    lacking = [code for code in NAMES if skipped.get(f"language_{code}")]
    if not lacking:
        return []
    try:
        languages = stored_settings(state, watch).languages
    except WorkerError:
        return []  # A worker reports settings that it cannot use.
    return [f"To tag them, run: {language_command(watch, languages, lacking)}"]


def language_command(watch: Watch, languages: str, lacking: list[str]) -> str:
    """The command that adds the `lacking` codes to a watch's setting `languages`."""
    enabled = [code.strip() for code in languages.split(",")]
    languages = "auto" if "auto" in enabled else ",".join(dict.fromkeys(enabled + lacking))
    command = "backfill" if watch.writes_back else "watch"
    return f"attentionrank {command} {watch.name} --languages {languages}"
