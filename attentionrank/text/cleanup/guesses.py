"""Lower the words that seem not to be the writer's own prose. Nothing is deleted here.

A text's layout has one letter for each line: code, greeting, closing (z), notice (x), header,
attribution, forward, dashes, prose, labelled line, name, contact (k), or another short line.
"""

import re

from attentionrank.text.cleanup.edits import EditedText
from attentionrank.text.cleanup.line_kinds import KINDS, kinds_of
from attentionrank.text.cleanup.marks import CODE_SIGN

_TIME = r"\d\d?:\d\d(?::\d\d)?(?:[ ]?[AaPp]\.?[Mm]\b\.?)?"
_STAMP = rf"[\[(]?(?:\d[\d./-]{{5,9}},?[ ])?{_TIME}[\])]?"
_NAME = r"[^\W\d][\w.'-]{0,30}+(?:[ ](?!\d\d?:\d)[\w.'-]{1,30}+){0,3}+"
_LINE = re.compile(  # A line that has letters, with the lines that it wraps into.
    rf"""(?m)^[ \t]*+(?P<quote>>[> ]*+)?(?P<stamped>{_STAMP}[ -]++(?:{_NAME}:|<{_NAME}>))?[ ]*+"""
    r"(?P<words>-- ?$|(?=.*?[^\W\d_])(?:.{50,90}+(?<=[^\W\d]|[,<])\n(?![\w-]++: |[\W\d]))*+.++)"
)
_LABEL = re.compile(rf"(?:{_STAMP} )?({_NAME})(?:[ ,]++({_STAMP})(?::|$)| ?:(?= *+[^\s/]))")
_SOUND_OR_FRAME = (  # "[applause]" and "at a.B.c(d)". Less sure is a note, or a join in a chat.
    re.compile(r"\[(?<!\S\[)(?<![\w,] \[)(?:[a-z]{3,}+(?: \w++)?\]|[A-Z][a-z]++\](?=\n|$))"),
    re.compile(r"at (?<!\wat )[\w$]++\.[^\s(]{1,300}+\([\w ,.:$`&*<>\[\]]*+\)(?: in \S++)?"),
)
_NOTE = re.compile(r"\[(?<!\w\[)(?:[a-z]{3,}+(?: [\d:]++)?\]|[\d:]++\] (?:\*\*\*|\* \S++ has) .*+)")
_DATELINE = re.compile(
    r"""(?:.{0,200}+\n++)?? ( [^\s,。]{2,20}?\d月\d\d?日[电電讯]    # Chinese, with an agency, or "CITY —"
      | [^(\n]{3,50}+\((?:Reuters|dpa|ots|AF?P|APA|EFE|ANSA|ANP|PTI|UPI|CNN|[\w ]{2,12}(?i:wire))\)[ ]?[-–—:]
      | [A-ZÀ-ÞА-Я. ]{4,25}+(?:[,(][^\n—–-]{2,40}+(?:(?<=[ )])-|[—–])|[—–]|--)(?=[- ]*+[A-ZА-Я"“].{40}) )""",
    re.VERBOSE,
)
_ADDRESS, _CLOCK = re.compile(r"\w@\w"), re.compile(_TIME)
_MAIL_OR_CHAT_SIGN = re.compile(r"[-@:](?:(?<=\n-)-|(?<=@)|(?<=\d:)\d|(?<=:)(?![/\n]))")
_FORWARDED = re.compile(r"(?i): ?(?:fwd?|wg|tr|rv|enc|转发|転送) ?:")
_SHAPES = re.compile(
    r"""(?P<d>--$) | (?P<k>(?=.{0,100}$(?<!\.)).*?(?:\w@\w|www\.|://|\d[\d ()./-]{7}\d))  # dashes, contact
      | (?P<n>(?=[^\W\da-zа-я])(?:(?:de|v[ao]n|der|da|of|and|[^\Wa-zа-я][^\s:!?。]*+)(?:[ ,|&]++|$)){1,9}$  # name
             (?<![a-zа-я]{4}\.)) | (?P<l>[\w ,.-]{1,40}+:.{1,70}$(?<![.!?。]))  # labelled line
      | (?P<p>(?!\d)(?:\S++\s++){4}\S | (?:\S++\s++\S++\s|.*[ぁ-鿿]{5}).*[.!?。]\W?$ | .{100}) | (?P<s>)""",
    re.VERBOSE | re.DOTALL,
)
_LETTERS = dict(zip(KINDS[1:], "cgzxhaf", strict=True))
_SIGNATURE = re.compile(r"(?:(?<=[pz])d[nk]|(?<=.z)n|(?<=p)n[ns]{0,3}k(?=[nskl]*+(?!p)))[nskld]{0,9}")  # fmt: skip
_HEADERS = re.compile(r"[af][hl]*+|[lk]?h[lk]{0,2}h(?:k?[hl])*+")


