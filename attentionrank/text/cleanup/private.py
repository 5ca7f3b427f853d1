"""Remove addresses, keys and passwords, which must never become tags."""

import re

from attentionrank.text.cleanup.edits import GAP, EditedText

# Chinese, Japanese and Thai go on after an address without a space.
_IN_ADDRESS = r"[^\s<>|\"\u0e00-\u0e7f\u2e80-\uffff]"
_ADDRESS = re.compile(
    rf"""(?<![!-˿Ѐ-ӿ])(?:[\w.+%':=-](?<![\u2e80-\uffff])){{0,100}}+@[\w.-](?:(?![,;]){_IN_ADDRESS})*+
       | (?:[A-Za-z\d.+_-]{{1,64}}+)?@[A-Za-z\d_.-]++    # after a mark
       | (?<![a-z])(?:[a-z][a-z+]{{1,12}}://|www\.|mailto:|data:\w+/){_IN_ADDRESS}++
       | (?<![A-Za-z\d_/\\.-])(?:(?:~|[A-Z]:)?[/\\][\w.-]++[/\\]    # /var/log  C:\Users\me
           | [\w-]{{1,60}}+(?-i:\.[a-z]{{2,20}}+){{1,3}}+(?<!\.js)/(?=\S)){_IN_ADDRESS}*+    # example.org/page""",
    re.IGNORECASE | re.VERBOSE,
)
_MAY_BE_ADDRESS = re.compile(r"(?<!\S)[^\s@/\\]*+[@/\\]\S*+|www\.\S++")
_KEY = re.compile(r"(?<![A-Za-z\d+/=_-])[A-Za-z\d+/=_-]{32,}+(?:(?<=\S{60})\n(?:[A-Za-z\d+/=]{4}){1,11}+$(?<![a-z]{4}))?", re.M)  # fmt: skip
_CHANGE_OF_CLASS = re.compile(r"[a-z](?=[A-Z\d])|[A-Z](?=\d)|\d(?=[A-Za-z])|[A-Za-z]{40}")
_PASSWORD = "pass(?:wor[dt]|wd|phrase|code)|pwd|kennwort|wachtwoord|mot.de.passe|contraseña|senha|пароль|密码|パスワード"
_NO_WORD = r"(?=[!-~]{0,40}?(?:[^\W\d]\d|\d[^\W\d]|[!$%*_#@]\w|(?-i:[a-z][A-Z])))[!-~]++"
_SECRET = re.compile(
    rf"""(?:{_PASSWORD}|api[_\ -]?key|(?<=_)(?:secret|token|key))["']?(?:\ ?[:=]\ ?|\ is\ (?:now\ )?)
           (?:(?<=phrase:\ ).++ | \S++(?!\ (?!and|or|for|on|to|in|if|but|then|with)[^\W\d]++\ \w))
       | (?:{_PASSWORD}|secret|token|api[_\ -]?key)["']?(?:=\S++|(?:\ ?[:=]\ ?|\ (?:(?:is|was|to)\ (?:now\ )?)?){_NO_WORD})""",
    re.IGNORECASE | re.VERBOSE,
)
_SECRET_SIGNS = ("pass", "pwd", "secret", "token", "key", "wort", "woord", "seña", "senha", "пароль", "密码", "パス")  # fmt: skip


def remove_private(text: EditedText) -> None:
    if max(map(len, text.text.split()), default=0) >= 32:
        text.replace(_KEY, lambda run: GAP if _is_key(run) else run)
    if any(map(text.text.lower().__contains__, _SECRET_SIGNS)):
        text.replace(_SECRET, GAP)
    if any(sign in text.text for sign in ("@", "/", "\\", "www.")):
        runs = _MAY_BE_ADDRESS.finditer(text.text)
        text.apply((*m.span(), GAP) for r in runs for m in _ADDRESS.finditer(text.text, *r.span()))


def _is_key(run: str) -> bool:
    """Words seldom go from a small letter to a capital or a digit, and are short."""
    changes = _CHANGE_OF_CLASS.findall(run[:400])
    return len("".join(changes)) * 6 > len(run[:400])
