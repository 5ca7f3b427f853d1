"""Remove the syntax of templates, wikis, Markdown, LaTeX and captions, and keep their words."""

import re
from collections.abc import Callable, Iterator
from itertools import chain

from attentionrank.text.cleanup.edits import BREAK, GAP, Edit, EditedText

CODE_SIGN = re.compile(r'[{}=]|;\s*$|\w[(_\[]|": |::|->|</|\.\w+:\d|\.py"|^\s*(?:\$|import|at) ')
_STOP = re.compile(r"^[^\"]{0,200}? \w+ \w+ \w+[.!?](?!\w)")
_WORD_RUN = re.compile(
    r"""(?: (?<![^\s"'|=:>\]}]) | (?<=\{\{)(?=[A-Z][\w\ ]++\}) )      # Where a value begins,
        (?: [^\W_][\w'’-]*+(?:(?:[,;:>]?\ <?|,)[^\W_][\w'’-]*+){2,}+ | [ぁ-鿿、，]{4,}+  # words, and its end.
          | (?P<pair>[^\W\d_]++\ [^\W\d_]++) ) (?=(?P<end>[.!?](?!\w)|[。"'|\]{}\n]|[<\[]/|$)?)""",
    re.VERBOSE,
)
Rule = tuple[str, re.Pattern[str], str, Callable[[str], object]]


def _rule(sign: str, pattern: str, new: str, holds: Callable[[str], object] = bool) -> Rule:
    """A rule: in a text with `sign`, each match that `holds` becomes `new`, but for its `words`."""
    return sign, re.compile(pattern, re.MULTILINE | re.VERBOSE), new, holds


def _is_code(block: str) -> bool:
    lines = [line for line in block.split("\n", 20)[1:-1] if line] or [block]
    return 3 * sum(bool(CODE_SIGN.search(s) and not _STOP.search(s)) for s in lines) >= len(lines)


