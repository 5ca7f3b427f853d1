"""Choose a watch's languages from a sample of its index."""

from collections import Counter
from collections.abc import Callable, Iterator

from attentionrank import Document, Profile
from attentionrank.errors import AttentionRankError
from attentionrank.model.source import locate
from attentionrank.reasons import language_name
from attentionrank.text.languages import ENGLISH, NAMES, load_language
from attentionrank.text.languages.detection import detect
from attentionrank.text.languages.enabled import as_code, language_codes
from attentionrank.text.prose import cleaned, full_weight_text
from attentionrank_indexer.errors import IndexerError
from attentionrank_indexer.watches.store import State
from attentionrank_indexer.watches.watch import Watch
from attentionrank_worker.operations.index_sample import random_documents
from attentionrank_worker.tagging.tag_settings import TagSettings

LEAST_SHARE = 0.05
_SAMPLE_SIZE = 500
_CHARACTERS = 20_000
_DOWNLOAD = (
    "Languages other than English need the multilingual model: "
    "a download of 470 MB, once on each machine."
)

Tell = Callable[[str], None]
"""A function that shows the owner a line at once."""


def with_languages(
    state: State, watch: Watch, settings: TagSettings, stored: TagSettings | None, tell: Tell
) -> TagSettings:
    """The settings, with the commonest of their languages first.

    A new watch that was given none gets those of the sample. The choice is stored, so that a
    document's language never changes with the rest of the index.
    """
    given = language_codes(settings.languages)
    if stored and set(given) == set(language_codes(stored.languages)):
        return settings.model_copy(update={"languages": stored.languages})
    is_open = not (stored or "languages" in settings.model_fields_set)
    if settings.language or not (is_open or given[1:]):
        return settings
    try:
        shares = _shares(list(_sample(state, watch)))
    except IndexerError as error:
        tell(f"No sample could be read to tell the languages. {error}")
        return settings
    if is_open:
        codes = _turn_on(watch.name, shares, tell)
    elif (main := next((code for code in shares if code in given), given[0])) != given[0]:
        codes = [main, *(code for code in given if code != main)]
    else:
        return settings
    return settings.model_copy(update={"languages": ",".join(codes)})


def _sample(state: State, watch: Watch) -> Iterator[tuple[str, str | None]]:
    """The text of each document that has words, and the language that it states."""
    for hit in random_documents(state, watch, _SAMPLE_SIZE)[1]:
        opening = "\n\n".join(text for text, _ in hit.content.texts)[:_CHARACTERS]
        text = full_weight_text(cleaned(Document([opening])))
        if any(map(str.isalpha, text)):
            yield text, as_code(hit.content.language)


def _shares(sample: list[tuple[str, str | None]]) -> dict[str, float]:
    """Each language's share, commonest first. A text that leaves doubt counts for the commonest."""

    def count(main: str) -> Counter[str]:
        return Counter(stated or detect(text, [main, *NAMES]) for text, stated in sample)

    counts = count(ENGLISH)
    if (main := max(NAMES, key=counts.__getitem__)) != ENGLISH:
        counts = count(main)
    return {code: number / len(sample) for code, number in counts.most_common()}


def _turn_on(name: str, shares: dict[str, float], tell: Tell) -> list[str]:
    """Say which languages the sample has, and fetch their model. Returns those that can be had."""
    wanted = [code for code, share in shares.items() if code in NAMES and share >= LEAST_SHARE]
    if set(wanted) <= {ENGLISH}:
        return [ENGLISH]
    found = ", ".join(f"{language_name(code)} ({shares[code]:.0%})" for code in wanted)
    tell(f"Turning on the languages of a sample: {found}. To choose others, give --languages.")
    tell(_DOWNLOAD)
    obstacles = {code: error for code in wanted if (error := _error_of(load_language, code))}
    others = [code for code in wanted if code != ENGLISH and code not in obstacles]
    if others and (error := _error_of(locate, Profile.load("multilingual").model)):
        obstacles |= dict.fromkeys(others, error)
    if obstacles:
        tell(
            f"Documents in {', '.join(map(language_name, obstacles))} are skipped for now. "
            f"{' '.join(dict.fromkeys(obstacles.values()))} "
            f"Then run: attentionrank backfill {name} --languages {','.join(wanted)}"
        )
    return [code for code in wanted if code not in obstacles] or [ENGLISH]


def _error_of(load: Callable[[str], object], name: str) -> str | None:
    try:
        load(name)
    except AttentionRankError as error:
        return str(error)
    return None
