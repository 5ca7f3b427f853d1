"""Keep the prose of an HTML page.

Parsers that build a tree lose the offsets that spans need, so this scans the tags in one pass.
"""

import html
import re
from collections.abc import Iterator

from attentionrank.text.cleanup.edits import BREAK, Edit, EditedText


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


_INLINE = _names(
    "a abbr b bdi bdo big cite code data del dfn em font i ins kbd mark q s samp small span "
    "strike strong sub sup time tt u var wbr"
)
_RAW = _names("script style textarea")
_NOT_PROSE = _RAW | _names(
    "aside button dialog footer iframe math menu nav noscript pre select svg template"
)
_BLOCKS = _names(
    "article blockquote body br dd div dl dt figure form h1 h2 h3 h4 h5 h6 head header hr html "
    "img li link main meta ol p section table td th title tr ul"
)
_KNOWN_TAG = re.compile(
    rf"</[a-z][\w:-]*+>|<!--|<!doctype|<(?:{'|'.join(sorted(_BLOCKS | _RAW))})(?:\s*+/?>|\s++[\w-]++=)",
    re.IGNORECASE,
)
_MARKUP = re.compile(
    r"""<!--.*?(?:-->|\Z) | <!\[CDATA\[ | \]\]> | <[!?][^<>]*+>
      | <(/?)([a-z][\w:-]*+)((?:=\s*+"[^"]{0,2000}+"|=\s*+'[^']{0,2000}+'|[^<>])*+)>""",
    re.DOTALL | re.IGNORECASE | re.VERBOSE,
)
_FURNITURE = re.compile(
    r"""\srole=["']?(?:navigation|banner|contentinfo|search|complementary)
      | \saria-hidden=["']?true | \shidden(?:\s|=|$) | display:\s*none
      | \s(?:class|id)=["']?(?:[\w-]++\s){0,8}?(?:site-|main-|top-)?
        (?:nav|navbar|navigation|menu|sidebar|footer|breadcrumbs?|cookie[\w-]*|gmail_quote|gmail_signature)
        (?![\w-])""",
    re.IGNORECASE | re.VERBOSE,
)
_MAY_BE_FURNITURE = _NOT_PROSE | _names(
    "a blockquote div form header li ol p section span table ul"
)
_COMPARISON = re.compile(r"<\w{1,3}+(?: [^\s=<>]++){2,}+ ?>")
"""As in "a<b and c>d": where a tag has attributes, it has words."""
_WHITE_SPACE = re.compile(r"\s{2,}+|[\n\t]")
_ENTITY = re.compile(r"&(?:amp;)?(?:\#\d{1,7}|\#[xX][\da-fA-F]{1,6}|[a-zA-Z][a-zA-Z\d]{1,30});")


def strip_html(text: EditedText) -> None:
    if "<" in text.text and _KNOWN_TAG.search(text.text):
        text.apply(_edits(text.text))
    if "&" in text.text:
        text.replace(_ENTITY, lambda entity: html.unescape(html.unescape(entity)))


def _edits(text: str) -> Iterator[Edit]:
    position = 0
    unclosed: set[str] = set()
    # In a page a line end is a space; in plain text with a few tags it still ends a line.
    is_page = text.lstrip().startswith("<")
    while match := _MARKUP.search(text, position):
        if is_page:
            yield from _single_spaces(text, position, match.start())
        name, position = (match.group(2) or "").lower(), match.end()
        if _COMPARISON.fullmatch(match.group()):
            continue
        if name not in unclosed and _opens_furniture(match, name):
            end = _element_end(text, name, position)
            if end is None:
                unclosed.add(name)
            position = end or position
        if name in _INLINE and position == match.end():
            yield (
                match.start(),
                position,
                " | " if text.startswith("<a", position) and name == "a" else "",
            )
        else:
            yield match.start(), position, BREAK if name else ""


def _single_spaces(text: str, start: int, end: int) -> Iterator[Edit]:
    return ((*match.span(), " ") for match in _WHITE_SPACE.finditer(text, start, end))


def _opens_furniture(match: re.Match[str], name: str) -> bool:
    if name not in _MAY_BE_FURNITURE or match.group(1) or match.group(3).endswith("/"):
        return False
    return name in _NOT_PROSE or bool(_FURNITURE.search(match.group(3)[:2000]))


def _element_end(text: str, name: str, position: int) -> int | None:
    depth = 1
    tags = re.compile(rf"<(/?){re.escape(name)}(?![\w:-])[^<>]*+>", re.IGNORECASE)
    for match in tags.finditer(text, position):
        depth += -1 if match.group(1) else name not in _RAW
        if depth == 0:
            return match.end()
    return len(text) if name in _RAW else None
