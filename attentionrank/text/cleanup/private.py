"""Remove addresses, keys and passwords, which must never become tags."""

import re

from attentionrank.text.cleanup.edits import GAP, EditedText

# Chinese, Japanese and Thai go on after an address without a space.
_SPACED = r"[^\s<>|\"\u0e00-\u0e7f\u2e80-\uffff]"
_MAY_BE_ADDRESS = re.compile(rf"(?<!{_SPACED})(?=[^\s@/\\]{{0,200}}+[@/\\]|\W?www\.){_SPACED}++")
_ADDRESS = re.compile(
    r"""(?<![\w.+%':=-])[\w.+%':=-]*+@[\w.-][^,;]*+    # mail addresses and handles
      | (?<![a-z])(?:[a-z][a-z+]{1,12}://|www\.|mailto:|data:\w+/).++
      | (?<![\w/\\.-])(?: (?:~|[A-Z]:)?[/\\][\w.-]++[/\\].*+    # /var/log  C:\Users\me
                        | [\w-]++(?-i:\.[a-z]{2,20}+){1,3}+(?<!\.js)/.++ )    # example.org/page""",
    re.IGNORECASE | re.VERBOSE,
)
_KEY = re.compile(
    r"(?a)(?<![\w+/=-])[\w+/=-]{32,}+(?:(?<=\S{60})\n(?:[\w+/=]{4}){1,11}+(?![^\n]|(?<=[a-z]{4})))?"
)
"""A long run, with the short last line that a block of them has."""
_CHANGE_OF_CLASS = re.compile(r"[a-z](?=[A-Z\d])|[A-Z](?=\d)|\d(?=[A-Za-z])|[A-Za-z]{40}")
_LABELS = ("pass", "pwd", "kennwort", "wachtwoord", "contraseña", "senha", "пароль", "密码", "パスワード")  # fmt: skip
_PASSWORD = (
    rf"(?:pass(?:wor[dt]|wd|phrase|code)|mot\ de\ passe|api[_\ -]?key|{'|'.join(_LABELS[1:])})"
)
_SECRET = re.compile(
    rf"""(?:{_PASSWORD}|(?<=_)(?:secret|token|key))["']?(?:\ ?[:=]\ ?|\ is\ (?:now\ )?)    # any value
         (?:(?<=phrase:\ ).++|{_SPACED}++(?!\ (?!(?:and|f?or|on|to|i[nf]|but|then|with)\ )[^\W\d]++\ \w))
       | (?:{_PASSWORD}|secret|token)["']?(?:=|(?:\ ?[:=]\ ?|\ (?:(?:is|was|to)\ (?:now\ )?)?)    # or no word
         (?=[!-~]{{0,40}}?(?:[^\W\d]\d|\d[^\W\d]|[!$%*_\#@]\w|(?-i:[a-z][A-Z])))){_SPACED}++""",
    re.IGNORECASE | re.VERBOSE,
)


def remove_private(text: EditedText) -> None:
    if any(map(text.text.lower().__contains__, (*_LABELS, "secret", "token", "key"))):
        text.replace(_SECRET, GAP)
    if "/" in text.text or "@" in text.text or "\\" in text.text or "www." in text.text:
        runs = _MAY_BE_ADDRESS.finditer(text.text)
        text.apply((*m.span(), GAP) for r in runs for m in _ADDRESS.finditer(text.text, *r.span()))
    if max(map(len, text.text.split()), default=0) >= 32:
        text.replace(_KEY, lambda run: GAP if _is_key(run[:400]) else run)


def _is_key(run: str) -> bool:
    """Words seldom go from a small letter to a capital or a digit, and they are short."""
    return len("".join(_CHANGE_OF_CLASS.findall(run))) * 6 > len(run)
