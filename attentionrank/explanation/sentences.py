"""Put counts, quotations and clauses into sentences."""

from collections import Counter
from collections.abc import Iterable, Sequence

_FORMS_SHOWN = 4


def times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count:,} times")


def quoted_forms(forms: Iterable[str]) -> str:
    """The commonest ways that a text writes something, such as: “tumor” and “tumors”."""
    counts, spelling = Counter[str](), dict[str, str]()
    for form in forms:
        counts[spelling.setdefault(form.casefold(), form)] += 1
    *others, last = (f"“{form}”" for form, _ in counts.most_common(_FORMS_SHOWN))
    return f"{', '.join(others)} and {last}" if others else last


def sentence(clauses: Sequence[str]) -> str:
    *others, last = clauses
    text = f"{', '.join(others)}, and {last}" if others else last
    return f"{text[0].upper()}{text[1:]}."
