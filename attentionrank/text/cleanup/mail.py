"""Keep what the writer of a mail wrote: no quoted thread, headers or signature."""

import re

from attentionrank.text.cleanup.edits import BREAK, EditedText

_FLAGS = re.MULTILINE | re.IGNORECASE | re.VERBOSE
_EARLIER_THREAD = re.compile(
    r"""^(?: -{2,20}\ ?Original\ Message\ ?-{2,20}
           | From:[^\n]++\n(?:(?:To|Cc):[^\n]++\n){0,2}(?:Sent|Date):
           | On\ (?=[^\n]{0,200}(?:\d:\d\d|@))[^\n]{5,200}(?:\n[^\n]{0,100})?wrote:(?=\ *+\n(?!\s*+>)) )""",
    _FLAGS,
)
_ATTRIBUTION = r"^[^\n]{0,200}(?:wrote|writes|schrieb[^\n]{0,80}|écrit\ ?):\ *+\n{1,3}"
_REPLY = re.compile(_ATTRIBUTION + r"\ {0,3}>", _FLAGS)
_QUOTES = re.compile(rf"(?:{_ATTRIBUTION})?(?:^\ {{0,3}}>[^\n]*+\n?)++", _FLAGS)
_HEADER = re.compile(
    r"""^(?: (?:From|To|Cc|Bcc|Sent|Date|Reply-To|Message-ID|MIME-Version|Content-\w+|X-[\w-]+):\ [^\n]*+
           | Subject:(?:\ (?:Re|Fwd?):)*+ )""",
    _FLAGS,
)
_NOISE = re.compile(
    r"""^(?: (?:Sent\ from\ my|Get\ Outlook\ for)\ [^\n]{1,40}$
           | -{2,20}\ ?Forwarded\ message\ ?-{2,20}
           | (?:Hi|Hello|Dear|Hey)(?:\ [\w.]++){0,3},\ *+$
           | This\ (?:e-?mail|message)\ [^\n]{0,80}confidential[^\n]*+(?:\n[^\n]++){0,8} )""",
    _FLAGS,
)
# Below the greeting stand a name, a position and an address. Two words in small letters are prose.
_SIGNATURE = re.compile(
    r"""^(?: --\ ? | (?:(?:Best|Kind|Warm|Many)\ )?(?:regards|thanks|wishes),? | Thank\ you,
           | (?:Cheers|Best|(?:Yours\ )?Sincerely), )\ *+
        (?:\n(?![^\n]{0,80}(?-i:(?<!\S)[a-z]{2,}+,?\ [a-z]{2,}+(?![@.]\w)))[^\n]{0,80}+){0,12}+\s*+\Z""",
    _FLAGS,
)
_WORD = re.compile(r"[^\W\d_]{2}")


def strip_mail(text: EditedText) -> None:
    if "\n" not in text.text:
        return
    # One such line, or a quotation of nobody, is as likely in a manual as in a mail.
    has_headers = len(_HEADER.findall(text.text)) > 1
    _cut_from(text, _EARLIER_THREAD)
    is_reply = ">" in text.text and (has_headers or _REPLY.search(text.text))
    if is_reply and _WORD.search(_QUOTES.sub("", text.text)):
        text.replace(_QUOTES, BREAK)
    if has_headers:
        text.replace(_HEADER, BREAK)
    text.replace(_NOISE, BREAK)
    _cut_from(text, _SIGNATURE)


def _cut_from(text: EditedText, pattern: re.Pattern[str]) -> None:
    """Drop all from the first match that has words of the writer's own before it."""
    first_word = _WORD.search(text.text)
    match = pattern.search(text.text, first_word.end()) if first_word else None
    if match and _WORD.search(_HEADER.sub("", _NOISE.sub("", text.text[: match.start()]))):
        text.apply([(match.start(), len(text.text), "")])
