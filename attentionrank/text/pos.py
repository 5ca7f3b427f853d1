"""Parts of speech: those of the Penn Treebank, and a few of our own for grammars to match."""

NOUNS = frozenset(["NN", "NNS", "NNP", "NNPS", "NNG"])
"""NNG is a noun that can be a genitive."""
LINKS = frozenset(["OF", "POS", "NNPOS"])
"""OF is "of" or its like. NNPOS is the 's within a fixed name, which a pattern for nouns matches."""
