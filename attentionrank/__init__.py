"""Keyphrase extraction with AttentionRank (Ding and Luo, EMNLP 2021)."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from attentionrank.corpus_stats import CorpusStats
    from attentionrank.errors import AttentionRankError
    from attentionrank.explanation import Explanation
    from attentionrank.extractor import Extractor
    from attentionrank.files.topics import read_topics
    from attentionrank.profile import Profile
    from attentionrank.results import Keyphrase, Name, Result, TopicScore
    from attentionrank.rules import Rules
    from attentionrank.taxonomy import Topic
    from attentionrank.text.document import Document, Passage

__all__ = [
    "AttentionRankError",
    "CorpusStats",
    "Document",
    "Explanation",
    "Extractor",
    "Keyphrase",
    "Name",
    "Passage",
    "Profile",
    "Result",
    "Rules",
    "Topic",
    "TopicScore",
    "read_topics",
]

_HOMES = {
    "AttentionRankError": "errors",
    "CorpusStats": "corpus_stats",
    "Document": "text.document",
    "Explanation": "explanation",
    "Extractor": "extractor",
    "Keyphrase": "results",
    "Passage": "text.document",
    "Profile": "profile",
    "Result": "results",
    "Rules": "rules",
    "Name": "results",
    "Topic": "taxonomy",
    "TopicScore": "results",
    "read_topics": "files.topics",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that commands which run no model load none of its libraries."""
    if name not in _HOMES:
        raise AttributeError(f"module 'attentionrank' has no attribute {name!r}")
    return getattr(import_module(f"attentionrank.{_HOMES[name]}"), name)
