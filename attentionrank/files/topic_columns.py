"""Which row of a topics table is its header, and what each column holds."""

import re
from itertools import islice

from attentionrank.files.rows import plain_name, split_rows
from attentionrank.files.table_layout import (
    HEADER_SEARCH_ROWS,
    find_delimiter,
    is_below_a_title,
    width,
)

_THING = (
    r"(?:(?:product |main |top )?categor(?:y|ie)"
    r"|topic|term|subject|tag|keyword|concept|theme|section|class|department|node)"
)
_NAME = r"(?:label|name|title)"
_ID = r"(?:id|identifier|uri|iri|code|key|slug)"
_ROLES = {
    "label": "label",
    "name": rf"(?:{_THING} ?|pref(?:erred)? ?|display ?)?(?:label|name)s?|preferred term|child|descriptor",
    "path": rf"(?:{_THING} |full )?(?:path|breadcrumb|hierarchy|taxonomy)s?",
    "thing": rf"{_THING}s?|(?:{_THING} )?title",
    "narrower": rf"(?:sub ?)+{_THING}s?(?: name| \d)?",
    "level": rf"(?:{_THING} ?)?(?:level|tier|lvl|l|cat|{_THING}) ?\d+(?: name| {_THING})?",
    "id": rf"(?:unique |{_THING} ?)?(?:id|identifier)|tid|uuid|uri|iri",
    "code": rf"(?:{_THING} ?)?(?:{_ID}|notation|qcode|url)",
    "parent": rf"(?:parent|broader)s?(?: ?{_THING})?(?: ?{_NAME}| path)?",
    "parent id": rf"(?:parent|broader)(?: ?{_THING}| unique| target)? ?(?:{_ID}|tid)s?",
    "synonyms": r"synonyms?|alias(?:es)?|alt(?:ernative)? ?(?:label|name)s?",
    "description": r"description|definition|scope ?note",
    "translations": "translations",
    "match": "match",
    "max": "max",
    "merged into": "merged into",
    "language": rf"(?:pref ?)?{_NAME}[ @(]+(?P<code>[a-z][a-z])(?: [a-z]+)?\)?",
}
NAMING_ROLES = ("label", "name", "language", "path", "thing", "narrower", "level")
"""What may name a row's topic, the surest first."""
_PREAMBLE = re.compile(r"```|sep=.$")
_SURE_HEADERS = re.compile(r"labels?|names?|categor(y|ies)|topics?|\w+ ?(name|label)|label \w\w")


class Header:
    """A row of a table, taken for its header."""

    def __init__(self, line: int, delimiter: str, cells: list[str]) -> None:
        self.line, self.delimiter, self.names = line, delimiter, list(map(plain_name, cells))
        self.width = width(self.names)
        self.roles: dict[str, list[int]] = {role: [] for role in _ROLES}
        """The columns that have each role."""
        for column, name in enumerate(self.names):
            if role := _role(name):
                self.roles[role].append(column)
        has_names = any(self.roles[role] for role in NAMING_ROLES)
        self.known = sum(map(len, self.roles.values())) if has_names else 0
        """The number of known columns, or 0 if no column could name the topics."""

    @property
    def is_sure(self) -> bool:
        """Whether this is surely a header. A lone "Terms" or "Title" may be the first topic."""
        return self.width > 1 or any(map(_SURE_HEADERS.fullmatch, self.names))

    @property
    def levels(self) -> list[int]:
        """The columns of a path, from the top: "Tier 1, Tier 2" or "Category, Subcategory"."""

        def depth(column: int) -> int:
            name = self.names[column]
            return name.count("sub") - name.count("subject") + int(re.sub(r"\D", "", name)[:3] or 0)

        numbered, narrower = self.roles["level"], self.roles["narrower"]
        lacks_top = narrower or min(map(depth, numbered), default=0) > 1
        return sorted(self.roles["thing"] * bool(lacks_top) + numbered + narrower, key=depth)

    def language(self, column: int) -> str:
        match = re.fullmatch(_ROLES["language"], self.names[column])
        return match["code"] if match else ""


def find_header(lines: list[str], is_table: bool) -> Header | None:
    """The header: the possible row near the top that has the most columns that we know."""
    delimiter = find_delimiter([line for line in lines if not is_comment(line)], _as_header)
    rows = [
        (line, cells)
        for line, cells in islice(split_rows(iter(lines), delimiter), 10 * HEADER_SEARCH_ROWS)
        if isinstance(cells, list)
        and not is_comment(lines[line - 1])
        and not _PREAMBLE.match(lines[line - 1])
    ]
    headers = []
    for position, (line, cells) in enumerate(rows[:HEADER_SEARCH_ROWS]):
        header = Header(line, delimiter, cells)
        # In a list of labels, "Music, Name" is one label.
        has_columns = is_table or delimiter == "\t" or header.known > 1 or header.roles["label"]
        # A topic's row begins with its id, or with a parent that has a row.
        is_no_topic = header.width > 1 and bool(_role(header.names[0])) and is_table
        is_no_topic &= all(above[0] != cells[0] for _, above in rows[:position])
        is_first = is_no_topic or is_below_a_title(rows, position, header.known)
        if header.known and is_first and (has_columns or header.width == 1):
            headers.append((header.known, header.width, -line, header))
    return max(headers)[-1] if headers else None


def is_comment(line: str) -> bool:
    """Whether a line is a comment. That takes a space after the #, since #MeToo is a label."""
    return line.lstrip().startswith("# ")


def _role(name: str) -> str | None:
    return next((role for role, pattern in _ROLES.items() if re.fullmatch(pattern, name)), None)


def _as_header(cells: list[str]) -> int:
    """A row's score as a header. The title "Topics" scores less than "Name;Count" below it."""
    header = Header(0, "", cells)
    return header.known and header.known + (header.width > 1)
