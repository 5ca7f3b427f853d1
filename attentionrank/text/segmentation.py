"""Split clean text into sentences of words."""

import re
from collections.abc import Iterable, Iterator

Span = tuple[int, int]

_LETTER = r"[^\W_][\w\u0300-\u036f]*(?<!_)"
_DOTTED_NAME = r"""
    (?<![\w.])(?=\w++\.[A-Za-z])
    (?: (?:[A-Za-z]\w++\.){2,}[A-Z]\w++                        # System.Net.Http  java.util.List
      | (?:System|Microsoft|[A-Z][a-z]++[A-Z]\w*+)
        \.(?!(?:Th\w\w?\w?|I[fnt]|S?[Hh]e|We|You|But|And|An|As|On|For|When)\b)[A-Z]\w++
      | [A-Za-z]\w++\.[A-Z][a-z]++(?:[A-Z]\w*+|(?=[(`]))       # pandas.DataFrame  Regex.Match(
    )"""
"""A dotted name from code. Its stops end no sentence, although a capital follows them."""
_DOTTED = re.compile(_DOTTED_NAME, re.VERBOSE)
_WORD = re.compile(
    rf"""
    (?![ ])(?:                                     # Spares a space the trial of each branch.
      [A-Za-z]++(?=[ ])                            # Most words end here.
    | (?:[^\W\d_]\.){{2,}}+(?!\w)                  # U.S.  e.g.
    | [\dA-Fa-f]{{1,4}}+(?::[\dA-Fa-f]{{0,4}}+){{3,}}+(?!\w)    # a network address
    | [A-Z]{{2}}\d\d(?:[ ][A-Z\d]{{4}}\b){{3,}}+   # an IBAN
    | {_DOTTED_NAME}(?![-.]\w)
    | {_LETTER}
      (?: [-&]{_LETTER}                            # IL-6  AT&T
        | '(?![sS]\b){_LETTER}                     # don't, but not a possessive
        | \.(?![A-Z][a-z]|[AI]\b){_LETTER}         # Node.js, but not a missing space
        | (?<=[A-Z0-9])/(?=[A-Z0-9]{{1,3}}\b)\w+   # TCP/IP
        | (?<=\d)[,:]\d+                           # 1,000  12:30
        | (?<=\d)'(?=-[a-z]|,\d)[-,]\w++            # 4,4'-bipyridine
        | (?<=[a-z]{{3}})::[A-Za-z]{{3}}\w*+        # std::vector
        | (?<=\b[NOS]),[NOS](?=-)                  # N,N-dimethyl
        | \[[a-z\d,]{{1,5}}\][a-z]{{3,}}+          # benzo[a]pyrene
        | (?<=\d{{3}})\([a-z]\)(?:\(\w\))*+        # 501(c)(3)
        | (?<=[a-z])\([IV]{{2,3}}\)                # iron(III)
      )*+
      (?:(?<=[^\W\d])(?:\+\+|\#)(?!\w))?           # C++  C#
    | (?<![\w.)\]])\.(?:NET|Net|net)\b
    | (?:(?<=\w)|(?<=\w[ ]))'[sS]\b(?!')           # also apart, as in tokenised text
    | ([^\w\s]|_)\1*+                              # a mark, or a run of one mark
    )""",
    re.VERBOSE,
)
TITLES = "Mr Ms Mrs Dr Prof Rev Gov Sen Rep Gen Col Capt Lt Sgt"
"""Titles that stand before a person's name, so that their stop ends no sentence."""
_ABBREVIATIONS = f"{TITLES} St Mt Jr Sr vs al cf Eq eq No Fig fig Ref Eqs Figs Refs".split()
_NOT_AFTER_ABBREVIATION = "".join(rf"(?<!\b{word}\.)" for word in _ABBREVIATIONS)
_SENTENCE_END = re.compile(
    rf"""
    (?=[.!?\n])
    (?: [.!?](?<!\.[^\W\d_]\.)(?<!\b[A-Z]\.){_NOT_AFTER_ABBREVIATION}["')\]”]{{0,3}}(?=\s|[A-Z][a-z])
      | \n )
    """,
    re.VERBOSE,
)
_SHORT_WORD = re.compile(r"(?P<mark>[,;(\[] ?)?\b(?P<word>[A-Za-z][a-z]{0,4})\.\Z")
_NUMBER = re.compile(r" \d++(?P<stop>[.)]\s)?")
_ANOTHER_SHORT_WORD = re.compile(r" [a-z]{1,4}\.")
_REACH = 100
_LINE_START = re.compile(r"[^\S\n]*+(.?)", re.DOTALL)
_SHORT_LINE = 20
_WRAPPED_LINE = range(45, 130)


def longest(spans: Iterable[Span]) -> Span:
    return max(spans, key=lambda span: span[1] - span[0])


def words(text: str, sentence: Span) -> list[Span]:
    return list(map(re.Match.span, _WORD.finditer(text, *sentence)))


def sentences(text: str, excerpt: Span) -> Iterator[Span]:
    start = line_start = excerpt[0]
    for match in _SENTENCE_END.finditer(text, *excerpt):
        if match.group() == "." and _is_shortened(text, start, match.end()):
            continue
        if match.group() == "." and _is_in_dotted_name(text, match.start()):
            continue
        if match.group() == "\n":
            line_length, line_start = match.start() - line_start, match.end()
            if _is_soft_wrap(text, line_start, line_length):
                continue
        yield start, match.end()
        start = match.end()
    yield start, excerpt[1]


def _is_in_dotted_name(text: str, place: int) -> bool:
    if not text[place + 1 : place + 2].isupper():
        return False
    near = _DOTTED.finditer(text, max(place - _REACH, 0), place + _REACH)
    return any(name.start() < place < name.end() for name in near)


def _is_shortened(text: str, sentence: int, end: int) -> bool:
    """Whether a stop belongs to a short word: "see vol. 3", ", op. cit.", "(trans. Lane"."""
    if not (short := _SHORT_WORD.search(text, max(sentence, end - 8), end)):
        return False
    if number := _NUMBER.match(text, end):
        return bool(short["mark"]) or not number["stop"]  # Else a list's next step begins.
    if not short["mark"]:
        return False
    before = text[max(sentence, end - _REACH) : end]
    is_in_brackets = before.rfind("(") > before.rfind(")") and short["word"].islower()
    return is_in_brackets or bool(_ANOTHER_SHORT_WORD.match(text, end))


def _is_soft_wrap(text: str, next_line: int, line_length: int) -> bool:
    """Whether a line break is inside a sentence, as in mail and PDFs but not lists or headings."""
    if line_length < _SHORT_LINE:
        return False
    match = _LINE_START.match(text, next_line)
    following = match.group(1) if match else ""
    return following.islower() or (following.isalnum() and line_length in _WRAPPED_LINE)
