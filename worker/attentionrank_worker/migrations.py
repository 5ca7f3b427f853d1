"""Read the recipes that earlier releases stored, as they were meant."""

from typing import Any

RECIPE_FORMAT = 4


def migrated_settings(recipe: dict[str, Any]) -> dict[str, Any]:
    """A recipe's settings by their names, with the values that an older format left unsaid."""
    settings = {name: value for name, value in recipe.items() if name not in ("rules", "format")}
    settings |= recipe.get("rules", {})
    if recipe.get("format", 1) < 4 and "languages" in settings:
        settings["languages"] = _english_first(settings["languages"])
    return settings if "format" in recipe else _from_format_1(settings)


def _english_first(languages: str) -> str:
    """A text in doubt was English. Now it gets the first language."""
    # Imported here, so that `--help` and `status` start without the text libraries.
    from attentionrank.text.languages import ENGLISH
    from attentionrank.text.languages.enabled import as_code

    return ",".join(sorted(languages.split(","), key=lambda name: as_code(name) != ENGLISH))


def _from_format_1(settings: dict[str, Any]) -> dict[str, Any]:
    """Format 1 wrote no names, and its lists gave no meaning to capitals or stars."""

    def plain(entry: str) -> str:
        return entry.lower() if entry.isupper() else entry

    synonyms = settings.get("synonyms", {})
    return settings | {
        "names": [],
        "block": [plain(entry).replace("*", " ") for entry in settings.get("block", ())],
        "vocabulary": list(map(plain, settings.get("vocabulary", ()))),
        "synonyms": {plain(entry): plain(tag) for entry, tag in synonyms.items()},
    }
