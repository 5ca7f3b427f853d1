"""Labels that may say only part of the truth about a name, and the loss that learns from them.

Beside O, and B- or I- with a kind, a label may be:

- `B-?` or `I-?`: in a name of any kind, as a treebank's proper noun is
- `?-?`: anywhere in a name
- `O?`: no person, place or organisation, where people marked only those
- `?`: anything
"""

from functools import cache

import torch

from attentionrank.results import NAME_KINDS

_OUTCOMES = ["O", *(f"{place}-{kind}" for place in "BI" for kind in NAME_KINDS)]


@cache
def allowed(label: str) -> list[bool]:
    if label in ("?", "O", "O?"):
        fitting = {"?": _OUTCOMES, "O": ["O"], "O?": ["O", "B-other", "I-other"]}[label]
        return [outcome in fitting for outcome in _OUTCOMES]
    return [
        outcome != "O" and label[0] in ("?", outcome[0]) and label[2:] in ("?", outcome[2:])
        for outcome in _OUTCOMES
    ]


def name_loss(scores: torch.Tensor, is_allowed: torch.Tensor) -> torch.Tensor:
    """Summed over words: the negative log of the chance of all that the label allows."""
    scores = scores.float()
    places, kinds = scores[..., :3].log_softmax(-1), scores[..., 3:].log_softmax(-1)
    joint = torch.cat([places[..., :1], places[..., 1:2] + kinds, places[..., 2:] + kinds], -1)
    return -joint.masked_fill(~is_allowed, -1e4).logsumexp(-1).sum()
