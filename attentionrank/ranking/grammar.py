"""Find phrases with the chunk rules of an NLTK grammar."""

import hashlib
import re
from collections.abc import Sequence
from itertools import accumulate

from attentionrank.cache import cached_file
from attentionrank.errors import SettingsError
from attentionrank.text.words import Span

_RULE = re.compile(r"(?:\w+:)?\s*\{(.+)\}\s*(?:#.*)?")


class Grammar:
    """One rule a line, such as `{<JJ|NN.*>*<NN.*>}`. Rules match independently and may overlap."""

    def __init__(self, rules: str) -> None:
        # Importing NLTK takes longer than tagging hundreds of texts, so keep what it compiled.
        name = hashlib.sha256(rules.encode(errors="replace")).hexdigest()[:16]
        patterns = cached_file(f"grammars/{name}.txt", lambda: _compile(rules).encode()).read_text(
            "utf-8"
        )
        self._patterns = [re.compile(pattern) for pattern in patterns.splitlines()]

    def chunks(self, tags: Sequence[str], sentences: Sequence[Span]) -> list[Span]:
        cells = [f"<{tag}>" for tag in tags]
        line, offsets = "".join(cells), [0, *accumulate(map(len, cells))]
        word_at = {offset: word for word, offset in enumerate(offsets)}
        found = {
            (word_at[match.start()], word_at[match.end()])
            for pattern in self._patterns
            for start, end in sentences
            for match in pattern.finditer(line, offsets[start], offsets[end])
            if match.group()
        }
        return sorted(found)


def _compile(rules: str) -> str:
    from nltk.chunk.regexp import tag_pattern2re_pattern

    patterns = []
    for line in filter(None, map(str.strip, rules.splitlines())):
        if line.startswith("#") or re.fullmatch(r"\w+:", line):
            continue
        try:
            rule = _RULE.fullmatch(line)
            patterns.append(re.compile(tag_pattern2re_pattern(rule[1] if rule else "{")).pattern)
        except (ValueError, re.error) as error:
            raise SettingsError(
                f"The grammar line {line!r} is not a chunk rule. Write one like {{<JJ|NN.*>*<NN.*>}}."
            ) from error
    if not patterns:
        raise SettingsError("The grammar has no rule. Write one like {<JJ|NN.*>*<NN.*>}.")
    return "\n".join(patterns)
