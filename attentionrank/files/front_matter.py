"""The block of settings that opens a Markdown post."""

import re
import tomllib

import yaml

_FRONT_MATTER = re.compile(
    r"(---|\+\+\+) *(?:\r\n?|\n)(.{1,50000}?[\r\n])\1 *(?:\r\n?|\n|\Z)", re.DOTALL
)


def title_and_body(text: str) -> tuple[str, str]:
    """The front matter's title, and the rest. A text that merely begins with a rule stays whole."""
    match = _FRONT_MATTER.match(text)
    if match is None:
        return "", text
    mark, block = match[1], re.sub(r"\r\n?", "\n", match[2])
    try:
        settings = yaml.load(block, yaml.BaseLoader) if mark == "---" else tomllib.loads(block)
    except (yaml.YAMLError, ValueError, RecursionError):
        settings = None
    if not isinstance(settings, dict):
        return "", text
    title = settings.get("title", settings.get("Title"))
    return title if isinstance(title, str) else "", text[match.end() :]
