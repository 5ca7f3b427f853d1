"""Remove the tags of HTML, BBCode and shortcodes. A parser's tree would lose their offsets."""

import re
from collections import defaultdict
from collections.abc import Iterator

from attentionrank.text.cleanup.edits import BREAK, Edit, EditedText
from attentionrank.text.cleanup.marks import without_mark

_INLINE = re.compile(  # Such a tag ends no sentence.
    "|[abciqsuv]|abbr|big|cite|code|color|del|dfn|em|font|ins|kbd|mark|size|small|span|strong|su[bp]|time|tt|url|wbr"
)
_LEFT_OPEN = re.compile(r"[pv]|[bh]r|d[dt]|h\d|t[dhr]|[ou]l|li|div|html|body|head|\w+_\w+")
_TAG = r"(?P<end>/?)(?P<name>[a-z][\w:-]*+)(?P<rest>(?=[\s=./])(?:=\"[^\"]{0,2000}+\"|[^()=]++|=){0,60}+|)"
_TAGS = {
    "<": re.compile(
        r"""<(script|style|svg|math)\b[^<>]*+>(?![ ,`]++\w++\ \w++\ \w)(?:[^<]++|<(?!/?\1\b))*+</\1>  # No prose.
          | <!\[CDATA\[ | \]\]> | <[!?][a-z][^<>]*+> | <\#\w++[|>] | <[\d:.]{9,12}> | <"""
        + _TAG.replace("^()", "^<>") + ">", re.IGNORECASE | re.VERBOSE),
    "[": re.compile(r"\[" + _TAG.replace("^()", r"^\[\]") + r"\]", re.IGNORECASE),
}  # fmt: skip
_ATTRIBUTE = re.compile(r"""[^\s=/]*+(=)\s*+(?:"[^"]*+"|'[^']*+'|\S*+)|[^\s=/]++""")
_NAVIGATION = re.compile(r"<nav\b|role=.?navigation", re.IGNORECASE)
_FURNITURE = re.compile(  # What a site puts on every page.
    r"(?i)<(?:footer|select|noscript)\b|role=.?(?:contentinfo|search)"
    r"|[\"' ](?:navbar|breadcrumbs?|site-footer|cookie-?(?:banner|consent|notice)|\w+_signature)[\"' ]"
)
_ROW_OF_LINKS = re.compile(r"<(?:<?a [^<>]*+>[^<>]{1,25}+</a>(?:[^\w<,]|</?li\b[^<>]*+>)*+){3,}+")
_SPACE = re.compile(r"\s{2,}+|[\n\t]")


def remove_tags(text: EditedText) -> None:
    text.lowered += (row.span() for row in _ROW_OF_LINKS.finditer(text.text))
    for bracket in filter(text.text.__contains__, _TAGS):
        text.apply(_edits(text, bracket))


def _edits(text: EditedText, bracket: str) -> Iterator[Edit]:
    source, position, opened = text.text, 0, defaultdict[str, list[re.Match[str]]](list)
    closed = set(map(str.lower, re.findall(rf"\{bracket}/([\w:-]++)[>\]]", source)))
    # In a page a line end is a space; in plain text with a few tags it still ends a line.
    is_page = source.lstrip().startswith("<") and not closed.isdisjoint(("p", "div", "body", "td"))
    for tag in _TAGS[bracket].finditer(source):
        name = (tag["name"] or "").lower()
        if name and not tag["end"] and not _is_tag(name, tag["rest"], name in closed):
            continue
        if is_page and not opened["pre"]:
            yield from ((*m.span(), " ") for m in _SPACE.finditer(source, position, tag.start()))
        position = tag.end()
        if not tag["end"]:
            opened[name].append(tag)
        elif opened[name] and (opening := opened[name].pop()):
            if _NAVIGATION.search(opening[0]):
                text.boilerplate.append((opening.start(), position))
            elif _FURNITURE.search(opening[0]):
                text.lowered.append((opening.start(), position))
        new = "" if _INLINE.fullmatch(name) else BREAK
        new = " | " if name == "a" and source.startswith("<a", position) else new
        yield from without_mark(text, tag, new) if bracket == "[" else [(*tag.span(), new)]


def _is_tag(name: str, rest: str, is_closed: bool) -> bool:
    """Whether it is a tag: closed, or with attributes. "a<b and c>d" and "[the fund]" are not."""
    signs = _ATTRIBUTE.findall(rest)
    is_known = is_closed or rest.endswith("/") or bool(_LEFT_OPEN.fullmatch(name))
    allowed_words = signs.count("=") + (3 if is_closed or (name == "v" and rest.istitle()) else 0)
    return (is_known or "=" in signs) and signs.count("") <= allowed_words
