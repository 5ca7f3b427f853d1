"""Remove what other formats and programs leave in a text: templates, wikis, LaTeX, traces and so on.

Each rule takes out marks, and leaves the words between them wherever they could be prose.
"""

import re

from attentionrank.text.cleanup.edits import BREAK, GAP, EditedText

_ESCAPED_LINE_END_SIGN = re.compile(r"[.!?,]\\[nr]|\\n(?:[A-Z ]|\\n)")
_PATH_OR_ESCAPE = re.compile(r"\b[A-Z]:\\\S*+|(?:\\[nrt])++")

_TEMPLATE_TAG = re.compile(
    r"""\{\{(?:[^{}]|\{\{[^{}]{0,500}+\}\}){0,2000}+\}\}    # Liquid, Jinja, Hugo and wikis
      | \{%[^%]{0,2000}+%\} | \{:[^{}\n]{0,200}+\} | \{\#[\w-]{1,100}+\}
      | \[/?(?:[a-z_]{1,20}+(?:\ ?[a-z_]{0,20}+=[^\[\]\n]{1,300}+))\] | \[/[a-z_]{1,20}+\]    # shortcodes
      | \[\[\w{1,20}+:(?:[^\[\]]|\[\[[^\[\]]{0,200}+\]\]){0,1000}+\]\]    # a wiki's files and categories
    """,
    re.VERBOSE,
)
_WIKI_LINK = re.compile(r"\[\[(?:[^\[\]|\n]{1,200}+\|)?([^\[\]|\n]{1,200}+)\]\]")
_CONVERTER_NOTE = re.compile(r"\[[a-z]{3,12}+: [^\[\]\n]{0,80}+\]|\(cid:\d++\)|\[citation needed\]")

_DIRECTIVE = re.compile(
    r"""^\ *+\.\.\ (?: [\w:-]{1,40}?::(?:\ \S++$)? | _[^\n]{1,200}+ )
        (?:\n\ ++:[\w-]++:[^\n]*+)*+    # its options""",
    re.MULTILINE | re.VERBOSE,
)
_ROLE = re.compile(r"(?::[a-z]{1,12}+){1,2}:(?=`)")

_LATEX_SIGN = re.compile(r"\\[a-z]{2,20}+[\[{]|\$\\[a-zA-Z]")
_LATEX_WITHOUT_PROSE = re.compile(
    r"""\$\$?(?=[^$\n]{0,300}[\\^_=])[^$\n]{1,300}+\$\$?    # a formula
      | \\begin\{(equation|align|verbatim|lstlisting)\*?\}.{0,2000}?\\end\{\1\*?\}
      | \\(?:begin|end|label|url|input|documentclass|(?:use|include|bibliography|cite|new)[a-z]*+|[a-z]*ref)
        (?:\[[^\[\]]{0,200}+\])?(?:\{[^{}]{0,200}+\})++""",
    re.DOTALL | re.VERBOSE,
)
_LATEX_COMMAND = re.compile(r"(?<![:\\])\\[a-zA-Z]{2,30}+\*?\{?")

_STACK_FRAMES = re.compile(
    r"""^(?: Traceback\ \(most\ recent\ call\ last\):
           | \ *+File\ "[^"\n]++",\ line\ \d++[^\n]*+(?:\n\ {4}[^\n]*+){0,2}
           | [\ \t]*+(?:at|from)\ [^\n]{0,200}?[\w$][./\\][\w$<][^\n]{0,200}?
             (?:\)|:\d++|:line\ \d++|:in\ [`'][^\n]++)\ *+$(?<![a-z]{2}\ [a-z]{2}\))
           | [\ \t]*+\.\.\.\ \d++\ more | Exception\ in\ thread\ "[^"\n]*+" )""",
    re.MULTILINE | re.VERBOSE,
)

# Captions break a sentence wherever time runs out, so what stands between two of them is a space.
_CAPTION_TIMES = re.compile(
    r"\AWEBVTT[^\n]*+(?:\n[^\n]++){0,5}|(?<!\n)\n*+^(?:\d++\n)?[\d:.,]++ --> [^\n]*+\n?",
    re.MULTILINE,
)
_SOUND = re.compile(
    r"(?:^ *+|(?<=[.!?] ))[\[(][A-Za-z]++(?: [A-Za-z]++)?[\])](?= *+$)|(?<=[.!?] )\[[A-Za-z]++\](?= [A-Z])",
    re.MULTILINE,
)


def restore_line_ends(text: EditedText) -> None:
    """A text that was escaped once too often has a backslash and an n for each line end."""
    if "\\n" in text.text and _ESCAPED_LINE_END_SIGN.search(text.text) and not _is_latex(text.text):
        text.replace(_PATH_OR_ESCAPE, _unescaped)


def strip_residue(text: EditedText) -> None:
    if "\\" in text.text and _is_latex(text.text):
        text.replace(_LATEX_WITHOUT_PROSE, GAP)
        text.replace(_LATEX_COMMAND, " ")
    if "{" in text.text or "[" in text.text:
        text.replace(_TEMPLATE_TAG, GAP)
        text.keep_group(_WIKI_LINK, 1)
    if "[" in text.text or "(cid:" in text.text:
        text.replace(_CONVERTER_NOTE, GAP)
    if ".. " in text.text:
        text.replace(_DIRECTIVE, BREAK)
    if ":`" in text.text:
        text.replace(_ROLE, "")
    if "[" in text.text or "-->" in text.text:
        text.replace(_SOUND, "")
    if " --> " in text.text:
        text.replace(_CAPTION_TIMES, " ")
    if "\n" in text.text:
        text.replace(_STACK_FRAMES, BREAK)


def _is_latex(text: str) -> bool:
    return bool(_LATEX_SIGN.search(text))


def _unescaped(found: str) -> str:
    return found if found[0] != "\\" else "\n" * found.count("n") or "\t"
