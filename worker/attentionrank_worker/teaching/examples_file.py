"""The table of documents, with their topics and facets, that `teach` writes and reads back."""

import io
import re
from collections.abc import Iterator, Sequence, Set
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path

from attentionrank.errors import InputError
from attentionrank.files.list_text import read_list_text, reading
from attentionrank.files.rows import NoHeader, plain_name, strict, table_rows
from attentionrank.files.spreadsheet_cells import (
    csv_text,
    join_items,
    save_csv,
    split_items,
    unguard,
)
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
    places = Lookup(state, watch).addresses(sorted({q.address.id for q in questions}))
    in_use = map(list_name, ["topics", *watch.facet_list])
    lists = [name for name in in_use if any(name in q.lists for q in questions)] or ["topics"]
    columns = ["id", *lists, "title", "text"]
    columns += ["member", "routing"] * any(addresses[1:] for addresses in places.values())
    columns += ["model"] * any(q.example and q.example.model for q in questions)
    rows = ([row.get(name, _UNANSWERED) for name in columns] for row in map(_row, questions))
    save_csv(csv_text([columns, *rows]), path)


def _row(question: Question) -> dict[str, str]:
    member, id_, routing = question.address
    return {
        "id": id_,
        **{name: join_items(t.label for t in some.topics) for name, some in question.lists.items()},
        "title": _excerpt(question.title),
        "text": _excerpt(question.text),
        "member": member,
        "routing": routing or "",
        "model": (question.example and question.example.model) or "",
    }


def _excerpt(text: str) -> str:
    return " ".join(_CONTROLS.sub(" ", text[:_MOST_CHARACTERS]).split())


def read_answers(state: State, watch: Watch, path: Path) -> list[Answer]:
    names = list(map(list_name, ["topics", *watch.facet_list]))
    with reading(path):
        rows = list(_rows(path, names))
    answers = []
    for line, row in rows:
        cells = {name: row.get(plain_name(name), _UNANSWERED) for name in names}
        said = {name: split_items(cell) for name, cell in cells.items() if cell != _UNANSWERED}
        if said:  # An answer that says nothing would forget the example.
            member, model = row.get("member") or None, row.get("model") or None
            place, topics = f"{path}:{line}", said.pop("topics", None)
            answer = Answer(place, row["id"], topics, member, row.get("routing"), model, said)
            answers.append((answer, _opening(row.get("title", ""), row.get("text", ""))))
    return _with_mended_ids(state, watch, answers)


def _rows(path: Path, lists: Sequence[str]) -> Iterator[tuple[int, dict[str, str]]]:
    _, text = read_list_text(path)
    columns = f"the columns id and {' or '.join(lists)}"
    needs = InputError(f"It needs a header with {columns}, as `teach --output` writes.")
    try:
        rows = list(table_rows(io.StringIO(text), "id" if lists[1:] else "topics"))
    except NoHeader:
        raise needs from None
    if not rows:
        raise needs
    for line, row in strict(rows):
        cells = {plain_name(name): unguard(cell.strip()) for name, cell in row.items()}
        if "id" not in cells or cells.keys().isdisjoint(map(plain_name, lists)):
            raise needs
        _refuse_misspelt_columns(cells.keys(), list(map(plain_name, lists)))
        yield line, cells


def _refuse_misspelt_columns(columns: Set[str], lists: Sequence[str]) -> None:
    """Refuse a column that nearly names a list: it would be ignored, and its answers lost."""
    missing = [name for name in lists if name not in columns]
    for column in sorted(columns - {*lists, "id", "title", "text", "member", "routing", "model"}):
        for nearest in get_close_matches(column, missing, n=1, cutoff=0.75):
            raise InputError(f"No list is called “{column}”. Rename that column to {nearest}.")


def _opening(title: str, text: str) -> str:
    """The first letters and digits of a text, which survive any encoding of a spreadsheet."""
    both = f"{_excerpt(title)} {_excerpt(text)}"
    return (re.sub(r"[^0-9A-Za-z]", "", both) or "".join(both.split()))[:_COMPARED]


def _opening_of(hit: Hit) -> str:
    question = Question.of(hit, {})
    return _opening(question.title, question.text)


def _with_mended_ids(state: State, watch: Watch, answers: list[tuple[Answer, str]]) -> list[Answer]:
    """Mend the ids that a spreadsheet took for numbers, by the opening that each answer comes with."""
    lookup = Lookup(state, watch)
    damaged = {
        (a.id, opening) for a, opening in answers if opening and _LIKE_A_NUMBER.fullmatch(a.id)
    }
    places = lookup.addresses(sorted({id_ for id_, _ in damaged}))
    hits = lookup.documents([address for some in places.values() for address in some])
    damaged -= {(hit.address.id, _opening_of(hit)) for hit in hits}
    written = _written_by_opening(state, watch, lookup) if damaged else {}
    mended = []
    for answer, opening in answers:
        found = [address for address in written.get(opening, ()) if answer.fits(address)]
        is_mendable = (answer.id, opening) in damaged and len(found) == 1
        mended.append(replace(answer, id=found[0].id) if is_mendable else answer)
    return mended


def _written_by_opening(state: State, watch: Watch, lookup: Lookup) -> dict[str, list[Address]]:
    """The documents that `teach` may have written, by the opening of their text."""
    snapshot, found = watch.snapshot, dict[str, list[Address]]()
    addresses = {entry.address for entry in sketches(state, (snapshot and snapshot.sample) or ())}
    addresses |= {example.address for example in stored_examples(state, watch)}
    for hit in lookup.documents(list(addresses)):
        found.setdefault(_opening_of(hit), []).append(hit.address)
    return found
