"""Texts of about a given size that have made extractors hang."""

import base64
import random

from harness.owner import SAMPLE


def _repeated(piece, before=""):
    return lambda size: before + piece * (size // len(piece))


ODD_TEXTS = {
    "prose": _repeated(" ".join(row["text"] for row in SAMPLE) + "\n\n"),
    "one sentence": _repeated("The solar inverter failed. "),
    "one word": _repeated("x"),
    "one accented word": _repeated("é"),
    "base64": lambda size: base64.encodebytes(random.Random(0).randbytes(size * 3 // 4)).decode(),
    "nested HTML": lambda size: "<div>" * (size // 11) + "Garden hose" + "</div>" * (size // 11),
    "unclosed HTML": _repeated('<nav><a href="x <!x ', "<p>"),
    "nouns without end": _repeated("pump "),
    "adjectives without end": _repeated("red big "),
    "marks": _repeated("( . [ * ` - > @ : "),
    "line ends": _repeated("\n"),
    "spaces": _repeated(" ", "a\n"),
    "quotes": _repeated("> a wrote:\n"),
    "signatures": _repeated("Thanks,\n--\n"),
    "backticks": _repeated("`"),
    "open marks": _repeated("{{ {code} [[a [b= <!-- <script> password= at a.b "),
    "hyphens": _repeated("ab-\n"),
    "ligatures": _repeated("ﬁ ﷺ "),
    "entities": _repeated("&amp;"),
    "acronyms": _repeated("aa aa aa aa aa aa aa aa (AAAAAAAAB) "),
}
