"""Topics from the concepts of a SKOS thesaurus."""

import codecs
import logging
import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from rdflib import OWL, RDF, SKOS, Graph, Literal, Namespace, URIRef
from rdflib.term import Node

from attentionrank.errors import InputError
from attentionrank.files.decoding import open_bytes
from attentionrank.files.limits import MAX_LIST_SIZE
from attentionrank.files.rows import LineError
from attentionrank.taxonomy import Topic

_BASE = "file:///"
"""The base of relative addresses, which would otherwise depend on the working folder."""
_XL = Namespace("http://www.w3.org/2008/05/skos-xl#")
# These are SPARQL's property paths: | is either, / is one after the other, and ~ is the inverse.
_PREFERRED = SKOS.prefLabel | _XL.prefLabel / _XL.literalForm
_ALTERNATIVE = SKOS.altLabel | _XL.altLabel / _XL.literalForm
_BROADER = SKOS.broader | ~SKOS.narrower
_NOTES = [note | note / RDF.value for note in (SKOS.definition, SKOS.scopeNote)]


def read_skos(path: Path, syntax: str) -> list[Topic]:
    """The topics of a SKOS file, in the order of their labels, without deprecated concepts."""
    graph = _parse(path, syntax)
    preferred = {
        concept: names
        for concept in graph.subjects(RDF.type, SKOS.Concept)
        if (names := _texts(graph.objects(concept, _PREFERRED)))
        and (concept, OWL.deprecated, Literal(True)) not in graph
    }
    if not preferred:
        raise InputError("It has no skos:Concept with a skos:prefLabel. Export it as SKOS.")
    labels = _distinct({concept: names[0][1] for concept, names in preferred.items()})
    topics = []
    for concept, label in labels.items():
        names = preferred[concept] + _texts(graph.objects(concept, _ALTERNATIVE))
        alike = (text for language, text in names if language in (names[0][0], ""))
        translations = ((code, text) for code, text in names if ("", text) not in names)
        notes = (text for note in _NOTES for _, text in _texts(graph.objects(concept, note)))
        broader = preferred.keys() & graph.objects(concept, _BROADER)
        topic = Topic(
            label,
            synonyms=tuple(text for text in dict.fromkeys(alike) if text != label),
            description=next(notes, ""),
            parents=tuple(sorted(labels[parent] for parent in broader)),
            id=_address(concept),
            translations=tuple(dict.fromkeys(translations)),
        )
        topics.append(topic)
    return sorted(topics, key=lambda topic: topic.label)


def _parse(path: Path, syntax: str) -> Graph:
    with open_bytes(path) as stream:
        content = stream.read(MAX_LIST_SIZE + 1)
    if len(content) > MAX_LIST_SIZE:
        raise InputError(f"It has over {MAX_LIST_SIZE:,} bytes. Export a part of it.")
    # It logs a traceback for each odd date or address, and we read neither.
    logging.getLogger("rdflib").setLevel(logging.CRITICAL)
    content = content.removeprefix(codecs.BOM_UTF8)
    try:
        return Graph().parse(data=content, format=syntax, publicID=_BASE)
    except Exception as error:  # Each of its parsers has errors of its own.
        message = f"Not valid SKOS ({syntax}, in UTF-8). Export it again."
        line = re.search(r"(?:at line |:)(\d+)", str(error))
        raise LineError(int(line[1]), message) if line else InputError(message) from error


def _texts(values: Iterable[Node]) -> list[tuple[str, str]]:
    """Each literal's language and text: English first, then those of no language, then the rest."""
    tagged = sorted(
        ((value.language or "").lower(), str(value))
        for value in values
        if isinstance(value, Literal) and value.strip()
    )
    texts = [(tag.partition("-")[0], re.sub(r"\r\n?", "\n", text.strip())) for tag, text in tagged]
    return sorted(texts, key=lambda text: text[0] != "en")


def _address(concept: Node) -> str:
    """The concept's address. A blank node has none, since its id is another at each reading."""
    return str(concept).removeprefix(_BASE) if isinstance(concept, URIRef) else ""


def _distinct(labels: dict[Node, str]) -> dict[Node, str]:
    """Make the labels distinct: concepts that share one get the end of their address added."""
    counts = Counter(label.casefold() for label in labels.values())
    endings = {concept: re.split("[/#]", _address(concept).rstrip("/"))[-1] for concept in labels}
    return {
        concept: f"{label} ({endings[concept]})" if counts[label.casefold()] > 1 else label
        for concept, label in labels.items()
    }