def lower_guesses(text: EditedText) -> None:
    if dateline := _DATELINE.match(text.text[:500]):
        text.lowered.append(dateline.span(1))
    if "[" in text.text or "(" in text.text:
        text.boilerplate += (m.span() for p in _SOUND_OR_FRAME for m in p.finditer(text.text))
        text.lowered += (note.span() for note in _NOTE.finditer(text.text))
    if "\n" not in text.text:
        return
    lines = list(_LINE.finditer(text.text))
    kinds = kinds_of([line["words"].rstrip() for line in lines])
    if set(kinds.values()) <= {"prose"} and not _MAIL_OR_CHAT_SIGN.search(text.text):
        return
    letters = {line: _letter(line, kind) for line, kind in kinds.items()}
    layout = "".join([letters[line["words"].rstrip()] for line in lines])
    for found in re.finditer("[cgzx]", layout):
        parts = text.boilerplate if found[0] == "c" else text.lowered
        parts.append(lines[found.start()].span("words"))
    is_mail = bool(re.search("^g|z|d|pn[ns]*k[nsl]*k", layout))
    for block in _SIGNATURE.finditer(layout) if is_mail else ():
        text.lowered.append((lines[block.start()].start(), lines[block.end() - 1].end()))
    _lower_speakers(text, lines, layout)
    _lower_thread(text, lines, layout, is_mail)


def _letter(line: str, kind: str) -> str:
    if kind != "prose" and (kind != "code" or CODE_SIGN.search(line) or line.endswith("):")):
        return _LETTERS[kind]
    return ((shape := _SHAPES.match(line[:101])) and shape.lastgroup) or "s"


def _lower_speakers(text: EditedText, lines: list[re.Match[str]], layout: str) -> None:
    """Lower speakers' labels: those with a time and then speech, or labels that take turns."""
    found = {n: _LABEL.match(text.text, *m.span("words")) for n, m in enumerate(lines) if ":" in m[0]}  # fmt: skip
    text.lowered += (lines[n].span("stamped") for n in found if lines[n]["stamped"])
    labels = {n: label for n, label in found.items() if label}
    names = {label[1] for label in labels.values()}
    take_turns = len(labels) > max(2, len(lines) / 10) and 1 < len(names) <= len(labels) * 0.75
    for n, label in labels.items():
        if take_turns or (label[2] and (label[0][-1] == ":" or layout[n + 1 : n + 2] == "p")):
            text.lowered.append(label.span())


def _lower_thread(text: EditedText, lines: list[re.Match[str]], layout: str, is_mail: bool) -> None:
    """Lower mail headers, and the earlier mails too if the writer says something about them."""
    has_own_text = any(kind == "p" and not m["quote"] for kind, m in zip(layout, lines, strict=True))  # fmt: skip
    read_from = 0  # A forwarded mail is the text's subject, and may have a thread of its own.
    for block in _HEADERS.finditer(layout):
        heads, after = lines[slice(*block.span())], block.start() + 1
        written, kind = text.text[heads[0].start() : heads[-1].end()], block[0][0]
        is_timed = _CLOCK.search(written) and (block[0].count("h") > 3 or is_mail)
        is_sure = _ADDRESS.search(written) or is_timed or "--" in heads[0][0] or kind == "f"
        if kind == "a" and has_own_text and any(m["quote"] for m in lines[after : after + 1]):
            quotes = [heads[0].span(), *(line.span() for line in lines[after:] if line["quote"])]
            (text.boilerplate if is_sure or is_mail else text.lowered).extend(quotes)
            break
        if not is_sure:
            continue
        if kind != "f" and not _FORWARDED.search(written) and "p" in layout[read_from : after - 1]:
            text.lowered.append((heads[0].start(), len(text.text)))
            break
        for n, head in enumerate(heads):  # Of a subject, only the label is lowered.
            is_routing = n == 0 or _ADDRESS.search(head[0]) or _CLOCK.search(head[0])
            label_end = head.start() + head[0].find(":")
            text.lowered.append((head.start(), head.end() if is_routing else label_end))
        read_from = block.end()