# fmt: off
CODE = (
    # A name in backticks is often what the text is about. Its arguments are not.
    _rule("`", r"`(?P<words>(?!\d)[\w.]++)(?:\([\w\ ,.]{0,200}+\)|<[\w,\ ]++>|(?<=\w{4})\ ?=\ ?[\w.]++)`", "`"),
    _rule("```", r"```(?<!````)`*+(?![\w.]++`)(?:[^`]++|`(?!``))*+```++", BREAK, _is_code),
    _rule("~~~", r"~~~(?<![^\n]~~~)\w*+\n(?!\n)(?:(?!~~~).*+\n)*+~~~$", BREAK, _is_code),
    _rule("{", r"\{(code|noformat)(?::[^{}\n]*+)?\}(?:[^{]++|\{(?!\1))*+\{\1\}", BREAK, _is_code),
    _rule("```", r"```(?<![\w`]```)`*+[\w+\#-]*+\ *+$", BREAK),
    _rule("`", r"`[^`\n]{1,200}+`", GAP, re.compile(r'[{}=;"]|[^\d ]\(').search),
    _rule("<!--", r"<!--(?:(?<!\w\ <!--)(?<!`<!--)(?:[^<-]++|(?!<!--|-->)[<-])*+|[^.<>]{0,80}?)-->", ""),
)
MARKS = (
    _rule("---\n", r"\A---\n(?:[\w\ -]++:.*+\n|[\ -].{3,}+\n){1,200}---\n", BREAK),  # Front matter
    # Braces: {{template}}, {% tag %}, {: .class}, {#id}, {\an8}, {name} and {name:options}
    _rule("{{", r"\{\{(?:(?P<words>[A-Z][\w.]*+)|(?:[^{}]++|\{\{[^{}]*+\}\})*+)\}\}", GAP),
    _rule("{", r"\{(?:%[^%]*+% | (?:[:\#\\]|[a-z]++:(?!\ ))[^{}\n]*+ | [a-z]++)\}", "  "),
    # Brackets: [[File:…]], [[page|words]], ![words](target), [words](target) and [name: value]
    _rule("[[", r"\[\[\w++:(?:[^\[\]]++|\[\[[^\[\]]*+\]\])*+\]\]", GAP),
    _rule("[[", r"\[\[(?:[^\[\]|\n]++\|)?(?P<words>[^\[\]|\n]++)\]\]", ""),
    _rule("![", r"!\[[^\[\]\n]*+\]\([^()\n]*+\)", GAP),
    _rule("](", r"\[(?P<words>[^\[\]]{1,300}+)\]\((?:[^()\n]++|\([^()\n]*+\))*+\)", ""),
    _rule("[", r"\[(?:[a-z]{3,12}+:[^\[\]\n]*+|[~^][\w.@:-]++|citation\ needed)\]", GAP),
    _rule("(cid:", r"\(cid:\d++\)", GAP),
    _rule("!", r"!(?<!\w!)\w[\w\ -]{0,100}+\.[a-z]{3,4}(?:\|[^!\n]{0,200}+)?!", GAP),  # !picture.png!
    _rule(".. ", r"\.\.\ (?<!\S...)(?:[\w:-]{1,40}?::(?:\ \S++$)?|_.++)(?:\n\ ++:[\w-]++:.{0,40}+$)*+", BREAK),
    _rule(":", r":(?<![\w:]:)(?:[a-z][a-z\d_+-]{1,30}+::?)++(?!\w)", " "),  # :emoji: and :role:`…`
    # Captions break a sentence wherever time runs out, so between two of them stands a space.
    _rule("WEBVTT", r"\AWEBVTT.*+(?:\n\w++:.*+){0,5}", " "),
    _rule(" --> ", r"(?<!\n)\n*+^(?:[\w/-]*\d\n)?[\d:.,]++\ -->\ .*+\n?(?:\ \n)?", " "),
    _rule(",0:00:", r"(?<!\n)\n*+^\d:[\d:.]++,\d:[\d:.]++\n", " "),
    *(_rule(m, rf"[{m}](?<![\w{m}].)([{m}]{{0,2}}+)(?P<words>\w[^{m}\n]{{0,200}}+)(?<=\S)[{m}]\1(?![\w{m}])", "")
      for m in "*_~"),  # **emphasis**
    _rule("# ", r"\#(?<![^\n].)\#{0,5}\ (?P<words>.*+)", "\n"),  # ## A heading
    _rule("\n", r"[hb](?<![^\n].)(?:[1-6]|q)\.\ (?P<words>.*+)", "\n"),  # h2. A heading
)
LATEX = (
    _rule("$", r"\$\$?(?=[^$\n]{0,300}[\\^_=])[^$\s][^$\n]{0,300}+(?<!\s)\$\$?(?!\d)", GAP),  # $x^2$, and no price
    _rule("\\", r"""\\begin\{(equation|align|verbatim|lstlisting)\*?\}(?s:.{0,2000}?)\\end\{\1\*?\}
        | \\(?:begin|end|label|url|input|documentclass|(?:use|include|bibliography|cite|new)[a-z]*+|[a-z]*ref)
          (?:\[[^\[\]]{0,200}+\])?(?:\{[^{}]{0,200}+\})++""", GAP),
    _rule("\\", r"\\(?<![:\\]\\)[a-zA-Z]{2,30}+\*?\{?", " "),
)
# fmt: on


def remove(text: EditedText, rules: tuple[Rule, ...]) -> None:
    for sign, pattern, new, holds in rules:
        if sign in text.text and pattern.search(text.text):
            marks = (mark for mark in pattern.finditer(text.text) if holds(mark.group()))
            text.apply(edit for mark in marks for edit in without_mark(text, mark, new))


def without_mark(text: EditedText, mark: re.Match[str], new: str) -> Iterator[Edit]:
    """The edits that remove markup. Runs of words in it, as in a caption, stay but are lowered."""
    if mark.groupdict().get("words"):
        kept = [mark.span("words")]
    else:
        is_code = new == BREAK or mark[0][0] == "`"  # There a pair is no prose: "import os".
        runs = (m for m in _WORD_RUN.finditer(text.text, *mark.span()) if m["end"] is not None)
        text.lowered += (kept := [m.span() for m in runs if new and not (is_code and m["pair"])])
    edges = [mark.start(), *chain.from_iterable(kept), mark.end()]
    return ((start, end, new) for start, end in zip(edges[::2], edges[1::2], strict=True))
