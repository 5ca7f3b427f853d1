"""Which row of a topics table is its header, and what each column holds."""

import re
from collections import defaultdict
from dataclasses import dataclass
from itertools import islice

from attentionrank.files.rows import DELIMITERS, plain_name, split_rows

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
    "language": rf"(?:pref ?)?{_NAME}[ @(]+(?P<code>[a-z][a-z])(?: [a-z]+)?\)?",
}
NAMING_ROLES = ("label", "name", "language", "path", "thing", "narrower", "level")
"""What may name a row's topic, the surest first."""
_SURE_HEADERS = re.compile(r"labels?|names?|categor(y|ies)|topics?|\w+ ?(name|label)|label \w\w")
_HEADER_SEARCH_ROWS = 30


@dataclass(frozen=True)
class Header:
    line: int
    delimiter: str
    names: list[str]
    roles: dict[str, list[int]]
    """The columns that have each role."""

    @property
    def width(self) -> int:
        return sum(map(bool, self.names))

    @property
    def is_sure(self) -> bool:
        """A lone "Terms" or "Title" may as well be the first topic."""
        return self.width > 1 or any(map(_SURE_HEADERS.fullmatch, self.names))

    @property
    def levels(self) -> list[int]:
        """The columns of a path, from the top: "Tier 1, Tier 2" or "Category, Subcategory"."""

        def depth(column: int) -> int:
            name = self.names[column]
            return name.count("sub") - name.count("subject") + int(re.sub(r"\D", "", name)[:3] or 0)

        numbered, narrower = self.roles.get("level", []), self.roles.get("narrower", [])
        lacks_top = narrower or min(map(depth, numbered), default=0) > 1
        return sorted(
            self.roles.get("thing", []) * bool(lacks_top) + numbered + narrower, key=depth
        )

    def language(self, column: int) -> str:
        match = re.fullmatch(_ROLES["language"], self.names[column])
        return match["code"] if match else ""


def find_header(lines: list[str], is_table: bool) -> Header | None:
    """Of the rows near the top that could be one, that with the most columns that we know."""
    headers = []
    for delimiter in DELIMITERS:
        rows = (row for row in split_rows(iter(lines), delimiter) if not is_comment(lines, row[0]))
        widest = 0
        for above, (line, cells) in enumerate(islice(rows, _HEADER_SEARCH_ROWS)):
            if isinstance(cells, list):
                names = list(map(plain_name, cells))
                header = Header(line, delimiter, names, _roles(names))
                if _could_be(header, above, widest, is_table):
                    headers.append(header)
                widest = max(widest, header.width)
    return max(headers, key=lambda h: (_known(h), h.width, -h.line, len(h.names)), default=None)


def is_comment(lines: list[str], line: int) -> bool:
    """#MeToo is a label."""
    return lines[line - 1].lstrip().startswith("# ")


def _roles(names: list[str]) -> dict[str, list[int]]:
    roles = defaultdict(list)
    for column, name in enumerate(names):
        if role := next((r for r, pattern in _ROLES.items() if re.fullmatch(pattern, name)), None):
            roles[role].append(column)
    return dict(roles)


def _known(header: Header) -> int:
    return sum(map(len, header.roles.values()))


def _could_be(header: Header, rows_above: int, widest_above: int, is_table: bool) -> bool:
    if header.roles.keys().isdisjoint(NAMING_ROLES):
        return False
    if "label" in header.roles and (is_table or header.width > 1):
        return True
    if header.width == 1:
        return not rows_above or (is_table and rows_above <= 2 and header.is_sure)
    has_columns = is_table or header.delimiter == "\t"
    return _known(header) > 1 or (has_columns and header.width > widest_above)
