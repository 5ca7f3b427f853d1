"""Parts of speech: those of the Penn Treebank, and a few of our own for grammars to match."""

from typing import NamedTuple

from attentionrank.results import NameKind

NUMBER_IN_NAME = "NNPCD"
"""The label of the 2 in "type 2 diabetes". A pattern for nouns matches it."""
BESIDE_NAME = "AFFIX"
"""A title before a name, or what follows its comma: "Capt.", "Inc.". Neither is a subject."""
NOUNS = frozenset(["NN", "NNS", "NNP", "NNPS", "NNG", NUMBER_IN_NAME])
"""The labels of nouns. NNG is a noun that can be a genitive."""
LINKS = frozenset(["OF", "POS", "JJSTOP"])
"""The labels found only inside a phrase: "of" or its like, 's, a stop word among adjectives."""


class NameSpan(NamedTuple):
    """A range of words that is one name."""

    start: int
    end: int
    kind: NameKind
    is_sure: bool = True
    """Whether the name is sure. A doubtful one holds its words together, but makes no facet."""
