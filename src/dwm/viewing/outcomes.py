"""Pictures of the records: case by case, and how many cases a gain needs."""

import numpy as np
import seaborn as sns

from dwm.analysis.results import Results
from dwm.analysis.statistics import cases_needed
from dwm.core.errors import DwmError
from dwm.core.names import label
from dwm.viewing.film import Picture
from dwm.viewing.models import flag_of, flagged


def distances_by_case(
    results: Results, task: str, protocol: str, method: str = "dwm", against: str = "lewm"
) -> Picture:
    rows = results.rows(task=task, protocol=protocol, method=[against, method])
    if rows.method.nunique() < 2:
        raise DwmError(
            f"the records lack {method} or {against} on {task} under the {protocol} protocol"
        )
    table = rows.pivot_table("distance", "case", "method")
    unit = results.study["tasks"][task]["unit"]
    tolerance = results.study["params"]["tasks"][task][protocol]["tolerance"]

    def named(who: str) -> str:
        return flagged(who, flag_of(results, task, who, "", results.first_seed))

    figure = Picture((5, 4.6), layout="constrained")
    axes = figure.subplots()
    sns.scatterplot(
        table.clip(lower=tolerance / 100), x=against, y=method, ax=axes, s=16, alpha=0.7
    )
    axes.axline((tolerance, tolerance), (2 * tolerance, 2 * tolerance), color="gray", linewidth=0.8)
    for line in (axes.axhline, axes.axvline):
        line(tolerance, color="gray", linestyle=":")
    axes.set(xscale="log", yscale="log", title=f"{label(task)}: distance left in each case")
    axes.set(xlabel=f"{named(against)}, {unit}", ylabel=f"{named(method)}, {unit}")
    return figure


def power_curve(rates: tuple[float, ...] = (0.3, 0.5, 0.7)) -> Picture:
    figure = Picture((5.5, 3.4), layout="constrained")
    axes = figure.subplots()
    for rate in rates:
        gains = [gain for gain in np.arange(0.02, 0.251, 0.01) if rate + gain <= 1]
        axes.plot(
            100 * np.array(gains),
            [cases_needed(rate, gain) for gain in gains],
            label=f"from {rate:.0%}",
        )
    axes.axhline(50, color="gray", linestyle=":", label="the paper's 50 cases")
    axes.set(
        yscale="log",
        xlabel="true gain (points)",
        ylabel="cases per method",
        title="For the z-test to have 80% power",
    )
    axes.legend(frameon=False)
    return figure
