"""Accumulated self-attention: equations 1 to 3 of Ding and Luo (2021).

Equation 1, the attention that a word receives from its sentence, is summed inside the encoder.
"""

from attentionrank.model.encoder import Floats
from attentionrank.ranking.occurrences import Occurrences


def candidate_attention(word_attention: Floats, places: Occurrences) -> Floats:
    """Equation 2: in one sentence, a candidate has the attention of its words. A column a head."""
    return places.word_sums(word_attention)


def accumulated_attention(word_attention: Floats, places: Occurrences) -> Floats:
    """Equation 3: the sum of a candidate's attention over the document."""
    return places.total(candidate_attention(word_attention, places))
