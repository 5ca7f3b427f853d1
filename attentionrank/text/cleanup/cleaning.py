"""From a text as it was stored to its prose, with the way back to the original offsets."""

import re
import unicodedata

from attentionrank.text.cleanup.edits import BREAK, GAP, EditedText
from attentionrank.text.cleanup.html import strip_html
from attentionrank.text.cleanup.mail import strip_mail
from attentionrank.text.cleanup.markdown import strip_code, strip_markdown
from attentionrank.text.cleanup.residue import restore_line_ends, strip_residue
from attentionrank.text.dictionary import is_word

_LINE_END = re.compile(r"\r\n?|[\f\v\x85\u2028\u2029]")
_CONTROLS = re.compile(r"\x1b\[[\d;]{0,20}[A-Za-z]|[\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\udfff]++")
_COMBINING = "\u0300-\u036f\u3099\u309a\uff9e\uff9f"
_SPECIAL_CHARACTER = re.compile(
    rf"\xad\n|[^\s][{_COMBINING}]{{1,8}}|[\u1100-\u11ff]{{2,3}}|[^\x00-\x7fÀ-ſА-я一-鿿ぁ-ゖァ-ー]"
)
_PLAIN_FORMS = str.maketrans(
    {"’": "'", "ʼ": "'", "‐": "-", "‑": "-"} | dict.fromkeys("™®©℠\ufe0f", "")
)
_JOINING_DASH = re.compile(r"(?<=[^\W\d])–(?=\w)")
_BROKEN_WORD = re.compile(r"(?<!\w)(\w{1,40}+)(-[ \t]{0,3}\n[ \t]{0,40})(?=(\w{1,40}))")
_ADDRESS = re.compile(
    r"""(?<![!-˿])[!-?A-˿]{0,200}+@[!-˿]*+    # mail addresses and handles, in Latin letters
      | (?<![a-z])(?:[a-z][a-z+]{1,12}://|www\.|mailto:|data:\w+/)[^\s。、]++""",
    re.IGNORECASE | re.VERBOSE,
)
_PATH = re.compile(
    r"""(?<![\w/\\.-])
        (?: (?:~|[A-Z]:)?[/\\][\w.-]++[/\\]\S*+               # /var/log  C:\Users\me
          | [\w-]{1,60}+(?:\.[a-z]{2,20}+){1,3}+(?<!\.js)/\S++  # example.org/page
        )""",
    re.VERBOSE,
)
_SCHEME_END = re.compile(r":\S")
_LONG_RUN_LENGTH = 48
_LONG_RUN = re.compile(rf"(?<![!-~])[!-~]{{{_LONG_RUN_LENGTH},}}+")
_BASE64_END = re.compile(
    r"(?<=[A-Za-z\d+/]{60}\n)(?=\S{0,47}?(?:[\d+/=]|[a-z][A-Z]))(?:[A-Za-z\d+/=]{4}){1,11}+(?!\S)"
)
"""The short last line of a block, which `_LONG_RUN` would leave."""
_SECRET = re.compile(
    r"""\b(?:pass(?:word|wd|phrase|code)|secret|token|api[_\ -]?key)
        (?: \ ?[:=]\ ?\S++
          | \ (?:(?:is|was|to)\ (?:now\ )?)?(?=\S{0,40}?(?:[^\W\d]\d|\d[^\W\d]|[!$%*_#]\w))\S++ )""",
    re.IGNORECASE | re.VERBOSE,
)
_COLUMN_GAP = re.compile(r"(?<=\S)(?: *+\t[ \t]*+| {3,}+)(?=\S)")
_MOJIBAKE_SIGN = re.compile(r"[Â-ô][\x80-¿Œ-ƒˆ˜–-™]")
_NOT_ASCII = re.compile(r"[^\x00-\x7f]{2,200}+")


def clean(raw: str) -> EditedText:
    text = EditedText(raw)
    if not raw.isascii() and _MOJIBAKE_SIGN.search(raw):
        _mend_mojibake(text)
    restore_line_ends(text)
    if not text.text.isprintable():
        text.replace(_LINE_END, "\n")
        text.replace(_CONTROLS, " ")
    strip_residue(text)
    strip_code(text)
    strip_html(text)
    if not text.text.isascii():
        text.replace(_SPECIAL_CHARACTER, _plain_form)
        text.replace(_JOINING_DASH, "-")
    strip_mail(text)
    strip_markdown(text)
    _drop_machine_text(text)
    if "\n" in text.text:
        _join_broken_words(text)
    if "\t" in text.text or "   " in text.text:
        text.replace(_COLUMN_GAP, BREAK)
    return text


def without_controls(text: str) -> str:
    return _CONTROLS.sub(" ", text)


def _mend_mojibake(text: EditedText) -> None:
    """Run by run, so that spans still point at the right words."""
    import ftfy

    if ftfy.badness.is_bad(text.text):
        # The last byte of a closing quotation mark has no letter, and is often lost.
        text.replace(_NOT_ASCII, lambda run: ftfy.fix_encoding(run).replace("â€", '"'))


def _plain_form(characters: str) -> str:
    if unicodedata.category(characters[0]) == "Cf":
        return ""
    plain = characters.translate(_PLAIN_FORMS)
    return plain if plain == "…" else unicodedata.normalize("NFKC", plain)


def _drop_machine_text(text: EditedText) -> None:
    if "\n" in text.text:
        text.replace(_BASE64_END, GAP)
    if max(map(len, text.text.split()), default=0) >= _LONG_RUN_LENGTH:
        text.replace(_LONG_RUN, GAP)
    if "@" in text.text or "www." in text.text or _SCHEME_END.search(text.text):
        text.replace(_ADDRESS, GAP)
    if "/" in text.text or "\\" in text.text:
        text.replace(_PATH, GAP)
    lower = text.text.lower()
    if any(word in lower for word in ("pass", "secret", "token", "api")):
        text.replace(_SECRET, GAP)


def _join_broken_words(text: EditedText) -> None:
    """A hyphen at a line end splits one word (mem-brane) or joins two (wall-mounted)."""

    def joint(head: str, tail: str) -> str:
        if not (head + tail).isalpha():
            return "-"
        two_words = is_word(head) and is_word(tail) and not is_word(head + tail)
        return "-" if two_words else ""

    if re.search(r"-[ \t]{0,3}\n", text.text):
        text.apply((*m.span(2), joint(m[1], m[3])) for m in _BROKEN_WORD.finditer(text.text))
