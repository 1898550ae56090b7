"""Writing the extras' numbers, tables and figure under a study's root."""

from functools import partial
from pathlib import Path

from dwm.analysis.numbers import Entry, Numbers, write_numbers
from dwm.core.names import label
from dwm.report import words
from dwm.report.figures import write_figures
from dwm.report.tables import write_tables
from dwm_extras.analysis.changes import in_words
from dwm_extras.analysis.numbers import ExtraNumbers
from dwm_extras.report.adaptation import adaptation

TABLES = Path(__file__).with_name("tables.yaml")


def _repair(numbers: Numbers, keys: Entry) -> str:
    """What the repair of frames is worth, for the first model that was tried without it."""
    for model in numbers.all("faults"):
        if model["dim_unrepaired"] is not None:
            return (
                f" Through the dimmer camera, {label(model['method'])}'s first seed solves "
                f"{model['dim']:.0f}% of {label(model['task'])} with that repair, and "
                f"{model['dim_unrepaired']:.0f}% without."
            )
    return ""


WORDS: words.Words = words.WORDS | {
    "model": partial(words.model_label, say=in_words),
    "repair": _repair,
    "named_physics": lambda n, k: words.shift_label(n, k["task"], k["shift"], named=True),
    "planner": lambda n, k: ", with its own planner" if k["row"]["own_planner"] else "",
}


def write_extras(root: Path) -> ExtraNumbers:
    write_numbers(root, ExtraNumbers.parts, ExtraNumbers.file)
    numbers = ExtraNumbers(root)
    write_tables(root, numbers, TABLES, WORDS)
    if numbers.all("recoveries"):
        write_figures(root, numbers, lambda: {"adaptation": adaptation(numbers)}, ["adaptation"])
    return numbers
