"""Turn a stored text into prose, and keep the way back to the original offsets."""

import html
import re
import unicodedata

from attentionrank.text.cleanup import marks
from attentionrank.text.cleanup.edits import BREAK, EditedText
from attentionrank.text.cleanup.guesses import lower_guesses
from attentionrank.text.cleanup.private import remove_private
from attentionrank.text.cleanup.tags import remove_tags
from attentionrank.text.dictionary import is_word

_LINE_END = re.compile(r"[\r\f\v\x85\u2028\u2029](?:(?<=\r)\n)?")
_CONTROLS = re.compile(r"\x1b\[[\d;]{0,20}[A-Za-z]|[\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\udfff]++")
_ESCAPED_LINE_END_SIGN = re.compile(r"[.!?,]\\[nr]|\\n(?:[A-Z ]|\\n)")
_PATH_OR_ESCAPE = re.compile(r"\b[A-Z]:\\\S*+|(?:\\[nrt])++")
_LATEX_SIGN = re.compile(r"\\[a-z]{2,20}+[\[{]|\$\\[a-zA-Z]")
_ENTITY = re.compile(r"&(?:amp;)?(?:\#\d{1,7}|\#[xX][\da-fA-F]{1,6}|[a-zA-Z][a-zA-Z\d]{1,30});")
_DECOMPOSED = re.compile(r"\S[\u0300-\u036f\u3099\u309a]{1,8}|[\u1100-\u11ff]{2,3}")
_SPECIAL_CHARACTER = re.compile(r"[^\x00-\x7fÀ-ſА-я一-鿿ぁ-ゖァ-ー](?:(?<=\xad)\n|[\uff9e\uff9f])?")
_PLAIN_FORMS = str.maketrans("’ʼ‐‑", "''--", "™®©℠\ufe0f")
_JOINING_DASH = re.compile(r"–(?<=[^\W\d]–)(?=\w)")
_BROKEN_WORD = re.compile(r"(?<!\w)(\w{1,40}+)(-[ \t]{0,3}\n[ \t]{0,40})(?=(\w{1,40}))")
_COLUMN_GAP = re.compile(r"[ \t](?<=\S.)(?:(?<=\t)| *+\t|  )[ \t]*+(?=\S)")  # A tab, or 3 spaces.
_NO_MARKS = bytes(set(range(256)) - set(b"`~{<[:!*_#\n"))
_JOINED_LINES = re.compile("   *+")
_MOJIBAKE_SIGN = re.compile(r"[Â-ô][\x80-¿Œ-ƒˆ˜–-™]")  # UTF-8 that was read as Windows-1252.
_NOT_ASCII = re.compile(r"[^\x00-\x7f]{2,200}+")


def clean(raw: str) -> EditedText:
    text = EditedText(raw)
    if not raw.isascii() and _MOJIBAKE_SIGN.search(raw):
        _mend_mojibake(text)
    if "\\" in raw and _LATEX_SIGN.search(raw):
        marks.remove(text, marks.LATEX)
    elif "\\n" in raw and _ESCAPED_LINE_END_SIGN.search(raw):  # It was escaped once too often.
        text.replace(_PATH_OR_ESCAPE, lambda s: s if s[0] != "\\" else "\n" * s.count("n") or "\t")
    if not text.text.replace("\n", "").isprintable():
        text.replace(_LINE_END, "\n")
        text.replace(_CONTROLS, " ")
    if "\n" not in text.text and ("   " in raw or "```" in raw):  # Its line ends became spaces.
        text.replace(_JOINED_LINES, lambda spaces: "\n" if len(spaces) < 3 else BREAK)
    if text.text.encode().translate(None, _NO_MARKS):
        marks.remove(text, marks.CODE)
        remove_tags(text)
        marks.remove(text, marks.MARKS)
    if "&" in raw:
        text.replace(_ENTITY, lambda name: without_controls(html.unescape(html.unescape(name))))
    if not text.text.isascii():
        if not unicodedata.is_normalized("NFC", text.text):
            text.replace(_DECOMPOSED, _plain_form)
        text.replace(_SPECIAL_CHARACTER, _plain_form)
        text.replace(_JOINING_DASH, "-")
    lower_guesses(text)  # Addresses are part of their evidence.
    remove_private(text)
    if "-\n" in text.text or "- \n" in text.text:
        text.apply((*m.span(2), _joint(m[1], m[3])) for m in _BROKEN_WORD.finditer(text.text))
    if "\t" in text.text or "   " in text.text:
        text.replace(_COLUMN_GAP, BREAK)
    return text


def without_controls(text: str) -> str:
    return _CONTROLS.sub(" ", text)


def _mend_mojibake(text: EditedText) -> None:
    import ftfy

    if ftfy.badness.is_bad(text.text):  # Each run is mended alone, so that spans stay right.
        # The last byte of a closing quotation mark has no letter, and is often lost.
        text.replace(_NOT_ASCII, lambda run: ftfy.fix_encoding(run).replace("â€", '"'))


def _plain_form(characters: str) -> str:
    plain = "" if unicodedata.category(characters[0]) == "Cf" else characters
    return plain if plain == "…" else unicodedata.normalize("NFKC", plain.translate(_PLAIN_FORMS))


def _joint(head: str, tail: str) -> str:
    """What a hyphen at a line end becomes: nothing in mem-brane, a hyphen in wall-mounted."""
    two_words = is_word(head) and is_word(tail) and not is_word(head + tail)
    return "-" if two_words or not (head + tail).isalpha() else ""
