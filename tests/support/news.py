"""A small news site with known sections. It is model-written, and put together at random."""

import random

SENTENCES = {
    "football": [
        "The striker scored twice in the second half of the football match.",
        "The goalkeeper saved a late penalty for the club.",
        "Their coach says that the team can still win the league.",
        "A header from a corner decided the cup final.",
        "The referee sent off a defender before half-time.",
        "Fans cheered the midfielder after the Champions League tie.",
    ],
    "tennis": [
        "The top seed won the tennis final in straight sets.",
        "She served nine aces on the centre court.",
        "He lost the tie-break after a double fault.",
        "The tennis champion reached the semi-final of the tournament.",
        "A backhand down the line saved the match point.",
        "Rain stopped play at Wimbledon in the third set.",
    ],
    "markets": [
        "Shares fell on the stock market after weak profits.",
        "The central bank raised interest rates to curb inflation.",
        "Investors sold bonds as the economy slowed.",
        "The company's quarterly earnings beat the forecast.",
        "Analysts expect a takeover bid from a rival firm.",
        "The dollar rose as traders bought bank shares.",
    ],
    "health": [
        "Doctors say that the new vaccine protects against the virus.",
        "The hospital treated forty patients with the infection.",
        "A clinical trial showed that the drug slows the disease.",
        "Nurses warn that flu is spreading among the elderly.",
        "Early screening finds cancer before there are symptoms.",
        "The clinic offers therapy for patients with diabetes.",
    ],
    "cooking": [
        "Knead the dough and bake the bread in a hot oven.",
        "This recipe needs butter, flour and two eggs.",
        "Simmer the soup with garlic and fresh herbs.",
        "The chef serves the pasta with a tomato sauce.",
        "Roast the vegetables in olive oil until they are tender.",
        "Whisk the cream and spread it over the cake.",
    ],
    "space": [
        "The rocket carried a satellite into orbit.",
        "Astronomers found a planet around a distant star.",
        "The telescope took pictures of a spiral galaxy.",
        "Astronauts left the space station for a spacewalk.",
        "The probe will land on the moon next spring.",
        "A comet is passing close to the sun.",
    ],
}
_DAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]


def stories(each, *sections, seed=0):
    """Each story's text and section. The sections take turns, and no two texts are the same."""
    rng, found = random.Random(seed), []
    for number in range(each):
        for section in sections or SENTENCES:
            sentences = " ".join(rng.sample(SENTENCES[section], 3))
            found.append((f"{sentences} That was on {rng.choice(_DAYS)} at {number}.", section))
    return found


def sources(each, *sections, seed=0):
    """By id, which begins with the section."""
    told = enumerate(stories(each, *sections, seed=seed))
    return {f"{section}-{seed}-{number}": {"text": text} for number, (text, section) in told}


def section_of(id_):
    return id_.partition("-")[0]
