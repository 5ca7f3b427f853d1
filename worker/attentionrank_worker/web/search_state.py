"""What the search page shows, as its address says. A bad value is mended, and the page says so."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

from starlette.datastructures import QueryParams

from attentionrank_indexer.documents.facet_fields import LISTED
from attentionrank_indexer.search import GROUP_TITLES, FacetOrder, facet_filter
from attentionrank_indexer.search.typed_text import phrases_and_words, without_quotes
from attentionrank_worker.web.links import link
from attentionrank_worker.web.problems import unknown_parameters

MAX_QUERY_LENGTH = 500
MAX_FILTERS = 50
_FILTER_GROUPS = (*GROUP_TITLES, "reason")
_PARAMETERS = ("index", "query", "order", "page", "in", *_FILTER_GROUPS)


@dataclass(frozen=True)
class SearchState:
    index: str = ""
    query: str = ""
    chosen: tuple[tuple[str, str], ...] = ()
    """The chosen filters, each a group and a value."""
    order: FacetOrder = "common"
    page: int = 1
    notices: tuple[str, ...] = field(default=(), compare=False)
    titles: Mapping[str, str] = field(default_factory=dict, compare=False)
    """The title of each group that the index has."""

    @classmethod
    def of(cls, given: QueryParams) -> Self:
        query, order, page = (
            given.get("query", ""),
            given.get("order") or "common",
            given.get("page") or "1",
        )
        pairs = [
            facet_filter(value, ":") if name == "in" else (name, value)
            for name, value in given.multi_items()
            if value and name in (*_FILTER_GROUPS, "in")
        ]
        chosen = tuple(dict.fromkeys(filter(None, pairs)))
        is_number = page.isdecimal() and len(page) < 100 and int(page) > 0
        notices = {
            f"Only the first {MAX_QUERY_LENGTH} characters were searched for.": len(query)
            > MAX_QUERY_LENGTH,
            f"Only the first {MAX_FILTERS} filters are used.": len(chosen) > MAX_FILTERS,
            "A filter is left out, since it is not written as in=course:Dessert.": None in pairs,
            "There is no such order, so the commonest come first.": order
            not in ("common", "distinctive"),
            "There is no such page, so this is the first.": not is_number,
        }
        notices |= dict.fromkeys(unknown_parameters(given, _PARAMETERS)[:1], True)
        return cls(
            given.get("index", ""),
            query[:MAX_QUERY_LENGTH],
            chosen[:MAX_FILTERS],
            "distinctive" if order == "distinctive" else "common",
            int(page) if is_number else 1,
            tuple(notice for notice, applies in notices.items() if applies),
        )

    @property
    def filters(self) -> dict[str, list[str]]:
        return {group: self.values(group) for group, _ in self.chosen}

    @property
    def parameters(self) -> list[tuple[str, str]]:
        """The chosen values, as the address spells them."""
        return [
            ("in", f"{group.removeprefix(LISTED)}:{value}")
            if group.startswith(LISTED)
            else (group, value)
            for group, value in self.chosen
        ]

    def values(self, group: str) -> list[str]:
        return [value for kind, value in self.chosen if kind == group]

    @property
    def query_without_quotes(self) -> str | None:
        """The query without its quotes, or None if it has no phrase in quotes."""
        phrases, _ = phrases_and_words(self.query)
        return without_quotes(self.query) if phrases else None

    def address(self, **changes: object) -> str:
        """The address of this search with changes: its first page, unless they name another."""
        pairs = self.parameters
        filters = {name: [value for other, value in pairs if other == name] for name, _ in pairs}
        present = {"index": self.index, "query": self.query, **filters, "order": self.order}
        given = present | changes
        return link(
            "/",
            **{k: v for k, v in given.items() if (k, v) not in (("order", "common"), ("page", 1))},
        )

    def toggled(self, group: str, value: str) -> str:
        """The address for a click on a value."""
        others = tuple(pair for pair in self.chosen if pair != (group, value))
        chosen = others if others != self.chosen else (*others, (group, value))
        return replace(self, chosen=chosen).address()
