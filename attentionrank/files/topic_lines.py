"""Topics a line each: plain labels, paths, or an outline."""

import re
from collections import Counter
from collections.abc import Sequence

from attentionrank.files.list_text import Warn
from attentionrank.files.topic_tree import TopicEntry, along_paths

ADDRESS = r"<?(?:[a-z][a-z+.-]*://|urn:)[^\s>]+>?"
_STEP = re.compile(r"(?<!\s)\s*+(?:-?>+|[›»→])\s*")
_ID_FIRST = re.compile(rf"({ADDRESS}|\S+?)(\s+[-–—:|=]\s+|:\s+|\s+)(\S.*)")
_BULLET = r"(?:[-*+•◦▪▫‣·○●■–—\uf0a7\uf0b7]+\s+|o\t|[├└]─+\s*)"
_NUMBER = r"(?:\d+(?:\.\d+)+\.?|(?:\d+|[A-Za-z]|[IVXivx]+)[.)])\s+"
_OUTLINE = re.compile(rf"(?P<indent>[\s│]*)(?P<bullets>{_BULLET}*)(?P<number>{_NUMBER})?")
_HEADING = re.compile(r"(#+) +(.*)")
_MARKUP = re.compile(r"\*\*(.+)\*\*:?|\[(.+)\]\(\S+\)")


def read_lines(entries: list[TopicEntry], warn: Warn) -> list[TopicEntry]:
    """Read entries as labels, paths or an outline. Each comes with its whole line as its name."""
    outlined = _outline(entries, warn)
    _take_ids(outlined, ADDRESS)
    if _are_paths(outlined):
        _take_ids(outlined, r"\S*\d\S*", any_with_a_mark=True)
        steps = [[*filter(None, _STEP.split(entry.name))] or [""] for entry in outlined]
        for entry, names in zip(outlined, steps, strict=True):
            entry.name = names.pop()
        return along_paths(list(zip(steps, outlined, strict=True)))
    if outlined and all(re.match(r"\d+(\s+[-–—:|]|:)\s", entry.name) for entry in outlined):
        if _take_ids(outlined, r"\d+"):
            cure = "To keep them, use a table with the header `label,parent`."
            warn(outlined[0].line, f"the numbers are taken for ids. {cure}")
    elif doubt := _like_a_path(outlined):
        cure = "If it is a path, write it as `A > B`, with a line for `A` too."
        warn(doubt.line, f"taken for one label. {cure}")
    return outlined


def with_headings(lines: Sequence[str], entries: list[TopicEntry]) -> list[TopicEntry]:
    """Add Markdown's headings as entries above its bullets, but for a lone title."""
    found = [(n, match) for n, line in enumerate(lines, 1) if (match := _HEADING.match(line))]
    if found and Counter(match[1] for _, match in found)[found[0][1][1]] == 1:
        del found[0]
    if not found or not all(mark["bullets"] or mark["number"] for mark in map(_marks, entries)):
        return entries
    headings = [TopicEntry(line, "\t" * len(match[1]) + match[2]) for line, match in found]
    bullets = [TopicEntry(entry.line, "\t" * 7 + entry.name) for entry in entries]
    return sorted(headings + bullets, key=lambda entry: entry.line)


def _marks(entry: TopicEntry) -> re.Match[str]:
    marks = _OUTLINE.match(entry.name)
    assert marks  # Each part is optional.
    return marks


def _outline(entries: list[TopicEntry], warn: Warn) -> list[TopicEntry]:
    """Take bullets and numbers off each name, and put it below the last line that is less deep."""
    marks = list(map(_marks, entries))
    # In a list that is not numbered throughout, "1. FC Köln" is a name.
    has_a_first = any(re.match(r"1[.)]|[AI][.)]\s", mark["number"] or "") for mark in marks)
    is_numbered = has_a_first and all(mark[0] or re.match(r"\d+\s", mark.string) for mark in marks)
    has_bullets = is_numbered or any(mark["bullets"] for mark in marks)
    is_stray = not has_bullets and {mark["indent"] for mark in marks} == {"", " "}
    if is_stray:
        line = next(entry.line for entry in entries if entry.name.startswith(" "))
        warn(line, "one space is not taken for an indent. For a narrower topic, indent by two.")
    above: list[tuple[tuple[int, int, int], TopicEntry]] = []
    for entry, mark in zip(entries, marks, strict=True):
        name, number = entry.name[mark.end("bullets") :], ""
        if is_numbered and (match := re.match(rf"{_NUMBER}|\d+\s+", name)):
            name, number = name[match.end() :], match[0].strip().rstrip(".")
        indent = 0 if is_stray else len(mark["indent"].expandtabs(4))
        depth = indent, len("".join(mark["bullets"].split())), number.count(".")
        markup = _MARKUP.fullmatch(name.strip()) if has_bullets else None
        entry.name = (markup[1] or markup[2] if markup else name).strip()
        while above and above[-1][0] >= depth:
            above.pop()
        if above:
            entry.parents = [above[-1][1]]
            above[-1][1].name = above[-1][1].name.removesuffix(":")
        above.append((depth, entry))
    return entries


def _are_paths(entries: Sequence[TopicEntry]) -> bool:
    """Whether the lines are paths.

    "Age > 65" is a label, and so is a rare line whose beginning stands nowhere else.
    """
    names = [entry.name for entry in entries]
    paths = [steps for name in names if len(steps := _STEP.split(name)) > 1 and all(steps)]
    worded = [steps for steps in paths if not re.match(r"[\d=$€£]", steps[-1])]
    tops = Counter(steps[0] for steps in worded)
    last_words = {name.split()[-1] for name in names if name and not _STEP.search(name)}
    has_a_parent = any(top.split()[-1] in last_words or count > 1 for top, count in tops.items())
    return has_a_parent or 2 * len(worded) >= len(names) > 0


def _like_a_path(entries: Sequence[TopicEntry]) -> TopicEntry | None:
    names = {entry.name for entry in entries}
    for entry in entries:
        top, *rest = re.split(r"\s*(?:[/|\\]|::)\s*", entry.name)
        if _STEP.search(entry.name) or (rest and (top in names or not top)):
            return entry
    return None


def _take_ids(entries: Sequence[TopicEntry], pattern: str, any_with_a_mark: bool = False) -> bool:
    """Take an id off each line, if all begin with a different one. Returns whether they did."""
    matches = [
        match
        for entry in entries
        if not entry.id
        and (match := _ID_FIRST.fullmatch(entry.name))
        and not _STEP.match(match[3])
        and (
            re.fullmatch(f"{ADDRESS}|{pattern}", match[1]) or (any_with_a_mark and match[2].strip())
        )
    ]
    if len({match[1] for match in matches}) < len(entries):
        return False
    for entry, match in zip(entries, matches, strict=True):
        entry.id, entry.name = match[1].strip("<>"), match[3]
    return True
