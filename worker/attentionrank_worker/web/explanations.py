"""The explanation on a document's page and on the Explain page."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from fastapi import HTTPException
from markupsafe import Markup

from attentionrank import Document
from attentionrank.explanation import render
from attentionrank.reasons import has_cure
from attentionrank_indexer.watches.watch import Watch, find_watch
from attentionrank_worker.monitoring.language_health import language_command
from attentionrank_worker.web.problems import EXPECTED, status_and_message
from attentionrank_worker.web.services import Services

_EXPLAINING = threading.Lock()


@dataclass(frozen=True)
class Why:
    """An explanation, or what stands in its place. The page around it shows either way."""

    html: Markup | None = None
    status_code: int = 200
    problem: str = ""


def explained(
    services: Services, index: str, document: Document, phrase: str, is_pasted: bool = False
) -> Why:
    try:
        watch = find_watch(services.state, index) if index else None
        with _one_at_a_time(), services.watch_extractor(watch) as tagger:
            explanation = tagger.extractor.explain(document, tagger.top, tagger.stats)
            names = [name for name in explanation.names if name.type in tagger.settings.names]
            reason, languages = explanation.result.reason or "", tagger.settings.languages
            cure = _cure_for_pasted_text(reason, watch, languages) if is_pasted else ""
            return Why(Markup(render(replace(explanation, names=names), phrase=phrase, cure=cure)))
    except EXPECTED as error:
        return Why(None, *status_and_message(error))


@contextmanager
def _one_at_a_time() -> Iterator[None]:
    """Allow one explanation at a time.

    The model reads on after a reader has left, so clicks alone could take the API's slots.
    """
    if not _EXPLAINING.acquire(blocking=False):
        raise HTTPException(429, "The server is busy with another text. Try again in a moment.")
    try:
        yield
    finally:
        _EXPLAINING.release()


def _cure_for_pasted_text(reason: str, watch: Watch | None, languages: str) -> str:
    """The cure for a pasted text. Its page has no flags or fields, only a choice of settings."""
    if reason.startswith("language_") and has_cure(reason):
        code = reason.removeprefix("language_")
        if watch:
            return f"To turn it on, run: {language_command(watch, languages, [code])}"
        return (
            "Choose the settings of an index that has this language. To turn it on for one, "
            f"run: attentionrank backfill INDEX --languages {languages},{code}"
        )
    return "Paste a shorter part to have all of it read." if reason == "sampled" else ""
