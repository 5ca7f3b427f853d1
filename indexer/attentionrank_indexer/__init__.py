"""The package that speaks to OpenSearch or Elasticsearch. It knows no model and no queue.

Public: `Connection` and `Searcher`, what `Searcher` returns, and `IndexerError`.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from attentionrank_indexer.cluster.connection import Connection
    from attentionrank_indexer.errors import IndexerError
    from attentionrank_indexer.search.results import Facet, SearchHit, SearchResults
    from attentionrank_indexer.search.searcher import Searcher

__all__ = ["Connection", "Facet", "IndexerError", "SearchHit", "SearchResults", "Searcher"]


def __getattr__(name: str) -> Any:
    """Import on first use, so that commands which need no cluster do not load its client."""
    if name not in __all__:
        raise AttributeError(f"module 'attentionrank_indexer' has no attribute {name!r}")
    modules = {
        "Connection": "cluster.connection",
        "IndexerError": "errors",
        "Searcher": "search.searcher",
    }
    return getattr(import_module(f"{__name__}.{modules.get(name, 'search.results')}"), name)
