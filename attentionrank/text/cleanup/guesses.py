"""Lower the words that seem not to be the writer's own prose. Nothing is deleted here."""

import re
from collections import Counter

from attentionrank.text.cleanup.edits import EditedText
from attentionrank.text.cleanup.line_kinds import kinds_of
from attentionrank.text.cleanup.marks import CODE_SIGN

_TIME = r"\d\d?:\d\d(?::\d\d)?(?:[ ]?[AaPp]\.?[Mm]\b\.?)?"
_STAMP = rf"[\[(]?(?:\d[\d./-]{{5,9}},?[ ])?{_TIME}[\])]?"
_NAME = r"[^\W\d][\w.'-]{0,30}+(?:[ ](?!\d\d?:\d)[\w.'-]{1,30}+){0,3}+"
_LINE = re.compile(
    rf"""^[ \t]*+(?P<quote>>[> ]*+)?(?P<stamped>{_STAMP}[ -]++(?:{_NAME}:|<{_NAME}>))?[ ]*+
        (?P<words>--[ ]?$|(?=[^\n]*?[^\W\d_])(?:.{{50,90}}+(?<=[^\W\d]|[,<])\n(?![\w-]++:[ ]|\W))*+.++)""",
    re.MULTILINE | re.VERBOSE,
)
"""A line that has letters, with the lines that it wraps into; or the dashes above a signature."""
_LABEL = re.compile(rf"(?:{_STAMP}[ ])?({_NAME})(?:[ ,]++({_STAMP})(?::|$)|[ ]?:(?=[ ]*+[^\s/]))")
_SOUND = re.compile(r"\[(?<![^\s]\[)(?<![\w,] \[)(?:[a-z]{3,}+(?: \w++)?\]|[A-Z][a-z]++\](?=\n|$))")
_NOTE = re.compile(r"\[(?<!\w\[)[a-z]{3,}+(?: [\d:]++)?\]")
_FRAME = re.compile(r"at (?<!\wat )[\w$]++\.[^\s(]{1,300}+\([^()\n]*+\)(?: in \S++(?: \d++)?)?")
_AGENCY = r"Reuters|dpa|ots|AF?P|APA|EFE|ANSA|ANP|PTI|UPI|CNN|Bloomberg|[\w ]{2,12}(?i:wire)"
_DATELINE = re.compile(
    rf"""(?:.{{0,200}}+\n++)?? ( [^(\n]{{3,50}}+\((?:{_AGENCY})\)[ ]?[-–—:] | [^\s,。]{{2,20}}?\d月\d\d?日[电電讯]
      | [A-ZÀ-ÞА-Я. ]{{4,25}}+(?:[,(][^\n—–-]{{2,40}}+(?<=[ )])-|[,(]?[^\n—–a-z]{{0,20}}+[—–]|,.{{2,30}}?[—–]|--)
        (?=[- ]*+[A-ZА-Я"“].{{40}}) )""",
    re.VERBOSE,
)
_ADDRESS, _CLOCK = re.compile(r"\w@\w"), re.compile(_TIME)
_CONTACT = re.compile(r"\w@\w|www\.|://|\d[\d ()./-]{7}\d")
_SENTENCE = re.compile(r"(?:\S++\s++){2}.*[.!?]\W?$|(?:\S++\s++){4}\S|.*[ぁ-鿿]{5}.*[。!?]$", re.S)
_FORWARDED = re.compile(r"\w++ ?: ?(?:fwd?|wg|tr|rv|enc|转发|転送) ?:", re.IGNORECASE)
# Each line gets a letter, so that the layout of a text is a string that patterns can match.
_LETTERS = {"code": "c", "courtesy": "g", "closing": "z", "notice": "x", "header": "h"}
_LETTERS |= {"attribution": "a", "forward": "f"}
_SIGNATURE = re.compile(r"(?:(?<=[pz])-[nk]|(?<=.z)n|(?<=p)n[ns]{0,3}k(?=[nsk]*+(?!p)))[nsk-]{0,9}")
_HEADERS = re.compile(r"[af]h*+|h(?:[nsk]?h)++")


