"""A small travel forum with known subjects. It is model-written, and put together at random."""

import random

QUESTIONS = {
    "visa": [
        "How long does a visa take? The embassy has had my visa form for weeks.",
        "Do I need a visa for a short stay? My visa was refused at the consulate.",
        "Is my Schengen visa still valid? The consulate gave me a Schengen visa for one entry.",
        "Can I extend a Schengen visa? The embassy wants a new visa form.",
    ],
    "fridge": [
        "Does the hostel have a fridge? I keep milk cold in the fridge.",
        "Can I rent a refrigerator? My food must stay cold in a refrigerator.",
    ],
    "france": ["What should I see in France? We tour France by car.", "Is France dear? Friends say France is lovely."],
    "germany": ["What should I see in Germany? We tour Germany by car.", "Is Germany dear? Friends say Germany is lovely."],
    "train": ["Which train runs at night? The trains have sleeper cars.", "Are trains on time? My train left the station late."],
    "luggage": ["Where is my luggage? The airline lost my luggage and a suitcase.", "How heavy may luggage be? My luggage is one big suitcase."],
}  # fmt: skip
_FILLERS = "tiring calm odd cheap early slow quick fine long short busy quiet rainy sunny cold warm".split()  # noqa: SIM905


def forum(count=160):
    """Each post's text and subject. Half of them are about visas, and all end in one template."""
    rng, posts = random.Random(0), []
    for number in range(count):
        subject = "visa" if number % 2 else list(QUESTIONS)[1 + number // 2 % 5]
        title, body = rng.choice(QUESTIONS[subject]).split("? ")
        mood = " and ".join(rng.sample(_FILLERS, 3))
        footer = "\n\nExample response\n\n(Reuters)" * (number % 3 == 0)
        posts.append((f"{title}?\n\n{body[:-1]}, which was {mood}.{footer}", subject))
    return posts
