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
    """The code for "de", "DE-at", "deu" or "German". None if it names no language."""
    first = re.split(r"[-_]", (name or "").strip().lower())[0]
    return _CODES.get(first, first if re.fullmatch(r"[a-z]{2}", first) else None)


def language_codes(languages: str | Sequence[str]) -> list[str]:
    """The codes of a setting such as "de,en", in its order. "auto" stands for all the others."""
    given = languages.split(",") if isinstance(languages, str) else languages
    codes = [c for name in given for c in (NAMES if name.strip() == "auto" else [as_code(name)])]
    if not codes or not set(codes) <= NAMES.keys():
        raise SettingsError(
            f"Cannot tag {','.join(given) or 'no language'}. Use auto, or some of {','.join(NAMES)}."
        )
    return list(dict.fromkeys(map(str, codes)))


class EnabledLanguages:
    def __init__(self, languages: str | Sequence[str], language: str | None) -> None:
        self.fixed = as_code(language)
        self.codes = language_codes([language] if language else languages)
        self.main = self.codes[0]
        """The language of a text that leaves doubt."""

    def by_profile(self) -> dict[str | None, list[str]]:
        """The codes that each profile ranks. The caller's own profile, None, comes first."""
        groups: dict[str | None, list[str]] = {}
        for code in sorted(sorted(self.codes), key=lambda code: load_language(code).profile or ""):
            groups.setdefault(load_language(code).profile, []).append(code)
        return groups

    def language_of(self, text: str, stated: str | None) -> str:
        return as_code(stated) or self.fixed or detect(text, self.codes)
