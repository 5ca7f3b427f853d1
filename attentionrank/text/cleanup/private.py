"""Remove addresses, keys and passwords, which must never become tags."""

import re

from attentionrank.text.cleanup.edits import GAP, EditedText

_UNSPACED = r"\u0e00-\u0e7f\u2e80-\uffff"  # These scripts go on after an address without a space.
_WORD, _REST = rf"[^\W{_UNSPACED}]", rf'[^\s<>|"{_UNSPACED}]'
_ADDRESS_SIGN = re.compile(r"[@/\\.](?<![^w]\.)\S++")
_ADDRESS = re.compile(
    rf"""(?<!{_WORD})(?: (?<![.+%':=-])(?:{_WORD}|[.+%':=-])*+@(?:(?![,;]){_REST})++    # mail, handle
      | (?:[a-z][a-z+]{{1,12}}://|www\.|mailto:|data:\w+/){_REST}++             # URL
      | (?<![/\\.+-])(?:~|[A-Z]:)?[/\\][\w.-]++[/\\]{_REST}*+                 # /var/log  C:\Users\me
      | (?<![/\\.-])[a-z\d-]++(?-i:\.[a-z]{{2,20}}+){{1,3}}+(?<!\.js)/{_REST}++ )""",
    re.IGNORECASE | re.VERBOSE,
)
_FOREIGN = ("kennwort", "wachtwoord", "de.passe", "contraseña", "senha", "пароль", "密码", "パスワード")  # fmt: skip
_LABELS = ("pass", "pw", "secret", "token", "key", *_FOREIGN)
_PASSWORD = "|".join([r"pass(?:wor[dt]|wd|phrase|code|(?<![^\n_]pass)(?=[:=]))|pwd?", *_FOREIGN])
_SECRET = re.compile(  # "My password is wrong" loses a word that is no tag, and keeps its subject.
    rf"""(?:{_PASSWORD}|(?:(?<=_)|(?<=api.)|(?<=api))(?:secret|token|key))  # After these labels,
         ["']?(?:\ ?[:=]\ ?"?|(?P<said>\ is\ (?:now\ )?))(?:(?<=phrase:\ ).{{1,200}}|{_REST}{{1,200}}+  # any value
         (?!(?<![.,;!])\ (?!(?:and|f?or|on|to|i[nf]|but|then|with|please)\ )[^\W\d]++(?!\w)))  # that begins no clause.
       | (?:{_PASSWORD}|secret|token)["']?                                  # After these, one that is no word.
         (?:=|(?:\ ?[:=]\ ?|\ (?:(?:is|was|[ie]st?|lautet|now|\w+ed|r?e?set|to)\ ){{0,3}})"?(?=\S{{6}})
         (?=[!-~]{{0,40}}?(?:[^\W\d]\d|\d[^\W\d]|[!$%*_\#@]\w|(?-i:[a-z][A-Z]\w?[A-Z])))){_REST}{{1,200}}+""",
    re.IGNORECASE | re.VERBOSE,
)
_LONG_RUN = re.compile(  # With the short last line of a block of them.
    r"(?am)(?<![\w+/=-])[\w+/=-]{32,}+(?:(?<=\S{60})\n(?:[\w+/=]{4}){1,11}+$(?<![a-z]{4}))?"
)
_CHANGE_OF_CLASS = re.compile(r"[a-z](?=[A-Z\d])|[A-Z](?=\d)|\d(?=[A-Za-z])|[A-Za-z]{40}")
_RUNS_AS_X = bytes(ord("x" if 32 < byte < 127 else " ") for byte in range(256))


def remove_private(text: EditedText) -> None:
    lower = text.text.replace("İ", "I").lower()  # İ would grow longer, and move the places.
    if any(map(lower.__contains__, _LABELS)):
        found = (_SECRET.match(text.text, m.start()) for m in re.finditer("|".join(_LABELS), lower))
        text.apply((m.end("said") if m["said"] else m.start(), m.end(), GAP) for m in found if m)
    if signs := list(map(re.Match.span, _ADDRESS_SIGN.finditer(text.text))):
        words = ((max(text.text.rfind(" ", max(a - 99, 0), a), a - 99, 0), b) for a, b in signs)
        text.apply((*m.span(), GAP) for word in words for m in _ADDRESS.finditer(text.text, *word))
    if b"x" * 32 in text.text.encode().translate(_RUNS_AS_X):
        text.replace(_LONG_RUN, lambda run: GAP if _is_key(run[:400]) else run)


def _is_key(run: str) -> bool:
    """Whether a run is a key. Words are short, and seldom go from small to capital or digit."""
    return len("".join(_CHANGE_OF_CLASS.findall(run))) * 6 > len(run)
