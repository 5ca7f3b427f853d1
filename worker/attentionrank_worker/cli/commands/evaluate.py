from collections.abc import Mapping
from dataclasses import asdict, astuple, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Exit, Option

from attentionrank_worker.cli.flags.common import AsJson, FileFields, Machine, Servers
from attentionrank_worker.cli.flags.labels import Labels
from attentionrank_worker.cli.flags.tags import FileTagFlags
from attentionrank_worker.cli.output import progress_bar, say, say_json, show_section, show_table
from attentionrank_worker.errors import WorkerError

if TYPE_CHECKING:
    from attentionrank.evaluation.clicks import ClickReport
    from attentionrank.evaluation.scoring import Score
    from attentionrank.evaluation.tuning import Tuned

Data = Annotated[
    str,
    Argument(metavar="DATA", help="JSON Lines, CSV, an index, or docsutf8/ and keys/ in a folder."),
]
_OUTPUT = Path("profile.json")


def evaluate(
    data: Data,
    labels: Labels,
    tags: FileTagFlags,
    files: FileFields,
    machine: Machine,
    servers: Servers,
    protocol: Annotated[
        Literal["standard", "paper"],
        Option(help="standard stems and micro-averages. paper matches exactly and macro-averages."),
    ] = "standard",
    stemmer: Annotated[
        str, Option(help="The language of the standard protocol's stemmer.")
    ] = "english",
    plot: Annotated[
        Path | None, Option(help="An image for precision against recall, and F1 against d and θ.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Score a profile on labelled documents.

    With --topics-from, that field is scored against, in place of --keys-field.

    Example: attentionrank evaluate labelled.jsonl --profile paper --plot curves.png
    """
    from attentionrank.corpus import Corpus
    from attentionrank.evaluation.clicks import evaluate_clicks, evaluate_facets, training_labels
    from attentionrank.evaluation.report import evaluate_corpus
    from attentionrank.evaluation.scoring import Protocol
    from attentionrank.evaluation.sweeps import sweep

    settings = tags.settings()
    if settings.topics_from:  # The labels that are learnt from are those that are scored against.
        labels = replace(labels, keys_field=settings.topics_from)
    scorer, dataset = Protocol(protocol, stemmer), labels.load(data, files, servers)
    scorer.normalize("a wrong stemmer should fail before the work")
    if plot:
        from attentionrank.evaluation.plots import draw
    extractor, request = settings.extractor(**asdict(machine)), settings.topic_request()
    known = training_labels(dataset.gold) if settings.topics_from else []
    with progress_bar() as progress:
        documents = progress.track(dataset.documents, description="Reading")
        corpus = Corpus(extractor, documents, request, known, bool(plot), settings.facet_requests())
    with corpus:
        report = evaluate_corpus(corpus, dataset, scorer)
        standard = Protocol("standard", stemmer)
        clicks = (
            evaluate_clicks(corpus, dataset, standard, settings.top, bool(known))
            if request
            else None
        )
        facets = evaluate_facets(corpus, dataset, standard) if settings.facet_list else {}
        sweeps = sweep(corpus, extractor.pipeline.profile, dataset, scorer) if plot else None
    if as_json:
        curves = {"f1_by_d": sweeps[0], "f1_by_theta": sweeps[1]} if sweeps else {}
        figures = asdict(report) | curves | ({"clicks": asdict(clicks)} if clicks else {})
        by_facet = {name: score and asdict(score) for name, score in facets.items()}
        say_json(figures | ({"facet_clicks": by_facet} if facets else {}))
    else:
        rows = (
            (rank, *_figures(s.precision, s.recall, s.f1), " to ".join(_figures(*s.f1_interval)))
            for rank, s in report.scores.items()
        )
        show_table(["At", "Precision", "Recall", "F1", "95% interval"], rows)
        say(f"{report.documents:,} documents, {protocol} scoring.")
        say(f"The candidates' recall ceiling is {report.recall_ceiling:.1f}.")
        if clicks:
            _show_clicks(clicks)
        _show_click_scores("A click in the facet", facets)
        for name in (name for name, score in facets.items() if not score):
            say(f"No value of the facet {name} is a gold key, so it has no score.")
    if plot and sweeps:
        draw(report, *sweeps, plot)
    if dataset.has_bad_records:
        raise Exit(1)


def _show_clicks(clicks: "ClickReport") -> None:
    ways = {
        "Topics": clicks.topics,
        "Keyphrases": clicks.keyphrases,
        "Plain word match": clicks.word_match,
    }
    _show_click_scores("A click on", ways)
    say(f"Over the {clicks.keys} commonest gold keys, on {clicks.documents:,} documents.")
    say(
        f"{clicks.with_topic:.0f}% have a topic, and they have {clicks.topics_each:.1f} on average before ancestors."
    )


def _show_click_scores(title: str, scores: Mapping[str, "Score | None"]) -> None:
    rows = ((name, *_figures(*astuple(score))) for name, score in scores.items() if score)
    show_section([title, "Precision", "Recall", "Click F1"], rows)


def _figures(*values: float) -> list[str]:
    return [f"{value:.1f}" for value in values]


def tune(
    data: Data,
    labels: Labels,
    tags: FileTagFlags,
    files: FileFields,
    machine: Machine,
    servers: Servers,
    output: Annotated[Path, Option("--output", "-o", help="Where to write the profile.")] = _OUTPUT,
    as_json: AsJson = False,
) -> None:
    """Fit the ranking to your labelled documents, and write a profile for --profile.

    Example: attentionrank tune articles --fields title,body --keys-field topics -o ours.json
    """
    from attentionrank.evaluation.tuning import tune

    if output.is_dir() or not output.parent.is_dir() or output.resolve() == Path(data).resolve():
        raise WorkerError(
            f"Cannot write the profile to {output}. Give --output a new file in a folder that exists."
        )
    dataset, settings = labels.load(data, files, servers), tags.settings()
    extractor = settings.extractor(**asdict(machine))
    with progress_bar() as progress:
        documents = progress.track(dataset.documents, description="Reading")
        tuned = tune(extractor, documents, dataset.gold, settings.top)
    tuned.profile.save(output)
    if as_json:
        names = ("documents", "before", "after", "gain_interval", "has_gain")
        say_json({"profile": str(output)} | {name: getattr(tuned, name) for name in names})
    else:
        _show_gain(tuned, settings.top, output)
    if dataset.has_bad_records:
        raise Exit(1)


def _show_gain(tuned: "Tuned", top: int, output: Path) -> None:
    gain = "{:+.1f} to {:+.1f}".format(*tuned.gain_interval)
    say(
        f"F1@{top} on {tuned.documents:,} documents, each held out in turn: "
        f"{tuned.before:.1f} before, {tuned.after:.1f} after."
    )
    say(f"The gain is {tuned.after - tuned.before:+.1f} (95% interval {gain}).")
    if tuned.has_gain:
        say(f"Use it with: --profile {output}")
    else:
        say(
            f"That is no gain beyond chance. {output} is written, but you may as well keep your profile."
        )
