"""Topics from the concepts of a SKOS thesaurus."""

import logging
import re
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

from attentionrank.errors import InputError
from attentionrank.files.decoding import open_bytes
from attentionrank.files.formats import suffix_of
from attentionrank.files.limits import MAX_LIST_SIZE
from attentionrank.taxonomy import Topic

if TYPE_CHECKING:
    from rdflib import Graph, URIRef
    from rdflib.term import Node

SYNTAXES = {".ttl": "turtle", ".nt": "nt", ".rdf": "xml", ".xml": "xml", ".owl": "xml"}


def read_skos(path: Path) -> list[Topic]:
    """In the order of their labels. Deprecated concepts are left out."""
    from rdflib import OWL, RDF, SKOS, Literal

    graph = _parse(path)
    preferred = {
        concept: labels
        for concept in graph.subjects(RDF.type, SKOS.Concept)
        if (labels := _texts(graph, concept, SKOS.prefLabel))
        and (concept, OWL.deprecated, Literal(True)) not in graph
    }
    if not preferred:
        raise InputError(
            f"{path}: It has no skos:Concept with a skos:prefLabel. Export it as SKOS."
        )
    labels_by_concept = _distinct({concept: own[0] for concept, own in preferred.items()})
    topics = []
    for concept, label in labels_by_concept.items():
        names = preferred[concept] + _texts(graph, concept, SKOS.altLabel)
        synonyms = tuple(name for name in dict.fromkeys(names) if name != label)
        notes = _texts(graph, concept, SKOS.definition) + _texts(graph, concept, SKOS.scopeNote)
        broader = {*graph.objects(concept, SKOS.broader), *graph.subjects(SKOS.narrower, concept)}
        parents = sorted(labels_by_concept[parent] for parent in broader & preferred.keys())
        topics.append(Topic(label, synonyms, notes[0] if notes else "", tuple(parents)))
    return sorted(topics, key=lambda topic: topic.label)


def _parse(path: Path) -> "Graph":
    from rdflib import Graph

    try:
        with open_bytes(path) as stream:
            content = stream.read(MAX_LIST_SIZE + 1)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    if len(content) > MAX_LIST_SIZE:
        raise InputError(f"{path}: It has over {MAX_LIST_SIZE:,} bytes. Export a part of it.")
    # It logs a traceback for each odd date or address, and we read neither.
    logging.getLogger("rdflib").setLevel(logging.CRITICAL)
    syntax = SYNTAXES[suffix_of(path)]
    try:
        return Graph().parse(data=content.removeprefix(b"\xef\xbb\xbf"), format=syntax)
    except Exception as error:  # Each of its parsers has errors of its own.
        line = re.search(r"(?:at line |:)(\d+)", str(error))
        place = f"{path}:{line[1]}" if line else path
        raise InputError(
            f"{place}: Not valid SKOS ({syntax}, in UTF-8). Export it again."
        ) from error


def _texts(graph: "Graph", concept: "Node", predicate: "URIRef") -> list[str]:
    """English first, then those of no language, then by language."""

    def order(value: "Node") -> tuple[bool, str, str]:
        language = (getattr(value, "language", None) or "").lower()
        return language.partition("-")[0] != "en", language, str(value)

    values = sorted(graph.objects(concept, predicate), key=order)
    return [text for value in values if (text := str(value).strip())]


def _distinct(labels: dict["Node", str]) -> dict["Node", str]:
    """Concepts that share a label are told apart by the end of their address."""
    counts = Counter(label.casefold() for label in labels.values())
    endings = {concept: re.split("[/#]", str(concept).rstrip("/"))[-1] for concept in labels}
    return {
        concept: f"{label} ({endings[concept]})" if counts[label.casefold()] > 1 else label
        for concept, label in labels.items()
    }
