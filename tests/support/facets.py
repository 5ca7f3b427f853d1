"""Documents with topics and names, dealt out by lot."""

import random

from harness.owner import sample

PARENTS = {
    "Energy": [],
    "Home": [],
    "Food": [],
    "Heating": ["Energy", "Home"],
    "Heat pumps": ["Heating"],
    "Solar power": ["Energy"],
    "Baking": ["Food"],
}
SYNONYMS = {"Solar power": ["Photovoltaics"]}
TAXONOMY = [
    {"label": label, "synonyms": SYNONYMS.get(label, []), "description": "", "parents": parents}
    for label, parents in PARENTS.items()
]
NAMES = {
    "person": ["Ada Lovelace", "Héloïse d'Argenteuil", "Jordan"],
    "place": ["Jordan", "Heathrow", "Berlin", "Lyon", "Oslo", "Porto", "Kyoto"],
    "organization": ["AT&T", "UNESCO"],
}
TAGS = ["heat pump", "winter", "bread", "roof", "garden", "water"]


def with_ancestors(label):
    return {label}.union(*map(with_ancestors, PARENTS[label]))


_lot = random.Random(0)
SOURCES = {
    id_: source
    | {
        "keyphrases": _lot.sample(TAGS, 2),
        "keyphrases_topics": sorted(with_ancestors(_lot.choice(list(PARENTS)))),
        "keyphrases_names": {
            kind: _lot.sample(names, _lot.randrange(3)) for kind, names in NAMES.items()
        },
    }
    for id_, source in sample(90).items()
}
