"""Which languages an extractor tags, and which one a text gets."""

import re
from collections.abc import Sequence

from attentionrank.errors import SettingsError
from attentionrank.text.languages import NAMES, load_language
from attentionrank.text.languages.detection import detect

_CODES = {name: code for code, name in NAMES.items()} | {
    "eng": "en", "deu": "de", "ger": "de", "spa": "es", "fra": "fr", "fre": "fr", "ita": "it",
    "jpn": "ja", "nld": "nl", "dut": "nl", "por": "pt", "rus": "ru", "zho": "zh", "chi": "zh",
}  # fmt: skip


def as_code(name: str | None) -> str | None:
    """From "de", "DE-at", "deu" or "German". None if it names no language."""
    first = re.split(r"[-_]", (name or "").strip().lower())[0]
    return _CODES.get(first, first if re.fullmatch(r"[a-z]{2}", first) else None)


class EnabledLanguages:
    def __init__(self, languages: str | Sequence[str], language: str | None) -> None:
        names = languages.split(",") if isinstance(languages, str) else languages
        names = [language] if language else list(NAMES) if list(names) == ["auto"] else names
        if not names or any(as_code(name) not in NAMES for name in names):
            raise SettingsError(
                f"Cannot tag {','.join(names) or 'no language'}. Use auto, or some of {','.join(NAMES)}."
            )
        self.codes = sorted({str(as_code(name)) for name in names})
        self.fixed = as_code(language)

    def by_profile(self) -> dict[str | None, list[str]]:
        """The codes that each profile ranks. The caller's own profile, None, comes first."""
        groups: dict[str | None, list[str]] = {}
        for code in sorted(self.codes, key=lambda code: load_language(code).profile or ""):
            groups.setdefault(load_language(code).profile, []).append(code)
        return groups

    def language_of(self, text: str, stated: str | None) -> str:
        return as_code(stated) or self.fixed or detect(text, self.codes)
