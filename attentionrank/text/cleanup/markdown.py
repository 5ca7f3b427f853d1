"""Keep the prose of Markdown: no code, link targets or marks."""

import re

from attentionrank.text.cleanup.edits import BREAK, GAP, EditedText

_FENCED_CODE = re.compile(
    r"^ {0,3}(```|~~~)[^\n`]*+\n.*?(?:^ {0,3}\1|\Z)", re.MULTILINE | re.DOTALL
)
_INDENTED_BLOCK = re.compile(r"(?<=\n\n)(?:(?: {3}|\t)[^\n]*+\n?)++")
_CODE_SIGNS = re.compile(r"[{};]\s*$|\w\(|\s=\s|\w_\w|^\s+(?:\$|import) ", re.MULTILINE)
_FRONT_MATTER = re.compile(r"\A---\n(?:[\w -]++:[^\n]*+\n|[ -][^\n]{3,}+\n){1,200}---\n")
_INLINE_CODE = re.compile(r"(?<!`)`[^`'\n]{1,200}+`")
_IMAGE = re.compile(r"!\[[^\[\]\n]{0,200}+\]\([^()\n]{0,2000}+\)")
_LINK = re.compile(r"\[([^\[\]\n]{1,200}+)\]\([^()\n]{0,2000}+\)")
_EMPHASIS = re.compile(r"(?<![\w*])(\*{1,3}+|_{1,3}+|~~)(?=\w)([^*_~\n]{1,200}+)(?<=\S)\1(?![\w*])")
_HEADING = re.compile(r"^#{1,6} [^\n]*+\n?", re.MULTILINE)


def strip_code(text: EditedText) -> None:
    if "```" in text.text or "~~~" in text.text:
        text.replace(_FENCED_CODE, lambda block: BREAK if _is_fenced_code(block) else block)
    if "`" in text.text:
        # A name in backticks is often what the text is about.
        text.replace(_INLINE_CODE, lambda code: code if code[1:-1].isalnum() else GAP)


def strip_markdown(text: EditedText) -> None:
    if text.text.startswith("---"):
        text.replace(_FRONT_MATTER, BREAK)
    if "\n\n   " in text.text or "\n\n\t" in text.text:
        text.replace(_INDENTED_BLOCK, lambda block: BREAK if _is_code(block) else block)
    if "](" in text.text:
        text.replace(_IMAGE, GAP)
        text.keep_group(_LINK, 1)
    if any(mark in text.text for mark in "*_~"):
        text.keep_group(_EMPHASIS, 2)
    if "# " in text.text:
        text.apply((m.end(), m.end(), "\n") for m in _HEADING.finditer(text.text))


def _is_fenced_code(block: str) -> bool:
    """Tildes also underline headings, and a fence that never closes may be a slip."""
    opening, _, code = block.partition("\n")
    names_language = any(map(str.isalpha, opening))
    is_closed = code.endswith(("```", "~~~"))
    return (is_closed and ("`" in opening or names_language)) or _is_code(code)


def _is_code(block: str) -> bool:
    return len(_CODE_SIGNS.findall(block)) > len(block.split()) / 12