def lower_guesses(text: EditedText) -> None:
    if dateline := _DATELINE.match(text.text):
        text.lowered.append(dateline.span(1))
    if "[" in text.text:
        text.boilerplate += (sound.span() for sound in _SOUND.finditer(text.text))
        text.lowered += (note.span() for note in _NOTE.finditer(text.text))
    if "(" in text.text:
        text.boilerplate += (frame.span() for frame in _FRAME.finditer(text.text))
    if "\n" not in text.text:
        return
    lines = list(_LINE.finditer(text.text))
    kinds = kinds_of(words := [line["words"].rstrip() for line in lines])
    layout = "".join(_letter(line, kinds[line]) for line in words)
    is_mail = bool(re.search("^g|z|-", layout))
    for line, letter in zip(lines, layout, strict=True):
        if letter in "cgzx":
            (text.boilerplate if letter == "c" else text.lowered).append(line.span("words"))
    for block in _SIGNATURE.finditer(layout) if is_mail else ():
        text.lowered.append((lines[block.start()].start(), lines[block.end() - 1].end()))
    _lower_labels(text, lines)
    _lower_thread(text, lines, layout, is_mail)


def _letter(line: str, kind: str) -> str:
    """Prose is a sentence (p), a name (n), a way to make contact (k), or another short line (s)."""
    if kind != "prose" and (kind != "code" or CODE_SIGN.search(line) or line.endswith("):")):
        return _LETTERS[kind]
    if len(line) > 100 or (not line.istitle() and _SENTENCE.match(line)):
        return "k" if len(line) < 100 and line[-1] != "." and _CONTACT.search(line) else "p"
    words = [word for word in line.split() if word not in ("de", "van", "von", "der", "da")]
    is_name = len(words) < 5 and line[0].isalpha() and not any(w[0].islower() for w in words)
    is_name &= ":" not in line
    return "-" if line == "--" else "k" if _CONTACT.search(line) else "n" if is_name else "s"


def _lower_labels(text: EditedText, lines: list[re.Match[str]]) -> None:
    """A label names a speaker if it has a time, or if labels take turns."""
    text.lowered += (line.span("stamped") for line in lines if line["stamped"])
    found = (_LABEL.match(text.text, *line.span("words")) for line in lines if ":" in line[0])
    labels = [label for label in found if label]
    names = Counter(label[1] for label in labels)
    take_turns = len(labels) > max(2, len(lines) / 10) and 1 < len(names) <= len(labels) * 0.75
    text.lowered += (m.span() for m in labels if take_turns or (m[2] and m[0][-1] in ")]:Mm"))


def _lower_thread(text: EditedText, lines: list[re.Match[str]], layout: str, is_mail: bool) -> None:
    """Lower mail headers, and the earlier mails too if the writer says something about them."""
    own = [n for n, line in enumerate(lines) if layout[n] == "p" and not line["quote"]]
    read_from = 0  # A forwarded mail is the text's subject, and may have a thread of its own.
    for block in _HEADERS.finditer(layout):
        heads, rest = lines[slice(*block.span())], block.end()
        written = text.text[heads[0].start() : heads[-1].end()]
        has_time = _CLOCK.search(written) and (len(heads) > 3 or re.search(r"\d{4}.*:$", written))
        is_sure = bool(_ADDRESS.search(written) or has_time or "--" in heads[0][0])
        is_quoted = block[0] == "a" and rest < len(lines) and bool(lines[rest]["quote"])
        if not (is_sure or is_quoted or block[0][0] == "f"):
            continue
        for head, letter in zip(heads, block[0], strict=True):
            is_subject = letter == "h" and head is not heads[block[0].find("h")] and ":" in head[0]
            is_subject &= not (_CONTACT.search(head[0]) or _CLOCK.search(head[0]))
            end = head.start() + head[0].find(":") if is_subject else head.end()
            text.lowered.append((head.start(), end))
        is_forward = block[0][0] == "f" or any(_FORWARDED.match(head["words"]) for head in heads)
        if is_quoted and own:
            quotes = [heads[0].span(), *(line.span() for line in lines[rest:] if line["quote"])]
            (text.boilerplate if is_sure or is_mail else text.lowered).extend(quotes)
            return
        if not is_forward and "p" in layout[read_from : block.start()]:
            text.lowered.append((heads[0].start(), len(text.text)))
            return
        read_from = rest
