"""The table of documents, with their topics and facets, that `teach` writes and reads back."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from dataclasses import replace
from difflib import get_close_matches
from functools import cache
from pathlib import Path

from attentionrank.errors import InputError
from attentionrank.files.list_text import read_list_text
from attentionrank.files.rows import NoHeader, plain_name, table_rows
from attentionrank.files.spreadsheet_cells import guard, join_items, split_items, unguard
from attentionrank_indexer.corpus.examples import stored_examples
from attentionrank_indexer.corpus.lookup import Lookup
from attentionrank_indexer.corpus.sample import sketches
from attentionrank_indexer.documents.content import Address
from attentionrank_indexer.watches.hit import Hit
from attentionrank_indexer.watches.store import State
from attentionrank_indexer.watches.watch import Watch
from attentionrank_worker.tagging.topic_list import list_name
from attentionrank_worker.teaching.answers import Answer
from attentionrank_worker.teaching.watch_queue import Question

_MOST_CHARACTERS = 2000
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f]")
_LIKE_A_NUMBER = re.compile(
    r"(?i)true|false|[\W\de]*\d[\W\de]*|\d+\W[^\W\d]+\.?(\W\d+)?|[^\W\d]+\.?\W\d+"
)
"""An id that a spreadsheet reads as a number or a date, such as "007", "2301.10" or "1-2"."""
_COMPARED = 200
_UNANSWERED = "?"
"""The cell of a list that a row leaves out. An empty cell says that no value fits."""


def write_questions(state: State, watch: Watch, questions: Sequence[Question], path: Path) -> None:
    """Write the examples file. It has `member` and `routing` only if an id alone is ambiguous."""
    places = Lookup(state.engine, watch).addresses(sorted({q.address.id for q in questions}))
    in_use = map(list_name, ["topics", *watch.facet_list])
    lists = [name for name in in_use if any(name in q.lists for q in questions)] or ["topics"]
    columns = ["id", *lists, "title", "text"]
    columns += ["member", "routing"] * any(addresses[1:] for addresses in places.values())
    columns += ["model"] * any(q.example and q.example.model for q in questions)
    try:
        # Excel needs the byte-order mark to see that it is UTF-8.
        with path.open("w", encoding="utf-8-sig", errors="replace", newline="") as file:
            writer = csv.DictWriter(
                file, columns, _UNANSWERED, extrasaction="ignore", quoting=csv.QUOTE_ALL
            )
            writer.writeheader()
            writer.writerows(map(_row, questions))
    except OSError as error:
        raise InputError(f"Cannot write {path} ({error.strerror}). Name another file.") from error


def _row(question: Question) -> dict[str, str]:
    member, id_, routing = question.address
    cells = {
        "id": id_,
        **{name: join_items(t.label for t in some.topics) for name, some in question.lists.items()},
        "title": _excerpt(question.title),
        "text": _excerpt(question.text),
        "member": member,
        "routing": routing or "",
        "model": (question.example and question.example.model) or "",
    }
    return {name: guard(cell) for name, cell in cells.items()}


def _excerpt(text: str) -> str:
    return " ".join(_CONTROLS.sub(" ", text[:_MOST_CHARACTERS]).split())


def read_answers(state: State, watch: Watch, path: Path) -> list[Answer]:
    names = list(map(list_name, ["topics", *watch.facet_list]))
    rows = list(_rows(path, names))
    mend, answers = _IdMender(state, watch, [row["id"] for _, row in rows]), []
    for place, row in rows:
        cells = {name: row.get(plain_name(name), _UNANSWERED) for name in names}
        said = {name: split_items(cell) for name, cell in cells.items() if cell != _UNANSWERED}
        if said:  # An answer that says nothing would forget the example.
            member, model = row.get("member") or None, row.get("model") or None
            topics = said.pop("topics", None)
            answer = Answer(place, row["id"], topics, member, row.get("routing"), model, said)
            answers.append(mend(answer, _opening(row.get("title", ""), row.get("text", ""))))
    return answers


def _rows(path: Path, lists: Sequence[str]) -> Iterator[tuple[str, dict[str, str]]]:
    _, text = read_list_text(path, keep_no_break_spaces=True)
    columns = f"the columns id and {' or '.join(lists)}"
    needs = f"{path}: It needs a header with {columns}, as `teach --output` writes."
    try:
        rows = list(table_rows(io.StringIO(text), "id" if lists[1:] else "topics"))
    except NoHeader:
        raise InputError(needs) from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    if not rows:
        raise InputError(needs)
    for line, row in rows:
        if isinstance(row, InputError):
            raise InputError(f"{path}:{line}: {row}")
        cells = {plain_name(name): unguard(cell.strip()) for name, cell in row.items()}
        if "id" not in cells or cells.keys().isdisjoint(map(plain_name, lists)):
            raise InputError(needs)
        _refuse_misspelt_columns(path, cells.keys(), list(map(plain_name, lists)))
        yield f"{path}:{line}", cells


def _refuse_misspelt_columns(path: Path, columns: Set[str], lists: Sequence[str]) -> None:
    """Refuse a column that nearly names a list: it would be ignored, and its answers lost."""
    missing = [name for name in lists if name not in columns]
    for column in sorted(columns - {*lists, "id", "title", "text", "member", "routing", "model"}):
        for nearest in get_close_matches(column, missing, n=1, cutoff=0.75):
            raise InputError(
                f"{path}: No list is called “{column}”. Rename that column to {nearest}."
            )


def _opening(title: str, text: str) -> str:
    """What is left of a text whatever encoding a spreadsheet saved it in."""
    both = f"{_excerpt(title)} {_excerpt(text)}"
    return (re.sub(r"[^0-9A-Za-z]", "", both) or "".join(both.split()))[:_COMPARED]


class _IdMender:
    """A mender of ids that a spreadsheet took for numbers. It finds the document by its text."""

    def __init__(self, state: State, watch: Watch, ids: Iterable[str]) -> None:
        self._state, self._watch, self._lookup = state, watch, Lookup(state.engine, watch)
        places = self._lookup.addresses(sorted(set(filter(_LIKE_A_NUMBER.fullmatch, ids))))
        hits = self._lookup.documents([address for some in places.values() for address in some])
        self._intact = {(hit.address.id, self._opening(hit)) for hit in hits}
        self._written: Callable[[], dict[str, list[Address]]] = cache(self._by_opening)

    def __call__(self, answer: Answer, opening: str) -> Answer:
        if (
            not (opening and _LIKE_A_NUMBER.fullmatch(answer.id))
            or (answer.id, opening) in self._intact
        ):
            return answer
        found = [address for address in self._written().get(opening, ()) if answer.fits(address)]
        return replace(answer, id=found[0].id) if len(found) == 1 else answer

    def _by_opening(self) -> dict[str, list[Address]]:
        """The documents that `teach` may have written, by the opening of their text."""
        snapshot, found = self._watch.snapshot, dict[str, list[Address]]()
        sample = sketches(self._state, (snapshot and snapshot.sample) or ())
        addresses = {entry.address for entry in sample}
        addresses |= {example.address for example in stored_examples(self._state, self._watch)}
        for hit in self._lookup.documents(list(addresses)):
            found.setdefault(self._opening(hit), []).append(hit.address)
        return found

    @staticmethod
    def _opening(hit: Hit) -> str:
        question = Question.of(hit, {})
        return _opening(question.title, question.text)
