"""Topics from the concepts of a SKOS thesaurus."""

import logging
import re
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from attentionrank.errors import InputError
from attentionrank.files.decoding import open_bytes
from attentionrank.files.formats import suffix_of
from attentionrank.files.limits import MAX_LIST_SIZE
from attentionrank.taxonomy import Topic

if TYPE_CHECKING:
    from rdflib import Graph
    from rdflib.term import Node

SYNTAXES = {".ttl": "turtle", ".nt": "nt", ".rdf": "xml", ".xml": "xml", ".owl": "xml"}
_BASE = "file:///"
"""The base of relative addresses, which would otherwise depend on the working folder."""


class _Text(NamedTuple):
    language: str
    """The text's language without its region, or empty if it has none."""
    text: str


def read_skos(path: Path) -> list[Topic]:
    """The topics of a SKOS file, in the order of their labels, without deprecated concepts."""
    from rdflib import OWL, RDF, SKOS, Literal, URIRef

    graph = _parse(path)
    preferred = {
        concept: names
        for concept in graph.subjects(RDF.type, SKOS.Concept)
        if (names := _names(graph, concept, "prefLabel"))
        and (concept, OWL.deprecated, Literal(True)) not in graph
    }
    if not preferred:
        raise InputError(
            f"{path}: It has no skos:Concept with a skos:prefLabel. Export it as SKOS."
        )
    # A blank node's id is another at each reading.
    addresses = {
        concept: str(concept).removeprefix(_BASE) if isinstance(concept, URIRef) else ""
        for concept in preferred
    }
    labels = _distinct({concept: names[0].text for concept, names in preferred.items()}, addresses)
    topics = []
    for concept, label in labels.items():
        names = list(dict.fromkeys(preferred[concept] + _names(graph, concept, "altLabel")))
        alike = (name.text for name in names if name.language in (names[0].language, ""))
        broader = {*graph.objects(concept, SKOS.broader), *graph.subjects(SKOS.narrower, concept)}
        topic = Topic(
            label,
            synonyms=tuple(text for text in dict.fromkeys(alike) if text != label),
            description=_description(graph, concept),
            parents=tuple(sorted(labels[parent] for parent in broader & preferred.keys())),
            id=addresses[concept],
            translations=tuple(
                (language, text) for language, text in names if language and ("", text) not in names
            ),
        )
        topics.append(topic)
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
        return Graph().parse(
            data=content.removeprefix(b"\xef\xbb\xbf"), format=syntax, publicID=_BASE
        )
    except Exception as error:  # Each of its parsers has errors of its own.
        line = re.search(r"(?:at line |:)(\d+)", str(error))
        place = f"{path}:{line[1]}" if line else path
        raise InputError(
            f"{place}: Not valid SKOS ({syntax}, in UTF-8). Export it again."
        ) from error


def _names(graph: "Graph", concept: "Node", kind: str) -> list[_Text]:
    from rdflib import SKOS, Namespace

    xl = Namespace("http://www.w3.org/2008/05/skos-xl#")
    forms = [
        form
        for label in graph.objects(concept, xl[kind])
        for form in graph.objects(label, xl.literalForm)
    ]
    return _texts([*graph.objects(concept, SKOS[kind]), *forms])


def _description(graph: "Graph", concept: "Node") -> str:
    """A concept's definition or scope note, as text.

    A note may be a text, a resource that has one as its value, or the address of a document.
    """
    from rdflib import RDF, SKOS

    for kind in (SKOS.definition, SKOS.scopeNote):
        notes = list(graph.objects(concept, kind))
        values = [value for note in notes for value in graph.objects(note, RDF.value)]
        if texts := _texts(notes + values):
            return texts[0].text
    return ""


def _texts(values: list["Node"]) -> list[_Text]:
    """The literals: English first, then those of no language, then by language."""
    from rdflib import Literal

    tagged = sorted(
        ((value.language or "").lower(), str(value))
        for value in values
        if isinstance(value, Literal) and value.strip()
    )
    texts = [
        _Text(tag.partition("-")[0], re.sub(r"\r\n?", "\n", text.strip())) for tag, text in tagged
    ]
    return sorted(texts, key=lambda text: text.language != "en")


def _distinct(labels: dict["Node", str], addresses: dict["Node", str]) -> dict["Node", str]:
    """Make the labels distinct: concepts that share one get the end of their address added."""
    counts = Counter(label.casefold() for label in labels.values())
    endings = {concept: re.split("[/#]", addresses[concept].rstrip("/"))[-1] for concept in labels}
    return {
        concept: f"{label} ({endings[concept]})" if counts[label.casefold()] > 1 else label
        for concept, label in labels.items()
    }
