"""The paper's figures, for any profile and data."""

from pathlib import Path

from attentionrank.errors import InputError, SettingsError
from attentionrank.evaluation.report import RANKS, EvaluationReport
from attentionrank.evaluation.sweeps import Sweep

try:
    from matplotlib.figure import Figure
except ImportError as error:
    raise SettingsError("Plots need matplotlib. Install the `plots` extra.") from error


def draw(report: EvaluationReport, by_d: Sweep, by_theta: Sweep, path: Path) -> None:
    figure = Figure(figsize=(13, 4), layout="constrained")
    curve, d_axes, theta_axes = (figure.add_subplot(1, 3, place) for place in (1, 2, 3))
    curve.plot([s.recall for s in report.curve], [s.precision for s in report.curve], marker=".")
    curve.set(xlabel="Recall (%)", ylabel="Precision (%)", title=f"Ranks 1 to {len(report.curve)}")
    for axes, values, name in (
        (d_axes, by_d, "d (attention's part)"),
        (theta_axes, by_theta, "θ (documents)"),
    ):
        for rank in RANKS:
            axes.plot(
                list(values), [f1[rank] for f1 in values.values()], marker=".", label=f"F1@{rank}"
            )
        axes.set(xlabel=name, ylabel="F1 (%)", title="The paper's formula")
        axes.legend()
    theta_axes.set_xscale("log")
    try:
        figure.savefig(path, dpi=110)
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot write {path}. Give a .png, .svg or .pdf in a folder that exists."
        ) from error
