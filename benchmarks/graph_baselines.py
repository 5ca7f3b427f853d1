"""The graph methods, from their papers, on networkx. Their usual library, pke, is not on PyPI."""

import math
from collections import Counter
from itertools import combinations

import networkx as nx
import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage

from attentionrank.evaluation.scoring import Protocol
from benchmarks.baselines import analysed, best, noun_phrases

stem = Protocol().normalize
_WINDOW = 10


def _by_words(text: str, favour_early: bool) -> list[str]:
    phrases, graph, early = analysed(text), nx.Graph(), Counter[str]()
    nodes = [
        (n, stem(word))
        for n, word in enumerate(phrases.words)
        if phrases.pos[n][:2] in ("NN", "JJ")
    ]
    for number, (place, word) in enumerate(nodes):
        graph.add_node(word)
        early[word] += 1 / (place + 1)
        for other_place, other in nodes[number + 1 : number + _WINDOW]:
            if other_place - place < _WINDOW and other != word:
                graph.add_edge(
                    word,
                    other,
                    weight=graph.get_edge_data(word, other, {"weight": 0})["weight"] + 1,
                )
    rank = nx.pagerank(
        graph, personalization=early if favour_early and early else None, max_iter=500
    )
    fitting = (
        phrase for phrase in noun_phrases(text) if not favour_early or len(phrase.split()) <= 3
    )
    return best(
        {phrase: sum(rank.get(stem(word), 0) for word in phrase.split()) for phrase in fitting}
    )


def single_rank(text: str) -> list[str]:
    """Wan and Xiao, 2008."""
    return _by_words(text, favour_early=False)


def position_rank(text: str) -> list[str]:
    """Florescu and Caragea, 2017."""
    return _by_words(text, favour_early=True)


def _topics(text: str) -> tuple[list[str], list[list[int]], np.ndarray, list[int]]:
    """Phrases in order of appearance, clusters of those that share words, and their closeness."""
    found = sorted(noun_phrases(text).items(), key=lambda item: item[1][0])
    phrases, firsts = [phrase for phrase, _ in found], [places[0][0] for _, places in found]
    if len(phrases) < 2:
        return phrases, [[n] for n in range(len(phrases))], np.zeros((len(phrases),) * 2), firsts
    words = [set(stem(phrase).split()) for phrase in phrases]
    distances = [1 - len(a & b) / max(len(a | b), 1) for a, b in combinations(words, 2)]
    labels = fcluster(linkage(distances, "average"), 0.74, "distance")
    starts = np.array([start for _, places in found for start, _ in places])
    bounds = np.cumsum([0, *(len(places) for _, places in found)])[:-1]
    near = 1 / np.maximum(np.abs(starts[:, None] - starts), 1)
    closeness = np.add.reduceat(np.add.reduceat(near, bounds, axis=0), bounds, axis=1) * (
        labels[:, None] != labels
    )
    return (
        phrases,
        [np.flatnonzero(labels == label).tolist() for label in np.unique(labels)],
        closeness,
        firsts,
    )


def _pagerank(weights: np.ndarray) -> dict[int, float]:
    return dict(nx.pagerank(nx.from_numpy_array(weights, create_using=nx.DiGraph), max_iter=500))


def topic_rank(text: str) -> list[str]:
    """Bougouin, Boudin and Daille, 2013."""
    phrases, topics, closeness, _ = _topics(text)
    members = np.zeros((len(topics), len(phrases)))
    for number, topic in enumerate(topics):
        members[number, topic] = 1
    return best(
        {
            phrases[topics[n][0]]: score
            for n, score in _pagerank(members @ closeness @ members.T).items()
        }
    )


def multipartite_rank(text: str) -> list[str]:
    """Boudin, 2018."""
    phrases, topics, closeness, firsts = _topics(text)
    weights = closeness.copy()
    for first, *others in topics:
        weights[:, first] += 1.1 * math.exp(1 / (1 + firsts[first])) * closeness[others].sum(axis=0)
    return best({phrases[n]: score for n, score in _pagerank(weights).items()})
